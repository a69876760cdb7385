package terminal

import (
	"context"
	"errors"
	"regexp"
	"strings"
	"time"
)

// quiet is how long a router must be silent before netx acts on a doubtful sign, such as a line that looks like a
// question. An ordinary command never waits for it.
const quiet = 250 * time.Millisecond

// smallOutput is read however much else is, and is what is kept of an output that is too large.
const smallOutput = 1 << 20

// Why a read ended early. The caller, who knows what was being read, makes a fault of these.
var (
	errClosed   = errors.New("closed")
	errTooLarge = errors.New("too large")
	errCrowded  = errors.New("too much at once")
	errQuestion = errors.New("question")
	errForeign  = errors.New("foreign prompt")
	errAsked    = errors.New("the expected question")
)

// watch puts what arrives on the screen and answers the pager, until look says that it is done. look is called after
// each arrival with silent 0, and during a silence with the number of quiet periods that have passed.
func (s *session) watch(ctx context.Context, look func(silent int) (done bool, err error)) error {
	timer := time.NewTimer(quiet)
	defer timer.Stop()
	size, silent := 0, 0
	defer func() { s.pool.reading.Add(-int64(size)) }()
	pagedAt, pagedBy := -1, ""
	for {
		select {
		case <-ctx.Done():
			return ctx.Err()
		case <-timer.C:
			if len(s.arrived) > 0 { // netx was held up, not the router
				timer.Reset(quiet)
				continue
			}
			silent++
		case chunk, ok := <-s.arrived:
			if !ok {
				return errClosed
			}
			size += len(chunk)
			if all := s.pool.reading.Add(int64(len(chunk))); size > s.maxOutput {
				return errTooLarge
			} else if size > smallOutput && all > s.pool.options.MaxReading {
				return errCrowded
			}
			s.screen.write(chunk)
			silent = 0
		}
		timer.Reset(quiet)
		tail := s.screen.tail()
		if key := s.pagerKey(tail); key != "" {
			if pagedAt != s.screen.start || pagedBy != tail {
				pagedAt, pagedBy = s.screen.start, tail
				if len(tail) > 1 { // less's lone colon could be the start of ::/0, and less erases it anyway
					s.screen.mark = tail
				}
				if err := s.send(key); err != nil {
					return err
				}
			}
			continue
		}
		if done, err := look(silent); done || err != nil {
			return err
		}
	}
}

func (s *session) pagerKey(tail string) string {
	switch {
	case matches(s.rules.Pager, tail):
		return " "
	case matches(s.rules.PagerEnd, tail):
		return "q"
	}
	return ""
}

// A promptWait finds out whether the router is back at its prompt. Seeing the prompt is not enough, because a banner
// or an output may hold the same text and stall right after it. So netx presses Enter, and believes a prompt that
// then repeats with nothing between.
type promptWait struct {
	s       *session
	from    int // where the output starts
	presses int
	next    int // prompts before this offset have had their Enter
	ending  ending
}

func (w *promptWait) press() error {
	w.presses++
	w.next = len(w.s.screen.text)
	return w.s.send("\n")
}

func (w *promptWait) look(silent int) (bool, error) {
	s := w.s
	if w.presses > 0 {
		if w.ending = s.ending(w.from, w.presses+1); w.ending.count > 1 && w.ending.last >= w.next {
			return true, nil
		}
	}
	switch {
	case s.atPrompt():
		if s.screen.start >= w.next {
			return false, w.press()
		}
	case silent == 0:
	case question.MatchString(s.screen.tail()):
		return false, errQuestion
	case s.prompt != "" && s.lastPrompt(max(w.from, w.next)) >= 0, // something was printed after the prompt
		s.prompt == "" && s.loggedOverPrompt(w.next):
		return false, w.press()
	}
	return false, nil
}

func (s *session) loggedOverPrompt(from int) bool {
	for _, line := range s.screen.lastLines(from) {
		return logLine.MatchString(line) && s.ending(from, 1).count == 1
	}
	return false
}

// learnPrompt reads up to a prompt that isn't known yet. It ends with errAsked at a line that matches expected.
func (s *session) learnPrompt(ctx context.Context, from int, expected *regexp.Regexp) error {
	s.prompt = ""
	w := promptWait{s: s, from: from}
	declined, foreign := 0, ""
	look := func(silent int) (bool, error) {
		tail := s.screen.tail()
		if s.screen.start < w.from {
			return false, nil
		}
		switch {
		case matches(expected, tail):
			return false, errAsked
		case matches(s.rules.Decline, tail) && declined < 3:
			if w.presses > 0 && silent == 0 { // an Enter that is under way may make it ask again
				return false, nil
			}
			declined++
			w.from = len(s.screen.text)
			return false, s.send("N\n")
		case s.atPrompt() || !anyPrompt.MatchString(tail) || question.MatchString(tail):
		case silent > 0 && tail == foreign && s.screen.start >= w.next:
			return false, errForeign
		case silent == 4:
			foreign = tail
			return false, w.press()
		}
		return w.look(silent)
	}
	_, err := look(0) // the line may be on the screen already
	if err == nil {
		err = s.watch(ctx, look)
	}
	if err == nil && w.ending.configuring {
		return errForeign
	}
	s.prompt = w.ending.prompt
	return err
}

// echoed reports whether the echo of a typed line is over, and sets *from, which starts as -1, to where it ends.
func (s *session) echoed(typed string, from *int) bool {
	if *from < 0 {
		if *from = s.afterEcho(typed); *from < 0 && s.screen.start > 16*longLine {
			s.screen.forget() // or each arrival would search it all again
		}
	}
	return *from >= 0
}

// exchange types a line and returns what the router prints for it, which is partial if there is an error.
func (s *session) exchange(ctx context.Context, line string) (raw []byte, sent bool, err error) {
	return s.typeLine(ctx, line, false)
}

// typeLine is exchange. A setting has no output that could hold the prompt's text, so a prompt that comes straight
// after its echo needs no Enter to confirm it.
func (s *session) typeLine(ctx context.Context, line string, setting bool) (raw []byte, sent bool, err error) {
	s.screen.forget()
	if err := s.send(line + "\n"); err != nil {
		return nil, false, err
	}
	w := promptWait{s: s, from: -1}
	err = s.watch(ctx, func(silent int) (bool, error) {
		if !s.echoed(line, &w.from) {
			return false, nil
		}
		if setting && w.presses == 0 && s.screen.start == w.from && s.atPrompt() {
			w.ending.first = w.from
			return true, nil
		}
		return w.look(silent)
	})
	end := len(s.screen.text)
	if err == nil {
		end = w.ending.first
	}
	return s.output(line, end), true, err
}

// help types a line that ends in "?", to which a router answers at once, and then shows the line again.
func (s *session) help(ctx context.Context, line string) (raw []byte, sent bool, err error) {
	s.screen.forget()
	if err := s.send(line); err != nil {
		return nil, false, err
	}
	from, end := -1, -1
	err = s.watch(ctx, func(silent int) (bool, error) {
		if !s.echoed(line, &from) {
			return false, nil
		}
		_, rest, ok := s.cutPrompt(s.screen.tail())
		if silent > 0 || ok && rest == strings.TrimSuffix(line, " ?") {
			end = s.lastPrompt(from)
		}
		return end >= 0, nil
	})
	if err != nil {
		return s.output(line, len(s.screen.text)), true, err
	}
	for at, above := range s.screen.lastLines(from) {
		if at < end {
			if matches(s.rules.Above, above) {
				end = at
			}
			break
		}
	}
	raw = s.output(line, end)
	if !s.clearLine(ctx) {
		s.close() // the next command would be joined to what is left
	}
	return raw, true, nil
}

func (s *session) clearLine(ctx context.Context) bool {
	if s.send(s.rules.ClearLine) != nil {
		return false
	}
	return s.atPrompt() || s.watch(ctx, func(silent int) (bool, error) {
		if silent > 2 {
			return false, errClosed
		}
		return s.atPrompt() && s.screen.cursor-s.screen.start <= len(s.prompt)+1, nil
	}) == nil
}

func (s *session) output(typed string, end int) []byte {
	from := s.afterEcho(typed)
	if from < 0 || from > end {
		return nil
	}
	return s.screen.text[from:end]
}

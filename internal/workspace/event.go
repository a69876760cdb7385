package workspace

import (
	"cmp"
	"context"
	"iter"
	"math"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/teambition/rrule-go"

	"netx/internal/clip"
	"netx/internal/db"
	"netx/internal/fault"
	"netx/internal/selector"
)

// Schedule is when an event happens. Once settled, its times are RFC 3339 in its zone.
type Schedule struct {
	Start      string   `json:"start" required:"true" doc:"When it starts, such as 2027-03-01T22:00 or tomorrow 22:00. Without an offset it is in time_zone."`
	End        string   `json:"end" doc:"When it ends. A window needs it; another event lasts an hour, or the day if start is a day."`
	TimeZone   string   `json:"time_zone" doc:"The IANA zone whose clock it follows when it repeats. By default, yours."`
	Recurrence string   `json:"recurrence,omitempty" doc:"An iCalendar RRULE, daily or rarer, such as FREQ=WEEKLY;BYDAY=TU;COUNT=8."`
	Except     []string `json:"except,omitempty" max:"200" list:"true" doc:"All the days on which a repeating event doesn't start."`
}

// Event is an entry of the calendar. With a selector, it is a maintenance window.
type Event struct {
	Title string `json:"title" required:"true" doc:"Its title."`
	Schedule
	Selector    string `json:"selector,omitempty" doc:"Devices under maintenance, such as core-*,area=north. It makes the event a window, in which their alarms are marked as expected."`
	Description string `json:"description,omitempty" doc:"Details, in Markdown."`
	Filed
}

const (
	maxCount        = 1000
	maxLength       = 366 * day
	maxWindowLength = 31 * day
	utcStamp        = "20060102T150405Z"
)

func (e *Event) settle(ctx context.Context, c *change) error {
	longest := maxLength
	if e.Selector != "" {
		if err := within("selector", e.Selector, 4*maxShort); err != nil {
			return err
		}
		s, err := selector.Parse(e.Selector)
		if err := cmp.Or(err, given("end", e.End)); err != nil {
			return err
		}
		e.Selector, longest = s.String(), maxWindowLength
	}
	return cmp.Or(line("title", &e.Title, maxTitle), within("description", e.Description, maxBody), e.settleTimes(c.now, longest), e.settleTags(ctx, c))
}

func (e *Event) facts() facts {
	s := e.series()
	f := facts{title: e.Title, text: e.Description + " " + e.Selector, terms: e.terms(), refs: e.refs(),
		selector: e.Selector, lane: eventLane, since: db.At(s.start), moment: s.lastEnd()}
	if e.Selector != "" {
		f.lane = windowLane
	}
	return f
}

func (s *Schedule) settleTimes(now time.Time, longest time.Duration) error {
	zone, err := loadZone(cmp.Or(s.TimeZone, now.Location().String()))
	if err != nil {
		return err
	}
	now = now.In(zone)
	start, wholeDay, err := readTime(s.Start, now)
	if err != nil {
		return err
	}
	end := start.Add(time.Hour)
	if s.End != "" || wholeDay {
		if end, err = readEnd(cmp.Or(s.End, s.Start), now); err != nil {
			return err
		}
	}
	s.Start, s.End, s.TimeZone = start.Format(time.RFC3339), end.Format(time.RFC3339), zone.String()
	if !end.After(start) {
		return backwards(s.Start, s.End)
	}
	if end.Sub(start) > longest {
		return fault.Invalid("invalid_argument", "It can last at most %d days.", int(longest/day)).Hint("end is that of the first occurrence. To repeat it, give a recurrence.")
	}
	if s.Recurrence = strings.TrimSpace(s.Recurrence); s.Recurrence == "" {
		s.Except = nil
		return nil
	}
	s.Except = slices.Clone(s.Except)
	for i := range s.Except {
		if err := cmp.Or(given("except", s.Except[i]), settleDay(&s.Except[i], now)); err != nil {
			return err
		}
	}
	slices.Sort(s.Except)
	s.Except = slices.Compact(s.Except)
	return s.settleRule(start, end.Sub(start))
}

// ruleParts is what a rule may hold. Anything else could repeat within a day, or is not in RFC 5545.
// It takes milliseconds to compile, which no other command should pay.
var ruleParts = sync.OnceValue(func() *regexp.Regexp {
	return regexp.MustCompile(`^((FREQ=(DAILY|WEEKLY|MONTHLY|YEARLY)|(INTERVAL|COUNT)=[1-9]\d{0,3}|UNTIL=\d{8}(T\d{6}Z?)?|` +
		`(BYDAY|BYMONTHDAY|BYMONTH|BYSETPOS|WKST)=[\w,+-]{1,100});){1,8}$`)
})

func (s *Schedule) settleRule(start time.Time, length time.Duration) error {
	text := strings.TrimSuffix(strings.TrimPrefix(strings.ToUpper(s.Recurrence), "RRULE:"), ";")
	rule, err := rrule.StrToROption(text)
	if err == nil {
		_, err = rrule.NewRRule(*rule)
	}
	if err != nil || !ruleParts().MatchString(text+";") || rule.Count > maxCount || rule.Count > 0 && !rule.Until.IsZero() ||
		rule.Freq >= rrule.WEEKLY && len(rule.Bymonthday)+len(rule.Bysetpos) > 0 {
		return fault.Invalid("invalid_recurrence", "%q is not a recurrence that netx can follow.", clip.Runes(s.Recurrence, 100)).
			Hint("Give FREQ=DAILY, WEEKLY, MONTHLY or YEARLY, with any of INTERVAL, BYDAY, BYMONTH, WKST, and UNTIL or a COUNT up to 1000. MONTHLY and YEARLY also take BYMONTHDAY and BYSETPOS.")
	}
	switch { // beside a start in a zone, RFC 5545 wants UNTIL in UTC
	case rule.Until.IsZero(), strings.Contains(text, rule.Until.Format(utcStamp)):
	case strings.Contains(text, rule.Until.Format("20060102T")):
		rule.Until = inZone(rule.Until, start.Location())
	default:
		rule.Until = inZone(rule.Until.Add(day-time.Second), start.Location())
	}
	s.Recurrence = rule.RRuleString()
	var first []time.Time
	for t := range (series{start: start, length: length, rule: rule}).starts {
		if first = append(first, t); len(first) == 2 {
			break
		}
	}
	if len(first) == 0 || !first[0].Equal(start) {
		return fault.Invalid("invalid_recurrence", "The start, a %s, is not an occurrence of the recurrence.", start.Format("Monday 2006-01-02")).
			Hint("Make start the first occurrence, and UNTIL no earlier.")
	}
	if len(first) == 2 && length > wall(first[1]).Sub(wall(start))+time.Hour { // a day on which the clocks go back has 25
		return fault.Invalid("invalid_recurrence", "The event would start again before it ends.").Hint("end is that of the first occurrence. To repeat it, give a recurrence.")
	}
	return nil
}

// series is a settled Schedule, read.
type series struct {
	start  time.Time
	length time.Duration
	rule   *rrule.ROption // nil if it doesn't repeat
	except []string
}

// series can't fail: settling wrote what it reads, and the zones are built in.
func (s *Schedule) series() series {
	start, _ := time.Parse(time.RFC3339, s.Start)
	end, _ := time.Parse(time.RFC3339, s.End)
	zone, _ := loadZone(s.TimeZone)
	rule, _ := rrule.StrToROption(s.Recurrence)
	return series{start.In(cmp.Or(zone, time.UTC)), end.Sub(start), rule, s.Except}
}

// starts yields the start of each occurrence, in order.
func (s series) starts(yield func(time.Time) bool) {
	if s.rule == nil {
		yield(s.start)
		return
	}
	option, first := *s.rule, wall(s.start)
	option.Dtstart, option.Until = first, time.Time{}
	rule, err := rrule.NewRRule(option)
	if err != nil {
		return
	}
	next := rule.Iterator()
	for reading, ok := next(); ok; reading, ok = next() {
		t := s.start // which may be in the second of two hours with one reading
		if !reading.Equal(first) {
			t = inZone(reading, s.start.Location())
		}
		if !s.rule.Until.IsZero() && t.After(s.rule.Until) {
			return
		}
		if (len(s.except) == 0 || !slices.Contains(s.except, reading.Format(time.DateOnly))) && !yield(t) {
			return
		}
	}
}

// overlapping yields the starts of the occurrences that have a part in [from, until).
func (s series) overlapping(from, until time.Time) iter.Seq[time.Time] {
	return func(yield func(time.Time) bool) {
		for t := range s.starts {
			if !t.Before(until) || t.Add(s.length).After(from) && !yield(t) {
				return
			}
		}
	}
}

const forever = db.Time(math.MaxInt64 / 2)

// lastEnd is a moment by which every occurrence has ended.
func (s series) lastEnd() db.Time {
	last := s.start
	switch {
	case s.rule != nil && !s.rule.Until.IsZero():
		last = s.rule.Until
	case s.rule != nil && s.rule.Count == 0:
		return forever
	default:
		for last = range s.starts { //nolint:revive // only the last is wanted
		}
	}
	return db.At(last.Add(s.length))
}

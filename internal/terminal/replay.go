package terminal

import (
	"strings"

	"golang.org/x/text/encoding/unicode"
	"golang.org/x/text/transform"

	"netx/internal/fault"
	"netx/internal/redact"
)

// Exchange is one command of a saved session, with its output as Pool.Run would give it.
type Exchange struct {
	Command  string
	Text     string
	Secrets  []redact.Secret
	Finished bool // a prompt followed it
}

// Replay splits the log of a person's session with t into its commands. Fingerprints are keyed with secretKey.
func Replay(t Target, log, secretKey []byte) ([]Exchange, error) {
	if len(log) > 0 && log[0] >= 0xef { // as every byte-order mark starts; this spares a large log the copy
		log, _, _ = transform.Bytes(unicode.BOMOverride(transform.Nop), log) // bad bytes are replaced, and don't fail
	}
	s := &session{target: t, rules: &t.Platform.Session}
	s.screen.write(log)
	text := Decode(t.Encoding, s.screen.text)
	s.screen = screen{}

	var exchanges []Exchange
	name, at, from := "", 0, 0
	finish := func(to int, finished bool) {
		if len(exchanges) == 0 || exchanges[len(exchanges)-1].Finished {
			return
		}
		e, output := &exchanges[len(exchanges)-1], strings.TrimRight(text[from:to], " \n")
		if last := strings.LastIndexByte(output, '\n') + 1; matches(s.rules.Above, strings.TrimSpace(output[last:])) {
			output = output[:last]
		}
		output, e.Secrets = redact.Inspect(t.Platform, strings.TrimLeft(output, "\n"), secretKey)
		e.Text, e.Finished = hideLogin(t, strings.TrimRight(output, " \t\n")), finished
	}
	for line := range strings.Lines(text) {
		start := at
		if at += len(line); line[0] == ' ' || !strings.Contains(line, "#") && !strings.Contains(line, ">") {
			continue
		}
		prompt, command, ok := s.cutPrompt(line)
		if !ok {
			continue
		}
		// Outputs hold lines that look like prompts, so a prompt is believed only once a read command follows it.
		verb, _, _ := strings.Cut(command, " ")
		reads := len(verb) >= len(t.Platform.Grammar.ShortVerb) && strings.HasPrefix(t.Platform.Grammar.Verb, strings.ToLower(verb))
		switch host := strings.TrimRight(s.steady(prompt), "#>"); {
		case reads && name != "" && host != name:
			return nil, fault.Invalid("log_ambiguous", "The log has commands at two prompts, %q and %q.", shorten(name), shorten(host)).
				Hint("Save each device's session in a file of its own.")
		case reads:
			finish(start, true)
			name, from, exchanges = host, at, append(exchanges, Exchange{Command: command})
		case host == name:
			finish(start, true)
		}
	}
	finish(len(text), false)
	if len(exchanges) == 0 {
		return nil, fault.Invalid("log_unrecognised", "The log has no %s command at a %s prompt.", t.Platform.Grammar.Verb, t.Platform.ID).
			Hint("Save the whole session as text, prompts included, and check the device's platform.")
	}
	return exchanges, nil
}

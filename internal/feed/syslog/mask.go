package syslog

import (
	"regexp"
	"sync"

	"netx/internal/platform"
	"netx/internal/redact"
)

var logSecrets = sync.OnceValue(func() (all []*regexp.Regexp) {
	for s := range dialects() {
		for _, pattern := range s.Secrets {
			all = append(all, regexp.MustCompile(pattern))
		}
	}
	return all
})

// Mask hides the secrets in a message's text: those of a command that it quotes, and those that only logs show.
func Mask(p *platform.Platform, text string) string {
	for _, re := range logSecrets() {
		if at := re.FindStringSubmatchIndex(text); at != nil {
			text = text[:at[len(at)-2]] + redact.Mark + text[at[len(at)-1]:]
		}
	}
	return redact.Mask(p, text)
}

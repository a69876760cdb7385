package redact

import "netx/internal/platform"

// Message masks free text that netx is about to store for others to read, such as an alarm's: it is Mask, and what
// JSON does to a string. What only an answer hid, a search or SQL could still spell out, and a page would show.
func Message(p *platform.Platform, text string) string {
	if text = Mask(p, text); !credentialHints().in(text) {
		return text
	}
	return replace(text, credentials(text, nil))
}

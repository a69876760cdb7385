package redact

// Credentials masks in one text what JSON masks in each string.
func Credentials(text string) string {
	if !credentialHints().in(text) {
		return text
	}
	return replace(text, credentials(text, nil))
}

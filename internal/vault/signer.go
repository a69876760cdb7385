package vault

import (
	"crypto/hmac"
	"crypto/sha256"
	"encoding/base64"
	"strings"
)

// Signer makes text that only this installation could have made.
type Signer struct{ key []byte }

// Signer returns the signer for one purpose.
func (v *Vault) Signer(purpose string) Signer { return Signer{v.Derive(purpose)} }

// Sign returns text with a signature after it. It adds only characters that are safe in a URL.
func (s Signer) Sign(text string) string {
	mac := hmac.New(sha256.New, s.key)
	mac.Write([]byte(text))
	return text + "." + base64.RawURLEncoding.EncodeToString(mac.Sum(nil))
}

// Open reverses Sign, and reports whether the signature is good.
func (s Signer) Open(signed string) (string, bool) {
	text := signed[:max(0, strings.LastIndexByte(signed, '.'))]
	return text, hmac.Equal([]byte(signed), []byte(s.Sign(text)))
}

package redact

import (
	"cmp"
	"crypto/hmac"
	"crypto/sha256"
	"encoding/hex"
	"slices"
	"strconv"
	"strings"
)

var wellKnown = []string{
	"public", "private", "community", "snmp", "cisco", "cisco123", "c1sco12345", "sanfran", "admin", "admin123",
	"admin@123", "administrator", "password", "secret", "default", "changeme", "enable", "root", "test", "123456",
	"juniper", "juniper123", "arista", "huawei", "huawei123", "huawei@123", "admin@huawei", "admin@huawei.com", "h3c",
	"zte", "zxr10", "nokia", "nokiasros1!", "zebra", "frr", "testing123",
}

// describe undoes the encodings that anyone can undo, so that a default is found under them, and a secret that
// the device has only salted anew keeps its fingerprint.
func describe(sp span, line int, key []byte) Secret {
	value := sp.value
	encoding := cmp.Or(formatOf(value), sp.encoding, "clear")
	switch encoding {
	case "type7", "encrypted":
		if plain, ok := decodeType7(value); ok {
			value, encoding = plain, "type7"
		}
	case "type9":
		// Cisco's $9$ is scrypt, with a salt before a further $. Juniper's is reversible.
		if plain, ok := decodeJunos(value); ok {
			value, encoding = plain, "junos9"
		}
	}
	mac := hmac.New(sha256.New, key)
	mac.Write([]byte(value))
	return Secret{
		Line: line, Encoding: encoding, Fingerprint: mac.Sum(nil),
		Default: slices.Contains(wellKnown, strings.ToLower(value)),
	}
}

func decodeType7(value string) (string, bool) {
	const pad = "dsfd;kfoA,.iyewrkldJKDHSUBsgvca69834ncxv9873254k;fg87"
	if len(value) < 4 {
		return "", false
	}
	offset, err := strconv.ParseUint(value[:2], 10, 8)
	if err != nil {
		return "", false
	}
	plain, err := hex.DecodeString(value[2:])
	for i := range plain {
		plain[i] ^= pad[(int(offset)+i)%len(pad)]
	}
	return string(plain), err == nil
}

// decodeJunos reads each byte as a weighted sum of the steps between successive letters of an alphabet.
func decodeJunos(value string) (string, bool) {
	const alphabet = "QzF3n6/9CAtpu0O" + "B1IREhcSyrleKvMW8LXx" + "7N-dVbwsY2g4oaJZGUDj" + "iHkq.mPf5T"
	weights := [][]int{{1, 4, 32}, {1, 16, 32}, {1, 8, 32}, {1, 64}, {1, 32}, {1, 4, 16, 128}, {1, 32, 64}}
	text := strings.TrimPrefix(value, "$9$")
	if text == "" || strings.Trim(text, alphabet) != "" {
		return "", false
	}
	previous := strings.IndexByte(alphabet, text[0])
	filler := 0
	for _, bound := range []int{15, 35, 55} {
		if previous < bound {
			filler++
		}
	}
	var plain []byte
	for i := 1 + filler; i < len(text); {
		sum := 0
		for _, weight := range weights[len(plain)%len(weights)] {
			if i == len(text) {
				return value, true
			}
			letter := strings.IndexByte(alphabet, text[i])
			sum += ((letter-previous+len(alphabet))%len(alphabet) - 1) * weight
			previous = letter
			i++
		}
		plain = append(plain, byte(sum))
	}
	return string(plain), true
}

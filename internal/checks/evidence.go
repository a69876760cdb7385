package checks

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"netx/i18n"
)

// missing starts the part of a rule's evidence that names a line that wasn't found.
const missing = "missing: "

// EvidenceIn is the finding's evidence in a language. A run stores it once, in English, so its values are read back
// from between the template's words. It stays in English if the check has changed since, or has no translation.
func (f Finding) EvidenceIn(lang i18n.Lang) string {
	english, other := f.English.Evidence, f.In(lang).Evidence
	switch english {
	case "":
		return strings.ReplaceAll("; "+f.Evidence, "; "+missing, "; "+i18n.M("missing: %s", "").In(lang))[len("; "):]
	case other:
		return f.Evidence
	}
	words := braces.Split(english, -1)
	for i := range words {
		words[i] = regexp.QuoteMeta(words[i])
	}
	values := regexp.MustCompile("(?s)^" + strings.Join(words, "(.*?)") + "$").FindStringSubmatch(f.Evidence)
	if values == nil {
		return f.Evidence
	}
	expressions := braces.FindAllString(english, -1)
	return braces.ReplaceAllStringFunc(other, func(e string) string { return values[1+slices.Index(expressions, e)] })
}

func (h *Heading) checkEvidence() error {
	for _, e := range braces.FindAllString(h.Chinese.Evidence, -1) {
		if !slices.Contains(braces.FindAllString(h.English.Evidence, -1), e) {
			return fmt.Errorf("the evidence under zh has %s, which the English one lacks", e)
		}
	}
	return nil
}

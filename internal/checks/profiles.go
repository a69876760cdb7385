package checks

import (
	"cmp"
	"slices"
	"strings"
)

// tiers has, for each framework that ranks its controls, those of the built-in rules: first the ones that it asks of
// everybody, last the ones that it asks of the fewest. PCI DSS asks all of everybody.
var tiers = map[string][3]string{
	// Implementation Groups 1, 2 and 3
	"CIS": {"4.3 4.6 4.7 5.2 8.2", "3.10 3.11 4.8 8.4 8.5 8.8 8.9 12.3 12.5 12.6", "6.8"},
	// The low, moderate and high baselines of SP 800-53B
	"NIST": {"AC-2 AC-3 AC-7 AC-8 AC-17 AU-2 AU-8 AU-12 CM-7 IA-2 IA-5 IA-5(1) SC-5 SC-7 SC-13", "AC-4 AC-6 AC-12 AC-17(2) IA-3 SC-8 SC-8(1)", "AU-9(2)"},
}

// priority is how many of its framework's tiers ask for a control. It is 0 for one that is not listed.
func priority(profile, control string) int {
	for i, controls := range tiers[profile] {
		if slices.Contains(strings.Fields(controls), control) {
			return len(tiers[profile]) - i
		}
	}
	return 0
}

// weightIn is what the rule counts in a profile's score.
func (h *Heading) weightIn(profile string) int { return h.Weight * cmp.Or(h.Priorities[profile], 1) }

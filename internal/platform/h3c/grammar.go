package h3c

import "netx/internal/platform"

var comwareGrammar = platform.Grammar{
	Verb: "display", ShortVerb: "dis",
	Stages: []platform.Stage{
		{Name: "include"},
		{Name: "exclude", Effects: platform.Invert},
		{Name: "begin", Effects: platform.ToEnd},
		{Name: "count", Kind: platform.Count, Total: "Total lines: %d"},
	},
	BarInPattern: true, Redirects: true,
	Denied: []platform.Denial{
		{Why: platform.Heavy, Words: "d[iagnostic-information]"},
		{Why: platform.Secret, Words: "k[eychain]"},
		{Why: platform.Secret, Words: "sn[mp-agent] c[ommunity]"},
	},
	Harmless: []platform.Phrase{"diagnostic result|content|bootup|event-log"},
	Tables:   []platform.Phrase{"ip|ipv6 rou[ting-table] $", "arp $", "arp all $", "mac-add[ress] $"},
}

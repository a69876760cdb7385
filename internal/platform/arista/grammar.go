package arista

import "netx/internal/platform"

var eosGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages: []platform.Stage{
		{Name: "include"},
		{Name: "exclude", Effects: platform.Invert},
		{Name: "begin", Effects: platform.ToEnd},
		{Name: "section", Effects: platform.Parents | platform.Children},
		{Name: "no-more", Kind: platform.NoPaging},
		{Name: "json", Kind: platform.Format},
		{Name: "nz", Kind: platform.NonZero},
	},
	Rivals:       []string{"append", "redirect", "tee"},
	BarInPattern: true, Redirects: true,
	Denied: []platform.Denial{
		{Why: platform.Heavy, Words: "t[ech-support]"},
		{Why: platform.File, Words: "f[ile]"},
		{Why: platform.Secret, Words: "sn[mp] c[ommunity]|h[ost]|g[roup]"},
		{Why: platform.Secret, Words: "sn[mp] n[otification] h[ost]"},
		{Why: platform.Changes, Words: "ev[ent-monitor] sq[lite]"},
		{Why: platform.Endless, Words: "log[ging]|ag[ent] ... f[ollow]"},
	},
	Harmless: []platform.Phrase{"fil[e] sy[stems]|? $", "fil[e] in[formation] * $"},
	Inline:   "ru[nning-config]|st[artup-config] ... s[ection]",
	Tables:   []platform.Phrase{"ip|ipv6 ro[ute] $", "ip|ipv6 ro[ute] vrf all $", "arp $", "ip arp $", "mac add[ress-table] $"},
}

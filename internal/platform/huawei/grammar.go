package huawei

import "netx/internal/platform"

var ignoreCase = []platform.Option{{Name: "ignore-case", Effects: platform.IgnoreCase}}

var vrpGrammar = platform.Grammar{
	Verb: "display", ShortVerb: "dis",
	Stages: []platform.Stage{
		{Name: "include", Options: ignoreCase},
		{Name: "exclude", Effects: platform.Invert, Options: ignoreCase},
		{Name: "begin", Effects: platform.ToEnd, Options: ignoreCase},
		{Name: "section", Effects: platform.Block, Options: append([]platform.Option{
			{Name: "i[nclude]"}, {Name: "e[xclude]", Effects: platform.Invert}, {Name: "b[egin]", Effects: platform.ToEnd},
		}, ignoreCase...)},
		{Name: "count", Kind: platform.Count, Total: "Total lines: %d"},
		{Name: "no-more", Kind: platform.NoPaging},
	},
	Rivals:       []string{"refresh"},
	BarInPattern: true, Underscore: true, Redirects: true,
	Denied: []platform.Denial{
		{Why: platform.Heavy, Words: "d[iagnostic-information]"},
		{Why: platform.File, Words: "logf[ile]|diag-l[ogfile] *"},
		{Why: platform.Secret, Words: "k[eychain]"},
		{Why: platform.Secret, Words: "sn[mp-agent] c[ommunity]|ta[rget-host]"},
		{Why: platform.Oracle, Words: "cu[rrent-configuration] ... f[ilter] *"},
	},
	Harmless: []platform.Phrase{"diagnostic result", "logf[ile] buffer|? $"},
	Tables:   []platform.Phrase{"ip|ipv6 rou[ting-table] $", "arp $", "arp all $", "mac-add[ress] $"},
}

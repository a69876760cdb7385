package zte

import "netx/internal/platform"

var ignoreCase = []platform.Option{{Name: "ignore-case", Effects: platform.IgnoreCase}}

var zxrosGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages: []platform.Stage{
		{Name: "include", Options: ignoreCase},
		{Name: "exclude", Effects: platform.Invert, Options: ignoreCase},
		{Name: "begin", Effects: platform.ToEnd, Options: ignoreCase},
		{Name: "one-line", Kind: platform.Format}, // only the router knows where it wrapped a row
	},
	BarInPattern: true, FormatsComeFirst: true,
	Denied: []platform.Denial{
		{Why: platform.Heavy, Words: "t[ech-support]"},
		{Why: platform.Secret, Words: "sn[mp] c[ommunity]|h[ost]"},
	},
	Tables: []platform.Phrase{"ip|ipv6 forw[arding] ro[ute] $", "arp $", "mac table $"},
}

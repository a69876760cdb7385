package nokia

import "netx/internal/platform"

var srosGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages: []platform.Stage{
		{Name: "match", Effects: platform.Literal, OneWord: true, Loose: true, Options: []platform.Option{
			{Name: "ex[pression]", Effects: platform.Expression},
			{Name: "ig[nore-case]", Effects: platform.IgnoreCase},
			{Name: "inv[ert-match]", Effects: platform.Invert},
			{Name: "pr[e-lines]", Effects: platform.Before},
			{Name: "po[st-lines]", Effects: platform.After},
			{Name: "m[ax-count]", Effects: platform.Limit},
			{Name: "c[ontext] p[arents]", Effects: platform.Parents},
			{Name: "c[ontext] c[hildren]", Effects: platform.Children},
			{Name: "c[ontext] a[ll]", Effects: platform.Parents | platform.Children},
		}},
		{Name: "count", Kind: platform.Count, Total: "Count: %d lines"},
		{Name: "no-more", Kind: platform.NoPaging},
	},
	Rivals:       []string{"pyexec", "repeat", "reverse-dns"},
	SingleQuotes: true, Redirects: true,
	Denied: []platform.Denial{
		{Why: platform.Secret, Words: "sy[stem] se[curity] ... co[mmunities]|community|k[eychain]"},
		{Why: platform.Secret, Words: "l[og] sn[mp-trap-group]"},
		{Why: platform.Oracle, Words: "l[og] l[og-id] ... m[essage] *"},
		// In the MD-CLI these leave the show tree.
		{Why: platform.Changes, Words: "... /*|{*|}*"},
	},
	Tables: []platform.Phrase{"router route-t[able] $", "router arp $", "service fdb-mac $"},
}

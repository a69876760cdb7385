package cisco

import (
	"slices"

	"netx/internal/platform"
)

var filters = []platform.Stage{
	{Name: "include"},
	{Name: "exclude", Effects: platform.Invert},
	{Name: "begin", Effects: platform.ToEnd},
	{Name: "section", Effects: platform.Children, Options: []platform.Option{
		{Name: "i[nclude]"}, {Name: "e[xclude]", Effects: platform.Invert},
	}},
}

var denied = []platform.Denial{
	{Why: platform.Heavy, Words: "t[ech-support]"},
	{Why: platform.File, Words: "f[ile]"},
	// These tables print communities as bare columns, or as user and group names.
	{Why: platform.Secret, Words: "sn[mp] c[ommunity]|h[ost]"},
	{Why: platform.Secret, Words: "vt[p] p[assword]"},
}

var iosGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages: slices.Concat(filters, []platform.Stage{
		{Name: "count", Effects: platform.Counted, Total: "Number of lines which match regexp = %d"},
	}),
	Rivals:       []string{"append", "format", "redirect", "tee"},
	BarInPattern: true, Underscore: true,
	Denied: slices.Concat(denied, []platform.Denial{
		{Why: platform.Heavy, Words: "mem[ory] deb[ug] l[eaks]"},
		{Why: platform.Heavy, Words: "pars[er] d[ump]"},
		{Why: platform.Secret, Words: "sn[mp] g[roup]"},
		{Why: platform.Changes, Words: "log[ging] ... to[-file]"},
		{Why: platform.Changes, Words: "pl[atform] ... cl[ear]|clear_*|clear-*"},
		{Why: platform.Oracle, Words: "log[ging] ... filt[er] ... str[ing]"},
	}),
	Harmless: []platform.Phrase{"fil[e] sy[stems]|de[scriptors]|? $", "fil[e] in[formation] * $"},
	Tables: []platform.Phrase{
		"ip|ipv6 ro[ute] $", "ip|ipv6 ro[ute] bgp $", "arp $", "ip arp $", "mac add[ress-table] $",
	},
}

var xeGrammar = iosGrammar

var xrGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages:     filters,
	Rivals:     []string{"file", "json", "utility", "xml"},
	Underscore: true,
	Denied: slices.Concat(denied, []platform.Denial{
		{Why: platform.Secret, Words: "sn[mp] g[roup]"},
		// A community is a key of the configuration tree, so a path to it says whether it exists.
		{Why: platform.Oracle, Words: "ru[nning-config]|conf[iguration] ... sn[mp-server] ... com[munity-map] *"},
		{Why: platform.Oracle, Words: "ru[nning-config]|conf[iguration] ... sn[mp-server] ... h[ost] * *"},
		{Why: platform.Oracle, Words: "log[ging] ... str[ing]"},
		{Why: platform.Changes, Words: "... f[ile] *:*|/*"},
		{Why: platform.Changes, Words: "cont[rollers] ... cl[ear]"},
		{Why: platform.Endless, Words: "... tr[ace] ... t[ailf]"},
	}),
	Tables: []platform.Phrase{"route $", "route ipv4|ipv6|bgp $", "arp $"},
}

var nxosOptions = []platform.Option{
	{Name: "-i|ig[nore-case]", Effects: platform.IgnoreCase},
	{Name: "-x|line-[exp]", Effects: platform.WholeLine},
	{Name: "-A|next", Effects: platform.After},
	{Name: "-B|prev", Effects: platform.Before},
}

var nxosGrep = slices.Concat(nxosOptions, []platform.Option{
	{Name: "-C", Effects: platform.Before | platform.After},
	{Name: "-c|count", Effects: platform.Counted},
	{Name: "-n|line-n[umber]", Effects: platform.Numbered},
	{Name: "-v|inv[ert-match]", Effects: platform.Invert},
	{Name: "-w|word-[exp]", Effects: platform.WholeWord},
	{Name: "-E", Effects: platform.Expression},
})

var nxosGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages: []platform.Stage{
		{Name: "include", Effects: platform.Separated, Options: nxosOptions, Loose: true},
		{Name: "exclude", Effects: platform.Invert, Options: nxosOptions, Loose: true},
		{Name: "begin", Effects: platform.ToEnd, Options: nxosOptions, Loose: true},
		{Name: "section", Effects: platform.Children},
		{Name: "count", Kind: platform.Count, Total: "%d"},
		{Name: "grep", Effects: platform.Separated | platform.Basic, Options: nxosGrep, Loose: true, OneWord: true, Total: "%d"},
		{Name: "egrep", Effects: platform.Separated, Options: nxosGrep, Loose: true, OneWord: true, Total: "%d"},
		{Name: "last", Kind: platform.Last, Lines: 10},
		{Name: "no-more", Kind: platform.NoPaging},
		{Name: "json", Kind: platform.Format},
		{Name: "xml", Kind: platform.Format},
	},
	Rivals: []string{
		"awk", "cut", "diff", "email", "end", "head", "human", "json-pretty", "less", "sed", "sort", "source",
		"sscp", "tr", "uniq", "vsh", "wc", "xmlin", "xmlout",
	},
	SingleQuotes: true, Redirects: true,
	Denied: slices.Concat(denied, []platform.Denial{
		{Why: platform.Heavy, Words: "tac-[pac]"},
		{Why: platform.Heavy, Words: "ins[tall] al[l] i[mpact]"},
		{Why: platform.File, Words: "sy[stem] int[ernal] file"},
		{Why: platform.Secret, Words: "sn[mp] $|pipe:*"},
		// The structured configuration puts every value, secret or not, under the same tag.
		{Why: platform.Secret, Words: "ru[nning-config]|st[artup-config] ... pipe:*"},
	}),
	Inline: "ru[nning-config]|st[artup-config] ... sect[ion]",
	Tables: []platform.Phrase{"ip|ipv6 ro[ute] $", "ip|ipv6 ro[ute] vrf all $", "ip arp $", "ip arp vrf all $", "mac add[ress-table] $"},
}

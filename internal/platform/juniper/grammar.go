package juniper

import "netx/internal/platform"

const configuration = "co[nfiguration]|ep[hemeral-configuration] ... "

var junosGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages: []platform.Stage{
		{Name: "match", Effects: platform.IgnoreCase, OneWord: true},
		{Name: "except", Effects: platform.IgnoreCase | platform.Invert, OneWord: true},
		{Name: "find", Effects: platform.IgnoreCase | platform.ToEnd, OneWord: true},
		{Name: "count", Kind: platform.Count, Total: "Count: %d lines"},
		{Name: "last", Kind: platform.Last, Lines: 24},
		{Name: "no-more", Kind: platform.NoPaging},
		// "set relative" is left out: it drops the path that tells a secret from any other value.
		{Name: "display", Kind: platform.Format, Forms: []string{
			"set", "set explicit", "json", "xml",
			"inheritance", "inheritance brief", "inheritance defaults", "inheritance no-comments", "inheritance terse",
		}},
	},
	Rivals:           []string{"append", "compare", "hold", "refresh", "request", "resolve", "save", "tee", "trim"},
	FormatsComeFirst: true, CompletesOnSpace: true,
	Denied: []platform.Denial{
		{Why: platform.File, Words: "l[og] ... */*|*..*"},
		{Why: platform.Secret, Words: "sy[stem] li[cense] k[eys]"},
		// A community or trap group is a key of the tree: a path to it says whether it exists, and ? lists them.
		{Why: platform.Oracle, Words: configuration + "sn[mp] com[munity]|trap-g[roup]"},
		{Why: platform.Oracle, Words: configuration + "sn[mp] v[3] sn[mp-community] *"},
		// A path that ends at a secret prints it without the keyword before it.
		{Why: platform.Secret, Words: configuration + "authentication-k[ey]|encrypted-[password]|simple-[password]|pre-s[hared-key]|" +
			"secr[et]|hello-authentication-k[ey]|privacy-k[ey]|default-chap-[secret]|chap-[secret]|pap-[password]|" +
			"local-pass[word]|shared-s[ecret]|password|cak"},
	},
	Harmless: []platform.Phrase{"co[nfiguration] sy[stem] login password $"},
	Tables:   []platform.Phrase{"route $", "route terse $", "arp $", "arp no-r[esolve] $", "ethernet-sw[itching] table $"},
}

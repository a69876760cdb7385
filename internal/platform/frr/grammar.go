package frr

import "netx/internal/platform"

var frrGrammar = platform.Grammar{
	Verb: "show", ShortVerb: "sh",
	Stages:       []platform.Stage{{Name: "include"}},
	BarInPattern: true,
	Denied: []platform.Denial{
		{Why: platform.Changes, Words: "mg[mt] ... f[ile]"},
		// An XPath can test a key's value, or select the key without its name.
		{Why: platform.Oracle, Words: "mg[mt]|y[ang] ... *[*|*key*|*password*|*secret*"},
	},
	Tables: []platform.Phrase{"ip|ipv6 route $"},
}

package juniper

import "netx/internal/platform"

var junosSecrets = platform.Secrets{junosRules, platform.TreeSecrets, platform.CommonSecrets}

var junosRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{In: "md5 authentication encryption", Patterns: []string{"key <word?>"}},
		{Patterns: []string{
			"<quoted> ## secret-data",
			// A trap group's name is sent as the community of its traps.
			"trap-group <bare>",
			"community-name <bare>",
			"^ ascii-text|hexadecimal <bare>",
			"pre-shared-key ckn",
			"pre-shared-key cak <word>",
			"unknown community name <bare>",
		}},
	},
	Fields: []platform.SecretField{
		{Names: "trapgroup/name asciitext hexadecimal"},
		{Names: "key", In: "md5"},
		{Names: "value", In: "authentication-key"},
	},
	Plain: "maximum-lifetime minimum-changes minimum-character-changes minimum-lifetime minimum-lower-cases " +
		"minimum-numerics minimum-punctuations minimum-reuse minimum-upper-cases",
}

package frr

import "netx/internal/platform"

var frrSecrets = platform.Secrets{frrRules, platform.SpacedSecrets, platform.IOSStyleSecrets, platform.CommonSecrets}

var frrRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{Patterns: []string{
			"rip authentication string <rest>",
			"tcp-md5-auth <word>",
		}},
	},
}

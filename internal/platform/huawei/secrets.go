package huawei

import "netx/internal/platform"

var vrpSecrets = platform.Secrets{vrpRules, platform.VRPStyleSecrets, platform.CommonSecrets}

var vrpRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{Patterns: []string{
			"authentication-mode md5 nonstandard|huawei <word> #",
			"authentication-mode md5 usual <word>",
			"^ securityname : <bare>",
		}},
	},
}

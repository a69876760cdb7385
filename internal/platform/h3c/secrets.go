package h3c

import "netx/internal/platform"

var comwareSecrets = platform.Secrets{comwareRules, platform.VRPStyleSecrets, platform.CommonSecrets}

var comwareRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{In: "snmp-agent", Patterns: []string{"community simple|cipher <bare>"}},
		{In: "primary secondary pre-shared-key client", Patterns: []string{"key <word?>"}},
		{Patterns: []string{
			"preshared-key pass-phrase|raw-key <word>",
			"authentication-mode md5 rfc2082|rfc2453 <word>",
		}},
	},
}

package zte

import "netx/internal/platform"

var zxrosSecrets = platform.Secrets{zxrosRules, platform.IOSStyleSecrets, platform.CommonSecrets}

var zxrosRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{In: "isis", Patterns: []string{"^ authentication <word?>"}},
		{In: "radius", Patterns: []string{"server # * [master] key <word>"}},
		{Patterns: []string{"encrypted <bare?>"}, In: "authentication key password md5"},
	},
}

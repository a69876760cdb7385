package arista

import "netx/internal/platform"

var eosSecrets = platform.Secrets{eosRules, platform.SpacedSecrets, platform.IOSStyleSecrets, platform.CommonSecrets}

var eosRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{Patterns: []string{
			"aboot password * <bare>",
			"unsupported-transceiver * <bare>",
			"ingestauth|cvauth : <bare>",
			"shared-secret profile",
			"^ secret * 0|7|8a <bare>",
		}},
	},
	Fields:    []platform.SecretField{{Names: "communities", Keys: true}},
	Encodings: map[string]string{"sha512": "sha512-crypt", "8a": "type8a"},
}

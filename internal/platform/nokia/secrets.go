package nokia

import "netx/internal/platform"

var srosSecrets = platform.Secrets{srosRules, platform.TreeSecrets, platform.CommonSecrets}

var srosRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{In: "snmp", Patterns: []string{
			"authentication [hash|hash2|hash3|custom] md5|sha|hmac-md5-96|hmac-sha1-96|hmac-sha2-224|hmac-sha2-256|" +
				"hmac-sha2-384|hmac-sha2-512 <bare>",
			"privacy [hash|hash2|hash3|custom] des|des-key|cbc-des|aes-128-cfb-key|cfb128-aes-128|cfb128-aes-192|cfb128-aes-256 <bare>",
		}},
		{Patterns: []string{"entry|authentication-key # key <bare>"}},
		{Patterns: []string{
			"<quoted> hash|hash2|hash3|custom",
			"notify-community|usm-community <bare>",
			"pre-shared-key # encryption-type|{|create",
			"^ community access view version <rows>",
			"^ community : <bare?> $",
		}},
	},
	Encodings: map[string]string{"hash": "hash", "hash2": "hash2", "hash3": "hash3"},
	Plain:     "health-check",
}

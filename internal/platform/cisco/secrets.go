package cisco

import "netx/internal/platform"

var iosSecrets = platform.Secrets{iosRules, platform.SpacedSecrets, platform.IOSStyleSecrets, platform.CommonSecrets}

var xeSecrets = iosSecrets

var xrSecrets = platform.Secrets{xrRules, platform.IOSStyleSecrets, platform.CommonSecrets}

var nxosSecrets = platform.Secrets{nxosRules, platform.IOSStyleSecrets, platform.CommonSecrets}

var iosRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{In: "session-key", Patterns: []string{"ah # <word>", "cipher|authenticator <word>"}},
		{In: "mgmtuser", Patterns: []string{"password 8 <bare>", "secret <rest>"}},
		{In: "isakmp ezvpn", Patterns: []string{"group * key <word>"}},
		{Patterns: []string{
			"set-key|wpa-psk ascii|hex <rest>",
			"key # size * <word>",
			"static-wep-key encryption # ascii|hex <word>",
			"sap pmk <word>",
			"key-encrypt|message-auth-code-key <word>",
			"shared-secondary-secret index # <word>",
			"rf-switch snmp-community <word>",
			"syscon address * <word>",
			"gsm|cellular sim unlock|lock <word>",
			"environment _email_password|_password|password|_pass <rest>",
			"map-server * key-type * key <word>",
			"map-server * key <word>",
			"token 0|7|8 <bare>",
		}},
	},
}

var xrRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{Encoding: "type7", Patterns: []string{"key-string password <bare>"}},
		{Encoding: "type6", Patterns: []string{"password6 <bare>", "key-string password6 <bare>"}},
		{In: "ipsec", Patterns: []string{"spi # " + platform.Algorithms + " password <word>"}},
		{In: "spi", Patterns: []string{
			"esp [aes|128|192|256|des|3des] password <word>", platform.Algorithms + " password <word>",
		}},
		{Patterns: []string{
			"lsp-password|hello-password [accept] keychain",
			"lsp-password|hello-password accept <word>",
			"text-authentication <word>",
		}},
	},
}

var nxosRules = &platform.SecretSet{
	Rules: []platform.SecretRule{
		{In: "v1 v2c", Patterns: []string{"noauth trap|inform <bare> $"}},
		{Patterns: []string{
			"^ community group / access <rows>",
			"hello-authentication ah-md5 <word>",
			"sap pmk <word>",
			"shared secret : <word?>",
		}},
	},
	Fields: []platform.SecretField{
		{Names: "communityname", In: "table_snmp_community row_snmp_community"},
		{Names: "secname", In: "table_host row_host"},
		{Names: "key", In: "tacacs-server radius-server"},
		{Names: "md5 sha priv aes128 des", In: "snmp-server"},
		{Names: "md5", In: "message-digest-key authentication-key"},
	},
}

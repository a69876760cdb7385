package platform

// Secrets is where a platform prints secrets: its own rules first, then those it shares, CommonSecrets last.
type Secrets []*SecretSet

// SecretSet is what one command-line dialect adds. Word lists are separated by spaces and ignore case.
type SecretSet struct {
	Rules  []SecretRule
	Fields []SecretField
	// Encodings maps each word that may stand before a secret to the encoding that it announces. A word
	// that names only an algorithm or a notation maps to "".
	Encodings map[string]string
	// Plain lists the options and prose that follow a keyword where a secret might.
	Plain string
}

// SecretRule finds secrets in text. At each word of a line one matching pattern decides: the one with the
// most exact elements, and of those the first. So a pattern with no secret in it makes an exception to
// looser ones. A pattern is made of:
//
//	a|b        one of these words; ":" also stands for "="
//	*-password any word that ends so and that no other rule names
//	[a|b+]     any number of these words; + takes the next word along
//	* #        any word; a number
//	^ $        the start and the end of a statement
//	>a|b       the next line starts with one of these words
//	<word>     a secret of one word or one quoted string, after any Encodings
//	<rest>     the same, but a secret in the clear runs to the end of the line
//	<bare>     a secret with no Encodings before it
//	<word?>    and likewise <rest?> and <bare?>: unless it is a Plain word
//	<quoted>   as the first element: a secret in quotes before the keyword
//	<command>  a quoted command, or one that runs to the end of the line
//	<text>     free text to the end of the line
//	<rows>     the line heads a table whose first column is secret
type SecretRule struct {
	In       string // one of these words must come earlier in the line, or in a line that it is indented under
	NotIn    string // none of these may
	After    string // one of these must be in the line before
	Encoding string // of a secret that announces none; clear if empty
	Patterns []string
}

// SecretField finds secrets in JSON and XML. Names are compared without "-" and "_"; "*" starts a suffix.
// A list entry's "name" is written parent/name.
type SecretField struct {
	Names string
	In    string // one of these must name an enclosing element
	Keys  bool   // the secrets are the keys of the object, not its values
}

// Algorithms is the pattern for the name of a keyed hash.
const Algorithms = "md5|sha|sha1|sha-1|sha2|sha224|sha256|sha384|sha512|sha-224|sha-256|sha-384|sha-512|" +
	"sha2-224|sha2-256|sha2-384|sha2-512|hmac-md5|hmac-sha1|hmac-sha-1|hmac-sha1-12|hmac-sha1-20|hmac-sha256|" +
	"hmac-sha384|hmac-sha512|hmac-sha-256|hmac-sha-384|hmac-sha-512|hmac-sha2-256|hmac-sha2-384|hmac-sha2-512|" +
	"hmac-sm3|sm3|keyed-md5|keyed-sha-1|keyed-sha1|meticulous-keyed-md5|meticulous-keyed-sha1|cmac-aes-128|aes-128-cmac"

// Ciphers is the pattern for the name of an SNMPv3 privacy protocol.
const Ciphers = "des|des56|3des|3des168|aes|aes128|aes192|aes256|aes-128|aes-192|aes-256|sm4"

const (
	passwords = "password|passwd|secret|passphrase|pass-phrase"
	// These are always followed by a secret or by a Plain word.
	keywords = "*-password|plain-text-password-value|default-chap-secret|shared-secret|chap-secret|client-secret|" +
		"secret-key|shared-key|server-key|auth-key|authentication-key|hello-authentication-key|privacy-key|" +
		"encryption-key|md5-key|key-string|key-octet-string|pre-shared-key|preshared-key|wpa-psk|api-key|" +
		"access-token|auth-token|idtoken|cak|lsp-password|hello-password|md5-password"
)

// CommonSecrets holds on every platform.
var CommonSecrets = &SecretSet{
	Rules: []SecretRule{
		{Patterns: []string{
			"command|cmd [is|:] <command>",
			"^ description|remark <text>",
			"neighbor|peer * description <text>",
			"snmp-server|sys-info location|contact <text>",
			"authentication-order|authentication-type|authentication-method|authentication-methods <text>",
			"^ key chain|chain-name",
			"pre-shared-key address|hostname",
			"authentication-key # {",
			"authentication-key # [type] " + Algorithms + " [value] <word>",
			"authentication-key # value <word>",
			"authentication-key # type|key",
			"message-digest-key # " + Algorithms + " [key] <word>",
			"pre-shared-key [local|remote] <word?>",
			keywords + " [:] <word?>",
			passwords + " [level+|role+] <word?>",
			passwords + " : <word?>",
			// What show commands print.
			"^ community name|index|securityname|string : <rest>",
			"community name : <bare>",
			"^ user : <bare> security model : v1|v2c",
			"^ groupname : <bare> security model : v1|v2c",
			"authentication text [string] <bare?>",
			"key # -- text <bare>",
		}},
		{After: "community", Patterns: []string{"^ group name : <rest>"}},
		{In: "snmp snmp-server snmp-agent", Patterns: []string{
			"community|community-name|community-map [name|:] <word?>",
		}},
	},
	Fields: []SecretField{
		{Names: "*password *passwd *secret *passphrase *psk *sharedkey *secretkey *privatekey *authenticationkey " +
			"*authkey *privkey *privacykey *encryptionkey *md5key *keystring *communitystring *apikey *accesstoken " +
			"*authtoken *passwordhash *passwordhashed *authstring *authtext *authenticationdata cak"},
		{Names: "community communityname community/name", In: "snmp snmp-server"},
	},
	Encodings: map[string]string{"ascii": "", "ascii-text": "", "hex": "", "hexadecimal": ""},
	Plain: "a aaa accepted access-class age aging alert all an and are as at attempt attempts attribute auth " +
		"authentication authorization be been before but by can cannot change change-type changed changes check " +
		"checking command complexity complexity-rules composition configuration configured control correct " +
		"disable disabled does empty enabled encrypted encryption encryption-key entered entries error expiration " +
		"expire expired expires expiry failed failure false file for format from has hashing have history if in " +
		"incorrect information invalid is key-chain keychain keyboard-interactive length level lifetime list local-as " +
		"lockout max-length maximum-length may min-length minimum minimum-length mismatch missing mode must n/a name no " +
		"no-advertise no-export no-export-subconfed none not null of on only or policy prompt protection publickey " +
		"recovery required reset role rsa secure-mode set should strength-check string that the this timeout to " +
		"true type unknown update updated used using validation version warning was were when will with yes",
}

// IOSStyleSecrets holds wherever the command line descends from IOS.
var IOSStyleSecrets = &SecretSet{
	Rules: []SecretRule{
		{In: "snmp-server", Patterns: []string{
			"community <bare> ro|rw|view|group",
			"community <word>",
			"host [vrf+|mng] * [vrf+|trap|traps|inform|informs] version 3 auth|priv|noauth *",
			"host * vrf * $",
			"host * use-vrf|filter-vrf|source-interface|use_vrf|filter_vrf",
			"host [vrf+|mng] * [vrf+|trap|traps|inform|informs|version+] <word>",
			"v3 auth|priv|noauth $",
			"group * v3 auth|priv|noauth *",
			"auth " + Algorithms + " <word>",
			"priv [" + Ciphers + "|128|192|256] <word?>",
		}},
		{In: "tacacs-server radius-server server-private pre-shared-key pre-share", Patterns: []string{
			"key|server-key <rest>",
		}},
		{In: "tacacs radius", Patterns: []string{"^ key <rest>", "pac key <rest>"}},
		{In: "standby vrrp glbp hsrp", Patterns: []string{
			"key-string <word> timeout #",
			"authentication [ietf-md5|md5] key-string|key-chain|keychain|auth-key",
			"authentication md5 $",
			"authentication text [string] <rest>",
			"authentication <word?>",
		}},
		{In: "nhrp", Patterns: []string{"authentication <word?>"}},
		{In: "ospf ospfv3 ipv6 isis rip bfd eigrp", Patterns: []string{
			"ipsec spi # " + Algorithms + " <word>",
			"authentication mode hmac-sha-256 <word?>",
			"key-id # [algorithm+] key|hex-key <word>",
			"key-id # hash-algo * key <word>",
		}},
		{In: "spi", Patterns: []string{
			"esp [aes-cbc|aes|128|192|256] null|des|3des $",
			"esp null " + Algorithms + " <word>",
			"esp [aes-cbc|aes|128|192|256|des|3des|aes-128-cbc|aes-192-cbc|aes-256-cbc|3des-cbc] <word>",
			Algorithms + " [passphrase] <word>",
		}},
		{Patterns: []string{
			"key config-key [password-encrypt|password-encryption|ascii|1] <rest>",
			"isakmp key <word>",
			"password option # for * [0|7] <bare>",
			"password option # for * key-chain",
			"password fallback <word?>",
			"password peer * <word>",
			"rsvp authentication key <word>",
			"^ key * 0|7|8a <bare>",
			"^ key <rest?>",
			"enable [algorithm-type+] password|secret [level+] <rest>",
			"vtp password [:] <word?>",
			"authentication key-id # key <word>",
		}},
		{NotIn: "tacacs radius tacacs-server radius-server isakmp", Patterns: []string{"^ key # $"}},
		{NotIn: "ntp sntp", Patterns: []string{"key 6|7|8a <bare?>"}},
	},
	Encodings: map[string]string{
		"0": "clear", "3": "3des", "4": "type4", "5": "md5-crypt", "6": "type6", "7": "type7", "8": "type8", "9": "type9",
		"10": "sha512-crypt", "clear": "clear", "encrypted": "encrypted",
		"md5": "", "hmac-md5": "", "text": "",
	},
	Plain: "compatibility in-use rollover key-string localizedkey message-digest read write notify access",
}

// SpacedSecrets holds where a password may contain spaces without being quoted.
var SpacedSecrets = &SecretSet{
	Rules: []SecretRule{
		{In: "line", Patterns: []string{"^ password <rest>"}},
		{In: "username neighbor ppp ftp http l2tp", NotIn: "from for", Patterns: []string{"password|secret <rest>"}},
		{In: "standby vrrp glbp", Patterns: []string{"key-string <word> timeout #"}},
		{Patterns: []string{
			"^ password <rest?>",
			"key-string <rest>",
			"^ pre-shared-key address|hostname",
			"^ pre-shared-key [local|remote] <rest>",
			"ospf authentication-key <rest>",
			"message-digest-key # md5 <rest>",
		}},
	},
}

// VRPStyleSecrets holds on Huawei's and H3C's command lines, which have one ancestor.
var VRPStyleSecrets = &SecretSet{
	Rules: []SecretRule{
		{In: "snmp-agent", Patterns: []string{
			"community read|write <word>",
			"community complexity-check",
			"securityname * v3",
			"securityname <word>",
			"usm-user v1|v2c <word>",
			"authentication-mode " + Algorithms + " <word>",
			"privacy-mode " + Ciphers + " <word>",
		}},
		{Patterns: []string{
			"ssh|ssh2|ssl [server|client|algorithm] cipher <text>",
			"simple|cipher authentication-mode",
			"key [authentication|authorization|accounting] simple|cipher <bare>",
			"irreversible-cipher <bare>",
			"authentication-mode|area-authentication-mode|domain-authentication-mode|authentication-keyid " +
				"[#|key-id|simple|usual|nonstandard|rfc2082|rfc2453|m-md5|m-sha1|met-sha1|" + Algorithms + "] plain|cipher <bare>",
			"authentication-mode|area-authentication-mode|domain-authentication-mode simple <word>",
			"authentication-mode|area-authentication-mode|domain-authentication-mode [" + Algorithms + "|key-id|#] simple <bare>",
			"vrid # authentication-mode md5 <word>",
			"authentication-keyid # authentication-mode " + Algorithms + " <word>",
			"md5-password|md5-authentication plain|cipher * <bare>",
			"md5-authentication * plain|cipher <bare>",
			"password simple|cipher <bare>",
			"string-key <word>",
			"hex-key|authentication-hex|encryption-hex [inbound|outbound|ah|esp|authentication|encryption] <word>",
			"sa string-key [inbound|outbound|ah|esp] <word>",
			"pass-phrase|raw-key <word>",
			"psk pass-phrase|hex <word>",
			"pin verify|verification [auto] <word?>",
			"^ security name : <bare>",
			"^ key [authentication|authorization|accounting] <word?>",
		}},
		{In: "rsvp-te rsvp msdp ppp portal ipsec ike radius-server hwtacacs-server", Patterns: []string{"plain|cipher|simple <bare?>"}},
	},
	Encodings: map[string]string{
		"simple": "clear", "plain": "clear", "cipher": "cipher", "irreversible-cipher": "irreversible-cipher", "hash": "hash",
	},
	Plain: "complexity-check modify original",
}

// TreeSecrets holds where the configuration is a tree of which any branch can be shown alone, so that an SNMP
// community and a routing policy's community both appear with nothing above them.
var TreeSecrets = &SecretSet{
	Rules: []SecretRule{
		{Patterns: []string{"^ community * [{] >members|member|invert-match|expression"}},
		{
			NotIn: "policy-options policy-statement term from then to entry action default-action routing-options static " +
				"aggregate generate route defaults static-route-entry next-hop black-hole indirect bgp route-map route-policy",
			Patterns: []string{
				"^ community <bare?> $",
				"^ community <bare> {|authorization|clients|client-list-name|view|routing-instance|logical-system|" +
					"r|rw|rwa|mgmt|vpls-mgmt|access-permissions|version",
			},
		},
	},
}

package platform

// Syslog is how a platform words its log messages. Package syslog applies it.
type Syslog struct {
	// Code matches the start of a message, up to its free text. Its group "code" is the message's name. A message
	// that it doesn't match goes by the name of its program. Names decide, so quoted words never raise an alarm.
	Code  string
	Rules []SyslogRule // the first that matches decides
	// Secrets match what only log messages give away; the last group of each is the secret.
	Secrets []string
}

// SyslogRule reads one family of messages. The named groups of Code and Text say what a message is about:
//
//	port, peer, vrf  the interface, the neighbour and its routing instance
//	part             what else tells this fault from others of its kind; it must be the same in the clear
//	state, was       the new and the old state, in words such as Full or down, for a rule with no Effect
//	kind             words that name the kind, for a rule with no Kind
//	severity         the device's own word for it
//
// A name may be used more than once. A rule is only worth having if the platform also logs the fault's end.
type SyslogRule struct {
	Code   string // an expression for the whole name
	Text   string // an expression for the start of the text; case is ignored
	Kind   string // link, bgp, ospf, isis, bfd, ldp, power, fan, temperature, optics, config or reboot
	Effect SyslogEffect
	Layer  LinkLayer
}

// SyslogEffect is what a message does to an alarm.
type SyslogEffect string

// The effects.
const (
	Raises SyslogEffect = "raise"
	Clears SyslogEffect = "clear"
	Notes  SyslogEffect = "event"
)

// LinkLayer marks the link messages of a platform that reports a port's carrier and its line protocol apart.
type LinkLayer uint8

// The layers. A port whose line protocol went down is not mended by its carrier alone.
const (
	Carrier LinkLayer = iota + 1
	LineProtocol
)

// Pieces of a SyslogRule's Text.
const (
	LogPort  = `(?P<port>[^\s,()]+)`
	LogPeer  = `(?P<peer>\d+\.\d+\.\d+\.\d+|[0-9a-f]*:[0-9a-f:.]*[0-9a-f])`
	LogState = `(?P<state>[\w-]+)`
	LogWas   = `(?P<was>[\w-]+)`
)

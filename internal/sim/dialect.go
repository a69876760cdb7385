package sim

import "strings"

// A dialect is the manners of one command line.
type dialect struct {
	prompt     string // NAME and USER are filled in
	userPrompt string // before enable, where that differs
	enable     string
	pagingOff  string
	settings   []string // the starts of other lines that it takes in silence
	pager      string
	erase      string // printed to remove the pager's mark
	wrap       string // printed where an echo reaches the right edge
	unknown    string
	denied     string
	clearKey   byte
	stamp      string // printed before each output
}

func rubOut(n int) string {
	return strings.Repeat("\b", n) + strings.Repeat(" ", n) + strings.Repeat("\b", n)
}

const (
	ctrlU = 0x15
	ctrlX = 0x18
	caret = "        ^\n"
)

var ios = dialect{
	prompt: "NAME#", userPrompt: "NAME>", enable: "enable", pagingOff: "terminal length 0", settings: []string{"terminal width "},
	pager: " --More-- ", erase: rubOut(10), wrap: strings.Repeat("\b", 70) + "$", clearKey: ctrlU,
	unknown: caret + "% Invalid input detected at '^' marker.\n", denied: "Command authorization failed.\n",
}

var dialects = map[string]dialect{
	"cisco_ios": ios,
	"cisco_xe":  ios,
	"cisco_xr": {
		prompt: "RP/0/RSP0/CPU0:NAME#", pagingOff: ios.pagingOff, settings: ios.settings, stamp: "Tue Mar  3 03:12:07.418 UTC\n",
		pager: ios.pager, erase: ios.erase, wrap: ios.wrap, clearKey: ctrlU,
		unknown: ios.unknown, denied: "% This command is not authorized\n",
	},
	"cisco_nxos": {
		prompt: "NAME# ", pagingOff: ios.pagingOff, settings: ios.settings,
		pager: "\x1b[7m--More--\x1b[m", erase: "\r\x1b[K", wrap: " \r", clearKey: ctrlU,
		unknown: caret + "% Invalid command at '^' marker.\n", denied: "% Permission denied for the role\n",
	},
	"arista_eos": {
		prompt: "NAME#", userPrompt: "NAME>", enable: "enable", pagingOff: ios.pagingOff, settings: ios.settings,
		pager: "\x1b[7m --More-- \x1b[27m\x1b[K", erase: "\r\x1b[K", wrap: " \r", clearKey: ctrlU,
		unknown: "% Invalid input\n", denied: "% Authorization denied for command\n",
	},
	"juniper_junos": {
		prompt: "\n{master}\nUSER@NAME> ", pagingOff: "set cli screen-length 0", settings: []string{"set cli "},
		pager: "---(more)---", erase: "\r" + strings.Repeat(" ", 40) + "\r", wrap: "\r...", clearKey: ctrlU,
		unknown: caret + "syntax error, expecting <command>.\n", denied: "error: permission denied\n",
	},
	"huawei_vrp": {
		prompt: "<NAME>", enable: "super", pagingOff: "screen-length 0 temporary",
		pager: "  ---- More ----", erase: "\x1b[42D" + strings.Repeat(" ", 42) + "\x1b[42D", wrap: " \x1b[1D", clearKey: ctrlX,
		unknown: caret + "Error: Unrecognized command found at '^' position.\n",
		denied:  "Error: You do not have permission to run the command or the command is incomplete.\n",
	},
	"hp_comware": {
		prompt: "<NAME>", enable: "super", pagingOff: "screen-length disable",
		pager: "---- More ----", erase: "\r\r               \r", wrap: " \x1b[1D", clearKey: ctrlX,
		unknown: caret + " % Unrecognized command found at '^' position.\n", denied: "Permission denied.\n",
	},
	"zte_zxros": {
		prompt: "NAME#", userPrompt: "NAME>", enable: "enable", pagingOff: ios.pagingOff,
		pager: " --More--", erase: rubOut(9), wrap: "\n", clearKey: ctrlU,
		unknown: caret + "%Error 140303: Invalid input detected at '^' marker.\n", denied: ios.denied,
	},
	"nokia_sros": {
		prompt: "*A:NAME# ", pagingOff: "environment no more",
		pager: "Press any key to continue (Q to quit)", erase: "\x00\r" + strings.Repeat(" ", 38) + "\r", wrap: "\n", clearKey: ctrlU,
		unknown: caret + "Error: Bad command.\n", denied: "MINOR: CLI Command not allowed for this user.\n",
	},
	"frr": {
		prompt: "NAME# ", userPrompt: "NAME> ", enable: "enable", pagingOff: ios.pagingOff,
		pager: "\x1b[7m--More--\x1b[27m", erase: "\r\x1b[K", wrap: " \r", clearKey: ctrlU,
		unknown: "% Unknown command\n", denied: "% Unknown command\n",
	},
}

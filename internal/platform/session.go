package platform

import "regexp"

// Session is how to hold a terminal conversation with a platform. Each pattern is matched against one line as a
// terminal would show it, without the spaces around it. A nil pattern matches nothing.
type Session struct {
	// Prompt matches the prompts at which a command may be typed: no shell, no configuration mode.
	// A prompt ends at its first # or >.
	Prompt *regexp.Regexp
	// Varying matches the start of a prompt that may change during a session, such as a mark for unsaved changes.
	Varying *regexp.Regexp
	// Above matches a line that is printed above each prompt and belongs to it.
	Above *regexp.Regexp
	// Configuring matches the line above a prompt in configuration mode, where the prompt itself doesn't tell.
	Configuring *regexp.Regexp

	Pager    *regexp.Regexp // waits for a space
	PagerEnd *regexp.Regexp // waits for q
	Error    *regexp.Regexp // says that a command was refused

	// Setup turns paging off and widens the terminal, for this session only. A line may be refused.
	Setup []string
	// Enable raises the privilege. It is typed only for a device that has an enable password.
	Enable string
	// Enabled is how the prompt ends once the privilege is raised, or "" if the prompt doesn't tell.
	Enabled string
	// Decline matches the questions at login that are answered with N.
	Decline *regexp.Regexp
	// ClearLine is the key that erases what has been typed.
	ClearLine string
}

// Keys that erase the line.
const (
	CtrlU = "\x15"
	CtrlX = "\x18"
)

// What Cisco IOS prints, and the command lines that were modelled on it.
var (
	IOSPager = regexp.MustCompile(`^-+ ?\(?[Mm]ore\)? ?-+$`)
	IOSError = regexp.MustCompile(`(?i)^(% ?(invalid|incomplete|ambiguous|unknown|unrecognized|unavailable|bad |error|` +
		`type "|authorization|access denied|permission denied|this command is not authorized)|` +
		`command authorization failed|syntax error while parsing|error: AAA authorization)`)
)

// LikeIOS is the session of a command line that differs from Cisco IOS's only in its prompt.
func LikeIOS(prompt string) Session {
	return Session{
		Prompt: regexp.MustCompile(prompt), Pager: IOSPager, Error: IOSError,
		Setup:  []string{"terminal length 0", "terminal width 511"},
		Enable: "enable", Enabled: "#", ClearLine: CtrlU,
	}
}

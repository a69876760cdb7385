// Package sim is simulated routers behind real SSH and Telnet on loopback, for tests and for the demo.
//
// It keeps its own idea of each vendor's prompt, pager and error text, apart from package platform, so that a test
// can disagree with the driver.
package sim

import "time"

// Router describes a simulated router.
type Router struct {
	Name, Platform     string // Platform is a platform's id, such as cisco_ios
	Area, Role         string // for the demo's inventory
	Username, Password string
	EnablePassword     string // when set, a session starts in user mode, where the configuration can't be shown
	AuthorizedKey      []byte // a line of authorized_keys
	// Outputs maps a full command to its text. A typed word may be the start of a command's word, as on a router.
	Outputs map[string]string
	Quirks  Quirks

	network *Network // renders the commands that Outputs lacks
}

// Quirks are the ways in which real routers make life hard.
type Quirks struct {
	Delay      time.Duration // before each command's output
	LoginDelay time.Duration // before a password is judged
	Hang       string        // this command prints its output, if it has one, and never returns to the prompt
	Drop       string        // this command prints its output, if it has one, and the connection closes
	Endless    string        // this command prints without end
	Ask        string        // this command asks for confirmation

	Banner string        // printed after login
	Pause  time.Duration // after each line of a banner or an output that ends in # or >, before the line's end
	Prompt string        // replaces the platform's prompt; it may have two lines
	Log    string        // a line printed after every prompt

	PasswordChangeQuestion bool // asked after login
	DenyPagingOff          bool // refuses to turn paging off or to set the width
	KeyboardInteractive    bool // is the only way to give a password
	LegacyKex              bool // offers only SHA-1 Diffie-Hellman
	Telnet                 bool // instead of SSH
	Jump                   bool // forwards connections to other simulated routers
	Encoding               string
	Chunk                  int // writes at most so many bytes at once
}

package cli

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"
	"github.com/willabides/kongplete"
)

type completionCommand struct {
	Shell string `arg:"" enum:"bash,zsh,fish" help:"bash, zsh or fish."`
}

func (c *completionCommand) Run(e *Env) error {
	const bash = "complete -o default -C netx netx"
	_, err := fmt.Fprintln(e.Out, map[string]string{
		"bash": bash,
		"zsh":  "autoload -U +X bashcompinit && bashcompinit\n" + bash,
		"fish": "complete -c netx -a '(env COMP_LINE=(commandline -cp) netx)'",
	}[c.Shell])
	return err
}

// answerCompletion answers a shell that is asking for completions, and exits.
func answerCompletion(parser *kong.Kong) {
	if os.Getenv("COMP_LINE") != "" {
		kongplete.Complete(parser)
	}
}

package cli

// CheckCommands are commands.
type CheckCommands struct{}

package cli

// DrawCommands are commands.
type DrawCommands struct{}

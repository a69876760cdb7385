package cli

// StateCommands are commands.
type StateCommands struct{}

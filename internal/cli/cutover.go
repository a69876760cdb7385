package cli

// CutoverCommands are commands.
type CutoverCommands struct{}

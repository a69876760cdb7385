package cli

// ParseCommands are commands.
type ParseCommands struct{}

package cli

// WorkspaceCommands are commands.
type WorkspaceCommands struct{}

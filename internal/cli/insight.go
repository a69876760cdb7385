package cli

// InsightCommands are commands.
type InsightCommands struct{}

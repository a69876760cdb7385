package cli

// FeedCommands are commands.
type FeedCommands struct{}

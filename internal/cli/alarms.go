package cli

// AlarmCommands are commands.
type AlarmCommands struct{}

// AlarmImports are commands of `netx import`.
type AlarmImports struct{}

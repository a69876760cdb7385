package cli

// TopologyCommands are commands.
type TopologyCommands struct{}

// TopologyImports are commands of `netx import`.
type TopologyImports struct{}

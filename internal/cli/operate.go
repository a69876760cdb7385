package cli

import "github.com/alecthomas/kong"

// beforeParse runs once the parser is built.
func beforeParse(*kong.Kong) {}

// OperateCommands are commands.
type OperateCommands struct{}

// OperateImports are commands of `netx import`.
type OperateImports struct{}

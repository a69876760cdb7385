// Command netx lets an AI assistant, or a person, investigate a live IP network without changing it.
package main

import (
	"os"

	"netx/internal/cli"
)

func main() { os.Exit(cli.Main(os.Args[1:])) }

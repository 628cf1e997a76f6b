// Teamroom is a room in the terminal for a few people and their coding agents,
// machine to machine over Tailscale, with no server.
package main

import (
	"os"

	"teamroom/internal/cli"
)

func main() { os.Exit(cli.Main()) }

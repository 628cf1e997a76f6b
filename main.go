// Teamroom is a room in the terminal for a few people and their coding agents,
// machine to machine over Tailscale, with no server.
package main

import (
	"os"

	"teamroom/internal/base/ballast"
	"teamroom/internal/cli"
)

func main() {
	ballast.Release()
	os.Exit(cli.Main())
}

package service

import (
	"errors"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
)

// LastingProgram returns a path to the running program that can be written into other programs' settings.
// It prefers the name on the PATH, which outlasts an upgrade.
func LastingProgram(env proc.Env, running string) (string, error) {
	onPath, found := env.Find("teamroom")
	if found && git.Real(onPath) == git.Real(running) {
		return onPath, nil
	}
	if strings.Contains(running, "/go-build") {
		return "", errors.New("this teamroom is a temporary build from `go run`; run `go install .`, and try again")
	}
	return running, nil
}

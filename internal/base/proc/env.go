// Package proc is about other processes: what environment they get, who their
// ancestors are, and how a whole tree of them is ended.
package proc

import (
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
)

// TurnVariable is set for every process of an agent's turn.
const TurnVariable = "TEAMROOM_TURN"

// Env is an environment, as NAME=value.
type Env []string

// Get returns a variable's value, or "".
func (e Env) Get(name string) string {
	for _, v := range slices.Backward(e) {
		if value, ok := strings.CutPrefix(v, name+"="); ok {
			return value
		}
	}
	return ""
}

// Only keeps the variables that match a pattern, such as PATH or LC_*.
func (e Env) Only(patterns ...string) Env {
	return slices.DeleteFunc(e.With(), func(v string) bool { return !matches(v, patterns) })
}

// Without drops the variables that match a pattern.
func (e Env) Without(patterns ...string) Env {
	return slices.DeleteFunc(e.With(), func(v string) bool { return matches(v, patterns) })
}

// With adds variables to a copy. The copy is never nil, which os/exec would
// take for "inherit everything".
func (e Env) With(vars ...string) Env { return append(append(Env{}, e...), vars...) }

func matches(variable string, patterns []string) bool {
	return slices.ContainsFunc(patterns, func(p string) bool {
		prefix, open := strings.CutSuffix(p, "*")
		return strings.HasPrefix(variable, p+"=") || open && strings.HasPrefix(variable, prefix)
	})
}

// Find returns the path of a program on this environment's PATH. Relative
// folders are passed over, or a worktree could supply the program.
func (e Env) Find(program string) (string, bool) {
	if filepath.IsAbs(program) {
		_, err := exec.LookPath(program)
		return program, err == nil
	}
	for _, dir := range filepath.SplitList(e.Get("PATH")) {
		if path, err := exec.LookPath(filepath.Join(dir, program)); err == nil && filepath.IsAbs(dir) {
			return path, true
		}
	}
	return "", false
}

// Package acp drives any agent that speaks the Agent Client Protocol.
//
// The protocol cannot take tools or settings from an agent. So turns other than
// the owner's own need a way to confine that very program, which OpenCode and
// Gemini CLI have here. Any other refuses them.
//
// Their own file tools run outside the sandbox, and check a path before they open
// it, so a command could swap in a link between the two. Their shells run some commands
// unasked. A lent turn therefore has only package tools, through teamroom's MCP server.
//
// run.go starts the program, session.go opens its conversation, options.go sets its model, effort and
// mode, and prompt.go prompts it until the request is answered. Meanwhile the agent calls client.go.
package acp

import (
	"context"
	"crypto/sha256"
	"fmt"
	"os"
	"path/filepath"
	"strings"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
)

// Driver is one agent as an environment finds it.
type Driver struct {
	name, signIn string
	command      []string
	// resume is the flag by which its own screen takes up a conversation.
	resume string
	env    proc.Env
	// folder holds a home for each kind of turn.
	folder string
	// program is nil for an agent of which only the protocol is known.
	program program
}

// program is what teamroom knows of one agent beyond the protocol.
type program interface {
	signedIn() bool
	// own prepares the owner's own turn, and confined one of any other kind.
	own(t driver.Turn, in folders) (launch, error)
	confined(t driver.Turn, in folders) (launch, error)
}

// folders is where a program may keep files for a turn.
type folders struct {
	// home lasts, and is shared by all turns of one kind. scratch is removed as the turn ends.
	home, scratch string
}

// launch is how a program is run for one turn.
type launch struct {
	env  proc.Env
	args []string
	// instructed says that the agent has the project's instructions without being prompted with them.
	instructed bool
	// ownersModel, if set, is the one that a turn must have if it chooses none.
	ownersModel string
	// planMode, if set, is the mode that holds the agent to planning.
	planMode string
	// workdir, if set, is an empty folder where it runs in place of the worktree.
	workdir string
	// hasServer says that its settings already name teamroom's MCP server.
	hasServer bool
}

// toolMilliseconds is how long an agent waits for one of teamroom's tools.
const toolMilliseconds = driver.ToolTime * 1000

// makeWorkdir returns an empty repository for a turn to run in. Agents look for settings, plugins
// and instructions in their folder and those above it, up to a repository's root.
func makeWorkdir(t driver.Turn, in folders) (string, error) {
	workdir := filepath.Join(in.home, fmt.Sprintf("%.8x", sha256.Sum256([]byte(t.Dir))))
	return workdir, makeRepository(workdir)
}

func makeRepository(folder string) error {
	return writeFiles(map[string]string{
		folder + "/.git/HEAD":          "ref: refs/heads/main\n",
		folder + "/.git/objects/.keep": "",
		folder + "/.git/refs/.keep":    "",
	})
}

// New returns the driver of an agent that a command starts. It keeps its files in a folder.
func New(env proc.Env, name string, command []string, folder string) Driver {
	return Driver{name: name, signIn: command[0], command: command, env: env, folder: folder}
}

// Name implements driver.Driver.
func (d Driver) Name() string { return d.name }

// SignIn implements driver.Driver.
func (d Driver) SignIn() string { return d.signIn }

// Interactive implements driver.Driver.
func (d Driver) Interactive(session string) []string {
	path, _ := d.locate()
	if session == "" || d.resume == "" {
		return []string{path}
	}
	return []string{path, d.resume, session}
}

// locate finds the program. OpenCode's installer has a folder of its own.
func (d Driver) locate() (path string, found bool) {
	return driver.Locate(d.env, d.command[0], filepath.Join(d.env.Get("HOME"), ".opencode", "bin"))
}

// Check implements driver.Driver. The protocol tells of a login only in a turn.
func (d Driver) Check(context.Context) error {
	if _, found := d.locate(); !found {
		return driver.ErrNotInstalled
	}
	if d.program != nil && !d.program.signedIn() {
		return driver.ErrSignedOut
	}
	return nil
}

// prepare returns how to run a turn, and a folder to remove after it, even if it fails.
func (d Driver) prepare(t driver.Turn) (how launch, scratch string, err error) {
	if d.program == nil && t.Kind != driver.Yours {
		return launch{}, "", driver.CannotHold(d.name, t.Kind)
	}
	if d.program == nil {
		return launch{env: d.env, planMode: agentsPlanMode}, "", nil
	}
	home := filepath.Join(d.folder, strings.Fields(string(t.Kind))[0])
	if t.Key != "" {
		// It must have no link to the owner's login, which the agent would prefer.
		home += "-key"
	}
	if err := os.MkdirAll(home, 0o700); err != nil {
		return launch{}, "", err
	}
	scratch, err = os.MkdirTemp(home, "turn")
	if err != nil {
		return launch{}, "", err
	}
	if t.Kind == driver.Yours {
		how, err = d.program.own(t, folders{home, scratch})
	} else {
		how, err = d.program.confined(t, folders{home, scratch})
	}
	return how, scratch, err
}

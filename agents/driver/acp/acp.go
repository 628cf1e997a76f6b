// Package acp drives any agent that speaks the Agent Client Protocol.
//
// The protocol cannot take tools or settings from an agent. So turns other than
// the owner's own need a way to confine that very program, which OpenCode and
// Gemini CLI have here. Any other refuses them.
package acp

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"strings"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"

	"teamroom/agents/driver"
	"teamroom/internal/proc"
)

// Driver is one agent as an environment finds it.
type Driver struct {
	name, signIn string
	command      []string
	// resume is the flag by which its own screen takes up a conversation.
	resume string
	env    proc.Env
	// homes holds a home for each kind of turn but the owner's own.
	homes    string
	signedIn func(Driver) bool
	confine  func(d Driver, t driver.Turn, home string) (cell, error)
}

// cell is how a program is run for one turn.
type cell struct {
	env proc.Env
	// seat, if set, is where it runs in place of the tree, to which a link there leads.
	seat string
	// gate, if set, is a folder of the turn's, where each allowed command is noted.
	gate string
}

// New returns the driver of an agent that a command starts.
func New(env proc.Env, name string, command []string) Driver {
	return Driver{name: name, signIn: command[0], command: command, env: env}
}

// Name implements driver.Driver.
func (d Driver) Name() string { return d.name }

// SignIn implements driver.Driver.
func (d Driver) SignIn() string { return d.signIn }

// Interactive implements driver.Driver.
func (d Driver) Interactive(session string) []string {
	if session == "" || d.resume == "" {
		return []string{d.command[0]}
	}
	return []string{d.command[0], d.resume, session}
}

// Check implements driver.Driver. The protocol tells of a login only in a turn.
func (d Driver) Check(context.Context) error {
	if _, ok := d.env.Find(d.command[0]); !ok {
		return driver.ErrNotInstalled
	} else if d.signedIn != nil && !d.signedIn(d) {
		return driver.ErrSignedOut
	}
	return nil
}

func (d Driver) cellFor(t driver.Turn) (cell, error) {
	if t.Kind == driver.Yours {
		return cell{env: d.env}, nil
	} else if d.confine == nil {
		return cell{}, driver.CannotHold(d.name, t.Kind)
	}
	home := filepath.Join(d.homes, strings.Fields(string(t.Kind))[0])
	if err := os.MkdirAll(home, 0o700); err != nil {
		return cell{}, err
	}
	return d.confine(d, t, home)
}

func (d Driver) underHome(variable string, usual ...string) string {
	return cmp.Or(d.env.Get(variable), filepath.Join(append([]string{d.env.Get("HOME")}, usual...)...))
}

// readSettings reads JSON that may have comments, if the file is there.
func readSettings[T any](path string, into *T) error {
	raw, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	} else if err == nil {
		raw, err = hujson.Standardize(raw)
	}
	return cmp.Or(err, json.Unmarshal(raw, into))
}

func put(path, content string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), renameio.WriteFile(path, []byte(content), 0o700))
}

// link lends a file by a link, so that a login which is renewed stays the owner's.
func link(own, path string) error {
	return cmp.Or(os.MkdirAll(filepath.Dir(path), 0o700), renameio.Symlink(own, path))
}

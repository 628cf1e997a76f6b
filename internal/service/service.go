// Package service has the system start the daemon at login: by a systemd user unit, or a launchd agent.
// An always-on service is systemd's from boot, and clients then have systemd start the daemon too.
package service

import (
	"cmp"
	"errors"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/proc"
)

const (
	unitName = "teamroom.service"
	label    = "teamroom.daemon"
)

// passed is the variables that the daemon keeps. None of them is a key.
var passed = []string{"PATH", "SHELL", "LANG", "TEAMROOM_HOME", "TEAMROOM_OFFLINE", "TS_SOCKET", "CLAUDE_CONFIG_DIR", "CODEX_HOME", "XDG_CONFIG_HOME"}

// Service is a user's, on a system by its GOOS.
type Service struct {
	System string
	Env    proc.Env
	// Home is teamroom's folder.
	Home string
	// AlwaysOn has Install write a service for a machine at which nobody is logged in.
	AlwaysOn bool
}

// Path is that of its file.
func (s Service) Path() string {
	if s.System == "darwin" {
		return filepath.Join(s.Env.Get("HOME"), "Library", "LaunchAgents", label+".plist")
	}
	return filepath.Join(cmp.Or(s.Env.Get("XDG_CONFIG_HOME"), s.Env.Get("HOME")+"/.config"), "systemd", "user", unitName)
}

// link is the one that `systemctl --user enable` would make, which needs a session's bus to be reached.
func (s Service) link() string {
	return filepath.Join(filepath.Dir(s.Path()), "default.target.wants", unitName)
}

// Possible reports whether the system has what would start it.
func (s Service) Possible() bool {
	_, found := s.Env.Find("systemctl")
	return found || s.System == "darwin"
}

// Installed reports whether it is.
func (s Service) Installed() bool {
	_, err := os.Stat(s.Path())
	return err == nil
}

// Install writes it, for a program. A daemon that crashes is started again, and one that is stopped is not.
func (s Service) Install(program string) error {
	content := s.unit(program)
	if s.System == "darwin" {
		content = s.agent(program)
	}
	if err := cmp.Or(os.MkdirAll(filepath.Dir(s.Path()), 0o755), renameio.WriteFile(s.Path(), []byte(content), 0o644)); err != nil || s.System == "darwin" {
		return err
	}
	return cmp.Or(os.MkdirAll(filepath.Dir(s.link()), 0o755), renameio.Symlink(s.Path(), s.link()))
}

// Remove takes it away.
func (s Service) Remove() error {
	if err := os.Remove(s.link()); err != nil && !errors.Is(err, fs.ErrNotExist) {
		return err
	}
	return os.Remove(s.Path())
}

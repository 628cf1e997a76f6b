package story

import (
	"os/exec"
	"path/filepath"
	"strings"
	"testing"
)

// Sh runs a script that must succeed in a folder under the machine's home, and returns its output.
func (m *Machine) Sh(folder, script string) string {
	m.t.Helper()
	cmd := exec.Command("/bin/sh", "-ec", script)
	cmd.Dir, cmd.Env = filepath.Join(m.Home, folder), m.Env
	r := m.Begin(cmd)()
	if r.Code != 0 {
		m.t.Fatalf("%s: %s: exit %d: %s\n%s", m.Name, script, r.Code, r.Out, r.Err)
	}
	return strings.TrimSpace(r.Out)
}

// In returns the machine for use in a subtest, which its failures then end.
func (m *Machine) In(t testing.TB) *Machine {
	inner := *m
	inner.t = t
	return &inner
}

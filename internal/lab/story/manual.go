package story

import (
	"os"
	"os/exec"
	"path/filepath"
	"regexp"
	"runtime"
	"testing"

	"teamroom/internal/lab/term"
)

// Source is a path in the repository.
func Source(path string) string {
	_, file, _, _ := runtime.Caller(0)
	return filepath.Join(filepath.Dir(file), "../../..", path)
}

// Blocks returns the code blocks of one language on a page of the manual, of which there must be so many.
func Blocks(t testing.TB, page, language string, count int) (blocks []string) {
	t.Helper()
	raw, err := os.ReadFile(Source("docs/" + page))
	for _, m := range regexp.MustCompile("(?s)\n```"+language+"\n(.*?)```\n").FindAllSubmatch(raw, -1) {
		blocks = append(blocks, string(m[1]))
	}
	if len(blocks) != count {
		t.Fatalf("%s has %d blocks of %s, and the test runs %d: %v", page, len(blocks), language, count, err)
	}
	return blocks
}

// Script returns a command that runs some lines in a shell, up to any that fails.
func (m *Machine) Script(lines string) *exec.Cmd {
	cmd := exec.Command("/bin/sh", "-ec", lines)
	cmd.Dir, cmd.Env = m.Dir, m.Env
	return cmd
}

// Shell runs lines that must all succeed, and returns their output.
func (m *Machine) Shell(lines string) string {
	m.t.Helper()
	r := m.Begin(m.Script(lines))()
	if r.Code != 0 {
		m.t.Fatalf("%s: these lines gave %+v:\n%s", m.Name, r, lines)
	}
	return r.Out
}

// Terminal runs a command on a terminal of the machine's.
func (m *Machine) Terminal(cmd *exec.Cmd, width, height int) *term.Terminal {
	m.t.Helper()
	return term.Start(m.t, cmd, width, height, m.within)
}

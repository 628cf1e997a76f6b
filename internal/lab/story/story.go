// Package story tells users' stories with the built binary. Each Machine has a
// fresh home, a cleared environment and a PATH with only what it was given, so
// no test can find an agent or a login of the person who runs it.
package story

import (
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"runtime/debug"
	"slices"
	"testing"
	"time"

	// The binary is built from this, so a change to it must void cached results.
	_ "teamroom/internal/cli"
)

// binDir holds the built binary and a link to git.
var binDir string

// Main builds the binary and runs a package's tests.
func Main(m *testing.M) {
	var err error
	if binDir, err = os.MkdirTemp("", "story"); err == nil {
		err = build()
	}
	code := 1
	if err == nil {
		code = m.Run()
	} else {
		fmt.Fprintln(os.Stderr, err)
	}
	_ = os.RemoveAll(binDir)
	os.Exit(code)
}

// Binary is the path of the built teamroom.
func Binary() string { return filepath.Join(binDir, "teamroom") }

func build() error {
	args := []string{"build", "-o", Binary(), "-ldflags=-w"}
	if info, ok := debug.ReadBuildInfo(); ok && slices.Contains(info.Settings, debug.BuildSetting{Key: "-race", Value: "true"}) {
		args = append(args, "-race")
	}
	if out, err := exec.Command("go", append(args, "teamroom")...).CombinedOutput(); err != nil {
		return fmt.Errorf("cannot build teamroom: %w\n%s", err, out)
	}
	// Older than any copy that a test makes to play a newer build.
	if err := os.Chtimes(Binary(), time.Time{}, time.Now().Add(-time.Hour)); err != nil {
		return err
	}
	git, err := exec.LookPath("git")
	if err != nil {
		return err
	}
	return os.Symlink(git, filepath.Join(binDir, "git"))
}

// Env is the whole environment of a machine with a home.
func Env(home string) []string {
	return []string{
		"HOME=" + home, "PATH=" + binDir, "TERM=xterm-256color", "LANG=C.UTF-8", "GIT_CONFIG_NOSYSTEM=1",
		"TS_SOCKET=" + filepath.Join(binDir, "no-tailscaled"), "GORACE=atexit_sleep_ms=0 halt_on_error=1",
		"PULSE_SERVER=unix:" + filepath.Join(binDir, "no-sound"), "ALSA_CONFIG_PATH=" + os.DevNull,
	}
}

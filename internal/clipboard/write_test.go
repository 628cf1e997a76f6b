package clipboard_test

import (
	"errors"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/clipboard"
	"teamroom/internal/lab/desktop"
)

func TestWritingToTheClipboardOfX11(t *testing.T) {
	for _, program := range []string{"xclip", "xsel"} {
		t.Run(program, func(t *testing.T) {
			display := desktop.Start(t)
			path, err := exec.LookPath(program)
			if err != nil {
				t.Skip("there is no " + program)
			}
			programs := t.TempDir()
			if err := os.Symlink(path, filepath.Join(programs, program)); err != nil {
				t.Fatal(err)
			}
			// xsel offers the type UTF8_STRING only if another client has named it to the server.
			display.Copy("UTF8_STRING", "before")
			env := proc.Env{display.Variable, "PATH=" + programs, "HOME=" + programs}
			for _, words := range []string{"-n 日本語 $(true)\n", strings.Repeat("a long text\n", 20000)} {
				used, err := clipboard.Write(t.Context(), env, "linux", words)
				if err != nil || used != program {
					t.Fatalf("it used %q and gave %v", used, err)
				}
				display.AwaitText(words)
			}
			if _, err := clipboard.Write(t.Context(), env.With("DISPLAY=no display"), "linux", "lost"); err == nil {
				t.Error("a copy to no display succeeded")
			}
		})
	}
}

// Shell scripts stand in for pbcopy and wl-copy.
func TestWritingOnMacOSAndWayland(t *testing.T) {
	for program, platform := range map[string]string{"pbcopy": "darwin", "wl-copy": "linux"} {
		home := t.TempDir()
		script := "#!/bin/sh\n{ /bin/cat; echo \" $LC_ALL$LANG\"; } >\"$HOME/held\"\n"
		if err := proc.WriteProgram(filepath.Join(home, program), []byte(script)); err != nil {
			t.Fatal(err)
		}
		env := proc.Env{"HOME=" + home, "PATH=" + home, "WAYLAND_DISPLAY=made-up", "LC_ALL=C"}
		used, err := clipboard.Write(t.Context(), env, platform, "日本語")
		if err != nil || used != program {
			t.Fatalf("it used %q and gave %v", used, err)
		}
		want := map[string]string{"darwin": "日本語 en_US.UTF-8\n", "linux": "日本語 C\n"}[platform]
		if held, err := os.ReadFile(filepath.Join(home, "held")); err != nil || string(held) != want {
			t.Errorf("%s was given %q (%v)", program, held, err)
		}
	}
}

func TestWritingWithNoProgramOrNoDesktop(t *testing.T) {
	env := proc.Env{"PATH=" + t.TempDir()}
	if _, err := clipboard.Write(t.Context(), env, "linux", "lost"); !errors.Is(err, clipboard.ErrNoDisplay) {
		t.Errorf("with no desktop the error is %v", err)
	}
	_, err := clipboard.Write(t.Context(), env.With("DISPLAY=:made-up"), "linux", "lost")
	if err == nil || !strings.Contains(err.Error(), "xclip is not installed") {
		t.Errorf("with no program the error is %v", err)
	}
}

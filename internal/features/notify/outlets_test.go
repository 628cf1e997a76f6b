package notify_test

import (
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/base/proc"
	"teamroom/internal/features/notify"
)

// Shell scripts stand in for the desktops' programs. Like the real osascript, its stand-in succeeds and says nothing.
func TestAnOutletThatCannotConfirmSilencesNoOther(t *testing.T) {
	for _, test := range []struct {
		platform, mode string
		open, want     []string
	}{
		{"darwin", "auto", []string{"local"}, []string{"osascript", "local"}},
		{"darwin", "auto", nil, []string{"osascript", "afplay"}},
		{"darwin", "auto", []string{"remote"}, []string{"osascript", "afplay", "remote"}},
		{"darwin", "desktop", []string{"local"}, []string{"osascript"}},
		{"darwin", "terminal", []string{"local", "remote"}, []string{"local", "remote"}},
		{"darwin", "off", []string{"local"}, nil},
		{"linux", "auto", []string{"local", "remote"}, []string{"notify-send", "remote"}},
	} {
		home := t.TempDir()
		for program, prints := range map[string]string{"osascript": "", "afplay": "", "notify-send": "7"} {
			script := "#!/bin/sh\necho " + program + ` >>"$HOME/ran"; echo ` + prints + "\n"
			if err := proc.WriteProgram(filepath.Join(home, program), []byte(script)); err != nil {
				t.Fatal(err)
			}
		}
		outlets := &notify.Outlets{Env: proc.Env{"HOME=" + home, "PATH=" + home}, Platform: test.platform}
		outlets.Mode = func() string { return test.mode }
		terminals := map[string]<-chan notify.Alert{}
		for _, name := range test.open {
			terminals[name], _ = outlets.Terminal(name == "remote")
		}

		outlets.Deliver(notify.Alert{Title: "sam", Body: "hello"})

		ran, err := os.ReadFile(filepath.Join(home, "ran"))
		if err != nil && !os.IsNotExist(err) {
			t.Fatal(err)
		}
		got := strings.Fields(string(ran))
		for _, name := range test.open {
			if len(terminals[name]) > 0 {
				got = append(got, name)
			}
		}
		if !slices.Equal(got, test.want) {
			t.Errorf("%+v reached %q", test, got)
		}
	}
}

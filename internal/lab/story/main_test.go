package story_test

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/rogpeppe/go-internal/testscript"

	"teamroom/internal/lab/story"
)

func TestMain(m *testing.M) { story.Main(m) }

// The scripts in testdata read as the manual of the command line.
func TestScripts(t *testing.T) {
	t.Parallel()
	testscript.Run(t, testscript.Params{
		Dir: "testdata",
		Setup: func(env *testscript.Env) error {
			env.Vars = append(story.Env(env.WorkDir), "WORK="+env.WorkDir, "USER=rin")
			stop := exec.Command(story.Binary(), "daemon", "stop")
			stop.Env = env.Vars
			env.Defer(func() { _ = stop.Run() })
			return nil
		},
		Cmds: map[string]func(*testscript.TestScript, bool, []string){
			// keep NAME puts the last output in a variable.
			"keep": func(ts *testscript.TestScript, _ bool, args []string) {
				out := strings.TrimSpace(ts.ReadFile("stdout"))
				ts.Setenv(args[0], out)
				ts.Setenv(args[0]+"_SHORT", out[:min(len(out), 6)])
			},
			// fails CODE ARGS... runs teamroom, which must exit so, with one line.
			"fails": func(ts *testscript.TestScript, _ bool, args []string) {
				err := ts.Exec(filepath.Base(story.Binary()), args[1:]...)
				if fmt.Sprint(err) != "exit status "+args[0] || strings.Count(ts.ReadFile("stderr"), "\n") != 1 || ts.ReadFile("stdout") != "" {
					ts.Fatalf("got %v, want exit status %s and one line on standard error", err, args[0])
				}
			},
		},
	})
}

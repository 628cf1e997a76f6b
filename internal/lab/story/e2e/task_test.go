//go:build e2e && linux

package e2e

import (
	"os"
	"os/exec"
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// buildTask is a project, and a task that builds and tests it.
type buildTask struct {
	prepare func(t *testing.T, m *story.Machine) (setUp string)
	// file is what the task adds, and build and test its two commands, of which the last prints passed.
	file, content       string
	build, test, passed string
}

func (b buildTask) steps() []model.Step {
	return []model.Step{
		model.Run("ls"), model.Run("git status --short"), model.Run("git log --oneline | head -n 3"), model.Run("grep -rl test . | head -n 5"),
		read("README.md"), model.Run(b.build), write("draft.txt", b.content), model.Run("git add draft.txt && git mv draft.txt " + b.file),
		model.Run("cat " + b.file), model.Run(b.build), model.Run(b.test), write("NOTES.md", "It has a test now.\n"),
		model.Run("for name in NOTES.md " + b.file + "; do wc -l $name; done"), model.Run("git diff HEAD --stat"),
		model.Say("It is tested.").If(b.passed),
	}
}

// goTask has a dependency that only the owner's module cache holds, and a test that listens on localhost.
var goTask = buildTask{
	prepare: func(t *testing.T, m *story.Machine) string {
		m.Install("go")
		cache, err := exec.Command("go", "env", "GOMODCACHE").Output()
		version, listErr := exec.Command("go", "list", "-m", "github.com/google/uuid").Output()
		sums, readErr := os.ReadFile("../../../../go.sum")
		if err != nil || listErr != nil || readErr != nil {
			t.Fatal(err, listErr, readErr)
		}
		m.Env = m.Env.With("GOMODCACHE=" + strings.TrimSpace(string(cache)))
		m.Write("weather/go.mod", "module weather\n\ngo 1.26\n\nrequire "+string(version))
		m.Write("weather/go.sum", string(sums))
		m.Write("weather/id.go", "package weather\n\nimport \"github.com/google/uuid\"\n\nvar ID = uuid.Nil\n")
		return ""
	},
	file: "id_test.go", build: "go build ./...", test: "go test -vet=off -v ./...", passed: "--- PASS: TestListens",
	content: "package weather\n\nimport (\n\t\"net\"\n\t\"testing\"\n)\n\nfunc TestListens(t *testing.T) {\n" +
		"\tif _, err := net.Listen(\"tcp\", \"127.0.0.1:0\"); err != nil {\n\t\tt.Fatal(err)\n\t}\n}\n",
}

// npmTask gets its dependency by the set-up command.
var npmTask = buildTask{
	prepare: func(_ *testing.T, m *story.Machine) string {
		m.Install("node")
		m.Install("npm")
		m.Write("weather/.gitignore", "node_modules\n")
		m.Write("weather/units/package.json", `{"name":"units","version":"1.0.0"}`)
		m.Write("weather/units/index.js", "exports.knots = (kmh) => Math.round(kmh / 1.852)\n")
		m.Write("weather/package.json", `{"name":"weather","dependencies":{"units":"file:units"},"scripts":{"build":"node --check units/index.js","test":"node wind.test.js"}}`)
		return "npm install --no-audit --no-fund --no-package-lock"
	},
	file: "wind.test.js", build: "npm run build", test: "npm test", passed: "KNOTS-10",
	content: "const server = require('http').createServer((_, response) => response.end('KNOTS-' + require('units').knots(19)))\n" +
		"server.listen(0, '127.0.0.1', async () => {\n  console.log(await (await fetch(`http://127.0.0.1:${server.address().port}`)).text())\n  process.exit()\n})\n",
}

func TestATaskTakesOneCardAndNoneWithTrust(t *testing.T) {
	for name, task := range map[string]buildTask{"go": goTask, "npm": npmTask} {
		t.Run(name, func(t *testing.T) {
			var setUp string
			l := lendWith(t, tailnet.TUN, (*story.Machine).InstallClaude, func(m *story.Machine) {
				m.Install("grep")
				m.Install("wc")
				m.Write("weather/README.md", "Forecasts.\n")
				setUp = task.prepare(t, m)
			})
			rin, sam := l.rin, l.sam
			if setUp != "" {
				rin.Run("space", "setup", "--space", "weather", setUp)
			}
			// Nobody answers a second card, so with one the task would never end.
			ask := func(answerCard func()) {
				t.Helper()
				l.model.Play(task.steps()...)
				asking := sam.Begin(sam.Command("ask", "--space", "weather", "@rin·claude", "add a test"))
				answerCard()
				if got := asking(); !strings.HasPrefix(got.Out, "It is tested.") || !strings.Contains(got.Out, "2 files changed") {
					t.Fatalf("the answer is %q\n%s", got.Out, rin.Run("debug", "claude"))
				}
				if log := rin.Run("debug", "claude"); strings.Contains(log, "✗") {
					t.Errorf("a command failed:\n%s", log)
				}
			}
			ask(func() { rin.Run("allow", awaitApproval(rin.Machine, "ls").ID, "--turn") })
			rin.Run("trust", "sam", "--space", "weather")
			ask(func() {})
		})
	}
}

//go:build e2e && linux

package bench

import (
	"bufio"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"github.com/google/uuid"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/pinned"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// firstWordTrials is how many turns each figure of BenchmarkFirstWord is the median of.
const firstWordTrials = 7

// BenchmarkFirstWord times an agent's turn from Enter until its first word is on the asker's
// screen, beside the bare Claude Code from its start until it prints that word.
func BenchmarkFirstWord(b *testing.B) {
	projects := []struct {
		name string
		fill func(b *testing.B, dir string)
	}{
		{"200-files", func(b *testing.B, dir string) { writeSources(b, dir, 200) }},
		{"Go-source", copyGoSource},
		{"50000-files", func(b *testing.B, dir string) { writeSources(b, dir, 50_000) }},
	}
	for _, project := range projects {
		b.Run(project.name, func(b *testing.B) {
			l := newLender(b, project.fill)
			l.compare("own", l.rin)
			l.compare("lent", l.sam)
		})
	}
}

// writeSources fills a folder with files that all differ, 25 to a folder.
func writeSources(b *testing.B, dir string, files int) {
	for n := range files {
		path := filepath.Join(dir, fmt.Sprintf("part%d/package%d/file%d.go", n/1000, n/25, n))
		check(b, os.MkdirAll(filepath.Dir(path), 0o755))
		check(b, os.WriteFile(path, []byte(strings.Repeat(fmt.Sprintf("// This is file %d.\n", n), 40)), 0o644))
	}
}

// copyGoSource fills a folder with the source of Go and its standard library.
func copyGoSource(b *testing.B, dir string) {
	root := crew.Must(exec.Command("go", "env", "GOROOT").Output())(b)
	check(b, os.CopyFS(dir, os.DirFS(filepath.Join(strings.TrimSpace(string(root)), "src"))))
}

// lender is rin, who has Claude Code and a project, and her teammate sam.
type lender struct {
	b        *testing.B
	rin, sam story.Hosted
	model    *model.Model
	project  string
	// letters counts those that nextLetter has given.
	letters rune
}

func newLender(b *testing.B, fill func(b *testing.B, dir string)) *lender {
	hosts := story.OnHosts(b, tailnet.TUN, "rin", "sam")
	l := &lender{b: b, rin: hosts[0], sam: hosts[1], model: hosts[0].InstallClaude()}
	fill(b, filepath.Join(l.rin.Home, "project"))
	l.rin.Write("project/CLAUDE.md", "Run the tests before you answer.\n")
	// Git would pack the objects in the background, during the trials.
	l.rin.Git("", "config", "--global", "gc.auto", "0")
	l.project = l.rin.Repo("project")
	l.rin.Git("project", "gc", "--quiet")
	story.Team(l.rin.Machine, l.sam.Machine)
	l.rin.Run("space", "add", "general", l.project)
	l.rin.Run("agent", "rate", "1000", "claude")
	l.sam.AwaitOutput("claude", "agents")
	return l
}

// compare prints what teamroom adds to one person's requests: their very first, those that begin a thread, and
// follow-ups. The default branch moves before each new thread, so no files that were written ahead are up to date.
func (l *lender) compare(kind string, asker story.Hosted) {
	session := uuid.NewString()
	l.bare("--session-id", session)

	s, _ := show(l.b, asker, asker.Command(), "general")
	defer s.close()
	ask := func() time.Duration { return l.ask(s) }
	begin := func() time.Duration { return l.bare() }
	l.print(kind+", the first thread", turns(1, ask, begin))
	askAfterCommit := func() time.Duration {
		l.rin.Write("project/parser.go", "package weather // "+l.nextLetter()+"\n")
		l.rin.Git("project", "commit", "--quiet", "--message=next", "parser.go")
		return ask()
	}
	l.print(kind+", a new thread", turns(firstWordTrials, askAfterCommit, begin))

	s.until("Reply…", func() { s.press(term.Tab + "t") })
	resume := func() time.Duration { return l.bare("--resume", session) }
	l.print(kind+", a follow-up", turns(firstWordTrials, ask, resume))
}

func (l *lender) print(what string, all []times) {
	ours := all[0].median()
	bare := all[1].median()
	row(l.b, what, fmt.Sprint(ours.Milliseconds(), " ms"), fmt.Sprintf("bare: %d ms; %+d ms", bare.Milliseconds(), (ours-bare).Milliseconds()))
}

// nextLetter returns one that no screen has yet, as only the cells that change are drawn.
func (l *lender) nextLetter() string {
	l.letters++
	return string('Ā' + l.letters)
}

// ask sends a request from a screen, and returns the time from Enter until the answer's first word is drawn there.
func (l *lender) ask(s *screen) time.Duration {
	typed := l.nextLetter()
	s.until(typed, func() { s.press("@rin·claude look at " + typed) })
	l.awaitRest()
	word := l.nextLetter()
	seen := make(chan struct{})
	l.model.Play(model.Say(word).Until(seen))
	took := s.until(word, func() { s.press(term.Enter) })
	close(seen)
	l.rin.AwaitText("general", word)
	story.Await(l.rin.Machine, func(agent api.Agent) bool { return agent.State == "idle" }, "agents")
	return took
}

// bare starts Claude Code in the owner's checkout, and returns the time until it prints the answer's first word.
func (l *lender) bare(flags ...string) time.Duration {
	l.awaitRest()
	seen := make(chan struct{})
	l.model.Play(model.Say("Looking").Until(seen))
	streaming := []string{"--print", "--output-format", "stream-json", "--verbose", "--include-partial-messages"}
	cmd := exec.Command(pinned.Path(l.b, "claude"), slices.Concat(streaming, flags, []string{"look at it"})...)
	cmd.Dir = l.project
	cmd.Env = l.rin.Env
	// Linux shares the cores out by session, and teamroom gives an agent one of its own.
	cmd.SysProcAttr = &syscall.SysProcAttr{Setsid: true}
	lines := bufio.NewScanner(crew.Must(cmd.StdoutPipe())(l.b))
	began := time.Now()
	check(l.b, l.rin.Host.Do(cmd.Start))
	var took time.Duration
	for lines.Scan() {
		if took == 0 && strings.Contains(lines.Text(), `"text_delta"`) {
			took = time.Since(began)
			close(seen)
		}
	}
	check(l.b, cmd.Wait())
	if took == 0 {
		l.b.Fatal("Claude Code streamed no word")
	}
	return took
}

// awaitRest waits until rin's daemon has run no program for over a second, so that no trial pays for the one before.
func (l *lender) awaitRest() {
	const quiet = 1200 * time.Millisecond
	threads := fmt.Sprintf("/proc/%d/task/*/children", l.rin.Daemon())
	for lastBusy := time.Now(); time.Since(lastBusy) < quiet; time.Sleep(20 * time.Millisecond) {
		for _, path := range crew.Must(filepath.Glob(threads))(l.b) {
			children, _ := os.ReadFile(path) // a thread may end meanwhile
			if len(children) > 0 {
				lastBusy = time.Now()
			}
		}
	}
}

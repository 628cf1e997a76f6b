package workspace

import (
	"context"
	"log/slog"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// largeSpace is a space whose project is large enough for a spare.
type largeSpace struct {
	*Manager
	t       *testing.T
	rin     *crew.Member
	id      room.SpaceID
	project string
	env     proc.Env
}

func newLargeSpace(t *testing.T) largeSpace {
	t.Parallel()
	home := git.Real(t.TempDir())
	s := largeSpace{t: t, rin: crew.Found(t, "rin"), project: filepath.Join(home, "project")}
	s.env = proc.Env{"PATH=" + os.Getenv("PATH"), "HOME=" + home, "GIT_CONFIG_NOSYSTEM=1"}
	s.sh(home, `git init -qb main project; cd project; echo '*.local' >.gitignore; for n in $(seq 1000); do echo $n >$n; done
		git add .; git -c user.name=rin -c user.email=rin@example.com commit -qm first`)
	s.id = s.rin.Create("weather")
	s.change(func(tx *store.Tx) { SetFolder(tx, s.id, s.project) })
	s.Manager = NewManager(Config{
		Store: s.rin.Store, Git: git.New(s.env), Env: s.env, Dir: filepath.Join(home, "trees"),
		Changed: s.rin.Changed(), Log: slog.New(slog.DiscardHandler),
	})
	return s
}

func (s largeSpace) sh(dir, script string) {
	s.t.Helper()
	cmd := exec.Command("sh", "-ec", script)
	cmd.Dir = dir
	cmd.Env = s.env
	if out, err := cmd.CombinedOutput(); err != nil {
		s.t.Fatalf("%s: %v: %s", script, err, out)
	}
}

func (s largeSpace) change(change func(*store.Tx)) {
	s.t.Helper()
	err := s.rin.Update(func(tx *store.Tx) error {
		change(tx)
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
}

// keepSpares runs KeepSpares until stop is called or the test ends.
func (s largeSpace) keepSpares() (stop func()) {
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { s.KeepSpares(ctx) })
	stop = func() {
		cancel()
		running.Wait()
	}
	s.t.Cleanup(stop)
	return stop
}

// beginThread gets a new thread's workspace ready, as a turn does.
func (s largeSpace) beginThread() (*Workspace, Record) {
	s.t.Helper()
	w := s.Workspace(Spec{Ask: s.rin.SayIn(s.id, "look"), Agent: "claude"}, s.t.Logf)
	record := crew.Must(w.Open(s.t.Context(), Need{Folder: s.project, Title: "look", AskedByOwner: true}))(s.t)
	err := w.Prepare(s.t.Context(), record, func(_ context.Context, record Record, command string) error {
		s.sh(record.Tree.Dir, command)
		return nil
	})
	if err != nil {
		s.t.Fatal(err)
	}
	return w, crew.Must(w.Load())(s.t)
}

// makeSpare has a first thread ask for the spare, and returns once that is ready and nothing keeps it.
func (s largeSpace) makeSpare() worktree.Spare {
	s.t.Helper()
	stop := s.keepSpares()
	defer stop()
	w, _ := s.beginThread()
	w.WantSpare()
	spare := s.spares.of(s.id)
	await.That(s.t, "the spare", func() bool { return !spare.Made().IsZero() })
	return spare
}

func (s largeSpace) awaitRemoval(spare worktree.Spare) {
	s.t.Helper()
	await.That(s.t, "the spare's removal", func() bool {
		_, err := os.Stat(spare.Dir)
		return os.IsNotExist(err)
	})
}

func TestATreeFromTheSpareIsSetUpLikeAnyOther(t *testing.T) {
	for name, test := range map[string]struct{ inCheckout, command, given string }{
		"with no set-up":    {},
		"by a command":      {command: "echo built >built.local", given: "!! built.local"},
		"with listed files": {inCheckout: "echo key >env.local; echo env.local >.worktreeinclude", given: "!! env.local"},
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeSpace(t)
			spare := s.makeSpare()
			s.sh(s.project, test.inCheckout)
			s.change(func(tx *store.Tx) { SetSetup(tx, s.id, Setup{Command: test.command}) })
			_, record := s.beginThread()
			if !spare.Made().IsZero() {
				t.Error("the spare was not taken")
			}
			var given string
			for entry := range record.Given {
				given += entry
			}
			if given != test.given || record.Furnished != record.Tree.Dir {
				t.Errorf("the tree was given %q, and its record is %+v", given, record)
			}
		})
	}
}

func TestASpareGoesWithItsSpace(t *testing.T) {
	for name, end := range map[string]func(largeSpace){
		"archived": func(s largeSpace) {
			s.rin.Do(crew.Rule(s.rin, room.RulesOf(s.id), rules.Archived, rules.Archiving{On: true}))
		},
		"without a folder":    func(s largeSpace) { s.change(func(tx *store.Tx) { SetFolder(tx, s.id, "") }) },
		"with another folder": func(s largeSpace) { s.change(func(tx *store.Tx) { SetFolder(tx, s.id, "/elsewhere") }) },
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeSpace(t)
			s.keepSpares()
			w, _ := s.beginThread()
			w.WantSpare()
			spare := s.spares.of(s.id)
			await.That(t, "the spare", func() bool { return !spare.Made().IsZero() })
			end(s)
			s.awaitRemoval(spare)
		})
	}
}

func TestAStartRemovesASpareThatIsOfNoUse(t *testing.T) {
	for name, spoil := range map[string]func(dir string) error{
		"half made": func(dir string) error { return os.Remove(filepath.Join(dir, "spare.json")) },
		"a week old": func(dir string) error {
			return os.Chtimes(filepath.Join(dir, "spare.json"), time.Time{}, time.Now().Add(-maxIdle-time.Hour))
		},
	} {
		t.Run(name, func(t *testing.T) {
			s := newLargeSpace(t)
			spare := s.makeSpare()
			if err := spoil(spare.Dir); err != nil {
				t.Fatal(err)
			}
			s.keepSpares()
			s.awaitRemoval(spare)
		})
	}
}

func TestAStartKeepsASpareOnlyIfItKnowsItsSpace(t *testing.T) {
	s := newLargeSpace(t)
	spare := s.makeSpare()
	stray := s.spares.of(room.SpaceID{1})
	if err := os.MkdirAll(stray.Dir, 0o700); err != nil {
		t.Fatal(err)
	}
	s.spares.removeUseless(s.spares.findKept())
	s.awaitRemoval(stray)
	if spare.Made().IsZero() {
		t.Error("the space's own spare is gone")
	}
}

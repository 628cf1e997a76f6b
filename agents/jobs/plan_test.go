package jobs_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/sandbox"
	"teamroom/agents/sessions"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
	"teamroom/room"
)

func findSession(typed string) (sessions.Session, error) {
	if typed != "beef" {
		return sessions.Session{}, sessions.ErrNoSession
	}
	return sessions.Session{Card: sessions.Card{ID: "0000beef", Title: "fix it", Folder: "shop"}}, nil
}

func TestALentTurnRunsOnlyInItsWorktreeAndForItself(t *testing.T) {
	tree := t.TempDir()
	outside := t.TempDir()
	if err := os.Symlink(outside, filepath.Join(tree, "link")); err != nil {
		t.Fatal(err)
	}
	lent := jobs.Caller{Agent: "claude", Turn: &jobs.CallingTurn{Tree: tree, Conversation: "lent", Lent: true}}
	for _, refused := range []jobs.Order{
		{Dir: outside}, {Dir: filepath.Join(tree, "link")}, {Dir: tree, To: "none"}, {Dir: tree, To: "beef"}, {Dir: tree, To: "unknown"},
	} {
		if _, err := lent.Plan(refused, findSession); err == nil || !strings.Contains(err.Error(), "only in its worktree") {
			t.Errorf("%+v ends with %v", refused, err)
		}
	}
	crew.Must(lent.Plan(jobs.Order{Dir: filepath.Join(tree, "src"), To: "self"}, findSession))(t)

	lent.Turn.Isolated = true
	if _, err := lent.Plan(jobs.Order{Dir: tree}, findSession); err == nil || !strings.Contains(err.Error(), "cannot be taken up again") {
		t.Errorf("an isolated turn's order ends with %v", err)
	}
}

func TestWhoHearsOfAJobsEnd(t *testing.T) {
	origin := room.ID{1}
	turn := jobs.Caller{Agent: "claude", Turn: &jobs.CallingTurn{Origin: origin, Conversation: "talk"}}
	for _, c := range []struct {
		caller               jobs.Caller
		to                   string
		session, by, promise string
		turn                 jobs.Turn
	}{
		{promise: "You will be notified"},
		{to: "beef", session: "0000beef", promise: "That session"},
		{caller: jobs.Caller{Agent: "codex", Session: "own"}, session: "own", by: "own", promise: "end your turn"},
		{caller: jobs.Caller{Agent: "codex", Dir: "/shop"}, by: "codex in /shop", promise: "not known"},
		{caller: turn, by: "talk", promise: "end your turn", turn: jobs.Turn{Message: origin, Agent: "claude"}},
		{caller: turn, to: "none", by: "talk", promise: "You will be notified"},
		{caller: turn, to: "beef", session: "0000beef", by: "talk", promise: "That session"},
	} {
		plan := crew.Must(c.caller.Plan(jobs.Order{To: c.to}, findSession))(t)
		if job := plan.Job; job.Session != c.session || job.By != c.by || job.Turn != c.turn || !strings.Contains(plan.Promise, c.promise) {
			t.Errorf("%+v has the plan %+v", c, plan)
		}
	}
}

// unsandboxed is a turn that restricts git, and has no sandbox.
type unsandboxed struct{}

func (unsandboxed) GitEnv(context.Context) (proc.Env, error) { return proc.Env{"GIT_DIR=view"}, nil }

func (unsandboxed) OpenSandbox(context.Context, ...string) (*sandbox.Box, error) { return nil, nil }

func TestALentTurnsJobHasAPlainEnvironment(t *testing.T) {
	tree := t.TempDir()
	lent := jobs.Caller{Agent: "claude", Turn: &jobs.CallingTurn{Tree: tree, Lent: true}}
	plan := crew.Must(lent.Plan(jobs.Order{Dir: tree, Command: []string{"make"}}, findSession))(t)
	var asked driver.Permission
	env, _, err := plan.Confine(t.Context(), proc.Env{"PATH=/bin", "DEPLOY_TOKEN=made-up"}, unsandboxed{}, func(p driver.Permission) error {
		asked = p
		return nil
	})
	isPlain := env.Get("PATH") == "/bin" && env.Get("DEPLOY_TOKEN") == ""
	if err != nil || !isPlain || env.Get("GIT_DIR") != "view" || env.Get(proc.TurnVariable) != "none" {
		t.Errorf("it has %q, and the error %v", env, err)
	}
	if asked.Title != driver.RunCommand || asked.Detail != "make" || asked.Sandbox != driver.NoSandbox {
		t.Errorf("the owner is asked %+v", asked)
	}
}

func TestTheOwnerIsShownWhatASessionWouldBeTold(t *testing.T) {
	order := jobs.Order{Dir: "/my shop", Command: []string{"make"}, To: "beef", Wake: "push to main"}
	plan := crew.Must(jobs.Caller{Agent: "codex"}.Plan(order, findSession))(t)
	denied := errors.New("denied")
	_, _, err := plan.Confine(t.Context(), nil, unsandboxed{}, func(asked driver.Permission) error {
		if asked.Title == driver.RunCommand || asked.Detail != "cd '/my shop' && make\n\nThen \"fix it\", in shop, is told: push to main" {
			t.Errorf("the owner is asked %+v", asked)
		}
		return denied
	})
	if !errors.Is(err, denied) {
		t.Errorf("a denial ends with %v", err)
	}
}

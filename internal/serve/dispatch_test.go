package serve_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/internal/serve"
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got %v, want an error with %q", err, want)
	}
}

func TestAPanicEndsOnlyItsOwnRequest(t *testing.T) {
	m := harness.New(t)
	buggy := api.Command[api.None, api.None]{Spec: api.Spec{Name: "buggy"}}
	serve.Do(m.Teams.Current().Registry(), buggy, func(*serve.Request, api.None) error { panic("a mistake") })

	_, err := buggy.Call(t.Context(), m.Client, api.None{})
	expectError(t, err, "a bug (a mistake)")
	if logged := m.Read(".teamroom/daemon.log"); !strings.Contains(logged, "dispatch_test.go") {
		t.Errorf("the log has no stack: %s", logged)
	}
	harness.Call(m, api.Ping, api.None{})
}

func TestAFailedReadIsNoEmptyAnswer(t *testing.T) {
	m := harness.New(t)
	if err := m.Teams.Current().Store.Close(); err != nil {
		t.Fatal(err)
	}
	m.Refuse("members", "the store is closed")
	m.Refuse("status --short", "the store is closed")
}

func TestACallerWithTheTokenOfNoTurnMayOnlyPing(t *testing.T) {
	m := harness.New(t)
	m.Client.Turn = "a turn that has ended"
	m.Refuse("say hello", "only the machine's owner may")
	m.Refuse("brief", "only the machine's owner may")
	harness.Call(m, api.Ping, api.None{})
}

func TestTheSSHPortRunsNoProgram(t *testing.T) {
	m := harness.New(t)
	m.Client.Served = true
	m.Refuse("app new notes", "only works at the machine itself")
	m.Refuse("config voice say", "only works at the machine itself")
	m.Expect("config theme night", "night")
}

func TestARequestGoesToTheTeamThatItNames(t *testing.T) {
	m := harness.New(t)
	m.Say("said in the first")
	m.Run("team create second")
	m.Expect("say hello", "Said in #general of second.")
	m.Client.Team = "acme"
	if read := m.Run("read"); !strings.Contains(read, "said in the first") || strings.Contains(read, "hello") {
		t.Errorf("the first team has\n%s", read)
	}
	m.Client.Team = "third"
	m.Refuse("read", `there is no team "third" here`)
}

func TestAnUnknownCommandOrSheetSaysToRestartTheDaemon(t *testing.T) {
	m := harness.New(t)
	newer := api.Command[api.None, api.None]{Spec: api.Spec{Name: "newer"}}
	_, err := newer.Call(t.Context(), m.Client, api.None{})
	expectError(t, err, "run `teamroom daemon stop`")
	if note := m.Sheet("newer", "").Note; !strings.Contains(note, "run `teamroom daemon stop`") {
		t.Errorf("the sheet says %q", note)
	}
}

func TestASecondHandlerForACommandFailsAtOnce(t *testing.T) {
	registry := harness.New(t).Teams.Current().Registry()
	defer func() {
		if recover() == nil {
			t.Error("it was taken")
		}
	}()
	serve.Do(registry, api.Vote, func(*serve.Request, api.VoteInput) error { return nil })
}

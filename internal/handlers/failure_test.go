package handlers

import (
	"context"
	"errors"
	"log/slog"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
	"teamroom/internal/team"
)

// serverWithLog returns a server with a team of one and no programs, and the path of its log.
func serverWithLog(t *testing.T) (*Server, string) {
	home := t.TempDir()
	logFile := crew.Must(os.Create(filepath.Join(home, "daemon.log")))(t)
	log := slog.New(slog.NewTextHandler(logFile, nil))
	env := proc.Env{"HOME=" + home, "PATH=" + t.TempDir()}
	shared := crew.Must(team.NewShared(home, "", env, nil, "v1.0.0", func(string) error { return nil }, log))(t)
	ctx, stop := context.WithCancel(t.Context())
	teams := crew.Must(team.Open(ctx, shared))(t)
	t.Cleanup(func() {
		stop()
		if err := errors.Join(teams.Close(), logFile.Close()); err != nil {
			t.Error(err)
		}
	})
	return New(teams, api.Build{}, stop), logFile.Name()
}

func TestAPanicEndsOnlyItsOwnRequest(t *testing.T) {
	s, log := serverWithLog(t)
	buggy := api.Command[api.None, api.None]{Spec: api.Spec{Name: "buggy"}}
	do(s, buggy, func(*call, api.None) error { panic("a mistake") })
	client := s.Client(t.Context())
	if _, err := buggy.Call(t.Context(), client, api.None{}); err == nil || !strings.Contains(err.Error(), "a bug (a mistake)") {
		t.Errorf("got %v", err)
	}
	if logged := string(crew.Must(os.ReadFile(log))(t)); !strings.Contains(logged, "failure_test.go") {
		t.Errorf("the log has no stack: %s", logged)
	}
	crew.Must(api.Ping.Call(t.Context(), client, api.None{}))(t)
}

func TestAFailedReadIsNoEmptyAnswer(t *testing.T) {
	s, _ := serverWithLog(t)
	if err := s.teams.Current().Store.Close(); err != nil {
		t.Fatal(err)
	}
	client := s.Client(t.Context())
	_, membersErr := api.Members.List(t.Context(), client, api.None{})
	_, statusErr := api.Status.Call(t.Context(), client, api.StatusInput{Short: true})
	for _, err := range []error{membersErr, statusErr} {
		if err == nil || !strings.Contains(err.Error(), "the store is closed") {
			t.Errorf("got %v", err)
		}
	}
}

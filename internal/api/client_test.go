package api_test

import (
	"context"
	"encoding/json"
	"errors"
	"io"
	"net"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"github.com/spf13/pflag"

	"teamroom/internal/api"
)

// daemon plays one on pipes. It answers pings until it is suspended, and leaves other requests to handle.
type daemon struct {
	handle    func(api.Request, net.Conn)
	suspended atomic.Bool
	requests  atomic.Int32
}

func (d *daemon) client() api.Client {
	return api.Client{Dial: func(context.Context, bool) (net.Conn, error) {
		near, far := net.Pipe()
		go d.serve(far)
		return near, nil
	}}
}

func (d *daemon) serve(conn net.Conn) {
	defer conn.Close()
	var request api.Request
	if json.NewDecoder(conn).Decode(&request) != nil {
		return
	}
	switch {
	case d.suspended.Load():
		stayMute(request, conn)
	case request.Command == api.Ping.Name:
		reply(conn, api.Reply{End: api.Done})
	default:
		d.requests.Add(1)
		d.handle(request, conn)
	}
}

// reply and stayMute end early if the client hangs up, which its own result shows.
func reply(conn net.Conn, r api.Reply)      { _ = json.NewEncoder(conn).Encode(r) }
func stayMute(_ api.Request, conn net.Conn) { _, _ = io.Copy(io.Discard, conn) }

// runWithAnyWords runs a command with a word for each argument that it needs.
func runWithAnyWords(ctx context.Context, d api.Definition, client api.Client) error {
	binding := d.Bind(pflag.NewFlagSet("", pflag.ContinueOnError))
	var words []string
	for range binding.Args {
		words = append(words, "x")
	}
	return binding.Run(ctx, client, words, func(api.Row) error { return nil })
}

func TestOnlyARepeatableCommandIsSentAgainWhenTheDaemonDies(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		for _, d := range api.All() {
			spec := d.Describe()
			if spec.Name == api.Ping.Name {
				continue
			}
			dying := &daemon{handle: func(api.Request, net.Conn) {}}
			err := runWithAnyWords(t.Context(), d, dying.client())
			if err == nil || !strings.Contains(err.Error(), "may or may not") || spec.Repeatable != (dying.requests.Load() > 1) {
				t.Errorf("%s was sent %d times, and gave %v", spec.Name, dying.requests.Load(), err)
			}
		}
	})
}

func TestNoCommandWithAnOutsideEffectIsRepeatable(t *testing.T) {
	outside := []api.Definition{
		api.ScriptRun, api.AppRun, api.AppTool, api.AppNew, api.RunJob, api.RunRoutine, api.Land, api.PullRequest, api.Touched,
		api.Get, api.GIF, api.Preview, api.SelfSet, api.SteerSession, api.SendSession, api.Setup, api.Invite, api.Join, api.TeamCreate,
		api.HookMake, api.HookRotate, api.ImportSlack, api.EndpointKey, api.MuteCall, api.TestDevices, api.PassLink,
	}
	for _, d := range api.All() {
		spec := d.Describe()
		if spec.AtMachine || spec.Environ || d.Bind(pflag.NewFlagSet("", pflag.ContinueOnError)).Launches {
			outside = append(outside, d)
		}
	}
	for _, d := range outside {
		if d.Describe().Repeatable {
			t.Errorf("%s is marked as safe to send again", d.Describe().Name)
		}
	}
}

func TestAnyCommandIsSentAgainWhenTheDaemonYields(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		old := &daemon{}
		old.handle = func(_ api.Request, conn net.Conn) {
			if old.requests.Load() == 1 {
				reply(conn, api.Reply{End: api.Yielding})
				return
			}
			reply(conn, api.Reply{End: api.Done})
		}
		if err := runWithAnyWords(t.Context(), api.ScriptRun, old.client()); err != nil {
			t.Error(err)
		}
	})
}

func TestAQuickCommandGivesUpOnAStuckHandler(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		stuck := &daemon{handle: stayMute}
		err := runWithAnyWords(t.Context(), api.Say, stuck.client())
		if !errors.Is(err, api.ErrNoAnswer) || !strings.Contains(err.Error(), "may or may not") || stuck.requests.Load() != 1 {
			t.Errorf("after %d requests it gave %v", stuck.requests.Load(), err)
		}
	})
}

func TestASlowCommandWaitsWhileTheDaemonAnswersPings(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		working := &daemon{handle: stayMute}
		ended := make(chan error, 1)
		go func() { ended <- runWithAnyWords(t.Context(), api.Ask, working.client()) }()
		time.Sleep(time.Hour)
		if len(ended) > 0 {
			t.Fatalf("it gave up: %v", <-ended)
		}
		working.suspended.Store(true)
		time.Sleep(time.Minute)
		if len(ended) == 0 || !errors.Is(<-ended, api.ErrNoAnswer) {
			t.Error("it did not give up on a suspended daemon")
		}
	})
}

func TestAQuestionOfTheFirstReleaseCanBeAnswered(t *testing.T) {
	old := &daemon{handle: func(request api.Request, conn net.Conn) {
		if request.Yes {
			reply(conn, api.Reply{End: api.Done})
			return
		}
		reply(conn, api.Reply{End: api.Asking, Error: "Remove sam?"})
	}}
	client := old.client()
	question, asks := errors.AsType[api.Question](runWithAnyWords(t.Context(), api.Kick, client))
	client.Answers = question.Agreeing
	if err := runWithAnyWords(t.Context(), api.Kick, client); !asks || err != nil {
		t.Errorf("it asked %q, and then gave %v", question, err)
	}
}

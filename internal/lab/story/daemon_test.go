package story_test

import (
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/room"
)

func pid(m *story.Machine) int { return story.Rows[api.Report](m, "status")[0].PID }

func texts(messages []api.Message) (all []string) {
	for _, m := range messages {
		all = append(all, m.Text)
	}
	return all
}

func TestTwentyClientsAtOnceGetOneDaemon(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	var waits []func() story.Result
	for range 20 {
		waits = append(waits, rin.Begin(rin.Command("status", "--json")))
	}
	answers := map[story.Result]bool{}
	for _, wait := range waits {
		answers[wait()] = true
	}
	log := string(crew.Must(os.ReadFile(rin.State("daemon.log")))(t))
	if want := rin.Try("status", "--json"); len(answers) != 1 || !answers[want] || strings.Count(log, "msg=starting") != 1 {
		t.Fatalf("answers: %v\n%s", answers, log)
	}
}

func TestKillingTheDaemonLosesAndDoublesNothing(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Start()
	followed := rin.Write("followed", "")
	follow := rin.Command("read", "--all", "--follow")
	follow.Stdout = crew.Must(os.OpenFile(followed, os.O_WRONLY, 0))(t)
	following := rin.Begin(follow)

	// Clients in this process keep the daemon in the midst of writing.
	client := rin.Client()
	client.NoStart = false
	var writers sync.WaitGroup
	acknowledged, done := make(chan string, 1<<16), make(chan struct{})
	for w := range 4 {
		writers.Go(func() {
			for n := 0; ; n++ {
				text := fmt.Sprintf("writer %d, message %d.", w, n)
				var err error
				if w > 0 {
					_, err = api.Say.Call(t.Context(), client, api.SayInput{Text: text})
				} else if r := rin.Try("say", text); r.Code != 0 {
					err = fmt.Errorf("%+v", r)
				}
				if err == nil {
					acknowledged <- text
				}
				select {
				case <-done:
					return
				default:
				}
			}
		})
	}
	pids := map[int]bool{}
	for range 5 {
		so := len(acknowledged)
		await.That(t, "more messages", func() bool { return len(acknowledged) > so+40 })
		pids[pid(rin)] = true
		rin.Kill()
	}
	close(done)
	writers.Wait()
	close(acknowledged)

	stored := texts(story.Rows[api.Message](rin, "read", "--all"))
	slices.Sort(stored)
	for text := range acknowledged {
		if _, there := slices.BinarySearch(stored, text); !there {
			t.Errorf("lost %q", text)
		}
	}
	if len(slices.Compact(slices.Clone(stored))) != len(stored) || len(pids) != 5 {
		t.Errorf("a message was doubled, or there were not five daemons: %v", pids)
	}
	rin.Run("say", "the end")
	await.That(t, "the follower", func() bool { return strings.Contains(string(crew.Must(os.ReadFile(followed))(t)), "the end") })
	if lines := strings.Count(string(crew.Must(os.ReadFile(followed))(t)), "\n"); lines != len(stored)+1 {
		t.Errorf("read --follow printed %d messages of %d", lines, len(stored)+1)
	}
	rin.Stop()
	if r := following(); r.Code != 1 || !strings.Contains(r.Err, "stopped") {
		t.Errorf("read --follow ended with %+v", r)
	}
}

func TestANewerClientReplacesAnIdleDaemon(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	old := pid(rin)
	rin.Program = rin.Write("newer", string(crew.Must(os.ReadFile(story.Binary()))(t)))
	// Another test's child may hold the copy open for a moment after its fork.
	await.That(t, "the copy to run", func() bool { return rin.Try("version").Code == 0 })
	newer := pid(rin)
	rin.Program = story.Binary()
	if newer == old || pid(rin) != newer {
		t.Fatalf("pids: %d, then %d, then %d for the older client", old, newer, pid(rin))
	}
}

func TestStateIsPrivateAtAnyLengthOfPath(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Env = rin.Env.With("TEAMROOM_HOME=" + filepath.Join(rin.Home, strings.Repeat("a long name/", 20)))
	rin.Run("say", "hello")
	keys := crew.Must(filepath.Glob(rin.State("data", "*", "*")))(t)
	for _, path := range append(keys, rin.State(), rin.State("daemon.sock"), rin.State("daemon.log")) {
		if mode := crew.Must(os.Stat(path))(t).Mode(); mode&0o077 != 0 || len(keys) < 2 {
			t.Errorf("%s has mode %v", path, mode)
		}
	}
}

func TestADaemonThatCannotStartSaysWhy(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Start()
	rin.Stop()
	key := crew.Must(filepath.Glob(rin.State("data", "*", "device.key")))(t)[0]
	if err := os.Remove(key); err != nil {
		t.Fatal(err)
	}
	if err := os.Mkdir(key, 0o700); err != nil {
		t.Fatal(err)
	}
	rin.Refused(key+": is a directory", "status")
}

func TestTextStaysText(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	say := func(text string) story.Result {
		cmd := rin.Command("say", "-")
		cmd.Stdin = strings.NewReader(text)
		return rin.Begin(cmd)()
	}
	for text, want := range map[string]string{
		strings.Repeat("x", room.MaxText+1): "at most 64 KiB", strings.Repeat("x", 8<<20): "at most 64 KiB", "caf\xe9": "not UTF-8",
	} {
		if r := say(text); r.Code != 1 || !strings.Contains(r.Err, want) {
			t.Errorf("%.10q: got %+v", text, r)
		}
	}
	const hostile = "\x1b]52;c;eA==\a\u009b2J\u202e\r$(touch x)"
	full := strings.Repeat("\x01", room.MaxText)
	for _, text := range []string{hostile, full + "\n", "\ufeffsaved on Windows\r\n"} {
		say(text)
	}
	if got := texts(story.Rows[api.Message](rin, "read")); !slices.Equal(got, []string{hostile, full, "saved on Windows"}) {
		t.Errorf("JSON gave %.60q", got)
	}
	if out := rin.Run("read") + rin.Run("read", "--json"); strings.ContainsAny(out, "\x1b\a\u009b\u202e\r\x01") {
		t.Errorf("a control reached the output: %.300q", out)
	}
}

package codex_test

import (
	"errors"
	"io"
	"net/http"
	"net/http/httptest"
	"reflect"
	"strings"
	"testing"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
)

func TestStepsAreLogged(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind driver.Kind) {
		toDo := model.Freeform("functions.exec", `await tools.update_plan({plan: [
			{step: "Read", status: "completed"}, {step: "Edit", status: "in_progress"}, {step: "Test", status: "pending"}]})`)
		b := newBench(t, "", toDo, addFile("new.txt"), run("rg needle"), run("cat long.txt"), model.Say("Done.").Filling(9000))
		long := "FIRST LINE\n" + strings.Repeat("a line between\n", 400) + "LAST LINE\n"
		b.Write("tree/long.txt", long)
		host := &hookedHost{}
		b.mustRunHooked(b.attended(kind, "go"), host)

		watched := b.host.TakeWatched()
		actions := []driver.Action{
			{Kind: driver.Edited, Subject: b.Tree + "/new.txt"},
			{Kind: driver.Searched, Subject: "needle"},
			{Kind: driver.Read, Subject: b.Tree + "/long.txt"},
		}
		if !reflect.DeepEqual(watched.Actions, actions) {
			t.Errorf("the log has %v", watched.Actions)
		}
		list := []driver.ToDoItem{
			{Text: "Read", State: driver.Done}, {Text: "Edit", State: driver.InProgress}, {Text: "Test", State: driver.Pending},
		}
		if !reflect.DeepEqual(watched.ToDo, list) {
			t.Errorf("the to-do list is %v", watched.ToDo)
		}
		if watched.ContextTokens != 9050 || watched.ContextSize != 258400 {
			t.Errorf("the context is %d of %d", watched.ContextTokens, watched.ContextSize)
		}
		if host.printed != long {
			t.Errorf("the command printed %d bytes of %d", len(host.printed), len(long))
		}
	})
}

// did checks the log of the turns since the last call.
func (b bench) did(want ...driver.Action) {
	b.t.Helper()
	if got := b.host.TakeWatched().Actions; !reflect.DeepEqual(got, want) {
		b.t.Errorf("the log has %v, want %v", got, want)
	}
}

func TestAHooksDenialIsLogged(t *testing.T) {
	b := newBench(t, "", addFile("held.txt"), model.Say("It is held."))
	turn := b.attended(driver.Yours, "go")
	turn.Self.Program = b.Write("teamroom", "#!/bin/sh\n[ \"$1\" = pre-edit ] || exit 0\necho 'Ann holds this file' >&2\nexit 2\n")
	b.take(turn, "said: It is held.")
	b.did(driver.Action{Kind: driver.Denied, Subject: "a step that a preToolUse hook blocked", Failure: "Ann holds this file"})
}

func TestAUsageLimitSaysWhenItResets(t *testing.T) {
	spent := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, _ *http.Request) {
		for name, value := range map[string]string{
			"primary-used-percent": "100", "primary-window-minutes": "300", "primary-reset-at": "1900000000",
			"secondary-used-percent": "25", "secondary-window-minutes": "10080", "secondary-reset-at": "1900500000",
		} {
			w.Header().Set("x-codex-"+name, value)
		}
		w.WriteHeader(http.StatusTooManyRequests)
		if _, err := io.WriteString(w, `{"error":{"type":"usage_limit_reached","resets_at":1900000000}}`); err != nil {
			t.Error(err)
		}
	}))
	defer spent.Close()
	b := newBench(t, "")
	b.useProvider("", spent.URL)

	err := b.try(driver.Yours, "go")
	resets := time.Unix(1900000000, 0)
	if reached, _ := errors.AsType[driver.LimitReached](err); !reached.Resets.Equal(resets) {
		t.Errorf("the turn ended with %v, to reset at %v", err, reached.Resets)
	}
	want := []driver.Limit{{Name: "5-hour", Used: 1, Resets: resets}, {Name: "weekly", Used: 0.25, Resets: time.Unix(1900500000, 0)}}
	if limits := b.host.TakeWatched().Limits; !reflect.DeepEqual(limits, want) {
		t.Errorf("the limits are %v", limits)
	}
}

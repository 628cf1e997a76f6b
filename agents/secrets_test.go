package agents

import (
	"context"
	"fmt"
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// These are in parts so that no scanner takes this file for a leak.
const (
	keyBody        = "q8Zt3Lw0" + "Xv7Rk2Mb9Hs4Yd6Nc1Pf5Gj"
	madeUpKey      = "ghp_" + keyBody
	madeUpPassword = "blue7" + "Heron42"
)

func TestNothingThatATurnShowsHasASecret(t *testing.T) {
	onBench(t, func(b bench) {
		expectNone := func(shown string) {
			for _, secret := range []string{keyBody, madeUpPassword} {
				for i := 0; i+5 <= len(secret); i++ {
					if strings.Contains(shown, secret[i:i+5]) {
						b.t.Errorf("a secret shows in %q", strings.ReplaceAll(shown, "......", ""))
						return
					}
				}
			}
		}
		look := func() { expectNone(fmt.Sprint(b.activities(forTeam))) }
		b.driver.play = func(_ context.Context, host driver.Host) error {
			stream := "It is " + madeUpKey + " " + strings.Repeat(".", maxDraft)
			for _, letter := range stream {
				host.Writing(string(letter))
				look()
			}
			host.Step(strings.Repeat(".", maxStep-15) + madeUpKey)
			look()
			host.Began("1", "PGPASSWORD="+madeUpPassword+" psql")
			for n := range len(stream) {
				host.Printed("1", stream[:n])
				look()
			}
			host.Ended("1", 0)
			host.Said("Meanwhile, " + madeUpKey)
			host.PostSaid()
			host.Began("2", "serve --with "+madeUpPassword)
			host.Note("Ended " + text.Clip(madeUpKey, 15))
			host.Said("I got in with " + madeUpPassword + ".")
			return driver.Failure("it refused " + madeUpKey)
		}
		ask := b.ask("play", room.ID{})
		var thread string
		for _, message := range crew.Look(b.rin, func(tx *store.Tx) []talk.Message {
			return talk.Onward(tx, talk.Where{Space: ask.Stream.Space, Thread: ask.Root()}, nil, 99)
		}) {
			thread += fmt.Sprintln(message.Text, message.Log)
		}
		expectNone(thread)
		for _, want := range []string{"PGPASSWORD=[masked] psql", "Meanwhile, [masked]", "I got in with [masked].", "it refused [masked]"} {
			if !strings.Contains(thread, want) {
				b.t.Errorf("the thread lacks %q:\n%s", want, thread)
			}
		}
		if !strings.Contains(b.Log("claude"), "I got in with "+madeUpPassword) {
			b.t.Error("the owner's log lacks what was masked")
		}
	})
}

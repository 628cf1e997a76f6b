package agents

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// agentMessages returns the texts that agents have posted under a request.
func (b bench) agentMessages(ask room.Event) []string {
	var texts []string
	page := crew.Look(b.rin, func(tx *store.Tx) []talk.Message {
		return talk.Onward(tx, talk.Where{Space: ask.Stream.Space, Thread: ask.Root()}, nil, 99)
	})
	for _, message := range page {
		if message.Agent != "" {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func TestAllOfAnAgentsWordsReachTheThread(t *testing.T) {
	const report = "The parser is off by one.\nSee line 4."
	for name, c := range map[string]struct {
		passages []string
		failure  error
		want     []string
	}{
		"a finding before a last tool call": {
			passages: []string{"Let me look.", "It is the cache.", "Done."},
			want:     []string{"Let me look.", "It is the cache.\n\nDone."},
		},
		"remarks before a report": {
			passages: []string{"Let me look.", "Now the tests.", report},
			want:     []string{"Let me look.\n\nNow the tests.", report},
		},
		"a report before several tool calls": {
			passages: []string{report, "Noting that.", "", "Done."},
			want:     []string{report + "\n\nNoting that.\n\nDone."},
		},
		"words before a failure": {
			passages: []string{report},
			failure:  driver.ProviderError(429, "account rin@example.com is over its rate"),
			want: []string{report, "Could not finish: the model's provider is limiting requests (429); " +
				"its owner sees more with `teamroom debug claude`. Ask again in this thread to retry."},
		},
		"no words": {
			passages: []string{" \n"},
			want:     []string{"Could not finish: the agent ended its turn with no answer and no change. Ask again in this thread to retry."},
		},
	} {
		t.Run(name, func(t *testing.T) {
			onBench(t, func(b bench) {
				b.driver.play = func(_ context.Context, host driver.Host) error {
					for _, passage := range c.passages {
						host.Said(passage)
					}
					return c.failure
				}
				if got := b.agentMessages(b.ask("play", room.ID{})); !slices.Equal(got, c.want) {
					b.t.Errorf("the thread has %q, want %q", got, c.want)
				}
			})
		})
	}
}

func TestARemarkDoesNotPassForAResult(t *testing.T) {
	onBench(t, func(b bench) {
		b.driver.play = func(_ context.Context, host driver.Host) error {
			host.Said("I will run the tests.")
			host.Began("1", "go test")
			host.Ended("1", 2)
			return nil
		}
		b.expectReply(b.ask("play", room.ID{}), "wrote nothing after its last step. Its last command, `go test`, failed with exit code 2.")
	})
}

func TestAStopKeepsTheWordsSoFar(t *testing.T) {
	onBench(t, func(b bench) {
		b.driver.play = func(ctx context.Context, host driver.Host) error {
			host.Writing("The cause is ")
			host.Writing("the cache, wh")
			<-ctx.Done()
			return context.Cause(ctx)
		}
		ask := b.ask("play", room.ID{})
		b.running()[0].stop(stopReason("Stopped by sam."))
		synctest.Wait()
		if got := b.agentMessages(ask); !slices.Equal(got, []string{"The cause is the cache, …", "Stopped by sam."}) {
			t.Errorf("the thread has %q", got)
		}
	})
}

// serveForEver plays an agent that starts a server and says so.
func serveForEver(ctx context.Context, host driver.Host) error {
	host.Began("1", "npm start")
	host.Said("It is up.")
	host.PostSaid()
	host.AwaitCommands(ctx)
	return nil
}

func TestAServerHoldsUpNoRequest(t *testing.T) {
	onBench(t, func(b bench) {
		b.driver.play = serveForEver
		var asks []room.Event
		for range maxWorking + 1 {
			asks = append(asks, b.ask("play", room.ID{}))
		}
		b.expectTurns("more servers than slots", maxWorking+1)
		if got := b.agentMessages(asks[0]); !slices.Equal(got, []string{"It is up."}) {
			t.Fatalf("while the server runs, the thread has %q", got)
		}
		if step := b.activities(forTeam)[0].Step; step != "Running in the background: npm start" {
			t.Errorf("its step is %q", step)
		}

		b.ask("next", asks[0].ID)
		got := b.agentMessages(asks[0])
		if len(got) != 3 || !strings.HasSuffix(got[1], "Ended `npm start`, which was still running, as the agent has another request.") || got[2] != "answer" {
			t.Errorf("after the next request, the thread has %q", got)
		}

		time.Sleep(explainAfter)
		synctest.Wait()
		b.expectReply(asks[1], "Still running: `npm start`. The agent reports when that ends")

		time.Sleep(backgroundTime)
		synctest.Wait()
		b.expectReply(asks[1], "Ended `npm start`, which was still running, as a turn waits at most 30 minutes for one.")
	})
}

package agents_test

import (
	"context"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/internal/serve"
)

// watchDraft watches the overview as a client does. It returns a function that gives the draft that the client has.
func watchDraft(t *testing.T, m *harness.Machine, in api.OverviewInput) func() string {
	var mu sync.Mutex
	var shown api.Overview
	var watching sync.WaitGroup
	ctx, stop := context.WithCancel(t.Context())
	t.Cleanup(func() {
		stop()
		watching.Wait()
	})
	watching.Go(func() {
		_ = api.WatchOverview.Stream(ctx, m.Client, in, func(row api.Overview) error {
			mu.Lock()
			defer mu.Unlock()
			if in.Amendable && len(row.Streamed) > 0 {
				row, _ = shown.Amended(row.Streamed)
			}
			shown = row
			return nil
		})
	})
	return func() (draft string) {
		mu.Lock()
		defer mu.Unlock()
		for _, agent := range shown.Agents {
			for _, turn := range agent.Turns {
				draft += turn.Draft
			}
		}
		return draft
	}
}

func TestStreamedWordsMakeNoOverviewAnew(t *testing.T) {
	for name, in := range map[string]api.OverviewInput{"an older client": {}, "one that amends": {Amendable: true}} {
		t.Run(name, func(t *testing.T) {
			m := harness.New(t)
			drip := make(chan time.Time)
			m.AddEndpoint().Play(model.Say("It blows").Dripping(drip).Until(t.Context().Done()))
			m.Run("specialist add scout --duties look --boundaries none")
			var made atomic.Int32
			m.Teams.Current().Registry().Overview.Add("count", serve.Section(func(*serve.Request, *api.Overview) error {
				made.Add(1)
				return nil
			}))
			draft := watchDraft(t, m, in)
			m.Say("@scout describe the wind")
			await.That(t, "the first words", func() bool { return strings.Contains(draft(), "It blows") })

			const updates = 12
			made.Store(0)
			for n := range updates {
				drip <- time.Now()
				await.That(t, "more words", func() bool { return strings.Count(draft(), "and so") > n })
			}
			// What runs out with time is still looked at every few seconds.
			if made.Load() > updates/2 {
				t.Errorf("for %d updates, the overview was made %d times", updates, made.Load())
			}
		})
	}
}

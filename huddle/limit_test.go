package huddle_test

import (
	"context"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/lab/band"
)

func TestAHuddlePassesOverAnAgentAtItsUsageLimit(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		b := band.New(t, 1, 3, nil, nil)
		resets := time.Now().Add(time.Hour)
		var limitedTurns atomic.Int32
		b.Answer = func(_ context.Context, machine int, _ string) (string, error) {
			if machine == 0 && time.Now().Before(resets) {
				limitedTurns.Add(1)
				return "", driver.LimitReached{Resets: resets}
			}
			return "the answer", nil
		}
		huddleOf := func(machine int) string {
			ask := b.Say(machine, "@agents go")
			b.Settle(nil)
			return b.Thread(machine, ask)
		}
		if thread := huddleOf(0); !strings.Contains(thread, "m0·claude has reached its usage limit") || !strings.Contains(thread, "the answer") {
			t.Fatalf("nobody took over:\n%s", thread)
		}
		for machine := range b.Machines {
			if thread := huddleOf(machine); strings.Contains(thread, "m0·claude") || limitedTurns.Load() != 1 {
				t.Fatalf("it was not passed over:\n%s", thread)
			}
		}
		time.Sleep(time.Hour)
		if thread := huddleOf(0); !strings.Contains(thread, "m0·claude leads") {
			t.Fatalf("it was passed over after the reset:\n%s", thread)
		}
	})
}

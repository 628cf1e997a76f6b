package agents

import (
	"context"
	"strings"
	"testing"
	"testing/synctest"

	"teamroom/agents/driver"
	"teamroom/room"
)

// A teammate's machine can write any Request, so the agent's machine does not rely on the checks at sending.
func TestATeammatesCommandStaysTextWhateverItClaims(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns []driver.Turn
		l := newThreadLab(t, func(_ context.Context, turn driver.Turn, host driver.Host) error {
			turns = append(turns, turn)
			host.Said("Done.")
			return nil
		})
		l.send(l.sam, "@claude /deploy now", room.Request{Command: true})
		if len(turns) != 1 || turns[0].Command.Name != "" || !strings.HasSuffix(turns[0].Prompt, "@claude /deploy now") {
			t.Fatalf("the turns are %+v", turns)
		}

		// The space has no folder, so even the owner's turn only answers.
		l.send(l.rin, "@claude /deploy now", room.Request{Command: true})
		l.expectThread("The command was not run")
		if len(turns) != 1 {
			t.Errorf("the owner's command ran outside their own turn: %+v", turns[1])
		}
	})
}

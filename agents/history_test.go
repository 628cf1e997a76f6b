package agents

import (
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// manyRequests is how many newer requests stand before the one that a test looks for.
const manyRequests = 600

// finishRequests writes requests to the owner's agent, each in a thread of its own, and their ends. It returns the last.
func finishRequests(t *testing.T, owner *crew.Member, count int, end Ending) (last room.Event) {
	t.Helper()
	agent := room.Mention{Person: owner.Me().ID, Agent: "claude", Device: owner.Device()}
	ask := room.Said.Draft(room.Header{Stream: owner.General()}, room.Message{Text: "go", Mentions: []room.Mention{agent}})
	err := owner.Update(func(tx *store.Tx) (err error) {
		for range count {
			last, err = tx.Write(ask)
			if err != nil {
				return err
			}
			header := about(last)
			header.Agent = agent.Agent
			if _, err := tx.Write(ended.Draft(header, end)); err != nil {
				return err
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	return last
}

func TestAnOldOpenRequestStaysInTheQueue(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View(), View())
	old := rin.Say("go", room.ID{}, room.Mention{Person: rin.Me().ID, Agent: "codex", Device: rin.Device()})
	finishRequests(t, rin, manyRequests, Ending{Outcome: Answered})

	if open := crew.Look(rin, Queue); len(open) != 1 || open[0].Ask.ID != old.ID {
		t.Errorf("the queue has %d requests, want only the oldest", len(open))
	}
}

package agents

import (
	"testing"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/room"
)

func TestAPrefixCoversOnlyTheOwnersOwnTurns(t *testing.T) {
	command := func(line string) driver.Permission { return driver.Permission{Title: driver.RunCommand, Detail: line} }
	onBench(t, func(b bench) {
		own := b.begin(func() { b.rin.Say("play", room.ID{}, b.agent) })
		b.allow(own.expectCard("at first", command("go test ./a")), approval.ThisCommand)
		b.allow(own.expectCard("--always is exact", command("go test ./b")), approval.ThisPrefix)
		own.expectNoCard("other arguments", command("go test ./c && go test ./d"))
		for _, line := range []string{"go testify", "go test ./c && git push", "go test $(git push)", "go test >go.mod"} {
			b.allow(own.expectCard(line, command(line)), approval.ThisOnce)
		}
		answer := b.rin.Say("an agent's answer", room.ID{})
		handedOver := b.begin(func() {
			b.rin.Do(room.Said.Draft(room.Header{Stream: answer.Stream, Target: answer.ID}, room.Message{Text: "play", Mentions: []room.Mention{b.agent}}))
		})
		for _, lent := range []runningTurn{handedOver, b.samsTurn()} {
			asked := lent.expectCard("a lent turn", command("go test ./c"))
			if _, err := b.Approvals.Answer(approval.Verdict{ID: asked.ID, Reach: approval.ThisPrefix}); err == nil {
				t.Error("a prefix was allowed for a lent turn")
			}
		}
	})
}

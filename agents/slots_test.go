package agents

import (
	"sync/atomic"
	"testing"

	"teamroom/room"
)

func TestAChangeOfTheLimitHoldsForTheNextTurn(t *testing.T) {
	onBench(t, func(b bench) {
		var limit atomic.Int32
		limit.Store(1)
		b.deliver()
		b.machine.slots.limit = func() int { return int(limit.Load()) }
		first := b.ask("hang", room.ID{})
		b.ask("hang", room.ID{})
		b.ask("hang", room.ID{})
		b.expectTurns("with one slot", 1)

		limit.Store(2)
		b.rin.Changed().Fire()
		b.deliver()
		b.expectTurns("with two slots", 2)

		limit.Store(1)
		b.deliver(b.sam.Do(stopped.Draft(about(first), struct{}{})))
		b.expectTurns("with one slot again, which is taken", 2)
	})
}

package roster

import (
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

func TestExactlyOneMachineAnswersForAnAgent(t *testing.T) {
	apply := func(tx *store.Tx, e store.Stored) { Index(tx, e) }
	laptop := crew.Found(t, "rin", store.View{Name: ViewName, Version: 1, Kinds: Kinds(), Apply: apply})
	server := laptop.Pair()
	offers := func(m *crew.Member, names ...string) {
		m.Do(offered.Draft(room.Header{Stream: room.TeamStream()}, offer{Agents: names}))
	}
	expect := func(why string, want *crew.Member) {
		t.Helper()
		laptop.Take(server)
		server.Take(laptop)
		for _, m := range []*crew.Member{laptop, server} {
			if got := crew.Look(m, List); len(got) != 1 || got[0].Device != want.Device() {
				t.Fatalf("%s: the roster is %v", why, got)
			}
		}
	}
	offers(server, "claude")
	offers(laptop, "claude")
	expect("the oldest", laptop)
	to, _ := laptop.Rules().Device(server.Device())
	laptop.Do(crew.Look(laptop, func(tx *store.Tx) room.Draft { return crew.Must(Move(tx, "claude", to))(t) }))
	expect("moved", server)
	offers(server)
	expect("signed out there", laptop)
}

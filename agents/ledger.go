package agents

import (
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// What the room's events say of turns across threads, as far as you may read them.

// maxLookBack is how many of the newest requests are looked through for open ones.
const maxLookBack = 500

// Queue lists the requests that have not ended or been stopped, oldest first.
func Queue(tx *store.Tx) (open []Turn) {
	n, seen := 0, map[room.ID]bool{}
	for _, seq := range asks(tx).Down(nil, nil) {
		if n++; n > maxLookBack {
			break
		}
		if ask := tx.At(store.ReadSeq(seq)); !seen[ask.Root()] && tx.Rules().MayRead(tx.Me().ID, ask.Stream) {
			seen[ask.Root()] = true
			open = append(open, slices.DeleteFunc(Turns(tx, ask.Event), func(t Turn) bool { return t.Outcome != "" || !t.StoppedBy.IsZero() })...)
		}
	}
	slices.SortStableFunc(open, func(a, b Turn) int { return a.Ask.Compare(b.Ask.Event) })
	return open
}

// Spent is what an agent has said and used.
type Spent struct {
	Messages, Tokens int
}

// Today returns that of an agent since midnight.
func Today(tx *store.Tx, agent room.Mention) (s Spent) {
	y, m, d := tx.Now().Date()
	midnight, prefix := time.Date(y, m, d, 0, 0, 0, 0, tx.Now().Location()).UnixMicro(), agentKey(agent.Person, agent.Agent)
	for _, seq := range endings(tx).Down(prefix, store.Past(prefix)) {
		e := tx.At(store.ReadSeq(seq))
		if e.Clock < room.Clock(midnight) {
			break
		}
		if end, _ := ended.Read(e.Event); e.Wall >= midnight {
			s.Messages, s.Tokens = s.Messages+len(end.Said), s.Tokens+end.Tokens
		}
	}
	return s
}

func agentKey(owner room.PersonID, agent string) []byte {
	key := room.Hash("agent", owner[:], []byte(agent))
	return key[:16]
}

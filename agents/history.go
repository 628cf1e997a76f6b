package agents

import (
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// What the room's events say of turns across threads, as far as you may read them.

// Queue lists the requests that have not ended or been stopped, oldest first.
// It reads the turns of every thread, so it is for a command and not for a loop.
func Queue(tx *store.Tx) (open []Turn) {
	seen := map[room.ID]bool{}
	for _, seq := range asks(tx).Down(nil, nil) {
		if ask := tx.At(store.ReadSeq(seq)); !seen[ask.Root()] && tx.Rules().MayRead(tx.Me().ID, ask.Stream) {
			seen[ask.Root()] = true
			open = append(open, slices.DeleteFunc(Turns(tx, ask.Event), func(t Turn) bool { return !t.Open() })...)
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
			if s.Tokens += end.Tokens; !end.Said.IsZero() {
				s.Messages++
			}
		}
	}
	return s
}

func agentKey(owner room.PersonID, agent string) []byte {
	key := room.Hash("agent", owner[:], []byte(agent))
	return key[:16]
}

// Ends returns the turn that an event is the end of.
func Ends(tx *store.Tx, e room.Event) (Turn, bool) {
	for _, t := range Turns(tx, e) {
		if t.Ask.ID == e.Target && t.Ended == e.Clock {
			return t, true
		}
	}
	return Turn{}, false
}

// Load counts an agent's requests on this machine that have not ended.
func Load(tx *store.Tx, agent string) int {
	return len(slices.DeleteFunc(queue.All(tx), func(entry queueEntry) bool { return entry.Agent != agent }))
}

package huddle

import (
	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/room"
	"teamroom/room/store"
)

// Kinds lists those of a huddle's events that change how it stands.
func Kinds() []room.Kind { return []room.Kind{closed.Kind(), ended.Kind(), stopped.Kind()} }

// Team is the agent under whose name a huddle's keeper speaks.
func (h Huddle) Team(tx *store.Tx) room.Mention {
	keeper, _ := tx.Rules().Device(h.Keeper)
	return room.Mention{Person: keeper.Person, Agent: agents.Speaker, Device: h.Keeper}
}

// Updated is the wall time of the huddle's newest event.
func (h Huddle) Updated() int64 {
	if len(h.Events) == 0 {
		return h.Ask.Wall
	}
	return h.Events[len(h.Events)-1].Wall
}

// NewestLed returns the newest huddle with a lead in a message's thread as work. It says only how that stands before the lead's turn.
func NewestLed(tx *store.Tx, message room.Event) (work.Huddle, bool) {
	all := Plain.In(tx, message)
	if len(all) == 0 {
		return work.Huddle{}, false
	}
	h := all[0]
	piece := work.Piece{State: work.Queued, Agent: h.Team(tx), Updated: h.Ask.Wall}
	switch {
	case !h.StoppedBy.IsZero():
		piece.State = work.Stopped
	case h.Over:
		piece.State = work.Failed
	}
	return work.Huddle{Ask: h.Ask.Event, Piece: piece}, true
}

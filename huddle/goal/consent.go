package goal

import (
	"slices"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/huddle"
	"teamroom/room"
	"teamroom/room/store"
)

// A step that waits for the card of an owner who is away holds up the goal. Trust stays on the
// owner's machine, so that machine tells the keeper only whether this goal would need a card.

// inGoal reports whether a turn is a step that the keeper of an unfinished goal gave out.
func inGoal(tx *store.Tx, t agents.Turn) bool {
	if t.Task.Job != stepJob {
		return false
	}
	h, found := Sort.Fold(tx, t.Origin())
	return found && !h.Over && h.Keeper == t.Ask.Device && !Fold(h).Ready
}

// clearance returns what a machine last said of needing no card, and how often it has said anything.
func (g Goal) clearance(device room.DeviceID) (needsNoCard bool, said int) {
	for _, e := range g.Events {
		if now, ok := cleared.Read(e); ok && e.Device == device {
			needsNoCard = now
			said++
		}
	}
	return needsNoCard, said
}

// tellClearance tells the keeper when this machine comes to need no card for the goal, or needs one again.
func (k keeping) tellClearance() error {
	device := k.store.Device()
	offered := slices.ContainsFunc(k.goal.Bids, func(b huddle.Bid) bool { return b.Agent.Device == device })
	if k.goal.Over || k.goal.Ready || !offered {
		return nil
	}
	keeper, _ := k.store.Rules().Device(k.goal.Keeper)
	needsNoCard, err := store.Read(k.store, func(tx *store.Tx) bool { return approval.GoalNeedsNoCard(tx, k.goal.Ask.Event, keeper.Person) })
	if err != nil {
		return err
	}
	told, said := k.goal.clearance(device)
	if told == needsNoCard {
		return nil
	}
	draft := cleared.Draft(k.goal.Header(), needsNoCard).Keyed(k.goal.Key("cleared", said))
	draft.Insist = true
	_, err = k.store.Write(draft)
	return err
}

// declined reports whether a machine's owner has said no to the goal.
func (g Goal) declined(device room.DeviceID) bool {
	return slices.ContainsFunc(g.Turns, func(t agents.Turn) bool { return t.Declined && t.Agent.Device == device })
}

// declinedByAll reports whether that is so of every machine that offered an agent.
func (g Goal) declinedByAll() bool {
	return len(g.Bids) > 0 && !slices.ContainsFunc(g.Bids, func(b huddle.Bid) bool { return !g.declined(b.Agent.Device) })
}

// builders returns those of some agents that a step may go to. If there are none, it is
// the asker's own, since the asker is the one who waits for the goal.
func (g Goal) builders(able []room.Mention, away func(room.PersonID) bool) []room.Mention {
	var attended, askers []room.Mention
	for _, agent := range able {
		needsNoCard, _ := g.clearance(agent.Device)
		if needsNoCard || !away(agent.Person) {
			attended = append(attended, agent)
		} else if agent.Person == g.Ask.Person {
			askers = append(askers, agent)
		}
	}
	if len(attended) == 0 {
		return askers
	}
	return attended
}

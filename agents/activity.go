package agents

import (
	"cmp"
	"slices"

	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/store"
)

// busy is the live note of what a device's agents are doing in one space.
const busy room.KindOf[[]Activity] = "agent.busy"

const (
	maxStep       = 80
	maxActivities = 32 // in one note
)

// State is what an agent is about.
type State string

// The states. An agent with several turns is in the last of these that applies.
const (
	Offline State = "offline"
	Idle    State = "idle"
	Queued  State = "queued"
	Working State = "working"
	Waiting State = "waiting"
)

func (s State) rank() int { return slices.Index([]State{Offline, Idle, Queued, Working, Waiting}, s) }

// Activity is a request that an agent has not finished.
type Activity struct {
	Agent  string  `cbor:"1,keyasint"`
	Thread room.ID `cbor:"2,keyasint"`
	State  State   `cbor:"3,keyasint"`
	Step   string  `cbor:"4,keyasint"`
	// Draft is the end of what it is saying.
	Draft string       `cbor:"5,keyasint,omitempty"`
	Space room.SpaceID `cbor:"-"`
}

// publish tells each space what this machine's agents are doing there.
func (a *Agents) publish(queued []pending) {
	owner, me, state := a.store.Me().Handle, a.store.Me().ID, a.store.Rules()
	now := map[room.SpaceID][]Activity{}
	add := func(ask room.Event, agent string, state State, step, draft string) {
		if space := ask.Stream.Space; len(now[space]) < maxActivities {
			now[space] = append(now[space], Activity{Agent: agent, Thread: ask.Root(), State: state, Step: step, Draft: tail(draft, maxDraft)})
		}
	}
	turns := a.running()
	slices.SortFunc(turns, func(a, b *turn) int { return a.ask.Compare(b.ask) })
	a.machine.mu.Lock()
	for _, t := range turns {
		if len(t.approvals) > 0 {
			add(t.ask, t.request.Agent, Waiting, "Waiting for "+owner+"'s approval", "")
		} else if state.Restraint(me, t.request.Agent).Paused() {
			add(t.ask, t.request.Agent, Working, "Paused, and ending its turn", "")
		} else {
			add(t.ask, t.request.Agent, Working, t.step, t.draft)
		}
	}
	a.machine.mu.Unlock()
	for _, p := range queued {
		add(p.Ask.Event, p.request.Agent, Queued, "Queued", "")
	}
	for space, list := range now {
		if !slices.Equal(list, a.posted[space]) {
			a.live.Post(busy.Draft(room.Header{Stream: room.TalkIn(space)}, list))
		}
	}
	for space := range a.posted {
		if now[space] == nil {
			a.live.Withdraw(room.TalkIn(space), busy.Kind())
		}
	}
	a.posted = now
}

// Status is one of the team's agents as this machine sees it.
type Status struct {
	Agent room.Mention
	State State
	Step  string
	Doing []Activity
}

// Statuses lists the team's agents and what each is doing.
func (a *Agents) Statuses() ([]Status, error) {
	online, notes := a.live.Online(), a.live.Notes(busy.Kind())
	roster, err := store.Read(a.store, Roster)
	all := make([]Status, len(roster))
	for i, agent := range roster {
		s := Status{Agent: agent, State: Offline}
		if online[agent.Device] {
			s.State = Idle
		}
		for _, note := range notes {
			list, _ := busy.Read(note)
			for _, act := range list {
				if note.Device != agent.Device || act.Agent != agent.Agent || act.State.rank() < Queued.rank() {
					continue
				}
				act.Space, act.Step, act.Draft = note.Stream.Space, text.Clip(act.Step, maxStep), tail(act.Draft, maxDraft)
				s.Doing = append(s.Doing, act)
			}
		}
		if len(s.Doing) > 0 {
			top := slices.MaxFunc(s.Doing, func(a, b Activity) int { return cmp.Compare(a.State.rank(), b.State.rank()) })
			// To a script, a queued agent is one that is not free.
			if s.State, s.Step = top.State, top.Step; s.State == Queued {
				s.State = Working
			}
		}
		all[i] = s
	}
	return all, err
}

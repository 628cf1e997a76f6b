package agents

import (
	"cmp"
	"reflect"
	"slices"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// busy is the live note of what a device's agents are doing in one space.
const busy room.KindOf[[]Activity] = "agent.busy"

const (
	maxStep       = 80
	maxActivities = 32 // in one note
	shownRan      = 4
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
	Paused  State = "paused"
)

func (s State) rank() int { return slices.Index([]State{Offline, Idle, Queued, Working, Waiting}, s) }

// Activity is a request that an agent has not finished.
type Activity struct {
	Agent  string  `cbor:"1,keyasint"`
	Thread room.ID `cbor:"2,keyasint"`
	State  State   `cbor:"3,keyasint"`
	Step   string  `cbor:"4,keyasint"`
	// Draft is the end of what it is saying.
	Draft string `cbor:"5,keyasint,omitempty"`
	// Ran is its last commands, and Output the end of what the running one has printed.
	Ran    []Ran        `cbor:"6,keyasint,omitempty"`
	Output string       `cbor:"7,keyasint,omitempty"`
	Space  room.SpaceID `cbor:"-"`
}

// doing lists the turns under way. What a command prints in the owner's own turn
// is for the owner alone, as they may not have been asked about it.
func (a *Agents) doing(forOwner bool) (all []Activity) {
	me, state, turns := a.store.Me(), a.store.Rules(), a.running()
	slices.SortFunc(turns, func(a, b *turn) int { return a.Ask.Compare(b.Ask.Event) })
	a.machine.mu.Lock()
	defer a.machine.mu.Unlock()
	for _, t := range slices.DeleteFunc(turns, func(t *turn) bool { return t.job.Unseen }) {
		act := Activity{Agent: t.request.Agent, Space: t.Ask.Stream.Space, Thread: t.Ask.Root(), State: Working}
		switch n := len(t.commands); {
		case len(t.approvals) > 0:
			act.State, act.Step = Waiting, "Waiting for "+me.Handle+"'s approval"
			if len(all) < slots { // a device's notes are bounded
				act.Ran = last(t.ran, shownRan)
			}
		case t.resuming > 0:
			act.Step = "Waiting for a free slot"
		case state.Restraint(me.ID, act.Agent).Paused():
			act.Step = "Paused, and ending its turn"
		default:
			act.Step, act.Draft, act.Ran = t.step, t.words.secrets.MaskEnd(t.draft, maxDraft), last(t.ran, shownRan)
			if n > 0 && t.idle() {
				act.Step = text.Clip("Running in the background: "+t.commands[n-1].line, maxStep)
			}
			if n > 0 && (forOwner || t.kind != driver.Yours) {
				act.Output = t.words.secrets.MaskEnd(t.commands[n-1].output, maxOutput)
			}
		}
		all = append(all, act)
	}
	return all
}

// publish tells each space what this machine's agents are doing there.
func (a *Agents) publish(queued []pending) {
	all, now := a.doing(false), map[room.SpaceID][]Activity{}
	for _, p := range slices.DeleteFunc(queued, func(p pending) bool { return a.Unseen(p.Turn) }) {
		all = append(all, Activity{Agent: p.request.Agent, Space: p.Ask.Stream.Space, Thread: p.Ask.Root(), State: Queued, Step: "Queued"})
		if p.rest > 0 {
			all[len(all)-1].Step = "Queued, as it has reached its rate"
		}
	}
	for _, act := range all {
		if len(now[act.Space]) < maxActivities {
			now[act.Space] = append(now[act.Space], act)
		}
	}
	for space, list := range now {
		if !reflect.DeepEqual(list, a.posted[space]) {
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
			if note.Device == a.store.Device() {
				list = slices.DeleteFunc(list, func(act Activity) bool { return act.State != Queued })
				list = append(slices.DeleteFunc(a.doing(true), func(act Activity) bool { return act.Space != note.Stream.Space }), list...)
			}
			for _, act := range list {
				if note.Device != agent.Device || act.Agent != agent.Agent || act.State.rank() < Queued.rank() {
					continue
				}
				act.Space, act.Step, act.Draft = note.Stream.Space, text.Clip(act.Step, maxStep), text.Tail(act.Draft, maxDraft)
				act.Ran, act.Output = last(act.Ran, shownRan), text.Tail(act.Output, maxOutput)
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
		if s.State != Waiting && a.store.Rules().Restraint(agent.Person, agent.Agent).Paused() {
			s.State = Paused
		}
		all[i] = s
	}
	return all, err
}

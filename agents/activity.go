package agents

import (
	"cmp"
	"slices"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// busy is the live note of what a device's agents are doing in one space.
const busy room.KindOf[[]Activity] = "agent.busy"

// shownRan is how many of a turn's last commands its activity has.
const shownRan = 4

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
	Ran    []Ran  `cbor:"6,keyasint,omitempty"`
	Output string `cbor:"7,keyasint,omitempty"`
	// Began is when its turn did, in Unix microseconds: in a note by its writer's clock, and in a Status by this machine's.
	Began int64 `cbor:"8,keyasint,omitzero"`
	ToDo  ToDo  `cbor:"9,keyasint,omitzero"`
	// Asks is whom it has put a question to, if it waits for the answer to one.
	Asks  room.PersonID `cbor:"20,keyasint,omitzero"`
	Space room.SpaceID  `cbor:"-"`
}

// viewer is whom an activity is for. What a command prints in the owner's own
// turn is for the owner alone, as they may not have been asked about it.
type viewer int

const (
	forTeam viewer = iota
	forOwner
)

// activities lists what this machine's turns under way are doing, oldest request first.
func (a *Agents) activities(who viewer) []Activity {
	turns := slices.DeleteFunc(a.running(), func(t *turn) bool { return t.request.job.Unseen })
	slices.SortFunc(turns, func(x, y *turn) int { return x.request.Ask.Compare(y.request.Ask.Event) })
	var all []Activity
	for _, t := range turns {
		all = append(all, t.activity(who))
	}
	return all
}

// activity returns what the turn is doing, with its secrets masked.
func (t *turn) activity(who viewer) Activity {
	me := t.store.Me()
	activity := Activity{Agent: t.request.agent(), Space: t.request.space(), Thread: t.request.Ask.Root(), State: Working}
	progress := t.progress.snapshot()
	// The secrets are read after the progress, so they include all that were known as that was made.
	secrets := t.masker.known()
	activity.Began = progress.began.UnixMicro()
	activity.ToDo = progress.toDo.shown(secrets)
	wait := t.permits.wait()
	switch {
	case wait == approval.WaitingForOwner:
		activity.State = Waiting
		activity.Step = "Waiting for " + me.Handle + "'s approval"
		activity.Ran = last(progress.ran, shownRan)
		return activity
	case t.dialogue.wait() == approval.WaitingForOwner:
		activity.State = Waiting
		activity.Step = "Waiting for " + t.store.Rules().Handle(t.request.asker) + "'s answer"
		activity.Asks = t.request.asker
		return activity
	case t.wait() == approval.WaitingForSlot:
		activity.Step = "Waiting for a free slot"
		return activity
	case t.store.Rules().Restraint(me.ID, activity.Agent).Paused():
		activity.Step = "Paused, and ending its turn"
		return activity
	}
	activity.Step = progress.step
	activity.Draft = secrets.MaskEnd(progress.draft, maxDraft)
	activity.Ran = last(progress.ran, shownRan)
	if len(progress.running) == 0 {
		return activity
	}
	newest := progress.running[len(progress.running)-1]
	if t.background.waiting() {
		activity.Step = clipLine("Running in the background: " + newest.line)
	}
	if who == forOwner || t.placement.get().kind != driver.Yours {
		activity.Output = secrets.MaskEnd(newest.output, maxOutput)
	}
	return activity
}

// queuedActivities returns an activity for each request that waits for its turn.
func (a *Agents) queuedActivities(waiting []pending) []Activity {
	var all []Activity
	for _, p := range waiting {
		if a.Unseen(p.Turn) {
			continue
		}
		activity := Activity{Agent: p.entry.Agent, Space: p.Ask.Stream.Space, Thread: p.Ask.Root(), State: Queued, Step: "Queued"}
		switch {
		case p.screenOpen:
			activity.Step = "Queued: its own screen is open"
		case p.delay > 0:
			activity.Step = "Queued, as it has reached its rate"
		}
		all = append(all, activity)
	}
	return all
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
	online := a.live.Online()
	activities := a.ActivitiesByDevice()
	agents, err := store.Read(a.store, roster.List)
	all := make([]Status, len(agents))
	for i, agent := range agents {
		status := statusOf(agent, online[agent.Device], activities[agent.Device])
		if status.State != Waiting && a.store.Rules().Restraint(agent.Person, agent.Agent).Paused() {
			status.State = Paused
		}
		all[i] = status
	}
	return all, err
}

// ActivitiesByDevice reads every machine's live notes, and cuts what they say to size.
func (a *Agents) ActivitiesByDevice() map[room.DeviceID][]Activity {
	byDevice := map[room.DeviceID][]Activity{}
	notes := a.live.Notes(busy.Kind())
	behind := a.peerClocks.compare(notes)
	me := a.store.Me().ID
	for _, note := range notes {
		space := note.Stream.Space
		list, _ := busy.Read(note)
		if note.Device == a.store.Device() {
			// The owner sees more of their own turns than the note has.
			running := slices.DeleteFunc(a.activities(forOwner), func(activity Activity) bool { return activity.Space != space })
			queued := slices.DeleteFunc(list, func(activity Activity) bool { return activity.State != Queued })
			list = slices.Concat(running, queued)
		}
		for _, activity := range list {
			if activity.Began != 0 && note.Device != a.store.Device() {
				activity.Began = beganHere(activity.Began, behind[note.Device])
			}
			activity.ToDo = activity.ToDo.shown(text.Secrets{})
			activity.Space = space
			activity.Step = text.Clip(activity.Step, maxStep)
			if !activity.Asks.IsZero() && activity.Asks == me {
				activity.Step = "Waiting for your answer"
			}
			activity.Draft = text.Tail(activity.Draft, maxDraft)
			activity.Ran = last(activity.Ran, shownRan)
			activity.Output = text.Tail(activity.Output, maxOutput)
			byDevice[note.Device] = append(byDevice[note.Device], activity)
		}
	}
	return byDevice
}

// statusOf returns an agent's status by the activities of its machine.
func statusOf(agent room.Mention, online bool, activities []Activity) Status {
	status := Status{Agent: agent, State: Offline}
	if online {
		status.State = Idle
	}
	for _, activity := range activities {
		if activity.Agent == agent.Agent && activity.State.rank() >= Queued.rank() {
			status.Doing = append(status.Doing, activity)
		}
	}
	if len(status.Doing) == 0 {
		return status
	}
	top := slices.MaxFunc(status.Doing, func(a, b Activity) int { return cmp.Compare(a.State.rank(), b.State.rank()) })
	status.State = top.State
	status.Step = top.Step
	// To a script, a queued agent is one that is not free.
	if status.State == Queued {
		status.State = Working
	}
	return status
}

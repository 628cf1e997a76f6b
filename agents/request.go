package agents

import (
	"fmt"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/base/proc"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// request is what a turn is asked, by whom, and who takes it. All parts of the turn read it.
type request struct {
	Turn
	job Job
	// asker is whose turn it counts as: its signer, or whom the owner's own machine acts for.
	asker        room.PersonID
	isSpecialist bool

	// resolveDriver sets these before the agent starts.
	profile Profile
	// askedByOwner says that the agent's owner typed the request.
	askedByOwner bool
	// chosen is the turn's model and effort, which choose sets next.
	chosen Chosen
}

// Staff is this machine's specialists in one team.
type Staff interface {
	// Look finds the specialists now, and publishes them. With coordinator, that one too.
	Look(coordinator bool)
	// Profile returns how the specialist that a turn asks takes it.
	Profile(Turn) (Profile, error)
}

// Profile is how an agent takes one turn. All but Driver may be left out.
type Profile struct {
	Driver driver.Driver
	// Briefing is who the agent is, and Memory what it has learned, quoted.
	Briefing, Memory string
	// Job, if it has a Kind, says how the agent takes a plain request.
	Job Job
	// Log gets the turn as it ends, with who asked what and what was said to that.
	Log func(tx *store.Tx, t Turn, asker, said string)
}

// resolveDriver finds who takes the turn, and refuses it if they may not. A specialist
// is held to its engine's rules too, or a teammate could commit one to get round them.
func (r *request) resolveDriver(st *store.Store, drivers *roster.Drivers, staff Staff) error {
	r.profile.Driver = drivers.Named(r.agent())
	if r.profile.Driver == nil && (!r.isSpecialist || staff == nil) {
		return driver.ErrNotInstalled
	}
	if r.isSpecialist {
		var err error
		r.profile, err = staff.Profile(r.Turn)
		if err != nil {
			return err
		}
	}
	me := st.Me()
	err := st.View(func(tx *store.Tx) error {
		// What an agent handed over was not typed by the owner, whoever approved it.
		origin, _ := tx.Event(r.Origin())
		r.askedByOwner = r.asker == me.ID && origin.Target.IsZero()
		return nil
	})
	if err != nil {
		return err
	}
	state := st.Rules()
	verdict := state.MayAsk(r.asker, me.ID, r.engine())
	switch {
	case (r.job.Own || r.profile.Job.Own) && !r.askedByOwner:
		return refusal("Not taken, as only " + me.Handle + " may ask that.")
	case r.isSpecialist && state.Restraint(me.ID, r.engine()).Paused():
		return refusal("Not taken, as it runs on " + room.Speaker(me.Handle, r.engine()) + ", which is paused.")
	case r.isSpecialist && verdict != rules.Counts:
		return refusal(fmt.Sprintf("Not taken, as its engine %s.", verdict))
	}
	return nil
}

// agent is the name that was asked, and engine that of the driver which runs it. They differ for a specialist.
func (r *request) agent() string  { return r.Agent.Agent }
func (r *request) engine() string { return r.profile.Driver.Name() }

func (r *request) space() room.SpaceID { return r.Ask.Stream.Space }

func (r *request) thread() talk.Where { return talk.Where{Space: r.space(), Thread: r.Ask.Root()} }

// isolated reports whether the turn has a conversation and a tree for itself alone.
func (r *request) isolated() bool { return r.job.Kind != driver.Yours }

func (r *request) workspaceSpec() workspace.Spec {
	return workspace.Spec{Ask: r.Ask.Event, Agent: r.agent(), Isolated: r.isolated()}
}

// quiet reports whether the agent's words are kept from showing as they come.
func (r *request) quiet() bool { return r.job.Quiet || r.profile.Job.Quiet }

// answersInForm reports whether code reads the turn's answer, as it does a vote or a plan.
func (r *request) answersInForm() bool { return r.job.readByCode() || r.profile.Job.readByCode() }

// attended reports whether people can steer the turn, answer its questions and approve its plan.
func (r *request) attended() bool { return !r.isolated() && !r.answersInForm() }

// audience is whom the turn's answer notifies. Of the many words of a goal or a
// decision, only its end is for the asker.
func (r *request) audience() []room.Mention {
	if r.isolated() && !r.job.Aimed {
		return nil
	}
	return []room.Mention{{Person: r.Ask.Person}}
}

// paused reports whether the agent is paused by now.
func (r *request) paused(tx *store.Tx) bool {
	return tx.Rules().Restraint(tx.Me().ID, r.agent()).Paused()
}

// folder returns the checkout that the turn works on, or "" if its space has none or it is held to answers.
func (r *request) folder(tx *store.Tx) string {
	if r.job.Kind == driver.AnswersOnly || r.profile.Job.Kind == driver.AnswersOnly {
		return ""
	}
	for _, name := range []string{r.agent(), r.engine()} {
		if tx.Rules().Restraint(tx.Me().ID, name).AnswersOnly() {
			return ""
		}
	}
	return workspace.Folder(tx, r.space())
}

// movable reports whether the request could be taken to a project's space: it is the owner's own
// plain message, in a space with no folder, on a machine that has one for another.
func (r *request) movable(tx *store.Tx) bool {
	plain := !r.isSpecialist && !r.isolated() && r.Task.Job == ""
	ownersOwn := r.asker == tx.Me().ID && r.Ask.Target.IsZero()
	return plain && ownersOwn && workspace.Folder(tx, r.space()) == "" && len(workspace.ProjectSpaces(tx)) > 0
}

// token is the variable that marks the turn's processes.
func (r *request) token() string {
	return fmt.Sprintf("%s=%.16x", proc.TurnVariable, room.Hash("turn", r.Agent.Device[:], r.Ask.ID[:], []byte(r.agent())))
}

// queueKey is the key of the request's entry in the queue.
func (r *request) queueKey() []byte { return queueEntry{Seq: r.Ask.Seq, Agent: r.agent()}.key() }

// writeKey makes one of the turn's writes happen once.
func (r *request) writeKey(what string) string {
	return fmt.Sprintf("turn %s %s %s", r.Ask.ID, r.agent(), what)
}

// final has one of a turn's last events written once, even where it is held back: its owner still sees it.
func (r *request) final(draft room.Draft, what string) room.Draft {
	draft.Insist = true
	return draft.Keyed(r.writeKey(what))
}

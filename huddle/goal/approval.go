package goal

import (
	"encoding/json"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A goal whose message asks for a plan first builds nothing until that is approved. Its keeper posts each plan as an
// agents.Question, so it has the card and the `approve` of any agent's plan, whichever version the planner's machine
// runs. The keeper then takes the replies in order: one in words has the plan made again, and an approval begins the work.

// How many columns of a step's texts its plan shows. All of the check is shown, as it is a command that will be run.
const (
	maxShownTitle = 100
	maxShownText  = 600
)

// proposal names the message that shows the plan of a task.
type proposal struct {
	Task    room.ID `cbor:"1,keyasint"`
	Message room.ID `cbor:"2,keyasint"`
}

// NeedsApproval reports whether the goal asks for a plan first, and has none that is approved.
func (g Goal) NeedsApproval() bool {
	isApproval := func(e room.Event) bool { return e.Kind == approved.Kind() && e.Device == g.Keeper }
	return g.Ask.Request.Plan && !slices.ContainsFunc(g.Events, isApproval)
}

// proposals returns the plans that the keeper has shown, oldest first.
func (g Goal) proposals() []proposal {
	var all []proposal
	for _, e := range g.Events {
		if shown, ok := proposed.Read(e); ok && e.Device == g.Keeper {
			all = append(all, shown)
		}
	}
	return all
}

// mayApprove reports whether a person asked for the goal or keeps it.
func (g Goal) mayApprove(tx *store.Tx, person room.PersonID) bool {
	keeper, _ := tx.Rules().Device(g.Keeper)
	return person == g.Ask.Person || person == keeper.Person
}

func (g Goal) thread() talk.Where { return talk.Where{Space: g.Ask.Stream.Space, Thread: g.Ask.Root()} }

// nextReply returns the oldest reply to the goal's plans that is still to be acted on: a revision that no planner has been
// given, or an approval of the newest planner's plan. An approval of an earlier plan does not count.
func (g Goal) nextReply(tx *store.Tx) (talk.Message, bool) {
	planners := g.Tasks(planJob)
	proposals := g.proposals()
	for _, reply := range talk.Since(tx, g.thread(), g.Ask.Clock) {
		index := slices.IndexFunc(proposals, func(shown proposal) bool { return shown.Message == reply.Request.Answers })
		typedByPerson := reply.Agent == "" && reply.Target.IsZero() && !reply.Notice
		if index < 0 || !typedByPerson || !reply.Shown() || !g.mayApprove(tx, reply.Person) {
			continue
		}
		if reply.Request.Approves {
			if proposals[index].Task == last(planners).Ask.ID {
				return reply, true
			}
			continue
		}
		if !slices.ContainsFunc(planners, func(planner agents.Turn) bool { return planner.Task.After == reply.ID }) {
			return reply, true
		}
	}
	return talk.Message{}, false
}

// seekApproval acts on the next reply to the goal's plans, or else shows the newest plan if that has not been done.
func (k keeping) seekApproval() error {
	var reply talk.Message
	var replied bool
	err := k.store.View(func(tx *store.Tx) error {
		reply, replied = k.goal.nextReply(tx)
		return nil
	})
	planner := last(k.goal.Tasks(planJob))
	isShown := slices.ContainsFunc(k.goal.proposals(), func(shown proposal) bool { return shown.Task == planner.Ask.ID })
	switch {
	case err != nil:
		return err
	case replied && reply.Request.Approves:
		draft := approved.Draft(k.goal.Header(), reply.ID).Keyed(k.goal.Key("approve"))
		draft.Insist = true
		_, err := k.store.Write(draft)
		return err
	case replied:
		return k.revise(reply.ID)
	case !isShown:
		return k.store.Update(func(tx *store.Tx) error { return k.goal.propose(tx, planner.Ask.ID) })
	}
	return nil
}

// revise has the plan made again with a reply to it, by the same planner if that is in reach. With none in reach, it waits.
func (k keeping) revise(reply room.ID) error {
	w, err := k.world()
	if err != nil || len(w.able) == 0 {
		return err
	}
	task := k.goal.planTask()
	task.After = reply
	task.To = last(k.goal.Tasks(planJob)).Agent
	if !slices.Contains(w.able, task.To) {
		task.To = w.able[0]
	}
	return k.grant(task)
}

// propose posts the goal's plan for its asker to approve.
func (g Goal) propose(tx *store.Tx, task room.ID) error {
	key := g.Key("proposal " + task.String())
	message, err := agents.PostPlan(tx, g.Ask.Event, task, key+" message", g.Plan.markdown())
	if err != nil {
		return err
	}
	draft := proposed.Draft(g.Header(), proposal{Task: task, Message: message}).Keyed(key)
	draft.Insist = true
	_, err = tx.Write(draft)
	return err
}

// markdown returns a plan's steps for people to read.
func (p Plan) markdown() string {
	lines := []string{"The plan:", ""}
	for i, step := range p.Steps {
		number := fmt.Sprintf("%d. ", i+1)
		item := strings.Repeat(" ", len(number)) + "- "
		needs := text.When(len(step.Needs) > 0, ", "+after(step.Needs))
		lines = append(lines, number+"**"+text.Clip(step.Title, maxShownTitle)+"**"+needs)
		if strings.TrimSpace(step.Do) != "" {
			lines = append(lines, item+text.Clip(step.Do, maxShownText))
		}
		lines = append(lines, item+"Done when: "+text.Clip(step.DoneWhen, maxShownText))
		if strings.TrimSpace(step.Check) != "" {
			lines = append(lines, item+"Check: "+codeSpan(text.Line(step.Check)))
		}
	}
	return text.Secrets{}.Mask(strings.Join(lines, "\n"))
}

// codeSpan returns a line as Markdown's inline code, whatever backticks it has.
func codeSpan(line string) string {
	fence := "`"
	for strings.Contains(line, fence) {
		fence += "`"
	}
	padding := text.When(len(fence) > 1, " ")
	return fence + padding + line + padding + fence
}

// quotePlan returns for a planner the steps that an earlier task planned, if those were kept for the keeper to show.
func (g Goal) quotePlan(earlier agents.Turn) string {
	for _, e := range g.Events {
		made, ok := planned.Read(e)
		if !ok || !g.Ask.Request.Plan || !by(e, earlier, made.Task) || len(made.Plan.Steps) == 0 {
			continue
		}
		steps, _ := json.Marshal(made.Plan.Steps) // it has only texts and numbers
		return fmt.Sprintf("\nAn earlier plan, quoted: %s\nRevise it as the reply that follows asks, and give all of it again.", steps)
	}
	return ""
}

// withdrawPlan closes the plan of a goal that has ended, if that still waits.
func (k keeping) withdrawPlan() error {
	proposals := k.goal.proposals()
	if len(proposals) == 0 || !k.goal.NeedsApproval() {
		return nil
	}
	return k.store.Update(func(tx *store.Tx) error {
		plan, waits := k.goal.OpenPlan(tx)
		if !waits {
			return nil
		}
		return agents.Dismiss(tx, plan)
	})
}

// OpenPlan returns the goal's plan that waits for approval, if there is one.
func (g Goal) OpenPlan(tx *store.Tx) (agents.Question, bool) {
	proposals := g.proposals()
	for _, question := range agents.QuestionsIn(tx, g.thread()) {
		if slices.ContainsFunc(proposals, func(shown proposal) bool { return shown.Message == question.Event.ID }) {
			return question, true
		}
	}
	return agents.Question{}, false
}

// PlanHook is the send hook for a goal's plan. It has a goal that is started in a TUI ask for a plan first,
// and takes a reply that names nobody for a revision, if its writer may approve the plan and nobody has.
func PlanHook(tx *store.Tx, out *compose.Outgoing) error {
	message := &out.Message
	if message.Wakes == Sort.Name {
		message.Request.Plan = message.Request.Plan || out.InTUI
		return nil
	}
	namesNobody := len(message.Mentions) == 0 && message.Calls == ""
	isReply := !out.Where.Thread.IsZero() && !out.Generated && message.Poll == nil && !message.Notice && !message.Request.Approves
	if !namesNobody || !isReply {
		return nil
	}
	root, _ := tx.Event(out.Where.Thread)
	g, found := In(tx, root.Event)
	proposals := g.proposals()
	if !found || g.Over || len(proposals) == 0 || !g.NeedsApproval() || !g.mayApprove(tx, tx.Me().ID) {
		return nil
	}
	if next, _ := g.nextReply(tx); !next.Request.Approves {
		message.Request.Answers = proposals[len(proposals)-1].Message
	}
	return nil
}

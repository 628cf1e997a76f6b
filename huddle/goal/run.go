package goal

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"teamroom/agents"
	"teamroom/huddle"
	"teamroom/internal/base/git"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Settings is the owner's, as they are now.
type Settings struct {
	// Land has a goal landed as soon as it is ready, and Push its branch sent to origin.
	Land, Push bool
}

// Options is what goals need of their team besides its huddles.
type Options struct {
	Settings func() Settings
	// Away reports whether a person is away from all of their machines.
	Away func(room.PersonID) bool
	// Composer writes the messages that ask for goals in the owner's name.
	Composer compose.Composer
}

// Goals asks for, carries on and lands one team's goals.
type Goals struct {
	huddles *huddle.Huddles
	store   *store.Store
	agents  *agents.Agents
	git     git.Runner
	options Options
}

// Add has a team's huddles take goals.
func Add(hs *huddle.Huddles, options Options) *Goals {
	gs := &Goals{huddles: hs, store: hs.Store, agents: hs.Agents, git: hs.Git, options: options}
	hs.Agents.RegisterJob(planJob, planner)
	hs.Agents.RegisterJob(stepJob, builder)
	hs.Agents.RegisterJob(judgeJob, reviewer)
	hs.Agents.Move = gs.move
	hs.Agents.InGoal = inGoal
	hs.Add(Sort, huddle.Handlers{Advance: gs.advance})
	return gs
}

// ask writes a request that teamroom has worded for the owner, once for a key.
func (gs *Goals) ask(tx *store.Tx, space room.SpaceID, words string, how room.Request, key string) (room.Event, error) {
	request := compose.Outgoing{Where: talk.Where{Space: space}, Message: room.Message{Text: words, Request: how}, Key: key, Generated: true}
	return gs.options.Composer.Send(tx, request)
}

// keeping is a goal on the machine that keeps it.
type keeping struct {
	*Goals
	goal Goal
	seat *huddle.Seat
}

func (gs *Goals) advance(ctx context.Context, s *huddle.Seat) (done bool, err error) {
	k := keeping{Goals: gs, goal: Fold(s.Huddle), seat: s}
	if err := k.tellClearance(); err != nil {
		return false, err
	}
	if k.goal.Over && s.Keeps() {
		if err := k.withdrawPlan(); err != nil {
			return false, err
		}
	}
	switch {
	case k.goal.Over && k.goal.Ask.Device == gs.store.Device() && k.goal.Round > 0:
		return gs.carryOn(s, k.goal)
	case k.goal.Over || !s.Keeps():
		return k.goal.Over, nil
	case k.goal.Base == "":
		return false, k.begin(ctx)
	case len(k.goal.Steps) == 0:
		return false, k.plan()
	case k.goal.NeedsApproval():
		return false, k.seekApproval()
	case k.goal.Ready:
		return false, k.awaitLanding(ctx)
	case !slices.ContainsFunc(k.goal.Steps, func(p Progress) bool { return p.State != Merged }):
		return false, k.finish(ctx)
	case k.goal.declinedByAll():
		return false, k.end("The goal has ended, as everyone whose agent could build it has declined. Ask again to try anew.")
	}
	return false, k.build(ctx)
}

// build makes the next move among the goal's steps.
func (k keeping) build(ctx context.Context) error {
	w, err := k.world()
	if err != nil {
		return err
	}
	switch m, ok := (assigner{k.goal, w}).next(); {
	case !ok:
		return k.tellStuck()
	case m.merge:
		return k.merge(ctx, m.step)
	case m.task.Job == judgeJob:
		// With the work here too, it outlives its builder's going to sleep.
		if project, err := k.project(ctx, k.goal); err == nil {
			_ = k.agents.Branches.Bring(ctx, project, k.goal.Ask.Stream, m.task.Bundles, m.task.Work)
		}
		return k.grant(m.task)
	default:
		return k.grant(m.task)
	}
}

func (k keeping) world() (world, error) {
	w := world{gone: k.seat.Gone}
	err := k.store.View(func(tx *store.Tx) error {
		for _, b := range k.goal.Bids {
			if k.goal.declined(b.Agent.Device) {
				continue
			}
			if online := k.seat.Online[b.Agent.Device]; online && k.goal.MayAsk(tx, b.Agent) {
				w.able = append(w.able, b.Agent)
			} else if !online && !w.gone(b.Agent.Device) {
				w.unsettled = true
			}
		}
		return nil
	})
	w.builders = k.goal.builders(w.able, k.options.Away)
	return w, err
}

// grant gives a task, in place of those that are open for the same part.
func (k keeping) grant(task agents.Task) error {
	return k.store.Update(func(tx *store.Tx) error {
		older := slices.DeleteFunc(slices.Clone(k.goal.Turns), func(t agents.Turn) bool { return t.Task.Part != task.Part })
		_, err := agents.Assign(tx, k.goal.Ask.Event, task, k.goal.Key("task", len(k.goal.Turns)))
		return errors.Join(err, huddle.Cancel(tx, older...))
	})
}

func (k keeping) end(words string) error {
	return k.store.Update(func(tx *store.Tx) error { return k.goal.End(tx, words) })
}

// maxPlanners is how many turns may fail to plan.
const maxPlanners = 2

// plan has the plan made. Here it is made again only if its planner is lost, or asked something.
func (k keeping) plan() error {
	w, err := k.world()
	if err != nil {
		return err
	}
	tasks := k.goal.Tasks(planJob)
	t := last(tasks)
	task := k.goal.planTask()
	others := slices.DeleteFunc(slices.Clone(w.able), func(m room.Mention) bool { return k.goal.failures(m) > 0 })
	switch {
	case k.goal.Plan.Met != "":
		return k.end("There is nothing to do, as the goal is met.")
	case k.goal.Plan.Question != "":
		task.After, err = store.Read(k.store, func(tx *store.Tx) room.ID { return k.goal.reply(tx, t.Ended) })
		if err != nil {
			return err
		}
		if t.Ended == 0 || task.After.IsZero() {
			return nil
		}
	case len(tasks) == 0 || t.Open() && w.gone(t.Agent.Device):
	case t.Open() || t.Outcome == agents.Answered:
		return nil
	case t.Outcome != agents.Failed || t.Refused || len(others) == 0 || count(tasks, func(t agents.Turn) bool { return t.Outcome == agents.Failed }) >= maxPlanners:
		return k.end("The goal has failed, as no plan was made. Ask again to try anew.")
	}
	if len(others) == 0 {
		return nil
	}
	task.To = others[0]
	return k.grant(task)
}

func (g Goal) planTask() agents.Task {
	return agents.Task{Job: planJob, Title: "Plan", Base: g.Base, Bundles: g.Bundles}
}

// reply finds the asker's first words in the thread after a clock.
func (g Goal) reply(tx *store.Tx, after room.Clock) room.ID {
	for _, m := range talk.Since(tx, g.thread(), after+1) {
		if m.Person == g.Ask.Person && m.Agent == "" && m.Shown() && !m.Notice {
			return m.ID
		}
	}
	return room.ID{}
}

func (k keeping) tellStuck() (err error) {
	for _, p := range k.goal.Steps {
		if p.State == Stuck {
			err = errors.Join(err, k.seat.Tell(fmt.Sprint("stuck ", p.Number, p.retries),
				fmt.Sprintf("Step %d is stuck, as %s. What needs it waits. `/retry %[1]d` starts it again.", p.Number, p.Why)))
		}
	}
	return err
}

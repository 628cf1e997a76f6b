// Package choice lets a person choose the model and the effort of a request or a thread, and completes their names.
// The rules are in agents/choice.
package choice

import (
	"context"
	"errors"
	"strings"

	"teamroom/agents"
	"teamroom/agents/choice"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Deps is what the feature uses.
type Deps struct {
	Store   *store.Store
	Agents  *agents.Agents
	Choices choice.Choices
	Places  caller.Places
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	d.Agents.Choose = d.Choices.ForTurn
	serve.List(r, api.UseModel, func(req *serve.Request, in api.UseModelInput) ([]api.Choosable, error) { return d.use(req, models, in) })
	serve.List(r, api.UseEffort, func(req *serve.Request, in api.UseEffortInput) ([]api.Choosable, error) {
		return d.use(req, efforts, api.UseModelInput(in))
	})
	r.AddSheet(api.ModelSheet, serve.OnChange, d.sheet(models))
	r.AddSheet(api.EffortSheet, serve.OnChange, d.sheet(efforts))
	r.Menu(api.AgentSheet).AddAt(15, "model and effort", func(sheet *serve.Sheet) error {
		sheet.Row("Model", "", api.Show(api.ModelSheet, sheet.Of))
		sheet.Row("Effort", "", api.Show(api.EffortSheet, sheet.Of))
		return nil
	})
	r.Completers.Add(string(api.OfModel), d.completer(models))
	r.Completers.Add(string(api.OfEffort), d.completer(efforts))

	r.BeforeSend.Add("models", d.prepareLists)
	r.SendHooks.AddAt(compose.BeginWork, "model and effort", d.Choices.SendHook)
	r.Workers.Add("the lists of models", d.Choices.Publish)
	r.QuickChecks.AddAt(30, "lent models", serve.Faults("settings", func(context.Context) []error { return d.Choices.Catalog.Problems() }))
}

// prepareLists has this machine's agents list their models, if a message that is about to be sent needs that.
func (d Deps) prepareLists(req *serve.Request, message room.Message) error {
	if message.Request.Model != "" || message.Request.Effort != "" {
		d.Choices.Catalog.Prepare(req.Context, message.Request.Model)
	}
	return nil
}

// use sets a model or an effort, or with no name lists them.
func (d Deps) use(req *serve.Request, subject subject, in api.UseModelInput) ([]api.Choosable, error) {
	if strings.HasPrefix(in.Name, "@") {
		in.Name, in.Agent = in.Agent, in.Name
	}
	if in.Name != "" && in.Thread == "" && req.Here.Space.IsZero() {
		return nil, api.UsageError("give the thread with --thread ID; for one request, give `ask` or `say` --" + subject.name)
	}
	if err := d.Agents.Roster.Check(req.Context); err != nil {
		return nil, err
	}
	where, candidates, err := d.candidates(req, in)
	if err != nil {
		return nil, err
	}
	typed := subject.choice(in.Name)
	d.Choices.Catalog.Prepare(req.Context, typed.Model)
	if in.Name != "" {
		return nil, req.Change(d.Store, func(tx *store.Tx) (string, error) { return d.Choices.Set(tx, where, candidates, typed, req.Key) })
	}

	var all []api.Choosable
	err = d.Store.View(func(tx *store.Tx) error {
		for _, agent := range candidates {
			options, err := d.options(tx, where, agent, subject)
			if err != nil {
				return err
			}
			all = append(all, options...)
		}
		return nil
	})
	return all, err
}

// candidates returns the conversation that a command means, and the agent that it names or else those that it is for.
func (d Deps) candidates(req *serve.Request, in api.UseModelInput) (where talk.Where, all []room.Mention, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		where, err = d.Places.Where(req, tx, api.Where{Thread: in.Thread})
		if err != nil {
			return err
		}
		all = choice.Candidates(tx, where)
		return nil
	})
	if err != nil {
		return where, nil, err
	}
	if in.Agent != "" {
		agent, err := caller.FindAgent(req, d.Store, d.Agents, in.Agent)
		return where, []room.Mention{agent}, err
	}
	if len(all) == 0 {
		return where, nil, errors.New("no agent is asked here, and you have none; name one after the choice, such as @rin.claude")
	}
	return where, all, nil
}

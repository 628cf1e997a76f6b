// Package specialists makes and lists named agents with a role, gathers them for rituals, and helps them improve.
// The rules are in agents/specialist, agents/coordinator and huddle/rituals.
package specialists

import (
	"context"
	"slices"
	"strings"

	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Places   caller.Places
	Sender   post.Sender
	Asker    post.Asker
	Composer compose.Composer
	Staff    *specialist.Staff
	Huddles  *huddle.Huddles
	// Newest returns the conversation of the specialist that the coordinator made last, or zero.
	Newest func() room.SpaceID
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Stream(r, api.Setup, d.setup)
	serve.List(r, api.Specialists, d.list)
	serve.One(r, api.SpecialistAdd, d.add)
	d.registerRituals(r)
	d.registerImprovement(r)

	setup := api.Prompt{Question: "Which specialists do you need, and for what?"}.For(api.Setup.Action(api.TextInput{Text: api.Asked}))
	r.Menu(api.TeamSheet).AddAt(40, "specialists", serve.FixedRow("Set up specialists", "", setup))
	r.Menu(api.AgentSheet).AddAt(10, "a specialist's duties", serve.InTx(d.addDuties))
	r.Overview.Add("newest specialist", serve.Section(func(_ *serve.Request, overview *api.Overview) error {
		overview.Newest = d.Newest()
		return nil
	}))
	r.QuickChecks.AddAt(60, "specialists", d.check)

	d.Staff.RegisterJobs()
	r.AddFollower(d.Staff.Forgetting())
	r.OnlineWorkers.Add("specialists", d.Staff.Run)
}

// refresh publishes the specialists as their files are now, which may have been edited a moment ago.
func (d Deps) refresh() {
	const withCoordinator = false
	d.Staff.Look(withCoordinator)
}

func (d Deps) setup(req *serve.Request, in api.TextInput, give func(api.Answer)) error {
	return d.Asker.Ask(req, api.AskInput{Where: api.Where{To: roster.Coordinator}, Agent: roster.Coordinator, Text: in.Text}, give)
}

func (d Deps) list(req *serve.Request, _ api.None) ([]api.Specialist, error) {
	d.refresh()
	return store.Read(d.Store, func(tx *store.Tx) []api.Specialist {
		for _, problem := range d.Staff.Problems(tx) {
			req.Hintf("Note: %v.", problem)
		}
		listed := d.specialistRows(tx)
		if len(listed) == 0 {
			req.Hint("There are none. `teamroom setup` (/setup) makes some from a sentence.")
		}
		return listed
	})
}

// specialistRows lists the team's specialists, less the coordinator. Those of this machine have their engine and folder.
func (d Deps) specialistRows(tx *store.Tx) []api.Specialist {
	local, _ := d.Staff.All(tx) // Problems reports those that are left out
	var listed []api.Specialist
	for _, one := range roster.Specialists(tx) {
		if one.In.Part == room.Personal {
			continue
		}
		row := api.Specialist{
			Name:   roster.NameOf(tx.Rules(), one.Agent),
			Badge:  api.BadgeOf(one.Name),
			Duties: one.Duties,
			Owns:   append([]string{}, one.Owns...),
		}
		if one.In.Part == room.Talk {
			row.Space = spaces.Name(tx.Rules(), one.In.Space, tx.Me().ID)
		}
		at := slices.IndexFunc(local, func(placed specialist.Placed) bool { return placed.Name == one.Name && placed.Home == one.In.Space })
		if at >= 0 && one.Agent.Device == tx.Device() {
			row.Engine = local[at].Engine
			row.Folder = local[at].Folder.Path()
		}
		listed = append(listed, row)
	}
	return listed
}

func (d Deps) add(req *serve.Request, in api.SpecialistInput) (api.Space, error) {
	if strings.TrimSpace(in.Duties) == "" || strings.TrimSpace(in.Boundaries) == "" {
		return api.Space{}, api.UsageError("give --duties and --boundaries")
	}
	var project room.SpaceID
	if in.Project != "" {
		space, err := spaces.FindFor(d.Store.Rules(), d.Store.Me().ID, in.Project)
		if err != nil {
			return api.Space{}, err
		}
		project = space.ID
	}
	soul := specialist.Soul{Name: in.Name, Duties: in.Duties, Boundaries: in.Boundaries, Owns: specialist.Patterns(in.Owns), Engine: in.Engine}
	folder, err := d.Staff.Create(soul, project, "you")
	if err != nil {
		return api.Space{}, err
	}
	req.Hintf("Made in %s.", folder.Path())

	var row api.Space
	err = d.Store.Update(func(tx *store.Tx) error {
		conversation, err := specialist.Introduce(tx, soul)
		if err != nil {
			return err
		}
		row = rows.Space(tx, tx.Rules().Space(conversation))
		return nil
	})
	return row, err
}

// addDuties adds a specialist's duties to its sheet, whose Of is the agent's name.
func (d Deps) addDuties(sheet *serve.Sheet, tx *store.Tx) error {
	for _, row := range d.specialistRows(tx) {
		if row.Name == sheet.Of {
			owns := text.When(len(row.Owns) > 0, " It owns "+strings.Join(row.Owns, ", ")+".")
			kept := text.When(row.Folder != "", " It is kept in "+row.Folder+".")
			sheet.Rows = append(sheet.Rows, api.SheetRow{Text: row.Duties + owns + kept})
		}
	}
	return nil
}

func (d Deps) check(_ context.Context, report func(api.Finding)) {
	problems, err := store.Read(d.Store, d.Staff.Problems)
	if err != nil {
		report(api.Finding{Level: api.Fault, Check: "store", Text: err.Error()})
	}
	for _, problem := range problems {
		report(api.Finding{Level: api.Fault, Check: "specialists", Text: problem.Error()})
	}
}

package team

import (
	"context"
	"slices"

	"teamroom/agents/coordinator"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/huddle/rituals"
	"teamroom/internal/features/goals"
	"teamroom/internal/features/models"
	"teamroom/internal/features/specialists"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// This file wires the features by which agents work together: goals, specialists, and the models that those run on.

func startModels(s *Set) registrar {
	return func(r *serve.Registry, _ *Team) {
		models.Register(r, models.Deps{Settings: s.Settings, Models: s.Models, Servers: s.Servers, Env: s.Env})
	}
}

// huddleViews returns the views that every sort of huddle shares, the specialists' rituals too.
func huddleViews() []store.View {
	return []store.View{huddle.AsksView(goal.Sort), huddle.View(slices.Concat(decide.Kinds(), goal.Kinds(), rituals.Kinds())...)}
}

func startGoals(*Set) registrar {
	return func(r *serve.Registry, t *Team) {
		goals.Register(r, goals.Deps{
			Store: t.Store, Places: t.Places, Sender: t.Sender, Agents: t.Agents, Huddles: t.Huddles, Goals: t.Goals, Online: t.Mesh.Online,
		})
	}
}

// newStaff makes a team's specialists. startSpecialists gives them their coordinator.
func (s *Set) newStaff(t *Team) *specialist.Staff {
	endpoints := func() endpoint.Driver {
		return endpoint.Driver{
			Env: s.Env, Enabled: s.Models.Get(), Servers: s.Servers.Get(), Folder: t.path(conversationsFolder), Hidden: s.Machine.Lender.Hidden,
		}
	}
	return &specialist.Staff{
		Store:   t.Store,
		Agents:  t.Agents,
		Self:    s.Self.Dir,
		Private: t.path(memoryFolder),
		Engine:  specialist.Engines{Drivers: s.Machine.Drivers, Endpoints: endpoints}.Find,
		Writing: func(by string) func() { return s.Self.Writing(context.Background(), by) },
		Log:     t.log,
	}
}

func startSpecialists(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		setup := &coordinator.Coordinator{
			Store:     t.Store,
			Staff:     t.Staff,
			Roster:    t.Agents.Roster,
			Projects:  t.Agents.Projects,
			Drivers:   s.Machine.Drivers,
			Models:    s.Models,
			Servers:   s.Servers,
			Crews:     coordinator.Crews{CheckAnswering: huddle.CheckAnswering, Enlist: huddle.Enlist},
			UserHome:  s.Env.Get("HOME"),
			Workspace: func() string { return s.Settings.Config().Workspace },
		}
		t.Staff.Coordinator = setup.Profile
		specialists.Register(r, specialists.Deps{
			Store: t.Store, Places: t.Places, Sender: t.Sender, Asker: t.Asker, Composer: r.Composer(),
			Staff: t.Staff, Huddles: t.Huddles, Newest: setup.Newest,
		})
	}
}

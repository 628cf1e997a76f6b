package team

import (
	"slices"

	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/huddle/rituals"
	"teamroom/internal/features/goals"
	"teamroom/internal/features/models"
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

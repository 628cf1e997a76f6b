package team

import (
	"slices"

	"teamroom/agents/work"
	"teamroom/huddle"
	"teamroom/huddle/goal"
	"teamroom/internal/features/board"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

func boardViews() []store.View {
	return []store.View{work.View(goal.FindHuddle, slices.Concat(huddle.Kinds(), goal.Kinds()))}
}

func startBoard(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		board.Register(r, board.Deps{Store: t.Store, Agents: t.Agents, Goals: t.Goals, Git: s.Git, StopHuddles: t.Huddles.Stop, Log: t.log})
	}
}

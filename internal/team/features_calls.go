package team

import (
	"teamroom/internal/features/calls"
	"teamroom/internal/serve"
)

func startCalls(s *Set) registrar {
	phone := calls.NewPhone(s.Settings, s.Env, s.Home)
	return func(r *serve.Registry, t *Team) {
		calls.Register(r, calls.Deps{
			Store: t.Store, Places: t.Places, Mesh: t.Mesh, Agents: t.Agents, FoldHuddle: t.Huddles.Fold, Phone: phone, Log: t.log,
		})
	}
}

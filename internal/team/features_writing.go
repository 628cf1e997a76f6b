package team

import (
	"teamroom/internal/features/writing"
	"teamroom/internal/serve"
)

func startWriting(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		writing.Register(r, writing.Deps{Store: t.Store, Agents: t.Agents, Drivers: s.Machine.Drivers, Git: s.Git})
	}
}

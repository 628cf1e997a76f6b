package team

import (
	"teamroom/agents/driver"
	"teamroom/internal/features/summary"
	"teamroom/internal/serve"
)

func startSummary(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		findEngine := func(name string) (driver.Driver, error) { return t.Staff.Engine(name, "") }
		summary.Register(r, summary.Deps{Store: t.Store, Places: t.Places, Machine: s.Machine, FindEngine: findEngine})
	}
}

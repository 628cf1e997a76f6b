package team

import (
	"path/filepath"

	"teamroom/agents/choice"
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	choicefeature "teamroom/internal/features/choice"
	"teamroom/internal/serve"
)

func startChoice(s *Set) registrar {
	catalog := choice.NewCatalog(choice.Config{
		Drivers: s.Machine.Drivers, Settings: s.Settings, File: filepath.Join(s.data(), "models.json"), Log: s.Log,
		Endpoints: func() driver.Driver { return endpoint.Driver{Enabled: s.Models.Get()} },
	})
	s.workers.Add("the agents' models", catalog.Run)
	return func(r *serve.Registry, t *Team) {
		choices := choice.Choices{Store: t.Store, Catalog: catalog}
		choicefeature.Register(r, choicefeature.Deps{Store: t.Store, Agents: t.Agents, Choices: choices, Places: t.Places})
	}
}

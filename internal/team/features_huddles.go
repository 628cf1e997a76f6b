package team

import (
	"teamroom/internal/features/models"
	"teamroom/internal/serve"
)

// This file wires the features by which agents work together: goals, specialists, and the models that those run on.

func startModels(s *Set) registrar {
	return func(r *serve.Registry, _ *Team) {
		models.Register(r, models.Deps{Settings: s.Settings, Models: s.Models, Servers: s.Servers, Env: s.Env})
	}
}

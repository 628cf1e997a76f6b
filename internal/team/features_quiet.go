package team

import (
	"teamroom/internal/features/quiet"
	"teamroom/internal/serve"
)

func startQuiet(s *Set) registrar {
	hours := quiet.NewHours(s.data(), s.Settings, s.Changed)
	s.Holds.Add("quiet hours", hours)
	s.workers.Add("quiet hours", hours.Run)
	return func(r *serve.Registry, _ *Team) { quiet.Register(r, quiet.Deps{Hours: hours}) }
}

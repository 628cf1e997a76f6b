package team

import (
	"path/filepath"

	"teamroom/internal/features/jobs"
	"teamroom/internal/features/ledger"
	"teamroom/internal/features/sessions"
	"teamroom/internal/features/tools"
	"teamroom/internal/serve"
)

// This file wires the features that serve an agent as it works, whether in a turn or in a session that was started by hand.

func startLedger(s *Set) registrar {
	allTeams := func() (all []ledger.Team) {
		for _, t := range s.All() {
			all = append(all, ledger.Team{Store: t.Store, Projects: t.Agents.Projects})
		}
		return all
	}
	return func(r *serve.Registry, t *Team) {
		ledger.Register(r, ledger.Deps{
			Store: t.Store, Ledger: t.Ledger, Agents: t.Agents, Places: t.Places, Access: t.Access, Sessions: s.Sessions,
			AllTeams: allTeams, CheckEdit: s.Machine.CheckEdit, Log: t.log,
		})
	}
}

func startSessions(s *Set) registrar {
	installation := sessions.Installation{Program: s.Program, Home: s.Home, Env: s.Env}
	return func(r *serve.Registry, t *Team) {
		sessions.Register(r, sessions.Deps{
			Store: t.Store, Search: t.Search, Files: t.Files, Net: t.Mesh, Local: s.Sessions, Projects: t.Agents.Projects,
			Approvals: t.Agents.Approvals, Places: t.Places, Access: t.Access, Installation: installation, Log: t.log,
		})
	}
}

func startJobs(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		jobs.Register(r, jobs.Deps{
			Store: t.Store, Agents: t.Agents, Access: t.Access, Sessions: s.Sessions, OutputFolder: filepath.Join(s.Home, "runs"),
			Env: s.Env, Keyless: s.Keyless, Log: t.log,
		})
	}
}

func startTools(*Set) registrar {
	return func(r *serve.Registry, t *Team) {
		tools.Register(r, tools.Deps{
			Store: t.Store, Search: t.Search, Agents: t.Agents, Presence: t.Presence, Places: t.Places, Access: t.Access, AtWork: t.Ledger.Beats,
		})
	}
}

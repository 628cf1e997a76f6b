package team

import (
	"teamroom/internal/features/advice"
	"teamroom/internal/features/backup"
	"teamroom/internal/features/export"
	"teamroom/internal/features/self"
	"teamroom/internal/features/service"
	"teamroom/internal/features/slack"
	"teamroom/internal/serve"
)

// This file wires the features that look after the owner's data and machine.

func startBackup(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		backup.Register(r, backup.Deps{Team: t.storedData(), Served: t.served, Machine: directory{s}})
	}
}

func (t *Team) storedData() backup.Team {
	return backup.Team{Store: t.Store, Folder: t, Attachments: t.Attachments}
}

func startSlack(*Set) registrar {
	return func(r *serve.Registry, t *Team) { slack.Register(r, slack.Deps{Store: t.Store}) }
}

func startExport(*Set) registrar {
	return func(r *serve.Registry, t *Team) {
		export.Register(r, export.Deps{Store: t.Store, Attachments: t.Attachments})
	}
}

func startSelf(s *Set) registrar {
	routines := self.Routines{Files: s.Self, Server: s.Server, Env: s.Env}
	s.workers.Add("routines", routines.RunScheduled)
	return func(r *serve.Registry, t *Team) {
		self.Register(r, self.Deps{Files: s.Self, Routines: routines, Access: t.Access, IsPrivate: t.Staff.IsPrivate})
	}
}

func startService(s *Set) registrar {
	keyVariables := func() []string { return s.Models.Get().Variables() }
	deps := service.Deps{Env: s.Env, Home: s.Home, Program: s.Program, KeyVariables: keyVariables, Changed: s.Changed}
	if err := deps.UpdateInstalled(); err != nil {
		s.Log.Warn("cannot update the launchd agent; run `teamroom daemon install`", "why", err)
	}
	return func(r *serve.Registry, _ *Team) { service.Register(r, deps) }
}

func startAdvice(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		advice.Register(r, advice.Deps{Store: t.Store, Git: s.Git, Projects: t.Agents.Projects, AgentProblems: s.Machine.Drivers.Problems})
	}
}

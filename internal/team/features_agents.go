package team

import (
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/github"
	"teamroom/agents/pull"
	agentsfeature "teamroom/internal/features/agents"
	"teamroom/internal/features/work"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// This file wires the features for asking agents, and for taking their work.

func startAgents(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		isOwnBot := func(tx *store.Tx, name string) bool {
			_, found := r.FindBot(tx, name)
			return found
		}
		agentsfeature.Register(r, agentsfeature.Deps{
			Store: t.Store, Agents: t.Agents, Machine: s.Machine, Places: t.Places, Asker: t.Asker, Git: s.Git,
			RefreshSpecialists: func() { t.Staff.Look(false) },
			StopHuddles:        t.Huddles.Stop,
			IsOwnBot:           isOwnBot,
			HasModels:          func() bool { return len(s.Models.Get().All()) > 0 },
			DefaultModel:       func() (driver.Driver, error) { return t.Staff.Engine(endpoint.Name, "") },
			Log:                t.log,
		})
	}
}

func startWork(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		pulls := &pull.Requests{Store: t.Store, Agents: t.Agents, GitHub: github.Client{Env: s.Env}, Secrets: s.Machine.Secrets, Log: t.log}
		work.Register(r, work.Deps{
			Store: t.Store, Agents: t.Agents, Goals: t.Goals, Drivers: s.Machine.Drivers, Git: s.Git, Asker: t.Asker, Attachments: t.Attachments,
			Pulls: pulls, Program: s.Program, State: s.Home, Log: t.log,
		})
	}
}

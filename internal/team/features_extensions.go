package team

import (
	"context"

	"teamroom/agents/driver"
	"teamroom/internal/features/apps"
	"teamroom/internal/features/scripts"
	"teamroom/internal/features/ssh"
	"teamroom/internal/serve"
)

// This file wires the features by which the owner extends a machine: its SSH port, apps and scripts.

func startSSH(s *Set) registrar {
	runTUI := func(session context.Context, terminal ssh.Terminal) error {
		client := s.Server.Client(s.life)
		client.Served = true
		return s.RunTUI(session, client, terminal)
	}
	server := ssh.NewServer(ssh.Config{Data: s.data(), Tailnet: s.Tailnet, Self: s.tailnetSelf, Changed: s.Changed, RunTUI: runTUI})
	s.workers.Add("ssh", server.Run)
	return func(r *serve.Registry, _ *Team) { ssh.Register(r, ssh.Deps{Server: server, Reach: s.Node.Look}) }
}

func startApps(s *Set) registrar {
	host := apps.NewHost(s.data(), driver.Plain(s.Env), s.Changed)
	s.workers.Add("apps", host.Run)
	return func(r *serve.Registry, t *Team) {
		apps.Register(r, apps.Deps{
			Store: t.Store, Places: t.Places, Access: t.Access, Host: host, Post: t.Agents.Post, FindBot: r.FindBot, AllExtras: r.AllExtras,
		})
	}
}

func startScripts(s *Set) registrar {
	library := scripts.NewLibrary(s.data(), s.Changed)
	s.workers.Add("scripts", library.Run)
	return func(r *serve.Registry, _ *Team) {
		scripts.Register(r, scripts.Deps{Library: library, Env: s.Env, AllExtras: r.AllExtras})
	}
}

package team

import (
	"context"
	"runtime"
	"sync/atomic"
	"time"

	"teamroom/internal/features/config"
	"teamroom/internal/features/doctor"
	"teamroom/internal/features/files"
	"teamroom/internal/features/links"
	"teamroom/internal/features/notify"
	"teamroom/internal/features/people"
	"teamroom/internal/features/polls"
	presencefeature "teamroom/internal/features/presence"
	"teamroom/internal/features/reminders"
	"teamroom/internal/features/secrets"
	"teamroom/internal/features/spaces"
	talkfeature "teamroom/internal/features/talk"
	"teamroom/internal/features/teams"
	"teamroom/internal/features/webhooks"
	"teamroom/internal/presence"
	"teamroom/internal/serve"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
)

// This file wires the features that make the room: its teams, people, spaces and messages.

func startTeams(s *Set) registrar {
	var joining atomic.Int32
	return func(r *serve.Registry, t *Team) {
		teams.Register(r, teams.Deps{Team: t.served, Teams: directory{s}, Mesh: t.Mesh, Joining: &joining, PublishAgents: t.Agents.Roster.Check})
	}
}

func startPeople(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		people.Register(r, people.Deps{Store: t.Store, Presence: t.Presence, Online: t.Mesh.Online, IsDriver: s.Machine.Drivers.Has})
	}
}

func startSpaces(s *Set) registrar {
	checkSandbox := func(ctx context.Context) error {
		if len(s.Machine.Drivers.Working()) == 0 {
			return nil
		}
		return s.Machine.CheckSandbox(ctx)
	}
	return func(r *serve.Registry, t *Team) {
		folders := spaces.Folders{Git: s.Git, Projects: t.Agents.Projects, Changed: func() { t.Staff.Look(false) }, CheckSandbox: checkSandbox}
		spaces.Register(r, spaces.Deps{Store: t.Store, Places: t.Places, Presence: t.Presence, Folders: folders})
	}
}

func startTalk(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		talkfeature.Register(r, talkfeature.Deps{
			Store: t.Store, Search: t.Search, Places: t.Places, Access: t.Access,
			Sender: t.Sender, Attachments: t.Attachments, HoldsKey: s.HoldsKey,
		})
	}
}

func startPolls(*Set) registrar {
	return func(r *serve.Registry, t *Team) { polls.Register(r, polls.Deps{Store: t.Store, Sender: t.Sender}) }
}

func startFiles(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		files.Register(r, files.Deps{
			Store: t.Store, Search: t.Search, Settings: s.Settings, Sender: t.Sender, Attachments: t.Attachments, Web: s.Web, GIFKey: s.KlipyKey,
			Sources: peers.NewFileSources(t.Mesh), Log: t.log,
		})
	}
}

func startLinks(s *Set) registrar {
	var screens links.Screens
	return func(r *serve.Registry, t *Team) {
		links.Register(r, links.Deps{Team: t.served, Teams: directory{s}, Places: t.Places, Screens: &screens})
	}
}

func startNotify(s *Set) registrar {
	outlets := &notify.Outlets{Env: s.Env, Platform: runtime.GOOS, Mode: func() string { return s.Settings.Config().Notifications }}
	push := &notify.Push{
		Changed:  s.Changed,
		Settings: func() (string, bool) { return s.Settings.Config().Ntfy, s.Settings.Config().NtfyWords },
		Away: func() (bool, time.Time) {
			t := s.Current()
			return t.Presence.States()[t.Store.Me().ID] == presence.Away, s.Activity.Last()
		},
	}
	s.workers.Add("push", push.Run)
	return func(r *serve.Registry, t *Team) {
		notify.Register(r, notify.Deps{
			Store: t.Store, Teams: directory{s}, Places: t.Places, Outlets: outlets, Push: push, Holds: s.Holds, CaughtUp: t.Mesh.CaughtUp,
		})
	}
}

func startConfig(s *Set) registrar {
	return func(r *serve.Registry, _ *Team) { config.Register(r, config.Deps{Settings: s.Settings}) }
}

func startDoctor(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		doctor.Register(r, doctor.Deps{
			Team: t.served, Node: s.Node, Mesh: t.Mesh, Version: s.Build.Version, Env: s.Env, Home: s.Home, Secrets: s.Machine.Secrets,
		})
	}
}

func startSecrets(s *Set) registrar {
	return func(r *serve.Registry, _ *Team) {
		secrets.Register(r, secrets.Deps{MachineSecrets: s.Machine.Secrets, HoldsKey: s.HoldsKey})
	}
}

func startWebhooks(s *Set) registrar {
	allTeams := func() (all []webhooks.Team) {
		for _, t := range s.All() {
			all = append(all, webhooks.Team{Store: t.Store, Agents: t.Agents})
		}
		return all
	}
	server := webhooks.NewServer(webhooks.Config{
		Data: s.data(), Tailnet: s.Tailnet, Self: s.tailnetSelf, Changed: s.Changed, Teams: allTeams, Log: s.Log,
	})
	s.workers.Add("webhooks", server.Run)
	checkTailnet := func(ctx context.Context) error { return s.Node.Look(ctx).Down }
	return func(r *serve.Registry, t *Team) {
		webhooks.Register(r, webhooks.Deps{Store: t.Store, Places: t.Places, Server: server, CheckTailnet: checkTailnet, FindBot: r.FindBot})
	}
}

func startPresence(s *Set) registrar {
	return func(r *serve.Registry, t *Team) {
		presencefeature.Register(r, presencefeature.Deps{Store: t.Store, Teams: directory{s}, Presence: t.Presence, Activity: s.Activity})
	}
}

func startReminders(*Set) registrar {
	return func(r *serve.Registry, t *Team) {
		checkNames := func(tx *store.Tx, where talk.Where, text string) error {
			_, err := t.Agents.Address(tx, where, text)
			return err
		}
		reminders.Register(r, reminders.Deps{Store: t.Store, Places: t.Places, CaughtUp: t.Mesh.CaughtUp, CheckNames: checkNames})
	}
}

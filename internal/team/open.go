package team

import (
	"context"
	"crypto/ed25519"
	"errors"
	"os"
	"path/filepath"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/agents/workspace"
	"teamroom/huddle"
	"teamroom/huddle/goal"
	"teamroom/internal/base/worker"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/presence"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
)

// Views returns the room's own views and those of every feature.
func Views(index *search.Index, keywords func() []string) []store.View {
	views := []store.View{talk.View(), blob.View(), index.View()}
	for _, feature := range features() {
		views = append(views, feature.views...)
	}
	// These read the others, so they come last.
	return append(views, personal.Views(keywords)...)
}

// storeOptions returns how a team's store is opened. The team's id may be zero for a store that exists.
func (s *Set) storeOptions(key ed25519.PrivateKey, team room.ID, index *search.Index) store.Options {
	if index == nil {
		index = &search.Index{}
	}
	keywords := func() []string { return s.Settings.Config().Keywords }
	return store.Options{Key: key, Team: team, Changed: s.Changed, Log: s.Log, Views: Views(index, keywords)}
}

// open starts the team in a folder.
func (s *Set) open(dir string) (*Team, error) {
	t := &Team{dir: dir, Search: &search.Index{}}
	if err := s.openStore(t); err != nil {
		return nil, err
	}
	t.log = s.Log.With("team", t.ID().Short())
	t.served = &serve.Team{Store: t.Store, Registry: s.Server.NewRegistry(t.Store), Off: t.Off, Problem: t.Problem}
	s.makeServices(t)
	if err := t.makeMail(); err != nil {
		return nil, errors.Join(err, t.Store.Close())
	}
	for _, register := range s.registrars {
		register(t.Registry(), t)
	}

	t.storeWorkers = worker.NewGroup(s.life, t.log)
	t.onlineWorkers = worker.NewGroup(s.life, t.log)
	if t.keyDamage != nil {
		return t, nil //nolint:nilerr // it stays open and idle, for a restore
	}
	t.startStoreWorkers()
	if _, err := os.Stat(t.path(offFile)); err == nil {
		t.off.Store(true)
	} else {
		t.goOnline(s.life)
	}
	return t, nil
}

// openStore reads a team's key and opens its store. A damaged store is refilled first.
func (s *Set) openStore(t *Team) (err error) {
	if err := t.loadKey(); err != nil {
		return err
	}
	options := s.storeOptions(t.key, room.ID{}, t.Search)
	options.Damaged = func() { s.suspect(t) }
	t.Store, err = store.Open(t.path(storeFile), options)
	if errors.Is(err, store.ErrDamaged) {
		if err := s.refill(t, err); err != nil {
			return err
		}
		t.Store, err = store.Open(t.path(storeFile), options)
	}
	if err != nil {
		return err
	}
	if err := t.checkKey(); err != nil {
		return errors.Join(err, t.Store.Close())
	}
	return nil
}

// makeServices makes the parts of a team that several features use. None of them runs yet.
func (s *Set) makeServices(t *Team) {
	t.Mesh = s.Node.NewMesh(t.Store, t.key)
	t.Files = blob.New(t.path(filesFolder), t.Mesh)
	t.Files.Device = t.Store.Device()
	t.Mesh.Files = t.Files
	t.Mesh.Hear = t.routeDirect
	t.Mesh.OnlyStreamed = agents.OnlyStreamed
	t.Presence = presence.New(t.Store, t.Mesh, s.Activity, s.Holds)
	t.Agents = agents.New(s.Machine, t.Store, t.Mesh, t.Files, filepath.Join(s.Home, "worktrees", t.ID().Short()), t.log)

	t.Places = caller.Places{SpaceAt: t.Agents.Projects.SpaceAt}
	t.Access = caller.Access{Store: t.Store, Places: t.Places, Settings: s.Settings, Approvals: t.Agents.Approvals}
	t.Sender = post.Sender{Team: t.served, Teams: directory{s}, Places: t.Places, Files: t.Files, Presence: t.Presence}
	t.Attachments = post.Attachments{Store: t.Store, Files: t.Files, Guard: blob.Guard{Home: s.Env.Get("HOME"), State: s.Home}}
	t.Asker = post.Asker{Store: t.Store, Agents: t.Agents, Sender: t.Sender, Attachments: t.Attachments, Online: t.Mesh.Online, Log: s.Log}

	t.Huddles = huddle.New(t.Store, t.Agents, s.Git, t.Mesh, t.log)
	t.Goals = goal.Add(t.Huddles, goal.Options{
		Composer: t.Registry().Composer(),
		Away:     func(p room.PersonID) bool { return t.Presence.States()[p] == presence.Away },
		Settings: func() goal.Settings {
			return goal.Settings{Land: s.Settings.Config().Land == "auto", Push: s.Settings.Config().Push}
		},
	})
	t.Ledger = &ledger.Ledger{Store: t.Store, Net: t.Mesh, Folder: workspace.Folder}
	t.Staff = s.newStaff(t)
}

// routeDirect gives what another machine has sent to the feature that takes its topic.
func (t *Team) routeDirect(from room.DeviceID, stream room.Stream, data []byte) {
	if take, found := t.Registry().Topics.Get(string(peers.TopicOf(stream))); found {
		take(from, stream, data)
	}
}

func (t *Team) startStoreWorkers() {
	t.storeWorkers.Supervise("scrubbing", t.Store.KeepClean)
	t.storeWorkers.Supervise("verdicts", t.Store.KeepJudging)
	t.storeWorkers.Supervise("the check for damage", t.Store.KeepChecking)
	t.storeWorkers.Supervise("the copy of the rules", t.keepRules)
	for name, job := range t.Registry().Workers.All() {
		t.storeWorkers.Supervise(name, job)
	}
}

// goOnline begins to sync and to take agents' requests.
func (t *Team) goOnline(life context.Context) {
	workers := worker.NewGroup(life, t.log)
	// The mesh takes peers as soon as Start returns.
	runMesh := t.Mesh.Start(workers.Context())
	workers.Go(func(context.Context) { runMesh() })
	workers.Go(t.Agents.Run)
	for name, job := range t.Registry().OnlineWorkers.All() {
		workers.Supervise(name, job)
	}
	t.onlineWorkers = workers
}

func (t *Team) close() error {
	t.onlineWorkers.Stop()
	t.storeWorkers.Stop()
	return t.Store.Close()
}

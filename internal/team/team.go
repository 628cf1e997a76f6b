// Package team wires one team's features to its store, and keeps the set of
// teams on this machine. Each has a folder under data/ with a key and a store
// of its own, so teams share nothing but the port and the agents' slots.
package team

import (
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"sync/atomic"

	"teamroom/agents"
	"teamroom/agents/jobs"
	"teamroom/agents/ledger"
	"teamroom/agents/sessions"
	"teamroom/agents/specialist"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/huddle/rituals"
	"teamroom/internal/notify"
	"teamroom/internal/presence"
	"teamroom/internal/schedule"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
)

// The files in a team's folder.
const (
	keyFile     = "device.key"
	storeFile   = "room.db"
	rulesFile   = "rules.cbor" // the team's rules again, by which a lost store finds its peers
	filesFolder = "files"
	// What specialists have learned in private, and endpoints' conversations.
	memoryFolder, conversationsFolder = "memory", "conversations"
	offFile                           = "off"
	refilledFile                      = "refilled" // see Team.Refilled
	// arrivingFile marks a team that came from a backup, until a restore has brought in all its files.
	arrivingFile = "arriving"
)

// selfFolder holds what the owner may edit by hand.
const selfFolder = "self"

// Team is one team on this machine.
type Team struct {
	Store    *store.Store
	Mesh     *peers.Mesh
	Agents   *agents.Agents
	Huddles  *huddle.Huddles
	Goals    *goal.Goals
	Staff    *specialist.Staff
	Calls    *calls.Calls
	Notes    notes.Desk
	Ledger   *ledger.Ledger
	Sharing  *sessions.Sharing
	Jobs     *jobs.Jobs
	Presence *presence.Presence
	Files    *blob.Files
	Search   *search.Index

	// Newest is the conversation of the specialist that the coordinator made last.
	Newest atomic.Pointer[room.SpaceID]

	log *slog.Logger
	dir string
	key ed25519.PrivateKey
	// keyDamage is set if key is not this machine's.
	keyDamage error
	// upkeep runs while the store is open, and company while the team is on.
	upkeep, company *group
	off, repairing  atomic.Bool
}

// ID is the hash of the team's first event.
func (t *Team) ID() room.ID { return t.Store.Rules().Team }

// Off reports whether the team is turned off on this machine.
func (t *Team) Off() bool { return t.off.Load() }

// Problem says what keeps this machine from the team, if anything does.
func (t *Team) Problem() error {
	if t.keyDamage != nil {
		return t.keyDamage
	}
	state := t.Store.Rules()
	if t.Off() {
		return fmt.Errorf("%s is turned off here, so nothing is sent or received; run `teamroom team on %[1]s`", state.Name)
	}
	return cmp.Or(state.Departure(t.Store.Device()), t.Mesh.Problem())
}

// Views returns those of every feature.
func Views(index *search.Index, keywords func() []string) []store.View {
	return slices.Concat(
		[]store.View{talk.View(), agents.View(), presence.View(), schedule.View(), blob.View(), index.View()},
		[]store.View{calls.View(), notes.View(), ledger.View(), huddle.AsksView(goal.Sort), huddle.View(slices.Concat(decide.Kinds(), goal.Kinds(), rituals.Kinds())...)}, personal.Views(keywords))
}

func (s *Set) storeOptions(key ed25519.PrivateKey, team room.ID, index *search.Index) store.Options {
	keywords := func() []string { return s.Settings.Config().Keywords }
	return store.Options{Key: key, Team: team, Changed: s.Changed, Log: s.Log, Views: Views(cmp.Or(index, &search.Index{}), keywords)}
}

// open starts the team in a folder. A damaged store is refilled first.
func (s *Set) open(dir string) (t *Team, err error) {
	t = &Team{dir: dir, Search: &search.Index{}}
	if err := t.loadKey(); err != nil {
		return nil, err
	}
	options := s.storeOptions(t.key, room.ID{}, t.Search)
	options.Damaged = func() { s.suspect(t) }
	t.Store, err = store.Open(t.path(storeFile), options)
	if errors.Is(err, store.ErrDamaged) {
		if err = s.refill(t, err); err == nil {
			t.Store, err = store.Open(t.path(storeFile), options)
		}
	}
	if err != nil {
		return nil, err
	}
	if err := t.checkKey(); err != nil {
		return nil, errors.Join(err, t.Store.Close())
	}
	log := s.Log.With("team", t.ID().Short())
	t.Mesh = s.Node.NewMesh(t.Store, t.key)
	t.Presence, t.Files = presence.New(t.Store, t.Mesh, s.Activity), blob.New(t.path(filesFolder), t.Mesh)
	t.Files.Device = t.Store.Device()
	t.Mesh.Files = t.Files
	t.Agents = agents.New(s.Machine, t.Store, t.Mesh, t.Files, filepath.Join(s.Home, "worktrees", t.ID().Short()), log)
	t.Huddles = huddle.New(t.Store, t.Agents, s.Git, t.Mesh, log)
	t.Goals = goal.Add(t.Huddles, goal.Options{
		Say:  t.say,
		Away: func(p room.PersonID) bool { return t.Presence.States()[p] == presence.Away },
		Settings: func() goal.Settings {
			return goal.Settings{Land: s.Settings.Config().Land == "auto", Push: s.Settings.Config().Push}
		},
	})
	decide.Add(t.Huddles)
	t.log = log
	t.wireCalls(s.Phone, log)
	t.wireSessions(s.Shared)
	t.wireStaff(s.Shared)
	t.Mesh.Hear = func(from room.DeviceID, stream room.Stream, data []byte) {
		if stream == room.TeamStream() {
			t.Sharing.Hear(from, data)
		} else {
			t.Calls.Hear(from, stream, data)
		}
	}
	t.upkeep, t.company = newGroup(s.life), newGroup(s.life)
	if t.keyDamage != nil {
		return t, nil //nolint:nilerr // it stays open and idle, for a restore
	}
	t.upkeep.persist(log, "compaction", t.Store.KeepClean)
	t.upkeep.persist(log, "verdicts", t.Store.KeepJudging)
	t.upkeep.persist(log, "the check for damage", t.Store.KeepChecking)
	t.upkeep.persist(log, "the copy of the rules", t.keepRules)
	t.upkeep.persist(log, "read marks", func(ctx context.Context) error { return t.Store.Follow(ctx, personal.Follower(t.Store.Device())) })
	t.upkeep.persist(log, "deleted files", func(ctx context.Context) error { return t.Store.Follow(ctx, t.Files.Follower()) })
	t.upkeep.persist(log, "specialists' logs", func(ctx context.Context) error { return t.Store.Follow(ctx, t.Staff.Forgetting()) })
	t.upkeep.persist(log, "the search index", func(ctx context.Context) error { return t.Search.Keep(ctx, t.Store) })
	t.upkeep.persist(log, "presence", t.Presence.Run)
	t.upkeep.persist(log, "notifications", (&notify.Watcher{Store: t.Store, CaughtUp: t.Mesh.CaughtUp, Cards: t.Cards, Tell: func(a notify.Alert) {
		s.Push.Offer(a)
		s.Outlets.Tell(a)
	}}).Run)
	t.upkeep.persist(log, "timers", schedule.Clock{Store: t.Store, Settled: t.Mesh.CaughtUp, Send: func(tx *store.Tx, w talk.Where, text string) error {
		_, err := t.Say(tx, w, room.Message{Text: text}, "")
		return err
	}}.Run)
	if _, err := os.Stat(t.path(offFile)); err == nil {
		t.off.Store(true)
	} else {
		t.start(s.life)
	}
	return t, nil
}

func (t *Team) path(name string) string { return filepath.Join(t.dir, name) }

func (t *Team) start(life context.Context) {
	j := newGroup(life)
	j.wg.Go(t.Mesh.Start(j.ctx))
	j.wg.Go(func() { t.Agents.Run(j.ctx) })
	j.persist(t.log, "specialists", t.Staff.Run)
	j.persist(t.log, "calls", t.Calls.Run)
	j.persist(t.log, "action items", t.Notes.Run)
	j.persist(t.log, "shared sessions", t.Sharing.Run)
	j.persist(t.log, "commands", t.Jobs.Run)
	j.persist(t.log, "the ledger's mirrors", t.Ledger.KeepMirrors)
	j.persist(t.log, "huddles", t.Huddles.Run)
	j.persist(t.log, "conflicts", t.Huddles.WatchBranches)
	for _, f := range []store.Follower{huddle.Follower(), huddle.BranchFollower(), ledger.Follower(agents.Speaker)} {
		j.persist(t.log, f.Name, func(ctx context.Context) error { return t.Store.Follow(ctx, f) })
	}
	t.company = j
}

// Cards returns those of every feature.
func (t *Team) Cards() []room.Card {
	unmoved := store.ReadOr(t.Store, nil, goal.Unmoved)
	changes := store.ReadOr(t.Store, nil, specialist.Cards)
	return slices.Concat(t.Calls.Cards(), t.Agents.Cards(), unmoved, t.Huddles.Cards(), changes)
}

func (t *Team) close() error {
	t.company.stop()
	t.upkeep.stop()
	return t.Store.Close()
}

// Package team opens and closes the teams on this machine, and holds the one list of features (features.go).
//
// Each team has a folder under data/ with a key and a store of its own, so teams share nothing but the port and the
// agents' slots. As a team opens, every feature is given what it needs of the team, and registers itself there.
package team

import (
	"cmp"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"path/filepath"
	"sync/atomic"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/huddle/goal"
	"teamroom/internal/base/worker"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/presence"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/search"
	"teamroom/room/store"
	peers "teamroom/sync"
)

// The files in a team's folder.
const (
	keyFile     = "device.key"
	storeFile   = "room.db"
	rulesFile   = "rules.cbor" // the team's rules again, by which a lost store finds its peers
	filesFolder = "files"
	mailFolder  = "mail" // others' letters, while this machine is the mailbox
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
	Ledger   *ledger.Ledger
	Presence *presence.Presence
	Files    *blob.Files
	Search   *search.Index

	Places      caller.Places
	Access      caller.Access
	Sender      post.Sender
	Attachments post.Attachments
	Asker       post.Asker

	log *slog.Logger
	dir string
	key ed25519.PrivateKey
	// keyDamage is set if key is not this machine's.
	keyDamage error
	// served is the team as the server and the features see it.
	served *serve.Team
	// storeWorkers run while the store is open, and onlineWorkers while the team is on.
	storeWorkers, onlineWorkers *worker.Group
	off, repairing              atomic.Bool
}

// ID is the hash of the team's first event.
func (t *Team) ID() room.ID { return t.Store.Rules().Team }

// Registry returns what the features have added to the team.
func (t *Team) Registry() *serve.Registry { return t.served.Registry }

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

func (t *Team) path(name string) string { return filepath.Join(t.dir, name) }

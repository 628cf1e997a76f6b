// Package team wires one team's features to its store, and keeps the set of
// teams on this machine. Each has a folder under data/ with a key and a store
// of its own, so teams share nothing but the port and the agents' slots.
package team

import (
	"context"
	"crypto/ed25519"
	"crypto/rand"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"sync"

	"github.com/google/renameio/v2"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
	peers "teamroom/sync"
)

const (
	keyFile   = "device.key"
	storeFile = "room.db"
)

// Team is one running team.
type Team struct {
	Store  *store.Store
	Mesh   *peers.Mesh
	Agents *agents.Agents

	dir   string
	stop  context.CancelFunc
	tasks sync.WaitGroup
}

// ID is the hash of the team's first event.
func (t *Team) ID() room.ID { return t.Store.Rules().Team }

func (s *Set) openStore(dir string, key ed25519.PrivateKey, team room.ID) (*store.Store, error) {
	return store.Open(filepath.Join(dir, storeFile), store.Options{
		Key: key, Team: team, Changed: s.Changed,
		Views: []store.View{talk.View(), personal.View(), agents.View()},
	})
}

// open starts the team in a folder.
func (s *Set) open(dir string) (*Team, error) {
	key, err := readKey(dir)
	if err != nil {
		return nil, err
	}
	st, err := s.openStore(dir, key, room.ID{})
	if err != nil {
		return nil, err
	}
	ctx, stop := context.WithCancel(s.life)
	t := &Team{Store: st, Mesh: s.Node.NewMesh(st, key), dir: dir, stop: stop}
	t.Agents = agents.New(s.Machine, st, t.Mesh, filepath.Join(s.Home, "worktrees", t.ID().Short()), s.Log.With("team", t.ID().Short()))
	t.tasks.Go(t.Mesh.Start(ctx))
	t.tasks.Go(func() { t.Agents.Run(ctx) })
	return t, nil
}

func (t *Team) close() error {
	t.stop()
	t.tasks.Wait()
	return t.Store.Close()
}

func readKey(dir string) (ed25519.PrivateKey, error) {
	path := filepath.Join(dir, keyFile)
	seed, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	if len(seed) != ed25519.SeedSize {
		return nil, fmt.Errorf("%s is damaged; move its folder aside and join the team again", path)
	}
	return ed25519.NewKeyFromSeed(seed), nil
}

// ensureKey returns the key in a folder, making both if need be.
func ensureKey(dir string) (ed25519.PrivateKey, error) {
	if key, err := readKey(dir); !errors.Is(err, fs.ErrNotExist) {
		return key, err
	}
	if err := os.MkdirAll(dir, 0o700); err != nil {
		return nil, err
	}
	seed := make([]byte, ed25519.SeedSize)
	rand.Read(seed)
	return ed25519.NewKeyFromSeed(seed), renameio.WriteFile(filepath.Join(dir, keyFile), seed, 0o600)
}

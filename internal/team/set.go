package team

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"teamroom/agents"
	"teamroom/internal/git"
	"teamroom/internal/proc"
	"teamroom/internal/wake"
	"teamroom/room"
	peers "teamroom/sync"
)

// Shared is what all teams on a machine have in common.
type Shared struct {
	Home    string
	Env     proc.Env
	Git     git.Runner
	Node    *peers.Node
	Machine *agents.Machine
	// Changed is fired at any change to a store or to live state.
	Changed *wake.Signal
	Log     *slog.Logger
}

// Set is the teams on this machine. There is always at least one.
type Set struct {
	Shared
	life    context.Context
	joining sync.Mutex

	mu      sync.Mutex
	teams   []*Team
	current *Team
}

// Open starts every team, and founds a team of one if there is none. They run
// until ctx ends.
func Open(ctx context.Context, shared Shared) (*Set, error) {
	s := &Set{Shared: shared, life: ctx}
	entries, _ := os.ReadDir(s.data())
	current, _ := os.ReadFile(s.data("current"))
	for _, entry := range entries {
		if !entry.IsDir() || filepath.Ext(entry.Name()) != "" {
			continue
		}
		t, err := s.open(s.data(entry.Name()))
		if err != nil {
			return nil, errors.Join(err, s.Close())
		}
		if s.teams = append(s.teams, t); s.current == nil || entry.Name() == string(current) {
			s.current = t
		}
	}
	if s.current == nil {
		return s, s.found(ctx)
	}
	return s, nil
}

func (s *Set) data(name ...string) string {
	return filepath.Join(append([]string{s.Home, "data"}, name...)...)
}

// Close stops every team.
func (s *Set) Close() (err error) {
	s.joining.Lock()
	defer s.joining.Unlock()
	for _, t := range s.All() {
		err = errors.Join(err, t.close())
	}
	return err
}

// All lists the teams.
func (s *Set) All() []*Team {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.Clone(s.teams)
}

// Current is the team that a command means if it names none.
func (s *Set) Current() *Team {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.current
}

// Named finds a team by its name or its id.
func (s *Set) Named(name string) (*Team, error) {
	if name == "" {
		return s.Current(), nil
	}
	found := slices.DeleteFunc(s.All(), func(t *Team) bool {
		return !room.SameName(name, t.Store.Rules().Name) && (len(name) < 8 || !strings.HasPrefix(t.ID().String(), name))
	})
	switch len(found) {
	case 0:
		return nil, fmt.Errorf("there is no team %.40q here; `teamroom teams` lists them", name)
	case 1:
		return found[0], nil
	}
	return nil, fmt.Errorf("several teams are called %s; give the id that `teamroom teams` shows", name)
}

// install starts a team whose folder is complete, as the current one.
func (s *Set) install(draft string, id room.ID) (*Team, error) {
	name := id.String()[:16]
	if err := os.Rename(draft, s.data(name)); err != nil {
		return nil, err
	}
	t, err := s.open(s.data(name))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.teams, s.current = append(s.teams, t), t
	s.mu.Unlock()
	s.Changed.Fire()
	return t, renameio.WriteFile(s.data("current"), []byte(name), 0o600)
}

func (s *Set) remove(t *Team) error {
	s.mu.Lock()
	s.teams = slices.DeleteFunc(s.teams, func(other *Team) bool { return other == t })
	s.mu.Unlock()
	defer s.Changed.Fire()
	// Renamed first, so that a crash leaves no half of a team to be opened.
	return errors.Join(t.close(), os.Rename(t.dir, t.dir+".old"), os.RemoveAll(t.dir+".old"))
}

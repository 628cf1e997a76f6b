package team

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/named"
	"teamroom/internal/base/text"
	"teamroom/internal/base/worker"
	"teamroom/internal/serve"
	"teamroom/room"
)

// Set is the teams on this machine. There is always at least one.
type Set struct {
	Shared
	// Server answers the commands of clients.
	Server *serve.Server

	life context.Context
	// services are what the teams share, which run from Open to Close.
	services *worker.Group
	// workers and registrars are what the features have added for the machine, and for each team.
	workers    named.List[worker.Job]
	registrars []registrar
	// keepAwake has what the features add to report that the machine must not sleep now.
	keepAwake []func() bool

	// changing is held while teams are added, removed, repaired or switched.
	changing sync.Mutex
	// reopening is set while a repair has a team's store closed.
	reopening atomic.Bool

	mu      sync.Mutex
	teams   []*Team
	current *Team
	// broken is why some teams did not open, and lost why the current one did not.
	broken []error
	lost   error
}

func (s *Set) openAll() error {
	s.changing.Lock()
	defer s.changing.Unlock()
	entries, _ := os.ReadDir(s.data())
	current, _ := os.ReadFile(s.data("current"))
	for _, entry := range entries {
		if !entry.IsDir() || filepath.Ext(entry.Name()) != "" {
			continue
		}
		t, err := s.open(s.data(entry.Name()))
		if err != nil {
			if s.broken = append(s.broken, err); entry.Name() == string(current) {
				s.lost = err
			}
			continue
		}
		if s.teams = append(s.teams, t); s.current == nil || entry.Name() == string(current) {
			s.current = t
		}
	}
	if s.current == nil && len(s.broken) > 0 {
		return s.broken[0]
	} else if s.current == nil {
		return s.foundFirst()
	}
	return nil
}

func (s *Set) data(name ...string) string {
	return filepath.Join(append([]string{s.Home, "data"}, name...)...)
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

// Broken says why some teams did not open. If the current one is among them,
// another stands in for it, and must not be taken for it.
func (s *Set) Broken() (all []error, current error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.broken, s.lost
}

// Named finds a team by its name or its id.
func (s *Set) Named(name string) (*Team, error) {
	if name == "" {
		return s.Current(), nil
	}
	nameOf := func(t *Team) string { return t.Store.Rules().Name }
	idOf := func(t *Team) string { return t.ID().String() }
	teams := s.All()
	var names []string
	for _, team := range teams {
		names = append(names, nameOf(team))
	}
	missing := fmt.Errorf("there is no team %.40q here%s", name, text.Suggest(name, names, "`teamroom teams` lists them"))
	return room.FindByNameOrID(teams, name, nameOf, idOf, missing)
}

// install starts a team whose folder is complete, as the current one.
func (s *Set) install(draft string, id room.ID) (*Team, error) {
	name := folderOf(id)
	if err := os.Rename(draft, s.data(name)); err != nil {
		return nil, err
	}
	t, err := s.open(s.data(name))
	if err != nil {
		return nil, err
	}
	s.mu.Lock()
	s.teams = append(s.teams, t)
	s.mu.Unlock()
	return t, s.Use(t)
}

func folderOf(id room.ID) string { return id.String()[:16] }

func (s *Set) withID(id room.ID) *Team {
	t, _ := s.Named(id.String())
	return t
}

// Use makes a team the current one.
func (s *Set) Use(t *Team) error {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.current, s.lost = t, nil
	s.Changed.Fire()
	return renameio.WriteFile(s.data("current"), []byte(folderOf(t.ID())), 0o600)
}

// Turn turns a team on or off. One that is off neither syncs nor runs agents,
// and to the others this machine is offline.
func (s *Set) Turn(t *Team, on bool) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	defer s.Changed.Fire()
	if t.keyDamage != nil {
		return t.keyDamage
	}
	if t.Off() != on {
		return nil
	}
	if on {
		if err := os.Remove(t.path(offFile)); err != nil {
			return err
		}
		t.goOnline(s.life)
	} else {
		if err := os.WriteFile(t.path(offFile), nil, 0o600); err != nil {
			return err
		}
		t.onlineWorkers.Stop()
	}
	t.off.Store(!on)
	return nil
}

// Forget deletes a team's key and history from this machine.
func (s *Set) Forget(t *Team) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	var err error
	if others := slices.DeleteFunc(s.All(), func(other *Team) bool { return other == t }); len(others) == 0 {
		_, err = s.found(t.Store.Me().Handle, "")
	} else if t == s.Current() {
		err = s.Use(others[0])
	}
	if err != nil {
		return err
	}
	return s.remove(t)
}

func (s *Set) remove(t *Team) error {
	s.mu.Lock()
	s.teams = slices.DeleteFunc(s.teams, func(other *Team) bool { return other == t })
	s.mu.Unlock()
	defer s.Changed.Fire()
	// Renamed first, so that a crash leaves no half of a team to be opened.
	return errors.Join(t.close(), os.Rename(t.dir, t.dir+".old"), os.RemoveAll(t.dir+".old"))
}

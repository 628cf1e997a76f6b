package team

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/renameio/v2"

	"teamroom/internal/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const asideMark = ".damaged-"

// keepRules keeps a copy of the team's rules outside the store.
func (t *Team) keepRules(ctx context.Context) error {
	var seen *rules.State
	saved, _ := os.ReadFile(t.path(rulesFile))
	return t.Store.Changed().Until(ctx, func() (bool, error) {
		state := t.Store.Rules()
		if state == seen {
			return false, nil
		}
		raw, err := cbor.Marshal(state.TeamRules())
		if seen = state; err == nil && !bytes.Equal(raw, saved) {
			saved, err = raw, renameio.WriteFile(t.path(rulesFile), raw, 0o600)
		}
		return false, err
	})
}

// refill sets a closed, damaged store aside, and begins a new one from the
// team's rules and all that can still be read. Teammates have the rest.
func (s *Set) refill(t *Team, cause error) error {
	var sealed []room.Sealed
	raw, _ := os.ReadFile(t.path(rulesFile))
	if cbor.Unmarshal(raw, &sealed) != nil || len(sealed) == 0 {
		return fmt.Errorf("%w; move its folder aside, then restore a backup or join the team again", cause)
	}
	some, err := room.Verify(sealed[0])
	if err != nil {
		return errors.Join(cause, err)
	}
	damaged, fresh := t.path(storeFile), t.path(storeFile+".new")
	if err := os.RemoveAll(fresh); err != nil {
		return err
	}
	st, err := store.Open(fresh, s.storeOptions(t.key, cmp.Or(some.Team, some.ID), nil))
	if err != nil {
		return err
	}
	salvaged := 0
	if err = errors.Join(st.Seed(sealed), st.MarkRestored()); err == nil {
		if salvaged, err = st.Absorb(damaged); !errors.Is(err, store.ErrFull) {
			err = st.MarkRestored()
		}
	}
	if err = errors.Join(err, st.Close()); err != nil {
		return err
	}
	aside := damaged + asideMark + time.Now().Format("20060102-150405.000")
	s.Log.Error("a damaged store was set aside", "why", cause, "as", aside, "salvaged", salvaged)
	// Linked and then replaced, so that a crash leaves the old store or the new.
	if err := os.Link(damaged, aside); err != nil {
		return err
	}
	return os.Rename(fresh, damaged)
}

// SetAside lists the team's damaged stores.
func (t *Team) SetAside() (paths []string) {
	entries, _ := os.ReadDir(t.dir)
	for _, entry := range entries {
		if strings.HasPrefix(entry.Name(), storeFile+asideMark) {
			paths = append(paths, t.path(entry.Name()))
		}
	}
	return paths
}

// suspect has a store checked after a failure, and repaired if it is damaged.
func (s *Set) suspect(t *Team) {
	if !t.repairing.CompareAndSwap(false, true) {
		return
	}
	go func() {
		s.Log.Info("checked a store after a failure", "left", s.Repair(t))
		wake.Sleep(s.life, time.Minute)
		t.repairing.Store(false)
	}()
}

// Repair verifies a running team's store. If it is damaged, it is set aside and
// the team is started on a new one.
func (s *Set) Repair(t *Team) error {
	s.changing.Lock()
	defer s.changing.Unlock()
	if !slices.Contains(s.All(), t) || s.life.Err() != nil {
		return nil
	}
	_, cause := t.Store.Verify()
	if !errors.Is(cause, store.ErrDamaged) {
		return cause
	}
	_ = t.close() // it is damaged
	err := s.refill(t, cause)
	fresh, openErr := s.open(t.dir)
	if openErr == nil {
		s.mu.Lock()
		s.teams[slices.Index(s.teams, t)] = fresh
		if s.current == t {
			s.current = fresh
		}
		s.mu.Unlock()
		s.Changed.Fire()
	}
	return errors.Join(err, openErr)
}

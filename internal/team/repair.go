package team

import (
	"bytes"
	"cmp"
	"context"
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"
	"github.com/google/renameio/v2"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// The name of a file that was set aside ends in asideMark, and a time in the layout asideTime.
const asideMark, asideTime = ".damaged-", "20060102-150405.000"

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

var errBeyondRepair = errors.New("too little of it can be read to repair it")

// refill sets a closed, damaged store aside, and begins a new one from the
// team's rules and all that can still be read. Teammates have the rest.
func (s *Set) refill(t *Team, cause error) error {
	fresh, err := s.salvage(t.dir, t.key)
	if errors.Is(err, errBeyondRepair) {
		return fmt.Errorf("%w; move its folder aside, then restore a backup or join the team again", cause)
	}
	if err != nil {
		return fmt.Errorf("%w, and its repair failed: %w", cause, err)
	}
	damaged := t.path(storeFile)
	aside := damaged + asideMark + time.Now().Format(asideTime)
	s.Log.Error("a damaged store was set aside", "why", cause, "as", aside)
	// Linked and then replaced, so that a crash leaves the old store or the new.
	if err := os.Link(damaged, aside); err != nil {
		return err
	}
	return os.Rename(fresh, damaged)
}

// salvage makes a new store beside the damaged one in a team's folder, and returns its path.
func (s *Set) salvage(dir string, key ed25519.PrivateKey) (string, error) {
	damaged, fresh := filepath.Join(dir, storeFile), filepath.Join(dir, storeFile+".new")
	id, err := store.TeamOf(damaged)
	if err != nil {
		return "", err
	}
	sealed, keptID := readRulesCopy(dir)
	id = cmp.Or(keptID, id)
	if id.IsZero() {
		return "", errBeyondRepair
	}
	if err := os.RemoveAll(fresh); err != nil {
		return "", err
	}
	st, err := store.Open(fresh, s.storeOptions(key, id, nil))
	if err != nil {
		return "", err
	}
	if err := errors.Join(fillFromDamaged(st, sealed, damaged), st.Close()); err != nil {
		return "", err
	}
	return fresh, markRefilled(dir)
}

func markRefilled(dir string) error {
	return os.WriteFile(filepath.Join(dir, refilledFile), nil, 0o600)
}

// readRulesCopy returns the rules that keepRules kept and their team, or nothing if they are missing or damaged too.
func readRulesCopy(dir string) ([]room.Sealed, room.ID) {
	var sealed []room.Sealed
	raw, err := os.ReadFile(filepath.Join(dir, rulesFile))
	if err != nil || cbor.Unmarshal(raw, &sealed) != nil {
		return nil, room.ID{}
	}
	events, err := room.VerifyAll(sealed)
	if err != nil || len(events) == 0 {
		return nil, room.ID{}
	}
	return sealed, cmp.Or(events[0].Team, events[0].ID) // the first event names no team
}

func fillFromDamaged(st *store.Store, teamRules []room.Sealed, damaged string) error {
	if err := st.Seed(teamRules); err != nil {
		return err
	}
	// Marked before, so that what was read does not become unread, and after, to cover all that came in.
	if err := st.MarkRestored(); err != nil {
		return err
	}
	if _, err := st.Absorb(damaged); err != nil {
		return err
	}
	if err := st.RecordLoss(damaged); err != nil {
		return err
	}
	// With no copy of the rules, the damage may have taken one that this machine's place rests on.
	_, known := st.Rules().Device(st.Device())
	if !known && len(teamRules) == 0 {
		return errBeyondRepair
	}
	return st.MarkRestored()
}

// Refilled reports whether the store was made of a damaged one, and so may lack
// something, and its owner has yet to restore a backup or accept that.
func (t *Team) Refilled() bool {
	_, err := os.Stat(t.path(refilledFile))
	return err == nil
}

// AcceptRefill ends what Refilled reports.
func (t *Team) AcceptRefill() error { return os.RemoveAll(t.path(refilledFile)) }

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
	_, err := s.reopen(t, func() error { return s.refill(t, cause) })
	return err
}

// reopen closes a team, calls mend, and starts the team again even if that failed. The caller holds changing.
func (s *Set) reopen(t *Team, mend func() error) (*Team, error) {
	s.reopening.Store(true)
	defer s.Changed.Fire()
	defer s.reopening.Store(false)
	if err := t.close(); err != nil {
		s.Log.Warn("a damaged store did not close cleanly", "why", err)
	}
	mendErr := mend()
	fresh, err := s.open(t.dir)
	if err != nil {
		return nil, errors.Join(mendErr, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.teams[slices.Index(s.teams, t)] = fresh
	if s.current == t {
		s.current = fresh
	}
	return fresh, mendErr
}

// AwaitRepair returns once no store is closed for a repair.
func (s *Set) AwaitRepair(ctx context.Context) error {
	return s.Changed.Until(ctx, func() (bool, error) { return !s.reopening.Load(), nil })
}

package team

import (
	"errors"
	"fmt"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/features/backup"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
)

// restorer is one restore under way.
type restorer struct {
	set    *Set
	backup *backupReader
	// damaged names what could not be read of the backup.
	damaged []string
	report  backup.RestoreReport
}

// Restore brings in the teams of a backup. One that is here already gains the events
// that it lacks and the rows and files that it lost, but nothing that was deleted.
// Of a damaged backup it brings in all that can be read, and then fails.
func (s *Set) Restore(file string) (backup.RestoreReport, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	reader, err := openBackup(file)
	if err != nil {
		return backup.RestoreReport{}, err
	}
	defer reader.close()
	r := &restorer{set: s, backup: reader}
	if err := r.restoreAll(); err != nil {
		return r.report, fmt.Errorf("cannot restore from %s: %w", file, err)
	}
	if len(r.damaged) > 0 {
		return r.report, fmt.Errorf("%s is damaged in %s; all that could be read was restored, and teammates or another backup may have the rest",
			file, strings.Join(r.damaged, ", "))
	}
	return r.report, nil
}

func (r *restorer) restoreAll() error {
	s := r.set
	current := s.Current()
	wasUnused, err := store.Read(current.Store, unused)
	if err != nil {
		return err
	}
	for _, name := range r.backup.names() {
		if !r.backup.hasSoundName(name) {
			r.damaged = append(r.damaged, fmt.Sprintf("the name %.80q", name))
		}
	}
	var teams []*Team
	newMachine := true
	for _, folder := range r.backup.teamFolders() {
		t, restored, err := r.restoreTeam(folder)
		if errors.Is(err, errDamagedEntry) || errors.Is(err, errBeyondRepair) {
			r.damaged = append(r.damaged, "the whole of a team")
			continue
		}
		if err != nil {
			return err
		}
		teams = slices.Insert(teams, 0, t) // the backup's current team is its last
		newMachine = newMachine && t.arriving()
		r.report.Teams = append(r.report.Teams, restored)
		if err := r.restoreAttachments(t); err != nil {
			return err
		}
		if err := r.restoreMemories(folder, t); err != nil {
			return err
		}
	}
	if len(teams) == 0 {
		return errors.New("it is too damaged to read any team; try another backup, or join the team again")
	}
	// A machine that was in use goes on with the team that it had, which may have been reopened.
	if !wasUnused {
		if err := s.Use(s.withID(current.ID())); err != nil {
			return err
		}
	}
	if err := s.dropUnused(teams...); err != nil {
		return err
	}
	if err := r.restoreOwnFiles(newMachine); err != nil {
		return err
	}
	if err := r.endArrival(teams); err != nil {
		return err
	}
	for _, catchUp := range s.Current().Registry().AfterRestore.All() {
		if err := catchUp(); err != nil {
			return fmt.Errorf("all is in, but %w", err)
		}
	}
	return nil
}

// restoreTeam brings in a team's key and store.
func (r *restorer) restoreTeam(folder string) (*Team, backup.Restored, error) {
	s := r.set
	draft := s.data("restoring.new")
	defer os.RemoveAll(draft)
	seed, seedMatches, err := r.backup.readSeed(folder)
	if err != nil {
		return nil, backup.Restored{}, err
	}
	st, damaged, err := r.unpackStore(folder, draft, seed)
	if err != nil {
		return nil, backup.Restored{}, err
	}
	state, me := st.Rules(), st.Me()
	whole, err := r.prepareToInstall(st, draft)
	if err := errors.Join(err, st.Close()); err != nil {
		return nil, backup.Restored{}, err
	}
	_, known := state.Device(st.Device())
	if !known && !seedMatches {
		return nil, backup.Restored{}, errDamagedEntry
	}
	if damaged {
		r.damaged = append(r.damaged, "the history of "+state.Name)
	}
	// A backup of a refilled store lacks whatever that store had lost.
	incomplete := damaged || r.backup.entries[path.Join(folder, refilledFile)] != nil
	if incomplete {
		if err := markRefilled(draft); err != nil {
			return nil, backup.Restored{}, err
		}
	}
	t := s.withID(state.Team)
	if t == nil {
		t, err = s.install(draft, state.Team)
		return t, whole, err
	}
	t, err = s.restoreKey(t, seed)
	if err != nil {
		return nil, backup.Restored{}, err
	}
	if t.Store.Me().ID != me.ID {
		return nil, backup.Restored{}, fmt.Errorf("it is %s's, and here you are %s in %s", me.Handle, t.Store.Me().Handle, state.Name)
	}
	// Marked first, or an old request could start a turn before its end is in.
	if err := t.Store.MarkRestored(); err != nil {
		return nil, backup.Restored{}, err
	}
	merged, err := t.Store.Merge(filepath.Join(draft, storeFile))
	restored := backup.Restored{
		Name: t.Store.Rules().Name, Added: merged.Events,
		Grants: t.grantsIn(func(table string) bool { return slices.Contains(merged.Tables, table) }),
	}
	if err != nil || incomplete {
		return t, restored, err
	}
	return t, restored, t.AcceptRefill()
}

// prepareToInstall marks a backup's store and its folder as new to this machine, and returns what installing it brings.
func (r *restorer) prepareToInstall(st *store.Store, draft string) (backup.Restored, error) {
	var gap blob.Gap
	whole := backup.Restored{Name: st.Rules().Name}
	err := st.View(func(tx *store.Tx) error {
		gap.After = tx.Clock()
		whole.Added = int(tx.Last())
		whole.Grants = r.set.Current().grantsIn(tx.HasRows)
		return nil
	})
	if err != nil {
		return whole, err
	}
	if err := st.MarkRestored(); err != nil {
		return whole, err
	}
	if err := st.RecordMove(); err != nil {
		return whole, err
	}
	gap.Until, err = store.Read(st, (*store.Tx).Restored)
	if err != nil {
		return whole, err
	}
	if err := blob.RecordGap(filepath.Join(draft, filesFolder), gap); err != nil {
		return whole, err
	}
	return whole, os.WriteFile(filepath.Join(draft, arrivingFile), nil, 0o600)
}

// unpackStore makes a team's folder at draft, and opens its store. A damaged one is refilled as a live one would be.
func (r *restorer) unpackStore(folder, draft string, seed []byte) (st *store.Store, damaged bool, err error) {
	if err := os.RemoveAll(draft); err != nil {
		return nil, false, err
	}
	if err := os.Mkdir(draft, 0o700); err != nil {
		return nil, false, err
	}
	key, err := writeKey(draft, seed)
	if err != nil {
		return nil, false, err
	}
	file, options := filepath.Join(draft, storeFile), r.set.storeOptions(key, room.ID{}, nil)
	err = r.unpackEvenIfDamaged(path.Join(folder, storeFile), file)
	if err == nil {
		st, err = store.Open(file, options)
	}
	if !errors.Is(err, errDamagedEntry) && !errors.Is(err, store.ErrDamaged) {
		return st, false, err
	}
	// A backup of version 0.1.0 has no copy of the rules, and the store's own may do.
	err = r.unpackEvenIfDamaged(path.Join(folder, rulesFile), filepath.Join(draft, rulesFile))
	if err != nil && !errors.Is(err, errDamagedEntry) {
		return nil, true, err
	}
	fresh, err := r.set.salvage(draft, key)
	if err != nil {
		return nil, true, err
	}
	if err := os.Rename(fresh, file); err != nil {
		return nil, true, err
	}
	st, err = store.Open(file, options)
	return st, true, err
}

func (r *restorer) unpackEvenIfDamaged(name, to string) error {
	file, err := os.OpenFile(to, os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	copyErr := r.backup.copy(file, name)
	if err := errors.Join(file.Sync(), file.Close()); err != nil {
		return err
	}
	return copyErr
}

package team

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/atomicfile"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
)

// Restored is a team that a backup had.
type Restored struct {
	Name string
	// Added counts the events that this machine lacked.
	Added int
}

// restorer is one restore under way.
type restorer struct {
	set    *Set
	backup *backupReader
	// damaged names what could not be read of the backup.
	damaged []string
}

// Restore brings in the teams of a backup. One that is here already gains what
// it lacks and loses nothing, just as if the backup were a teammate's machine.
// Of a damaged backup it brings in all that can be read, and then fails.
func (s *Set) Restore(file string) ([]Restored, error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	backup, err := openBackup(file)
	if err != nil {
		return nil, err
	}
	defer backup.close()
	r := &restorer{set: s, backup: backup}
	restored, err := r.restoreAll()
	if err != nil {
		return restored, fmt.Errorf("cannot restore from %s: %w", file, err)
	}
	if len(r.damaged) > 0 {
		return restored, fmt.Errorf("%s is damaged in %s; all that could be read was restored, and teammates or another backup may have the rest",
			file, strings.Join(r.damaged, ", "))
	}
	return restored, nil
}

func (r *restorer) restoreAll() ([]Restored, error) {
	s := r.set
	current := s.Current()
	wasUnused, err := store.Read(current.Store, unused)
	if err != nil {
		return nil, err
	}
	for _, name := range r.backup.names() {
		if !r.backup.hasSoundName(name) {
			r.damaged = append(r.damaged, fmt.Sprintf("the name %.80q", name))
		}
	}
	var restored []Restored
	var teams []*Team
	for _, folder := range r.backup.teamFolders() {
		t, added, err := r.restoreTeam(folder)
		if errors.Is(err, errDamagedEntry) || errors.Is(err, errBeyondRepair) {
			r.damaged = append(r.damaged, "the whole of a team")
			continue
		}
		if err != nil {
			return restored, err
		}
		teams = slices.Insert(teams, 0, t) // the backup's current team is its last
		restored = append(restored, Restored{Name: t.Store.Rules().Name, Added: added})
		if err := r.restoreAttachments(t); err != nil {
			return restored, err
		}
		if err := r.restoreFolder(path.Join(folder, memoryFolder), t.path(memoryFolder)); err != nil {
			return restored, err
		}
	}
	if len(teams) == 0 {
		return nil, errors.New("it is too damaged to read any team; try another backup, or join the team again")
	}
	// A machine that was in use goes on with the team that it had, which may have been reopened.
	if !wasUnused {
		if err := s.Use(s.withID(current.ID())); err != nil {
			return restored, err
		}
	}
	if err := s.dropUnused(teams...); err != nil {
		return restored, err
	}
	if err := r.restoreFolder(selfFolder, filepath.Join(s.Home, selfFolder)); err != nil {
		return restored, err
	}
	if err := s.openHooks(); err != nil {
		return restored, fmt.Errorf("all is in, but the webhooks do not listen: %w", err)
	}
	return restored, nil
}

// restoreTeam brings in a team's key and store, and returns how many events were new.
func (r *restorer) restoreTeam(folder string) (t *Team, added int, err error) {
	s := r.set
	draft := s.data("restoring.new")
	defer os.RemoveAll(draft)
	seed, seedMatches, err := r.backup.readSeed(folder)
	if err != nil {
		return nil, 0, err
	}
	st, damaged, err := r.unpackStore(folder, draft, seed)
	if err != nil {
		return nil, 0, err
	}
	state, me := st.Rules(), st.Me()
	last, err := store.Read(st, (*store.Tx).Last)
	if err := errors.Join(err, st.MarkRestored(), st.Close()); err != nil {
		return nil, 0, err
	}
	_, known := state.Device(st.Device())
	if !known && !seedMatches {
		return nil, 0, errDamagedEntry
	}
	if damaged {
		r.damaged = append(r.damaged, "the history of "+state.Name)
	}
	// A backup of a refilled store lacks whatever that store had lost.
	incomplete := damaged || r.backup.entries[path.Join(folder, refilledFile)] != nil
	if incomplete {
		if err := markRefilled(draft); err != nil {
			return nil, 0, err
		}
	}
	t = s.withID(state.Team)
	if t == nil {
		t, err = s.install(draft, state.Team)
		return t, int(last), err
	}
	t, err = s.restoreKey(t, seed)
	if err != nil {
		return nil, 0, err
	}
	if t.Store.Me().ID != me.ID {
		return nil, 0, fmt.Errorf("it is %s's, and here you are %s in %s", me.Handle, t.Store.Me().Handle, state.Name)
	}
	// Marked first, or an old request could start a turn before its end is in.
	if err := t.Store.MarkRestored(); err != nil {
		return nil, 0, err
	}
	added, err = t.Store.Absorb(filepath.Join(draft, storeFile))
	if err != nil || incomplete {
		return t, added, err
	}
	return t, added, t.AcceptRefill()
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

// restoreAttachments brings in the files that are missing or damaged here.
func (r *restorer) restoreAttachments(t *Team) error {
	attached, err := store.Read(t.Store, blob.Attached)
	if err != nil {
		return err
	}
	for _, a := range attached {
		if t.Files.Check(a) == nil {
			continue
		}
		err := r.backup.restoreAttachment(t.Files, a)
		if errors.Is(err, errDamagedEntry) {
			r.damaged = append(r.damaged, "the file "+blob.SafeName(a.File().Name))
		} else if ignoreNotExist(err) != nil {
			return err
		}
	}
	return nil
}

// restoreFolder brings in those of a folder's files that are not here.
func (r *restorer) restoreFolder(folder, into string) error {
	for _, name := range r.backup.names() {
		relative, inFolder := strings.CutPrefix(name, folder+"/")
		if !inFolder || !fs.ValidPath(relative) || !r.backup.hasSoundName(name) || inGitFolder(relative) {
			continue
		}
		err := r.restoreFile(name, filepath.Join(into, relative))
		if errors.Is(err, errDamagedEntry) {
			r.damaged = append(r.damaged, fmt.Sprintf("the file %.80q", name))
		} else if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func inGitFolder(name string) bool { return slices.Contains(strings.Split(name, "/"), ".git") }

func (r *restorer) restoreFile(name, to string) error {
	if _, err := os.Lstat(to); err == nil {
		return nil
	}
	if err := os.MkdirAll(filepath.Dir(to), 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Create(filepath.Dir(to), 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := r.backup.copy(file, name); err != nil {
		return err
	}
	return file.CommitNew(to)
}

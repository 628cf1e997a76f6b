package team

import (
	"archive/zip"
	"cmp"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"github.com/google/renameio/v2"

	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
)

// A backup is a zip file with this comment. It has self/, and each team's key,
// store, attached files and private memories in a folder of its own under data/, the current last.
const backupMark = "teamroom backup 1"

// maxDepth ends a loop of links.
const maxDepth = 12

func openBackup(path string) (*zip.ReadCloser, error) {
	r, err := zip.OpenReader(path)
	if _, missing := errors.AsType[*fs.PathError](err); missing {
		return nil, err
	}
	if err == nil && r.Comment == backupMark {
		return r, nil
	}
	if err == nil {
		_ = r.Close()
	}
	return nil, fmt.Errorf("%s is no teamroom backup, or is cut short", path)
}

// Backup writes every team to a file that only its owner can read. It replaces
// nothing but an earlier backup, and that only once the new one is whole.
func (s *Set) Backup(path string) error {
	if earlier, err := openBackup(path); err == nil {
		_ = earlier.Close()
	} else if info, statErr := os.Stat(path); statErr == nil && (info.Size() > 0 || !info.Mode().IsRegular()) {
		return fmt.Errorf("%s exists and is no backup; name a new file", path)
	}
	file, err := renameio.NewPendingFile(path, renameio.WithStaticPermissions(0o600), renameio.WithTempDir(filepath.Dir(path)))
	if err != nil {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), errors.Unwrap(err))
	}
	defer func() { _ = file.Cleanup() }()
	archive := zip.NewWriter(file)
	others := slices.DeleteFunc(s.All(), func(t *Team) bool { return t == s.Current() })
	for i, t := range append(others, s.Current()) {
		folder := fmt.Sprintf("data/%03d/", i)
		key := func(w io.Writer) error { _, err := w.Write(t.key.Seed()); return err }
		if err := cmp.Or(pack(archive, folder+keyFile, key), pack(archive, folder+storeFile, func(w io.Writer) error { return t.Store.Snapshot(w, filepath.Dir(path)) }),
			packFolder(archive, folder+filesFolder, t.path(filesFolder)), packFolder(archive, folder+memoryFolder, t.path(memoryFolder))); err != nil {
			return err
		}
	}
	if err := packFolder(archive, selfFolder, filepath.Join(s.Home, selfFolder)); err != nil {
		return err
	}
	if err := cmp.Or(archive.SetComment(backupMark), archive.Close()); err != nil {
		return err
	}
	return file.CloseAtomicallyReplace()
}

func pack(archive *zip.Writer, name string, write func(io.Writer) error) error {
	w, err := archive.CreateHeader(&zip.FileHeader{Name: name, Modified: time.Now()})
	if err != nil {
		return err
	}
	return write(w)
}

// packFolder adds the whole files of a folder, if there is one.
func packFolder(archive *zip.Writer, name, dir string) error {
	entries, _ := os.ReadDir(dir)
	for _, entry := range entries {
		file, err := os.Open(filepath.Join(dir, entry.Name()))
		if err != nil {
			continue // it was deleted meanwhile
		}
		if info, _ := file.Stat(); info.IsDir() && entry.Name() != ".git" && strings.Count(name, "/") < maxDepth {
			err = packFolder(archive, name+"/"+entry.Name(), file.Name())
		} else if info.Mode().IsRegular() && filepath.Ext(entry.Name()) != ".part" {
			err = pack(archive, name+"/"+entry.Name(), func(w io.Writer) error { _, err := io.Copy(w, file); return err })
		}
		if err := errors.Join(err, file.Close()); err != nil {
			return err
		}
	}
	return nil
}

// unpackFolder brings in those of a folder's files that are wanted and not here.
func unpackFolder(archive fs.FS, folder, into string, wanted func(name string) bool) error {
	entries, _ := fs.ReadDir(archive, folder)
	for _, entry := range entries {
		var err error
		if entry.IsDir() && entry.Name() != ".git" {
			err = unpackFolder(archive, folder+"/"+entry.Name(), filepath.Join(into, entry.Name()), wanted)
		} else if !entry.IsDir() && wanted(entry.Name()) {
			err = cmp.Or(os.MkdirAll(into, 0o700), unpack(archive, folder, into, entry.Name()))
		}
		if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

// Restored is a team that a backup had.
type Restored struct {
	Name string
	// Added counts the events that this machine lacked.
	Added int
}

// Restore brings in the teams of a backup. One that is here already gains what
// it lacks and loses nothing, just as if the backup were a teammate's machine.
func (s *Set) Restore(path string) (restored []Restored, err error) {
	s.changing.Lock()
	defer s.changing.Unlock()
	archive, err := openBackup(path)
	if err != nil {
		return nil, err
	}
	defer archive.Close()
	current := s.Current()
	inUse, _ := store.Read(current.Store, func(tx *store.Tx) bool { return !unused(tx) })
	folders, err := fs.ReadDir(archive, "data")
	var kept []*Team
	for _, folder := range folders {
		t, added, err := s.restore(archive, "data/"+folder.Name())
		if err == nil {
			attached, _ := store.Read(t.Store, blob.Attached)
			err = cmp.Or(unpackFolder(archive, "data/"+folder.Name()+"/"+filesFolder, t.path(filesFolder), func(name string) bool { return attached[name] }),
				unpackFolder(archive, "data/"+folder.Name()+"/"+memoryFolder, t.path(memoryFolder), func(string) bool { return true }))
		}
		if err != nil {
			return restored, fmt.Errorf("cannot restore from %s: %w", path, err)
		}
		kept, restored = append(kept, t), append(restored, Restored{t.Store.Rules().Name, added})
	}
	if err != nil {
		return nil, err
	}
	// A machine that was in use goes on with the team that it had.
	if slices.Reverse(kept); inUse {
		err = s.Use(current)
	}
	return restored, errors.Join(err, s.dropUnused(kept...), unpackFolder(archive, selfFolder, filepath.Join(s.Home, selfFolder), func(string) bool { return true }))
}

func (s *Set) restore(archive fs.FS, folder string) (t *Team, added int, err error) {
	draft := s.data("restoring.new")
	defer os.RemoveAll(draft)
	if err := cmp.Or(os.RemoveAll(draft), os.Mkdir(draft, 0o700), unpack(archive, folder, draft, keyFile), unpack(archive, folder, draft, storeFile)); err != nil {
		return nil, 0, err
	}
	key, err := readKey(draft)
	if err != nil {
		return nil, 0, err
	}
	st, err := store.Open(filepath.Join(draft, storeFile), s.storeOptions(key, room.ID{}, nil))
	if err != nil {
		return nil, 0, errors.Unwrap(err)
	}
	state, me := st.Rules(), st.Me()
	last, err := store.Read(st, (*store.Tx).Last)
	if err := errors.Join(err, st.MarkRestored(), st.Close()); err != nil {
		return nil, 0, err
	}
	switch t = s.withID(state.Team); {
	case t == nil:
		t, err = s.install(draft, state.Team)
		return t, int(last), err
	case t.Store.Me().ID != me.ID:
		return nil, 0, fmt.Errorf("it is %s's, and here you are %s in %s", me.Handle, t.Store.Me().Handle, state.Name)
	}
	// Marked first, or an old request could start a turn before its end is in.
	if err := t.Store.MarkRestored(); err != nil {
		return nil, 0, err
	}
	added, err = t.Store.Absorb(filepath.Join(draft, storeFile))
	return t, added, err
}

func unpack(archive fs.FS, folder, into, name string) error {
	from, err := archive.Open(folder + "/" + name)
	if err != nil {
		return err
	}
	defer from.Close()
	to, err := os.OpenFile(filepath.Join(into, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	_, err = io.Copy(to, from)
	if err = errors.Join(err, to.Sync(), to.Close()); err != nil {
		_ = os.Remove(to.Name())
	}
	return err
}

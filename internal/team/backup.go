package team

import (
	"archive/zip"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/internal/base/atomicfile"
	"teamroom/room/blob"
	"teamroom/room/store"
)

// maxDepth ends a loop of links.
const maxDepth = 12

// Backup writes every team to a file that only its owner can read. It replaces
// nothing but an earlier backup, and that only with a whole one that has lost
// nothing to damage. If it had to leave something out, it writes the rest and fails.
func (s *Set) Backup(path string) error {
	earlier, err := openEarlierBackup(path)
	if err != nil {
		return err
	}
	teams, broken := s.toBackUp()
	if earlier == nil && len(teams) == 0 {
		return fmt.Errorf("no backup was written: %w", broken[0])
	}
	if earlier != nil {
		defer earlier.close()
		if len(broken) > 0 {
			return fmt.Errorf("%s is kept as it is, since it may have a team that does not open here (%w); name a new file", path, broken[0])
		}
	}
	file, err := atomicfile.Create(filepath.Dir(path), 0o600)
	if failure, ok := errors.AsType[*fs.PathError](err); ok {
		return fmt.Errorf("cannot write in %s: %w", filepath.Dir(path), failure.Err)
	} else if err != nil {
		return err
	}
	defer file.Discard()
	w := &backupWriter{zip: zip.NewWriter(file), tempDir: filepath.Dir(path), earlier: earlier}
	if err := w.writeAll(teams, s.Home); err != nil {
		return fmt.Errorf("no backup was written: %w", explainFullDisk(err, path))
	}
	if err := file.Commit(path); err != nil {
		return fmt.Errorf("no backup was written: %w", explainFullDisk(err, path))
	}
	switch {
	case len(broken) > 0:
		return fmt.Errorf("%s was written without a team that does not open: %w", path, broken[0])
	case len(w.damagedFiles) > 0:
		return fmt.Errorf("%s was written without damaged files (%s); run `teamroom verify --repair`, then back up again", path, strings.Join(w.damagedFiles, ", "))
	}
	return nil
}

// toBackUp returns the teams that have their key, the current one last, and why any other is left out.
func (s *Set) toBackUp() (teams []*Team, broken []error) {
	unopened, _ := s.Broken()
	broken = slices.Clone(unopened)
	current := s.Current()
	others := slices.DeleteFunc(s.All(), func(t *Team) bool { return t == current })
	for _, t := range append(others, current) {
		if t.keyDamage != nil {
			broken = append(broken, t.keyDamage)
			continue
		}
		teams = append(teams, t)
	}
	return teams, broken
}

// explainFullDisk says which disk is full, as that need not be the store's.
func explainFullDisk(err error, path string) error {
	if errors.Is(err, store.ErrFull) || errors.Is(err, syscall.ENOSPC) {
		return fmt.Errorf("the disk of %s is full; make room, or name a file on another", path)
	}
	return err
}

// openEarlierBackup returns the backup at a path, or nil if there is nothing to lose there.
func openEarlierBackup(path string) (*backupReader, error) {
	info, err := os.Stat(path)
	if err != nil || info.Mode().IsRegular() && info.Size() == 0 {
		return nil, nil //nolint:nilerr // writing there fails with a better message
	}
	if info.Mode().IsRegular() {
		if earlier, err := openBackup(path); err == nil {
			return earlier, nil
		}
	}
	return nil, fmt.Errorf("%s exists and is no backup; name a new file", path)
}

type backupWriter struct {
	zip     *zip.Writer
	tempDir string
	// earlier is the backup that this one replaces, or nil.
	earlier *backupReader
	// damagedFiles names the attachments that were left out.
	damagedFiles []string
}

func (w *backupWriter) writeAll(teams []*Team, home string) error {
	if err := w.checkNothingIsLost(teams); err != nil {
		return err
	}
	for i, t := range teams {
		if err := w.writeTeam(teamFolder(i), t); err != nil {
			return err
		}
	}
	if err := w.writeFolder(selfFolder, filepath.Join(home, selfFolder)); err != nil {
		return err
	}
	// The keys go last, so that a part which a kill leaves behind has none.
	for i, t := range teams {
		if err := w.writeBytes(path.Join(teamFolder(i), keyFile), t.key.Seed()); err != nil {
			return err
		}
	}
	if err := w.zip.SetComment(backupMark); err != nil {
		return err
	}
	return w.zip.Close()
}

func (w *backupWriter) writeTeam(folder string, t *Team) error {
	if t.Refilled() {
		if err := w.writeBytes(path.Join(folder, refilledFile), nil); err != nil {
			return err
		}
	}
	entry, err := w.create(path.Join(folder, storeFile))
	if err != nil {
		return err
	}
	if err := t.Store.Snapshot(entry, w.tempDir); err != nil {
		return err
	}
	rules, err := cbor.Marshal(t.Store.Rules().TeamRules())
	if err != nil {
		return err
	}
	if err := w.writeBytes(path.Join(folder, rulesFile), rules); err != nil {
		return err
	}
	defer t.Files.Pause()() // so that no copy is dropped between its check and its writing
	attached, err := store.Read(t.Store, blob.Attached)
	if err != nil {
		return err
	}
	for _, a := range attached {
		if err := w.writeAttachment(folder, t, a); err != nil {
			return err
		}
	}
	return w.writeFolder(path.Join(folder, memoryFolder), t.path(memoryFolder))
}

// writeAttachment adds this machine's copy. One that is damaged or gone is first brought back from the earlier backup.
func (w *backupWriter) writeAttachment(folder string, t *Team, a blob.Attachment) error {
	if t.Files.Dropped(a) && t.Store.Rules().Serves(a.Message.Device, a.Message.Stream) {
		return nil // its sender has it, and to bring it back would undo the budget
	}
	err := t.Files.CheckListed(t.Store, a)
	if err != nil && w.earlier != nil && w.earlier.restoreAttachment(t.Files, a) == nil {
		err = nil
	}
	switch {
	case errors.Is(err, fs.ErrNotExist):
		return nil // it was never fetched to this machine
	case errors.Is(err, blob.ErrDamaged), errors.Is(err, blob.ErrGone):
		w.damagedFiles = append(w.damagedFiles, blob.SafeName(a.File().Name))
		return nil
	case err != nil:
		return err
	}
	entry, err := w.create(path.Join(folder, filesFolder, a.CopyName()))
	if err != nil {
		return err
	}
	return t.Files.CopyTo(entry, a)
}

// writeFolder adds the files of a folder, if there is one.
func (w *backupWriter) writeFolder(name, dir string) error {
	entries, err := os.ReadDir(dir)
	if err != nil {
		return ignoreNotExist(err)
	}
	for _, entry := range entries {
		inBackup, onDisk := path.Join(name, entry.Name()), filepath.Join(dir, entry.Name())
		info, err := os.Stat(onDisk)
		switch {
		case err != nil:
		case info.IsDir() && entry.Name() != ".git" && strings.Count(name, "/") < maxDepth:
			err = w.writeFolder(inBackup, onDisk)
		case info.Mode().IsRegular() && !atomicfile.IsPart(entry.Name()):
			err = w.writeFile(inBackup, onDisk, info.Size())
		}
		// A file may be deleted meanwhile, and a link may lead nowhere.
		if ignoreNotExist(err) != nil && !errors.Is(err, syscall.ELOOP) {
			return err
		}
	}
	return nil
}

func ignoreNotExist(err error) error {
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	return err
}

func (w *backupWriter) writeFile(name, onDisk string, size int64) error {
	if err := w.checkStillText(name, onDisk, size); err != nil {
		return err
	}
	file, err := os.Open(onDisk)
	if err != nil {
		return err
	}
	defer file.Close()
	entry, err := w.create(name)
	if err != nil {
		return err
	}
	_, err = io.Copy(entry, file)
	return err
}

func (w *backupWriter) writeBytes(name string, content []byte) error {
	entry, err := w.create(name)
	if err != nil {
		return err
	}
	_, err = entry.Write(content)
	return err
}

func (w *backupWriter) create(name string) (io.Writer, error) {
	return w.zip.CreateHeader(&zip.FileHeader{Name: name, Method: zip.Store, Modified: time.Now()})
}

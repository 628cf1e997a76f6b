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
	"time"

	"teamroom/internal/base/atomicfile"
	"teamroom/room/blob"
	"teamroom/room/store"
)

// arriving reports whether the team came from a backup, and may still lack some of its files.
func (t *Team) arriving() bool {
	_, err := os.Stat(t.path(arrivingFile))
	return err == nil
}

// endArrival records that the teams have all their files, unless another backup must supply some.
func (r *restorer) endArrival(teams []*Team) error {
	if len(r.damaged) > 0 {
		return nil
	}
	for _, t := range teams {
		if err := os.RemoveAll(t.path(arrivingFile)); err != nil {
			return err
		}
	}
	return nil
}

// restoreAttachments brings in the files that are missing or damaged here.
func (r *restorer) restoreAttachments(t *Team) error {
	attached, err := store.Read(t.Store, blob.Attached)
	if err != nil {
		return err
	}
	for _, a := range attached {
		fault := t.Files.Check(a)
		if fault == nil {
			continue
		}
		err := r.backup.restoreAttachment(t.Files, a)
		switch {
		case errors.Is(err, errDamagedEntry):
			r.damaged = append(r.damaged, "the file "+blob.SafeName(a.File().Name))
		case errors.Is(err, fs.ErrNotExist) && errors.Is(fault, blob.ErrGone) && t.arriving():
			// The old machine had no copy either, so none was lost here.
			if err := t.Files.AcceptLoss(a); err != nil {
				return err
			}
		case ignoreNotExist(err) != nil:
			return err
		}
	}
	return nil
}

// restoreMemories brings in a team's private memories. Missing ones come only to a new machine, or if their folder is gone.
func (r *restorer) restoreMemories(folder string, t *Team) error {
	_, err := os.Stat(t.path(memoryFolder))
	gone := errors.Is(err, fs.ErrNotExist)
	return r.restoreFolder(path.Join(folder, memoryFolder), t.path(memoryFolder), gone || t.arriving())
}

// restoreOwnFiles brings in self/. Missing files come only to a new machine, or if
// the folder is empty, as the daemon makes it anew when it is gone.
func (r *restorer) restoreOwnFiles(newMachine bool) error {
	dir := filepath.Join(r.set.Home, selfFolder)
	present, err := os.ReadDir(dir)
	if ignoreNotExist(err) != nil {
		return err
	}
	return r.restoreFolder(selfFolder, dir, newMachine || len(present) == 0)
}

// restoreFolder replaces a folder's damaged files. Missing ones it adds, or else reports as left out.
func (r *restorer) restoreFolder(folder, into string, addMissing bool) error {
	for _, name := range r.backup.names() {
		relative, inFolder := strings.CutPrefix(name, folder+"/")
		if !inFolder || !fs.ValidPath(relative) || !r.backup.hasSoundName(name) || inGitFolder(relative) {
			continue
		}
		err := r.restoreFile(name, filepath.Join(into, relative), addMissing)
		if errors.Is(err, errDamagedEntry) {
			r.damaged = append(r.damaged, fmt.Sprintf("the file %.80q", name))
		} else if err != nil && !errors.Is(err, fs.ErrExist) {
			return err
		}
	}
	return nil
}

func inGitFolder(name string) bool {
	return slices.Contains(strings.Split(strings.ToLower(name), "/"), ".git")
}

func (r *restorer) restoreFile(name, to string, addMissing bool) error {
	if _, err := os.Lstat(to); err == nil {
		return r.replaceIfDamaged(name, to)
	}
	if !addMissing {
		r.report.LeftOut = append(r.report.LeftOut, name)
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

// replaceIfDamaged puts the backup's copy in place of a file that is no longer text, which is kept beside it.
func (r *restorer) replaceIfDamaged(name, onDisk string) error {
	target, err := filepath.EvalSymlinks(onDisk)
	if err != nil {
		return nil // a link that leads nowhere is left as it is
	}
	info, err := os.Stat(target)
	if err != nil || !info.Mode().IsRegular() {
		return err
	}
	damaged, err := r.backup.isNoLongerText(name, target, info.Size())
	if err != nil || !damaged {
		return err
	}
	file, err := atomicfile.Create(filepath.Dir(target), 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := r.backup.copy(file, name); err != nil {
		return err
	}
	if err := os.Link(target, target+asideMark+time.Now().Format(asideTime)); err != nil {
		return err
	}
	return file.Commit(target)
}

package team

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"path"
	"path/filepath"
	"slices"
	"unicode/utf8"

	"teamroom/room/store"
)

// maxCheckedText is the size up to which one of the owner's files is looked at for damage.
const maxCheckedText = 1 << 20

// checkNothingIsLost fails if the earlier backup has a team that is gone from
// here, or something that a team lost when its store was refilled.
func (w *backupWriter) checkNothingIsLost(teams []*Team) error {
	if w.earlier == nil {
		return nil
	}
	name := w.earlier.file.Name()
	for _, folder := range w.earlier.teamFolders() {
		entry := w.earlier.entries[path.Join(folder, storeFile)]
		offset, err := entry.DataOffset()
		if err != nil {
			continue // a restore could not read it either
		}
		size := int64(entry.CompressedSize64)
		id, err := store.TeamWithTalk(name, offset, size)
		if err != nil {
			return err
		}
		if !id.IsZero() && !slices.ContainsFunc(teams, func(t *Team) bool { return t.ID() == id }) {
			return fmt.Errorf("%s has a team that is not on this machine; run `teamroom restore %[1]s` first, or name a new file", name)
		}
		for _, t := range teams {
			if err := t.checkHasAllOf(name, offset, size); err != nil {
				return err
			}
		}
	}
	return nil
}

// checkHasAllOf fails if the team's store was once refilled, and lacks something of a store in a backup.
func (t *Team) checkHasAllOf(backup string, offset, size int64) error {
	refilled, err := store.Read(t.Store, (*store.Tx).Restored)
	if err != nil || refilled == 0 {
		return err
	}
	lacks, err := t.Store.Lacks(backup, offset, size)
	if err != nil || !lacks {
		return err
	}
	return fmt.Errorf("%s has history or settings of %s that were lost here, as to damage; run `teamroom restore %[1]s` first, or name a new file",
		backup, t.Store.Rules().Name)
}

// checkStillText fails if one of the owner's files or memories is damaged, and the earlier backup has it whole.
func (w *backupWriter) checkStillText(name, onDisk string, size int64) error {
	if w.earlier == nil {
		return nil
	}
	damaged, err := w.earlier.isNoLongerText(name, onDisk, size)
	if err != nil || !damaged {
		return err
	}
	return fmt.Errorf("%s is damaged, as it is no longer text; fix it, or run `teamroom restore %s`", onDisk, w.earlier.file.Name())
}

// isNoLongerText reports whether a file is text in the backup, and is not on disk. The
// owner's files and memories are edited by hand, so no other damage can be told from an edit.
func (b *backupReader) isNoLongerText(name, onDisk string, size int64) (bool, error) {
	if size > maxCheckedText || !slices.Contains([]string{".md", ".yaml", ".yml"}, filepath.Ext(name)) {
		return false, nil
	}
	now, err := os.ReadFile(onDisk)
	if err != nil || isText(now) {
		return false, err
	}
	return b.hasText(name), nil
}

// hasText reports whether the backup has a file that can be read and is text.
func (b *backupReader) hasText(name string) bool {
	content, err := b.open(name)
	if err != nil {
		return false
	}
	raw, err := io.ReadAll(io.LimitReader(content, maxCheckedText))
	return err == nil && isText(raw)
}

// isText accepts UTF-8, and what begins with the byte order mark of UTF-16.
func isText(raw []byte) bool {
	if bytes.HasPrefix(raw, []byte{0xff, 0xfe}) || bytes.HasPrefix(raw, []byte{0xfe, 0xff}) {
		return true
	}
	return utf8.Valid(raw) && !bytes.Contains(raw, []byte{0})
}

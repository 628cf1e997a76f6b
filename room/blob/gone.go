package blob

import (
	"encoding/json"
	"errors"
	"fmt"
	"os"

	"github.com/google/renameio/v2"

	"teamroom/room"
	"teamroom/room/store"
)

// ErrGone is a file that this machine sent, and no longer has.
var ErrGone = errors.New("the copy on this machine is gone")

// Gap is the time between a backup and its restore on a new machine. The files
// that the old machine sent in it bear this machine's id, but were never here.
type Gap struct {
	After, Until room.Clock
}

// gapSuffix makes the name of the file that holds a Gap from that of the files' folder.
const gapSuffix = ".gap"

// RecordGap notes a Gap for the files in a folder.
func RecordGap(dir string, gap Gap) error {
	raw, err := json.Marshal(gap)
	if err != nil {
		return err
	}
	return renameio.WriteFile(dir+gapSuffix, raw, 0o600)
}

// gap is zero on a machine that did not begin as a backup.
func (fs *Files) gap() (Gap, error) {
	var gap Gap
	raw, err := os.ReadFile(fs.dir + gapSuffix)
	if errors.Is(err, os.ErrNotExist) {
		return gap, nil
	}
	if err != nil {
		return gap, err
	}
	if err := json.Unmarshal(raw, &gap); err != nil {
		return gap, fmt.Errorf("%s is damaged, and can be deleted: %w", fs.dir+gapSuffix, err)
	}
	return gap, nil
}

// explainAbsence returns Check's error for a file that has no copy here.
func (fs *Files) explainAbsence(a Attachment) error {
	if a.Message.Device != fs.Device || exists(fs.Path(fs.Device, a.File())+lostSuffix) {
		return os.ErrNotExist
	}
	gap, err := fs.gap()
	if err != nil {
		return err
	}
	if gap.After < a.Message.Clock && a.Message.Clock <= gap.Until {
		return os.ErrNotExist
	}
	return ErrGone
}

// CheckListed is Check for a file that Attached listed a while ago. If its message
// has been deleted since, the file is rightly gone.
func (fs *Files) CheckListed(st *store.Store, a Attachment) error {
	fault := fs.Check(a)
	if !errors.Is(fault, ErrGone) {
		return fault
	}
	deleted, err := store.Read(st, func(tx *store.Tx) bool { return tx.At(a.Message.Seq).Erased() })
	if err != nil {
		return err
	}
	if deleted {
		return os.ErrNotExist
	}
	return fault
}

package blob

import (
	"crypto/sha256"
	"errors"
	"io"
	"os"

	"teamroom/internal/base/atomicfile"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// ErrDamaged is a copy whose size or hash is not what its message says.
var ErrDamaged = errors.New("the copy on this machine is damaged")

// A bad copy is kept until there is a good one, as it may be the only one. Its name
// ends in damagedSuffix, or in lostSuffix once its owner has accepted the loss.
const damagedSuffix, lostSuffix = ".damaged", ".lost"

// Attachment is one file of a message.
type Attachment struct {
	Message talk.Message
	Index   int
}

// File is what the message says of it.
func (a Attachment) File() room.File { return a.Message.Files[a.Index] }

// CopyName is the name of this machine's copy.
func (a Attachment) CopyName() string { return nameOf(a.Message.Device, a.File()) }

// Attached lists the files of the messages that are not deleted, oldest first.
func Attached(tx *store.Tx) []Attachment {
	var all []Attachment
	listed := map[string]bool{}
	for key := range tx.View(viewName).Up(nil, nil) {
		e := tx.At(store.ReadSeq(key))
		said, _ := room.Said.Read(e.Event) // a deleted message has no files
		for i := range min(len(said.Files), room.MaxFiles) {
			a := Attachment{Message: talk.Message{Stored: e, Message: said}, Index: i}
			if !listed[a.CopyName()] {
				listed[a.CopyName()] = true
				all = append(all, a)
			}
		}
	}
	return all
}

// CopyChecked copies a file, and then fails with ErrDamaged if that was not the file that was sent.
func CopyChecked(to io.Writer, from io.Reader, f room.File) error {
	sum := sha256.New()
	size, err := io.Copy(io.MultiWriter(to, sum), io.LimitReader(from, f.Size+1))
	if err != nil {
		return err
	}
	if size != f.Size || [sha256.Size]byte(sum.Sum(nil)) != f.Sum {
		return ErrDamaged
	}
	return nil
}

// Check fails with ErrDamaged if the copy here is wrong or was set aside, with ErrGone if
// there is none though there should be, and with fs.ErrNotExist if there need be none.
func (fs *Files) Check(a Attachment) error { return fs.CopyTo(io.Discard, a) }

// CopyTo writes out this machine's copy, and fails as Check does.
func (fs *Files) CopyTo(w io.Writer, a Attachment) error {
	path := fs.Path(a.Message.Device, a.File())
	file, err := os.Open(path)
	if errors.Is(err, os.ErrNotExist) && exists(path+damagedSuffix) {
		return ErrDamaged
	}
	if errors.Is(err, os.ErrNotExist) {
		return fs.explainAbsence(a)
	}
	if err != nil {
		return err
	}
	defer file.Close()
	return CopyChecked(w, file, a.File())
}

// Intact reports whether there is a sound copy of a small file here, for a peer that would drop its own.
func (fs *Files) Intact(writer room.DeviceID, f room.File) bool {
	if f.Size > MaxSmallSize {
		return false
	}
	file, err := os.Open(fs.Path(writer, f))
	if err != nil {
		return false
	}
	defer file.Close()
	return CopyChecked(io.Discard, file, f) == nil
}

// Put makes what r holds this machine's copy, unless it is the wrong file.
func (fs *Files) Put(a Attachment, r io.Reader) error {
	if err := os.MkdirAll(fs.dir, 0o700); err != nil {
		return err
	}
	file, err := atomicfile.Create(fs.dir, 0o600)
	if err != nil {
		return err
	}
	defer file.Discard()
	if err := CopyChecked(file, r, a.File()); err != nil {
		return err
	}
	path := fs.Path(a.Message.Device, a.File())
	if err := file.Commit(path); err != nil {
		return err
	}
	fs.noteArrival()
	return removeBadCopies(path)
}

func removeBadCopies(path string) error {
	return errors.Join(os.RemoveAll(path+damagedSuffix), os.RemoveAll(path+lostSuffix))
}

// AcceptLoss makes a copy that is gone, or that Fetch has set aside, count as one that was never here.
func (fs *Files) AcceptLoss(a Attachment) error {
	path := fs.Path(a.Message.Device, a.File())
	if exists(path + damagedSuffix) {
		return os.Rename(path+damagedSuffix, path+lostSuffix)
	}
	if err := os.MkdirAll(fs.dir, 0o700); err != nil {
		return err
	}
	return os.WriteFile(path+lostSuffix, nil, 0o600)
}

// hasSoundCopy reports whether the right file is here. It sets a wrong one aside.
func (fs *Files) hasSoundCopy(a Attachment) (bool, error) {
	path := fs.Path(a.Message.Device, a.File())
	if !exists(path) {
		return false, nil
	}
	err := fs.Check(a)
	if errors.Is(err, ErrDamaged) {
		return false, os.Rename(path, path+damagedSuffix)
	}
	return err == nil, err
}

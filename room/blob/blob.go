// Package blob keeps the files that are attached to messages. One is copied in
// when it is attached, and fetched by each other machine when it is opened there.
// A Prefetcher fetches small ones sooner, and drops old copies to stay within a budget.
package blob

import (
	"cmp"
	"context"
	"crypto/rand"
	"crypto/sha256"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	viewName = "files"
	// patience is how long a transfer waits for a lost link to come back.
	patience = 2 * time.Minute
	// askAgainAfter is the pause between two tries meanwhile.
	askAgainAfter = 300 * time.Millisecond
)

// Peers is how a file is got from other machines.
type Peers interface {
	// Chunk returns bytes of a message's file from an offset, and the device that
	// gave them, which is none of those shunned. With none it may be worth
	// asking again, if coming is set.
	Chunk(ctx context.Context, message room.Event, index int, offset int64, shunned []room.DeviceID) (data []byte, from room.DeviceID, coming bool)
}

// Files is one team's attachments on this machine.
type Files struct {
	// Device is this machine. The files that it sent must be here.
	Device room.DeviceID
	// ExpectByMail, if set, reports whether a file of some size may be about to come from the mailbox.
	ExpectByMail func(size int64) bool

	dir    string
	peers  Peers
	isFull atomic.Bool

	mu       sync.Mutex
	fetching map[string]chan struct{}
	// erased holds the messages whose files were deleted since the start, for transfers that began before.
	erased map[room.ID]bool
	// pauses counts the callers for whom background work waits, and resumed is fired as each lets go.
	pauses  int
	resumed wake.Signal
	// arrivals counts the copies that came other than in the background.
	arrivals int
	// opened says when the path of a copy was last given out.
	opened map[string]time.Time
}

// New returns the files in a folder.
func New(dir string, peers Peers) *Files {
	return &Files{
		dir: dir, peers: peers, fetching: map[string]chan struct{}{}, erased: map[room.ID]bool{}, opened: map[string]time.Time{},
	}
}

// nameOf binds a copy to its writer's device, so that nobody can get at a file
// by naming it in a message of their own.
func nameOf(writer room.DeviceID, f room.File) string {
	return fmt.Sprintf("%.16x", room.Hash("file", writer[:], []byte(f.Key)))
}

// Path is where a message's file is, or will be.
func (fs *Files) Path(writer room.DeviceID, f room.File) string {
	return filepath.Join(fs.dir, nameOf(writer, f))
}

// Has reports whether there is a copy of a file here. Check says whether it is right.
func (fs *Files) Has(writer room.DeviceID, f room.File) bool {
	return exists(fs.Path(writer, f))
}

// ErrTooLarge is a file past the limit.
var ErrTooLarge = fmt.Errorf("a file may have at most %d MB", room.MaxFileSize/1_000_000)

// Add copies in a file that this machine is about to attach.
func (fs *Files) Add(writer room.DeviceID, name string, r io.Reader) (f room.File, err error) {
	f = room.File{Name: SafeName(name), Key: rand.Text()}
	if err := os.MkdirAll(fs.dir, 0o700); err != nil {
		return f, err
	}
	file, err := os.OpenFile(fs.Path(writer, f), os.O_CREATE|os.O_EXCL|os.O_RDWR, 0o600)
	if err != nil {
		return f, err
	}
	sum := sha256.New()
	if f.Size, err = io.Copy(io.MultiWriter(file, sum), io.LimitReader(r, room.MaxFileSize+1)); f.Size > room.MaxFileSize {
		err = ErrTooLarge
	}
	sum.Sum(f.Sum[:0])
	if size, err := readHeader(io.NewSectionReader(file, 0, f.Size)); err == nil {
		f.Width, f.Height = size.Width, size.Height
	}
	if err = errors.Join(err, file.Sync(), file.Close()); err != nil {
		fs.Remove(writer, f)
	}
	return f, err
}

// Remove deletes copies, as of a message that was not sent after all.
func (fs *Files) Remove(writer room.DeviceID, files ...room.File) {
	for _, f := range files {
		fs.remove(nameOf(writer, f))
	}
}

func (fs *Files) remove(name string) {
	_ = os.Remove(filepath.Join(fs.dir, name))
	_ = os.Remove(filepath.Join(fs.dir, name+partSuffix))
	_ = os.Remove(filepath.Join(fs.dir, name+droppedSuffix))
	_ = removeBadCopies(filepath.Join(fs.dir, name))
}

// Read gives a peer some of a file, if it is here.
func (fs *Files) Read(writer room.DeviceID, f room.File, offset int64, size int) []byte {
	file, err := os.Open(fs.Path(writer, f))
	if err != nil {
		return nil
	}
	defer file.Close()
	data := make([]byte, size)
	n, _ := file.ReadAt(data, offset)
	return data[:n]
}

// claim waits until nobody else is fetching a file.
func (fs *Files) claim(ctx context.Context, path string) (release func(), err error) {
	for {
		fs.mu.Lock()
		other := fs.fetching[path]
		if other == nil {
			done := make(chan struct{})
			fs.fetching[path] = done
			fs.mu.Unlock()
			return func() {
				fs.mu.Lock()
				defer fs.mu.Unlock()
				delete(fs.fetching, path)
				close(done)
			}, nil
		}
		fs.mu.Unlock()
		select {
		case <-other:
		case <-ctx.Done():
			return nil, ctx.Err()
		}
	}
}

// Fetch returns the path of a message's file once it is here, with the right size
// and hash. It goes on from where an earlier try ended, and tells how many bytes it has.
func (fs *Files) Fetch(ctx context.Context, m talk.Message, index int, progress func(have int64)) (string, error) {
	for {
		mayCome := fs.ExpectByMail != nil && fs.ExpectByMail(m.Files[index].Size)
		path, err := fs.fetchFromPeers(ctx, m, index, progress)
		if !errors.Is(err, errNobody) || !mayCome || !wake.Sleep(ctx, askAgainAfter) {
			return path, err
		}
	}
}

func (fs *Files) fetchFromPeers(ctx context.Context, m talk.Message, index int, progress func(have int64)) (string, error) {
	f := m.Files[index]
	path := fs.Path(m.Device, f)
	defer fs.Pause()()
	defer fs.noteOpened(path)
	release, err := fs.claim(ctx, path)
	if err != nil {
		return "", err
	}
	defer release()
	if f.Size < 0 || f.Size > room.MaxFileSize {
		return "", ErrTooLarge
	}
	here, err := fs.hasSoundCopy(Attachment{Message: m, Index: index})
	if err != nil {
		return "", err
	}
	if here {
		return path, nil
	}
	var shunned []room.DeviceID
	for {
		givers, err := fs.download(ctx, m, index, shunned, progress)
		switch {
		case err == nil:
			fs.noteArrival()
			return path, removeBadCopies(path)
		case errors.Is(err, errWrong) && len(shunned) < 50:
			// The zero device stands for an earlier try, whose givers are unknown.
			if givers[0].IsZero() {
				givers = givers[:1]
			}
			shunned = append(shunned, givers...)
		case errors.Is(err, errNobody) && slices.ContainsFunc(shunned, func(d room.DeviceID) bool { return !d.IsZero() }):
			return "", fmt.Errorf("%s: %w, and was thrown away; ask its sender to send it again", SafeName(f.Name), errWrong)
		case errors.Is(err, errNobody) && exists(path+damagedSuffix):
			return "", fmt.Errorf("%s: %w, and no other can be reached; try again when a teammate who has it is online, or run `teamroom restore` with a backup",
				SafeName(f.Name), ErrDamaged)
		case errors.Is(err, errNobody) && m.Device == fs.Device:
			return "", fmt.Errorf("%s: %w, and no other can be reached; run `teamroom restore` with a backup, or try again when a teammate who has it is online",
				SafeName(f.Name), ErrGone)
		default:
			return "", fmt.Errorf("%s: %w", SafeName(f.Name), err)
		}
	}
}

func exists(path string) bool {
	_, err := os.Stat(path)
	return err == nil
}

var (
	errWrong  = errors.New("what arrived is damaged, or is not the file that was sent")
	errNobody = errors.New("no machine that has it can be reached; try again when its sender is online, and it goes on from where it is")
)

func (fs *Files) download(ctx context.Context, m talk.Message, index int, shunned []room.DeviceID, progress func(int64)) (givers []room.DeviceID, err error) {
	f := m.Files[index]
	path := fs.Path(m.Device, f)
	part, err := fs.openPart(m.ID, path)
	if err != nil {
		return nil, err
	}
	defer part.Close()
	sum := sha256.New()
	have, err := io.Copy(sum, part)
	if have > 0 || f.Size == 0 {
		givers = append(givers, room.DeviceID{})
	}
	var lastChunk time.Time
	for err == nil && have < f.Size {
		progress(have)
		data, from, coming := fs.peers.Chunk(ctx, m.Event, index, have, shunned)
		if fs.isErased(m.ID) {
			return nil, errErased
		}
		if len(data) == 0 {
			if !coming && time.Since(lastChunk) > patience || !wake.Sleep(ctx, askAgainAfter) {
				return nil, cmp.Or(ctx.Err(), errNobody)
			}
			continue
		}
		if lastChunk = time.Now(); !slices.Contains(givers, from) {
			givers = append(givers, from)
		}
		_, err = io.MultiWriter(part, sum).Write(data)
		have += int64(len(data))
	}
	if err != nil {
		return nil, err
	}
	if have != f.Size || [32]byte(sum.Sum(nil)) != f.Sum {
		return givers, errors.Join(errWrong, os.Remove(part.Name()))
	}
	return givers, fs.commitPart(m.ID, part, path)
}

// View keeps the names of each message's copies, which its deletion takes from it.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Tally: true, Kinds: []room.Kind{room.Said.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		m, _ := room.Said.Read(e.Event)
		for _, f := range m.Files[:min(len(m.Files), room.MaxFiles)] {
			tx.View(viewName).Put(append(e.Seq.Key(), nameOf(e.Device, f)...), nil)
		}
	}}
}

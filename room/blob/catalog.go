package blob

import (
	"errors"
	"os"
	"path/filepath"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const (
	// MaxSmallSize is the largest file that is fetched before it is opened.
	MaxSmallSize = 10_000_000
	// maxAge is how long after it was sent a file is still fetched so.
	maxAge = 30 * 24 * time.Hour
	// blockSize is the unit in which a copy takes disk, so that tiny ones count too.
	blockSize = 4096
	// droppedSuffix ends the name of an empty file that stands for a copy that was dropped.
	droppedSuffix = ".dropped"
)

// copyState is what this machine has of a file.
type copyState byte

const (
	missing copyState = iota // nothing, or a part
	whole
	dropped
)

// smallFile is a file of at most MaxSmallSize that another machine sent.
type smallFile struct {
	name    string // of its copy
	message room.ID
	index   int
	file    room.File
	writer  room.DeviceID
	person  room.PersonID
	stream  room.Stream
	clock   room.Clock
	// shown says that its message counts, and isLog that it is a turn's log.
	shown, isLog bool

	state copyState
	// have is the size of its copy or part.
	have int64
	// giver gave all of the part. It is zero if several did, or if that is not known.
	giver room.DeviceID
	// lacking holds the machines that did not have it, each with the start of the connection on which it said so.
	lacking map[room.DeviceID]time.Time
	// wrong lists the machines that gave something else.
	wrong []room.DeviceID
}

func onDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

// isWanted reports whether a file is to be fetched before it is opened.
func (f *smallFile) isWanted(state *rules.State, here room.DeviceID, now time.Time) bool {
	if f.state != missing || !f.shown || f.isLog {
		return false
	}
	device, _ := state.Device(here)
	return f.clock > device.Since && f.isRecent(now) && state.Serves(here, f.stream)
}

func (f *smallFile) isRecent(now time.Time) bool {
	return f.clock > room.Clock(now.Add(-maxAge).UnixMicro())
}

// lacks reports whether a machine has said so on its present connection, and has not taken that back.
func (f *smallFile) lacks(device room.DeviceID, connected time.Time) bool {
	return f.lacking[device].Equal(connected)
}

func (f *smallFile) noteLack(device room.DeviceID, connected time.Time) {
	if f.lacking == nil {
		f.lacking = map[room.DeviceID]time.Time{}
	}
	f.lacking[device] = connected
}

// catalog lists the small files of a store's messages. It is made anew at
// each start, from the store and the folder, so there is no queue to lose.
type catalog struct {
	byName    map[string]*smallFile
	byMessage map[room.ID][]*smallFile
	// position is the last change of the store that it has taken in.
	position store.Seq
}

func readCatalog(tx *store.Tx) *catalog {
	c := &catalog{byName: map[string]*smallFile{}, byMessage: map[room.ID][]*smallFile{}, position: tx.Position()}
	var last store.Seq
	for key := range tx.View(viewName).Up(nil, nil) {
		if seq := store.ReadSeq(key); seq != last {
			last = seq
			c.take(tx, tx.At(seq))
		}
	}
	return c
}

// update takes in the store's new changes, and reports whether any was to a small file's message.
func (c *catalog) update(st *store.Store) (changed bool, err error) {
	for more := true; more && err == nil; {
		err = st.View(func(tx *store.Tx) error {
			from := c.position
			for change := range tx.Changes(from) {
				c.position = change.Position
				if change.Kind == room.Said.Kind() && hasFiles(tx, change.Seq) && c.take(tx, change.Stored) {
					changed = true
				}
			}
			more = from < c.position && c.position < tx.Position()
			return nil
		})
	}
	return changed, err
}

func hasFiles(tx *store.Tx, message store.Seq) bool {
	for range tx.View(viewName).Under(message.Key()) {
		return true
	}
	return false
}

// take brings a message's files in line with how it now stands, and reports whether it has or had small ones.
func (c *catalog) take(tx *store.Tx, e store.Stored) bool {
	known := c.byMessage[e.ID]
	if e.Erased() {
		for _, f := range known {
			delete(c.byName, f.name)
		}
		delete(c.byMessage, e.ID)
		return len(known) > 0
	}
	if known == nil && e.Device != tx.Device() && e.Stream.Part == room.Talk {
		c.add(e)
	}
	for _, f := range c.byMessage[e.ID] {
		f.shown = e.Shown()
	}
	return len(c.byMessage[e.ID]) > 0
}

func (c *catalog) add(e store.Stored) {
	said, _ := room.Said.Read(e.Event) // one that cannot be read has no files
	said.Files = said.Files[:min(len(said.Files), room.MaxFiles)]
	withoutLog, _ := said.SplitLog()
	for i, file := range said.Files {
		name := nameOf(e.Device, file)
		// An empty file opens with no other machine.
		if file.Size <= 0 || file.Size > MaxSmallSize || c.byName[name] != nil {
			continue
		}
		f := &smallFile{
			name: name, message: e.ID, index: i, file: room.File{Size: file.Size, Sum: file.Sum},
			writer: e.Device, person: e.Person, stream: e.Stream, clock: e.Clock, isLog: i == len(withoutLog.Files),
		}
		c.byName[name] = f
		c.byMessage[e.ID] = append(c.byMessage[e.ID], f)
	}
}

// survey sets what a folder has of each file. It returns the disk that they take, and those that are newly whole.
func (c *catalog) survey(dir string) (used int64, arrived []*smallFile, err error) {
	entries, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, os.ErrNotExist) {
		return 0, nil, err
	}
	names := make(map[string]bool, len(entries))
	for _, entry := range entries {
		names[entry.Name()] = true
	}
	for name, f := range c.byName {
		was := f.state
		f.state, f.have = missing, 0
		if names[name+droppedSuffix] {
			f.state = dropped
		}
		if names[name+partSuffix] {
			f.have = sizeOf(filepath.Join(dir, name+partSuffix))
		}
		if names[name] {
			f.state, f.have = whole, f.file.Size
		}
		if f.state == whole && was != whole {
			arrived = append(arrived, f)
		}
		used += onDisk(f.have)
	}
	return used, arrived, nil
}

// sizeOf is zero for a file that is not there.
func sizeOf(path string) int64 {
	info, err := os.Stat(path)
	if err != nil {
		return 0
	}
	return info.Size()
}

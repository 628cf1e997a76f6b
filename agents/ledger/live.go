package ledger

import (
	"context"
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"slices"
	"sync"
	"time"

	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
)

// Net is what the ledger needs of the team's connections.
type Net interface {
	Post(room.Draft)
	Notes(room.Kind) []room.Event
}

// Ledger is one team's, with what of it is not stored: who is at work, and its mirrors.
type Ledger struct {
	Store *store.Store
	Net   Net
	// Folder returns this machine's for a space.
	Folder func(*store.Tx, room.SpaceID) string

	mu    sync.Mutex
	beats map[room.SpaceID][]Beat
}

const (
	beating room.KindOf[[]Beat] = "ledger.beats"
	// beatTime is how long a heartbeat shows.
	beatTime = 10 * time.Minute
	maxBeats = 5
)

// Beat is a coding session's word that it is at work.
type Beat struct {
	Agent   string `cbor:"1,keyasint"`
	Doing   string `cbor:"2,keyasint"`
	At      int64  `cbor:"3,keyasint"` // seconds
	session string
	// Person is whose machine it is on.
	Person room.PersonID `cbor:"-"`
}

// Beat tells a space what a session is doing.
func (l *Ledger) Beat(r Reader, agent, doing string) {
	l.mu.Lock()
	defer l.mu.Unlock()
	if l.beats == nil {
		l.beats = map[room.SpaceID][]Beat{}
	}
	others := slices.DeleteFunc(slices.Clone(l.beats[r.Space]), func(b Beat) bool { return b.session == r.Session })
	l.beats[r.Space] = append(others[max(0, len(others)-maxBeats+1):], Beat{Agent: agent, Doing: text.Clip(doing, maxName), At: time.Now().Unix(), session: r.Session})
	l.Net.Post(beating.Draft(room.Header{Stream: room.TalkIn(r.Space)}, l.beats[r.Space]))
}

// Beats returns a space's that are fresh.
func (l *Ledger) Beats(space room.SpaceID) (all []Beat) {
	for _, note := range l.Net.Notes(beating.Kind()) {
		beats, _ := beating.Read(note)
		for _, b := range beats[:min(len(beats), maxBeats)] {
			if b.Person = note.Person; note.Stream == room.TalkIn(space) && time.Since(time.Unix(b.At, 0)) < beatTime {
				all = append(all, b)
			}
		}
	}
	slices.SortStableFunc(all, func(a, b Beat) int { return a.Person.Compare(b.Person) })
	return all
}

// MirrorFile is where a ledger is mirrored, within its space's folder.
const MirrorFile = ".teamroom/ledger.jsonl"

// Mirrored holds the spaces whose ledger this machine mirrors.
var Mirrored = store.NewTable[room.SpaceID]("ledger.mirrored")

// Row is an entry as JSON. It is the same on every machine.
type Row struct {
	ID       room.ID   `json:"id"`
	Time     time.Time `json:"time"`
	Author   string    `json:"author"`
	Sort     Sort      `json:"kind"`
	Text     string    `json:"text"`
	Key      string    `json:"key,omitempty"`
	Version  int       `json:"version,omitempty"`
	Standing Standing  `json:"standing"`
	Paths    []string  `json:"paths,omitempty"`
	Tokens   []string  `json:"tokens,omitempty"`
	Unit     string    `json:"unit,omitempty"`
}

// Row has the id of its message.
func (e Entry) Row(tx *store.Tx) Row {
	return Row{e.Target, e.Said().UTC().Truncate(time.Second), tx.Rules().Speaker(e.Header), e.Sort, e.Text, e.Key, e.Version, e.Standing, e.Paths, e.Tokens, e.Unit}
}

// Mirror writes a space's ledger into its folder, in the room's order, if that changes the file.
func (l *Ledger) Mirror(space room.SpaceID) error {
	var folder string
	var lines []byte
	if err := l.Store.View(func(tx *store.Tx) error {
		entries := All(tx, space)
		slices.SortFunc(entries, func(a, b Entry) int { return a.Compare(b.Event) })
		for _, e := range entries {
			line, err := json.Marshal(e.Row(tx))
			if lines = append(append(lines, line...), '\n'); err != nil {
				return err
			}
		}
		folder = l.Folder(tx, space)
		return nil
	}); err != nil {
		return err
	}
	// A teammate's commit may have put a link there.
	root, err := os.OpenRoot(folder)
	if err != nil {
		return err
	}
	defer root.Close()
	if old, err := root.ReadFile(MirrorFile); err == nil && slices.Equal(old, lines) {
		return nil
	}
	const next = MirrorFile + ".new"
	_ = root.Remove(next)
	if err := errors.Join(root.MkdirAll(filepath.Dir(MirrorFile), 0o755), root.WriteFile(next, lines, 0o644)); err != nil {
		return err
	}
	return root.Rename(next, MirrorFile)
}

// KeepMirrors follows the ledgers until ctx ends.
func (l *Ledger) KeepMirrors(ctx context.Context) error {
	var at store.Seq
	return l.Store.Changed().Until(ctx, func() (bool, error) {
		due, err := store.Read(l.Store, func(tx *store.Tx) []room.SpaceID {
			mirrored, from := Mirrored.All(tx), at
			if at = tx.Position(); from == 0 || len(mirrored) == 0 {
				return mirrored
			}
			touched := map[room.SpaceID]bool{}
			for c := range tx.Changes(from) {
				from = c.Position
				touched[c.Stream.Space] = touched[c.Stream.Space] || c.Kind == announced.Kind() || c.Op != store.Shown || opens(c.Event)
			}
			// Changes gives only one batch, and the rest could touch any space.
			if from < at {
				return mirrored
			}
			return slices.DeleteFunc(mirrored, func(space room.SpaceID) bool { return !touched[space] })
		})
		for _, space := range due {
			err = errors.Join(err, l.Mirror(space))
			wake.Sleep(ctx, 200*time.Millisecond) // so that a burst is written once
		}
		return false, err
	})
}

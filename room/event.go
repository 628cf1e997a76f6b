package room

import (
	"bytes"
	"crypto/ed25519"
	"crypto/rand"
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"github.com/fxamacker/cbor/v2"
)

// The event format and its limits.
const (
	Format     = 1
	MaxHeader  = 4 << 10
	MaxBody    = 96 << 10
	MaxParents = 64

	saltSize   = 16
	signDomain = "teamroom/event\x00"
)

// Part says what a stream holds. Streams are synced in this order.
type Part uint8

// The parts of a room.
const (
	TeamRules Part = iota + 1
	SpaceRules
	Talk
	// Personal is what one person's machines tell each other.
	Personal
)

// Stream is the unit of sync and of access: who may read it gets all of it.
type Stream struct {
	Part  Part    `cbor:"1,keyasint"`
	Space SpaceID `cbor:"2,keyasint,omitzero"`
}

// TeamStream holds the rules about people and devices. It names no space.
func TeamStream() Stream { return Stream{Part: TeamRules} }

// TalkIn is the stream of what is said in a space.
func TalkIn(space SpaceID) Stream { return Stream{Part: Talk, Space: space} }

// RulesOf is the stream of a space's settings and people.
func RulesOf(space SpaceID) Stream { return Stream{Part: SpaceRules, Space: space} }

// OwnStream is the stream that only a person's own machines get.
func OwnStream(person PersonID) Stream { return Stream{Part: Personal, Space: SpaceID(person)} }

// Ruled reports whether the stream holds rules.
func (s Stream) Ruled() bool { return s.Part == TeamRules || s.Part == SpaceRules }

// Clock orders a room: the larger of the wall time in microseconds and one
// more than the highest clock that the writer had seen.
type Clock int64

// Header is the signed part of an event. It outlives the body.
type Header struct {
	Format  int      `cbor:"1,keyasint"`
	Team    ID       `cbor:"2,keyasint,omitzero"` // zero in the team's first event
	Stream  Stream   `cbor:"3,keyasint"`
	Device  DeviceID `cbor:"4,keyasint"`
	Person  PersonID `cbor:"5,keyasint"`
	Agent   string   `cbor:"6,keyasint,omitzero"` // the person's agent that speaks
	Clock   Clock    `cbor:"7,keyasint"`
	Wall    int64    `cbor:"8,keyasint"` // microseconds, for display
	Kind    Kind     `cbor:"9,keyasint"`
	Thread  ID       `cbor:"10,keyasint,omitzero"`
	Target  ID       `cbor:"11,keyasint,omitzero"`
	Parents []ID     `cbor:"12,keyasint,omitzero"` // of a rule: the newest rules seen
	Live    bool     `cbor:"13,keyasint,omitzero"` // passed on, never stored
	Sum     [32]byte `cbor:"14,keyasint"`          // of the salted body
	Origin  Origin   `cbor:"15,keyasint,omitzero"`
}

// Origin is where an imported message comes from.
type Origin struct {
	_    struct{} `cbor:",toarray"`
	Key  [12]byte // the same in every import of it
	Time int64    // microseconds
}

// Imported reports whether the event was first said elsewhere.
func (h Header) Imported() bool { return h.Origin.Time > 0 }

// Said is the time that is shown: an imported message's own, else Time.
func (h Header) Said() time.Time {
	if h.Imported() {
		return time.UnixMicro(min(h.Origin.Time, h.Wall))
	}
	return h.Time()
}

// Time is when the writer says that it wrote.
func (h Header) Time() time.Time { return time.UnixMicro(h.Wall) }

// IsRule tells rules by their shape, so that a kind of rule that this version
// does not know can still be another's parent.
func (h Header) IsRule() bool {
	return h.Stream.Ruled() && (len(h.Parents) > 0 || h.Team.IsZero())
}

// Sealed is an event as it is stored and sent. The header stays in the bytes
// that were signed, so fields from later versions are passed on.
type Sealed struct {
	_    struct{} `cbor:",toarray"`
	Head []byte
	Sig  []byte
	Body []byte // the salt, then CBOR; empty once erased
}

// Size is about how many bytes the event takes in a frame.
func (s Sealed) Size() int { return len(s.Head) + len(s.Sig) + len(s.Body) + 16 }

// Event is a Sealed with its header read.
type Event struct {
	Header
	Sealed
	ID ID
}

// Erased reports whether a deletion has taken the body.
func (e Event) Erased() bool { return len(e.Body) == 0 }

// Root is the thread that the event is in or would begin.
func (e Event) Root() ID {
	if e.Thread.IsZero() {
		return e.ID
	}
	return e.Thread
}

// Place is an event's position in the room: its clock, then its id. Places
// sort as bytes.
type Place [40]byte

// Place returns the event's position.
func (e Event) Place() (p Place) {
	binary.BigEndian.PutUint64(p[:], uint64(e.Clock))
	copy(p[8:], e.ID[:])
	return p
}

// Position is where a message is shown: at its Place, or at its own time if it
// was imported.
func (e Event) Position() Place {
	if e.Imported() {
		e.Clock = min(e.Clock, Clock(e.Origin.Time))
	}
	return e.Place()
}

// Clock is the clock at this place.
func (p Place) Clock() Clock { return Clock(binary.BigEndian.Uint64(p[:])) }

// ID is the id of the event at this place.
func (p Place) ID() ID { return ID(p[8:]) }

// Compare orders events as the room shows them.
func (e Event) Compare(o Event) int {
	a, b := e.Place(), o.Place()
	return bytes.Compare(a[:], b[:])
}

// Seal salts and signs a draft. The caller has set the team, person and times.
func Seal(key ed25519.PrivateKey, d Draft) (Event, error) {
	if d.err != nil {
		return Event{}, d.err
	}
	body := make([]byte, saltSize, saltSize+len(d.body))
	rand.Read(body)
	body = append(body, d.body...)
	d.Format, d.Device, d.Sum = Format, DeviceOf(key), sha256.Sum256(body)
	head, err := cbor.Marshal(d.Header)
	if err != nil {
		return Event{}, err
	}
	return Parse(Sealed{Head: head, Sig: ed25519.Sign(key, signed(head)), Body: body})
}

// Parse reads an event that was verified before, such as one from the store.
func Parse(s Sealed) (Event, error) {
	if len(s.Head) > MaxHeader || len(s.Body) > MaxBody {
		return Event{}, fmt.Errorf("an event's header may have %d KiB and its body %d KiB", MaxHeader>>10, MaxBody>>10)
	}
	e := Event{Sealed: s, ID: s.Hash()}
	if err := cbor.Unmarshal(s.Head, &e.Header); err != nil {
		return Event{}, fmt.Errorf("unreadable event header: %w", err)
	}
	switch {
	case e.Format != Format:
		return Event{}, fmt.Errorf("event format %d is not this version's", e.Format)
	case e.Clock <= 0 || e.Clock == math.MaxInt64 || e.Wall < 0 || e.Time().Year() > 9000:
		return Event{}, errors.New("an event's time is out of range")
	case e.Kind == "" || len(e.Parents) > MaxParents || len(e.Agent) > 4*MaxName:
		return Event{}, errors.New("an event's kind, parents or agent is out of range")
	case (e.Stream.Part == TeamRules) != e.Stream.Space.IsZero():
		return Event{}, errors.New("an event names no stream")
	}
	return e, nil
}

// Hash is the id of the event, if it is one.
func (s Sealed) Hash() ID { return sha256.Sum256(signed(s.Head)) }

func signed(head []byte) []byte { return slices.Concat([]byte(signDomain), head) }

package sync

import (
	"context"
	"errors"
	"fmt"
	"time"

	"github.com/coder/websocket"
	"github.com/fxamacker/cbor/v2"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/sync/invite"
	"teamroom/sync/reconcile"
)

// The protocol between daemons and its limits. Each WebSocket message is one
// frame in CBOR.
const (
	protocol = 1
	path     = "/teamroom"

	maxFrame = 1 << 20
	// fullFrame is where a sender stops adding events, so that the past never
	// holds up a live message for long.
	fullFrame = 128 << 10
	chunkSize = 256 << 10 // of a file
	maxList   = 8192      // elements in one array of a frame
	maxWant   = 256       // ids in one request or announcement

	handshakeTime = 10 * time.Second
	// A cut link reports nothing, so silence ends a connection. The daemon's other chores
	// recur at multiples of beatEvery, so that an idle one wakes once for them all.
	beatEvery  = 5 * time.Second
	silentTime = 10 * time.Second
	answerTime = 30 * time.Second
)

// frame has whichever fields apply. One with only Wall is a heartbeat.
type frame struct {
	Hello   *hello   `cbor:"1,keyasint,omitempty"`
	Proof   *proof   `cbor:"2,keyasint,omitempty"`
	Welcome *welcome `cbor:"3,keyasint,omitempty"`
	Refusal string   `cbor:"4,keyasint,omitempty"`

	// Push is events that the sender wrote, and Have the ids of others' that
	// it got. Nudge says that it has got too many to list.
	Push  []room.Sealed `cbor:"5,keyasint,omitempty"`
	Have  []room.ID     `cbor:"6,keyasint,omitempty"`
	Nudge bool          `cbor:"7,keyasint,omitempty"`

	Ask    *ask    `cbor:"8,keyasint,omitempty"`
	Answer *answer `cbor:"9,keyasint,omitempty"`

	// Links is the devices that the sender is connected to, itself included.
	Links []room.DeviceID `cbor:"10,keyasint,omitempty"`
	Notes *notes          `cbor:"11,keyasint,omitempty"`

	// Got is events of the receiver's that the sender now has on disk.
	Got []room.ID `cbor:"12,keyasint,omitempty"`
	// Farewell is the rules that put the receiver out of the team.
	Farewell []room.Sealed `cbor:"13,keyasint,omitempty"`
	Wall     int64         `cbor:"14,keyasint,omitempty"` // microseconds
	Direct   *direct       `cbor:"15,keyasint,omitempty"`

	Mail  *mailFrame `cbor:"20,keyasint,omitempty"`
	Files *fileNews  `cbor:"16,keyasint,omitempty"`
}

// hello opens a connection, from the dialler and then from the listener.
type hello struct {
	Protocol int           `cbor:"1,keyasint"`
	Team     room.ID       `cbor:"2,keyasint,omitzero"`
	Device   room.DeviceID `cbor:"3,keyasint"`
	Nonce    string        `cbor:"4,keyasint"`
	Wall     int64         `cbor:"5,keyasint"` // microseconds
	// Inviter stands for the team in a joiner's hello.
	Inviter invite.Identity `cbor:"6,keyasint,omitzero"`
	// Unknown asks the dialler for the rules that admit it.
	Unknown bool   `cbor:"7,keyasint,omitempty"`
	Version string `cbor:"8,keyasint,omitempty"`
}

// proof shows a device's key, by a signature over both hellos and both logins.
type proof struct {
	Sig   []byte        `cbor:"1,keyasint"`
	Rules []room.Sealed `cbor:"2,keyasint,omitempty"`
	// A joiner adds these, once the listener's proof has passed.
	Secret      invite.Secret `cbor:"3,keyasint,omitzero"`
	Countersign []byte        `cbor:"4,keyasint,omitempty"`
}

// welcome ends the handshake. A joiner gets the rules that admit it.
type welcome struct {
	Rules []room.Sealed `cbor:"1,keyasint,omitempty"`
}

// lane keeps requests for the past, for what was just said and for files apart.
// Each has one request under way at a time.
type lane uint8

const (
	pastLane lane = iota
	liveLane
	fileLane
	lanes
)

// ask is a request of one of four sorts.
type ask struct {
	Lane     lane                `cbor:"1,keyasint,omitempty"`
	Root     *room.Fingerprint   `cbor:"2,keyasint,omitempty"` // of all shared streams
	Question *reconcile.Question `cbor:"3,keyasint,omitempty"`
	Want     []room.ID           `cbor:"4,keyasint,omitempty"`
	File     *fileAsk            `cbor:"5,keyasint,omitempty"`
}

// fileAsk asks for a chunk of a file, by the message that names it.
type fileAsk struct {
	Message room.ID `cbor:"1,keyasint"`
	Index   uint8   `cbor:"2,keyasint,omitzero"`
	Offset  int64   `cbor:"3,keyasint,omitzero"`
	// Relay asks a peer that lacks it to get it from its writer, whom the asker
	// cannot reach.
	Relay bool `cbor:"4,keyasint,omitzero"`
	// Size is the most that is wanted, and marks a request that nobody waits for.
	Size int `cbor:"5,keyasint,omitzero"`
	// Check, with Size, asks for nothing unless the whole copy is sound.
	Check bool `cbor:"6,keyasint,omitzero"`
}

// fileNews is about requests that have a Size. A daemon that knows of those sends an empty one as it connects.
type fileNews struct {
	// Paused says that none is answered until the next news.
	Paused bool `cbor:"1,keyasint,omitzero"`
	// Offered is messages whose files the receiver asked for in vain, and may now get.
	Offered []room.ID `cbor:"2,keyasint,omitempty"`
}

type answer struct {
	Lane    lane             `cbor:"1,keyasint,omitempty"`
	Streams []streamPrint    `cbor:"2,keyasint,omitempty"` // unless the roots agree
	Ranges  reconcile.Answer `cbor:"3,keyasint,omitzero"`
	Events  []room.Sealed    `cbor:"4,keyasint,omitempty"`
	// Served is how many of the wanted ids were dealt with. One that is
	// forbidden is passed over just as one that is absent.
	Served int    `cbor:"5,keyasint,omitempty"`
	Same   bool   `cbor:"6,keyasint,omitempty"` // the roots agree
	Chunk  []byte `cbor:"7,keyasint,omitempty"`
	Coming bool   `cbor:"8,keyasint,omitempty"` // the file is being fetched
	// Count is how many events are in Streams.
	Count int `cbor:"9,keyasint,omitempty"`
}

type streamPrint struct {
	_      struct{} `cbor:",toarray"`
	Stream room.Stream
	Print  room.Fingerprint
}

// notes replaces all that the sender has told of one device's live state.
type notes struct {
	Device room.DeviceID `cbor:"1,keyasint"`
	Notes  []room.Sealed `cbor:"2,keyasint,omitempty"`
}

// wire carries frames. It may be written from many goroutines.
type wire struct {
	ws *websocket.Conn
}

func newWire(ws *websocket.Conn) wire {
	ws.SetReadLimit(maxFrame)
	return wire{ws}
}

func (w wire) close() { _ = w.ws.CloseNow() }

func (w wire) send(ctx context.Context, f frame) error {
	raw, err := cbor.Marshal(f)
	if err != nil {
		return err
	}
	return w.ws.Write(ctx, websocket.MessageBinary, raw)
}

// refusal is a peer's reason for ending a connection.
type refusal string

func (r refusal) Error() string { return string(r) }

var errMalformed = errors.New("the peer sent a malformed frame")

func (w wire) receive(ctx context.Context) (frame, error) {
	ctx, cancel := context.WithTimeout(ctx, silentTime)
	defer cancel()
	_, raw, err := w.ws.Read(ctx)
	if err != nil {
		return frame{}, fmt.Errorf("the connection was lost: %w", err)
	}
	f, err := decodeFrame(raw)
	if err == nil && f.Refusal != "" {
		err = refusal(text.Clip(f.Refusal, 300))
	}
	return f, err
}

func decodeFrame(raw []byte) (f frame, err error) {
	mode, err := cbor.DecOptions{MaxArrayElements: maxList}.DecMode()
	if err != nil {
		return frame{}, err
	}
	if mode.Unmarshal(raw, &f) != nil || f.Ask != nil && f.Ask.Lane >= lanes || f.Answer != nil && f.Answer.Lane >= lanes {
		return frame{}, errMalformed
	}
	return f, nil
}

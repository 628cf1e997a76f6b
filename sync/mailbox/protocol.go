package mailbox

import "teamroom/room"

// maxListed is the most names or numbers in one request or reply.
const maxListed = 2048

// Name is a sender's name for a letter. It is a keyed hash, which tells the mailbox nothing of what the letter holds.
type Name [16]byte

// Number is the mailbox's for a letter: the time at which it came, in microseconds. No two letters have the same.
type Number int64

// Request is what a Client asks of the mailbox. Its fields are carried out in this order.
type Request struct {
	// Withdraw takes back letters that the asker left, and Discard drops those that it has collected.
	Withdraw []Name   `cbor:"1,keyasint,omitempty"`
	Discard  []Number `cbor:"2,keyasint,omitempty"`
	Leave    []Piece  `cbor:"3,keyasint,omitempty"`
	// ListAfter asks for the names of the letters that the asker left, after a number.
	ListAfter *Number `cbor:"4,keyasint,omitempty"`
	// CollectAfter asks for the letters that are for the asker, after a number.
	CollectAfter *Number `cbor:"5,keyasint,omitempty"`
	// Read asks for the next piece of one of those.
	Read *Reading `cbor:"6,keyasint,omitempty"`
}

// Piece is an envelope, or a part of a large one. A sender's pieces come in order, and of one large envelope at a time.
type Piece struct {
	To     room.DeviceID `cbor:"1,keyasint"`
	Name   Name          `cbor:"2,keyasint"`
	Size   int64         `cbor:"3,keyasint"` // of the whole envelope
	Offset int64         `cbor:"4,keyasint,omitzero"`
	Data   []byte        `cbor:"5,keyasint"`
}

// Reading is a place in an envelope.
type Reading struct {
	Number Number `cbor:"1,keyasint"`
	Offset int64  `cbor:"2,keyasint,omitzero"`
	Size   int    `cbor:"3,keyasint"` // the most that is wanted
}

// Reply answers a Request.
type Reply struct {
	// Outcomes has one for each piece of Leave.
	Outcomes []Outcome `cbor:"1,keyasint,omitempty"`
	// Listed answers ListAfter, and Collected CollectAfter. Each is empty at the end.
	Listed    []Listed    `cbor:"2,keyasint,omitempty"`
	Collected []Collected `cbor:"3,keyasint,omitempty"`
	// Data answers Read. It is empty if the letter has gone.
	Data []byte `cbor:"4,keyasint,omitempty"`
}

// Outcome is what became of a piece.
type Outcome int

// The outcomes.
const (
	// Kept says that the piece was taken, and after the last that the envelope is on disk.
	Kept Outcome = iota + 1
	// Full says that the sender's quota or the disk has no room.
	Full
	// Refused says that the piece is malformed, or that one of the two devices may not use the mailbox.
	Refused
)

// Listed is a letter that the asker left.
type Listed struct {
	_      struct{} `cbor:",toarray"`
	Number Number
	Name   Name
}

// Collected is a letter for the asker. An envelope that is larger than a piece is left out, and takes Read.
type Collected struct {
	_        struct{} `cbor:",toarray"`
	Number   Number
	Size     int64
	Envelope []byte
}

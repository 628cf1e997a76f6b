package room

// Revision is the state of a branch, on the message that has its diff.
type Revision struct {
	Branch string `cbor:"1,keyasint"`
	// Base is the commit that the diff begins at, and Commit the branch's newest.
	Base   string `cbor:"2,keyasint"`
	Commit string `cbor:"3,keyasint"`
	// Before is the commit that the branch had before the turn, the update or the undo that made this one.
	Before string `cbor:"7,keyasint,omitempty"`
	// Files, Added and Removed count the files and the lines that the whole branch changes.
	Files   int `cbor:"4,keyasint,omitzero"`
	Added   int `cbor:"5,keyasint,omitzero"`
	Removed int `cbor:"6,keyasint,omitzero"`
	// ByHand says that the branch is its writer's own checkout of the thread's work, and no agent's.
	ByHand bool `cbor:"8,keyasint,omitzero"`
}

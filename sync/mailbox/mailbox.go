// Package mailbox carries private conversations between machines that are not on together.
//
// An admin makes one of their machines the mailbox (settings.go). Each other machine keeps a queue of what it wrote and
// another device is not known to have (queue.go). Its Client leaves each entry in the mailbox as a letter, signed and
// then encrypted to that device (envelope.go), and collects the letters that are for itself. A recipient answers with a
// receipt, which is a letter too. The mailbox keeps letters as files that it cannot read (box.go).
//
// Nothing depends on the mailbox's honesty or memory. An entry leaves the queue only by its recipient's word, and a letter
// that has gone missing is left again.
//
// protocol.go holds all that a Client and the mailbox say to each other. Package sync gives them the connection.
package mailbox

import (
	"time"

	"teamroom/room/blob"
	"teamroom/room/store"
)

// The limits.
const (
	// KeepFor is how long a letter waits in the mailbox, and an event in its writer's queue.
	KeepFor = 30 * 24 * time.Hour
	// MaxFileSize is that of the largest file that is carried.
	MaxFileSize = blob.MaxSmallSize
	// DefaultQuota is how many bytes of mail each person may have waiting.
	DefaultQuota = 500_000_000
	// MaxPiece is about the most mail in one frame, so that none holds up talk for long.
	MaxPiece = 64 << 10

	// maxEnvelope has room for the largest file.
	maxEnvelope = MaxFileSize + 64<<10
)

// Views returns the package's views. They come after that of package talk.
func Views() []store.View { return []store.View{settingsView(), queueView()} }

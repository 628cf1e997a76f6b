package notes

import (
	"time"

	"teamroom/room"
)

// Attempt is an agent's turn that was to write a call's notes.
type Attempt struct {
	Task  room.ID
	Asked time.Time
	// Running says that it has not ended, and that its machine can be reached.
	Running  bool
	Answered bool
}

// Progress is how the writing of a call's notes stands.
type Progress struct {
	// Newest is zero if no agent was asked yet.
	Newest Attempt
	// LastWords is when the last line of this machine's transcript was said, or zero if it has none.
	LastWords time.Time
	// Settling says that the call has only just ended, so its scribe may yet ask for the notes.
	Settling bool
}

// outdated reports whether the transcript has words that no notes know of.
func (p Progress) outdated() bool {
	return !p.LastWords.IsZero() && (!p.Newest.Answered || p.Newest.Asked.Before(p.LastWords))
}

// Step is what someone who wants a call's notes is to do next.
type Step int

// The steps. The last two end the wait.
const (
	// Began is AwaitWriter for an attempt that was not seen before.
	Began Step = iota
	AwaitWriter
	AwaitScribe
	AskForNotes
	Ready
	NotWritten
)

// Wait follows the writing of a call's notes for someone who wants them up to date. It waits for at most one writing.
type Wait struct {
	// Anew has them written even if nothing was said since the last.
	Anew bool

	awaited room.ID
}

// Next returns the step to take. It is called again after each change, until that is Ready or NotWritten.
func (w *Wait) Next(progress Progress) Step {
	switch {
	case progress.Newest.Running && progress.Newest.Task == w.awaited:
		return AwaitWriter
	case progress.Newest.Running:
		w.awaited = progress.Newest.Task
		return Began
	case !w.awaited.IsZero() && progress.Newest.Answered:
		return Ready
	case !w.awaited.IsZero():
		return NotWritten
	case progress.Settling:
		return AwaitScribe
	case w.Anew || progress.outdated():
		return AskForNotes
	}
	return Ready
}

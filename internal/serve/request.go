package serve

import (
	"bufio"
	"context"
	"encoding/json"
	"fmt"
	"path/filepath"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/room"
	"teamroom/room/store"
)

// progressGap is the least time between two words of progress.
const progressGap = time.Second

// Turn is the agent's turn that a request comes from.
type Turn interface {
	TeamID() room.ID
	// HasTools reports whether it is of a kind that may use teamroom's tools.
	HasTools() bool
	// WorkingDir returns the directory of one of its processes if that is in its worktree, and else the worktree.
	WorkingDir(dir string) string
}

// Request is one command being answered: who sent it, its key, and the way to reply.
type Request struct {
	api.Request
	// Context ends when the client hangs up or the daemon stops.
	Context context.Context
	// PID is the caller's process.
	PID int
	// InTurn is nil unless that process belongs to an agent's turn.
	InTurn Turn

	server       *Server
	team         *Team
	out          *bufio.Writer
	lastProgress time.Time
	gaveRow      bool
}

// reply queues a line. Lines are sent together at a flush or at the end, so a row never arrives without the word that
// the command is done. A failure to write shows at the flush.
func (r *Request) reply(line api.Reply) { _ = json.NewEncoder(r.out).Encode(line) }

// Flush sends what is queued. It fails if the client has gone.
func (r *Request) Flush() error { return r.out.Flush() }

// Hint queues words for the person who ran the command, which are no part of its result. Empty words are left out.
func (r *Request) Hint(words string) {
	if words != "" {
		r.reply(api.Reply{Hint: words})
	}
}

// Hintf is Hint with a format.
func (r *Request) Hintf(format string, args ...any) { r.Hint(fmt.Sprintf(format, args...)) }

// Progressf sends a hint about a long job at once, but at most one a second.
func (r *Request) Progressf(format string, args ...any) {
	if time.Since(r.lastProgress) < progressGap {
		return
	}
	r.lastProgress = time.Now()
	r.Hintf(format, args...)
	_ = r.Flush() // the job stops by its context if the client has gone
}

// Checkpoint gives the client the position from which to take a stream up again after a restart.
func (r *Request) Checkpoint(position store.Seq) { r.reply(api.Reply{Resume: uint64(position)}) }

// Confirm fails with a question, unless the caller has said yes to that very one. Any preview is shown above it, and
// if that has changed by the time of the yes, the question is asked again.
// Within a transaction it comes after the writes, so that only what would work is asked.
func (r *Request) Confirm(question string, preview ...string) error {
	id := api.NewQuestionID(question, preview...)
	if r.Agreed(id) {
		return nil
	}
	for _, part := range preview {
		r.Hint(part + "\n")
	}
	return api.Question{ID: id, Text: question}
}

// Confirmf is Confirm with a format, and no preview.
func (r *Request) Confirmf(format string, args ...any) error {
	return r.Confirm(fmt.Sprintf(format, args...))
}

// Change runs change in a transaction, unless an event was written with the request's key before.
// If it succeeds, the words that it returns are given as a hint.
func (r *Request) Change(st *store.Store, change func(*store.Tx) (hint string, err error)) error {
	var hint string
	err := st.Update(func(tx *store.Tx) (err error) {
		if _, written := tx.Written(r.Key); written {
			return nil
		}
		hint, err = change(tx)
		return err
	})
	if err != nil {
		return err
	}
	r.Hint(hint)
	return nil
}

// Watch calls look now and after every change, and each time sends what it queued.
func (r *Request) Watch(look func() (done bool, err error)) error {
	return r.server.Changed.Until(r.Context, func() (bool, error) {
		done, err := look()
		if done || err != nil {
			return done, err
		}
		return false, r.Flush()
	})
}

// Relay gives all that comes on a channel, until the caller goes.
func Relay[T any](r *Request, from <-chan T, give func(T)) error {
	for {
		if err := r.Flush(); err != nil {
			return err
		}
		select {
		case next := <-from:
			give(next)
		case <-r.Context.Done():
			return r.Context.Err()
		}
	}
}

// Path makes a path that the caller typed absolute.
func (r *Request) Path(typed string) string {
	path := proc.ExpandHome(typed, r.server.UserHome)
	if filepath.IsAbs(path) {
		return filepath.Clean(path)
	}
	return filepath.Join(r.Dir, path)
}

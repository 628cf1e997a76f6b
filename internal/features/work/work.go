// Package work shows the turns that agents have taken and what those made, and lets the owner take it: by landing a
// branch in their checkout, or by a pull request. A thread's work is an agent's branch or a team goal's result.
//
// The rules are in the packages agents, agents/workspace and huddle/goal.
package work

import (
	"errors"
	"log/slog"

	"teamroom/agents"
	"teamroom/agents/pull"
	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/huddle/goal"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Deps is what the feature uses.
type Deps struct {
	Store       *store.Store
	Agents      *agents.Agents
	Goals       *goal.Goals
	Pulls       *pull.Requests
	Drivers     *roster.Drivers
	Git         git.Runner
	Asker       post.Asker
	Attachments post.Attachments
	// Program is teamroom's own, and State its folder.
	Program, State string
	Log            *slog.Logger
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Queue, func(*serve.Request, api.None) ([]api.Queued, error) { return store.Read(d.Store, queueRows) })
	serve.Do(r, api.Cancel, d.cancel)
	serve.List(r, api.Trace, d.trace)
	serve.List(r, api.Log, d.log)
	serve.List(r, api.Touched, d.files)
	serve.One(r, api.ShowFile, d.showFile)
	serve.One(r, api.Shell, d.shell)
	serve.Do(r, api.Land, d.land)
	d.registerPullRequests(r)
	d.registerMoves(r)
	d.registerTakingOver(r)

	r.AddSheet(api.TraceSheet, serve.OnChange, serve.InTx(d.traceSheet))
	r.AddSheet(api.TouchedSheet, serve.Never, d.filesSheet)
	r.AddSheet(api.TouchedFileSheet, serve.OnChange, fileSheet)
	r.Menu(api.OpenSheet).AddAt(30, "work", serve.InTx(addWorkOfMessage))
	r.Status.AddAt(10, "queue", func(_ *serve.Request, report *api.Report) (err error) {
		report.Queue, err = store.Read(d.Store, queueRows)
		return err
	})
}

// findMessage finds the message with an id, or with none the first of the thread that the caller has open.
func (d Deps) findMessage(req *serve.Request, id string) (message talk.Message, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		message, err = caller.InThread(req, tx, id)
		return err
	})
	return message, err
}

// refuseIfDiscarded fails if the work in the thread that findMessage finds is discarded.
func (d Deps) refuseIfDiscarded(req *serve.Request, id string) error {
	// What else is wrong with the id or the thread is said by what follows.
	piece, _ := d.findPiece(req, id)
	if piece.State == work.Discarded {
		return errors.New("that work is discarded; `undo` gets it back for a week")
	}
	return nil
}

// threadWork is the work of one of this machine's agents, with the message by which the caller named its thread.
type threadWork struct {
	workspace.Work
	message talk.Message
	// commit is the thread's newest, if the tree was chosen for having that.
	commit string
}

// findWork returns the work in the thread of the message that findMessage finds.
func (d Deps) findWork(req *serve.Request, id string) (work threadWork, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		work.message, err = caller.InThread(req, tx, id)
		if err != nil {
			return err
		}
		work.Work, err = d.Agents.WorkIn(tx, work.message.Event)
		return err
	})
	return work, err
}

// notify tells a message's thread what the owner has done about its work.
func (d Deps) notify(req *serve.Request, message talk.Message, notice room.Message) error {
	notice.Notice = true
	draft := room.Said.Draft(room.Header{Stream: message.Stream, Thread: message.Root()}, notice).Keyed(req.Key)
	draft.Insist = true // it is done, whatever the space's rules
	_, err := d.Store.Write(draft)
	return err
}

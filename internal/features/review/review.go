// Package review shows what a thread's work changes, takes comments on its lines, and sends those to its agent.
//
// It works from the diffs that the thread's messages carry, so a reviewer needs no checkout. The rules are in the packages
// agents/work and base/diff.
package review

import (
	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Deps is what the feature uses.
type Deps struct {
	Store       *store.Store
	Agents      *agents.Agents
	Asker       post.Asker
	Attachments post.Attachments
	Git         git.Runner
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.Diff, d.diff)
	serve.One(r, api.Review, d.askAgent)
	serve.List(r, api.AddComment, d.comment)
	serve.One(r, api.Fix, d.fix)
	serve.Stream(r, api.WatchReview, d.watch)
	serve.Do(r, api.MarkViewed, d.markViewed)
	serve.One(r, api.ReviewedFile, d.wholeFile)
}

func threadOf(message talk.Message) talk.Where {
	return talk.Where{Space: message.Stream.Space, Thread: message.Root()}
}

// askAgent has an agent judge a thread's branch.
func (d Deps) askAgent(req *serve.Request, in api.ReviewInput) (api.Sent, error) {
	agent, err := caller.FindAgent(req, d.Store, d.Agents, in.Agent)
	if err != nil {
		return api.Sent{}, err
	}
	var request room.Event
	err = d.Store.Update(func(tx *store.Tx) error {
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return err
		}
		piece, _ := work.Of(tx, threadOf(message)) // with none there is no branch either
		request, err = agents.AskForReview(tx, req.Key, message.Event, agent, piece.Branch.Revision, piece.Branch.Bundles)
		return err
	})
	if err != nil {
		return api.Sent{}, err
	}
	d.Asker.WarnIfAway(req, request, agent)
	return rows.Sent(d.Store.Rules(), request), nil
}

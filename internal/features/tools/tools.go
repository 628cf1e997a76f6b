// Package tools is an agent's way into the room: the MCP tools that read, search and post (this file), ask someone and wait
// for the answer (ask.go), and list who can be asked (list.go). caller.Access holds each to what its agent may see.
package tools

import (
	"errors"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/presence"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/search"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// An agent is given usualQuotes messages at once, and at most maxQuotes if it asks for more.
const (
	usualQuotes = 30
	maxQuotes   = 200
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Search   *search.Index
	Agents   *agents.Agents
	Presence *presence.Presence
	Places   caller.Places
	Access   caller.Access
	// AtWork lists the coding sessions that have lately said what they are doing in a space.
	AtWork func(room.SpaceID) []ledger.Beat
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.ToolRead, d.read)
	serve.List(r, api.ToolSearch, d.search)
	serve.List(r, api.ToolPost, d.post)
	serve.One(r, api.ToolAsk, d.ask)
	serve.One(r, api.ToolTask, d.awaitTask)
	serve.List(r, api.ToolList, d.list)
}

func (d Deps) read(req *serve.Request, in api.ToolReadInput) (quotes []api.Quote, err error) {
	count := usualQuotes
	if in.Last != nil {
		count = max(1, min(*in.Last, maxQuotes))
	}
	err = d.Store.View(func(tx *store.Tx) error {
		where, err := d.Access.Where(req, tx, api.Where{Space: in.Space, Thread: in.Thread})
		if err != nil {
			return err
		}
		if root, isThread := talk.RootOf(tx, where); isThread {
			quotes = rows.Quotes(tx, root)
		}
		page, _ := talk.Page(tx, where, nil, count)
		quotes = append(quotes, rows.Quotes(tx, page...)...)
		return nil
	})
	return quotes, err
}

func (d Deps) search(req *serve.Request, in api.ToolSearchInput) (quotes []api.Quote, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		visible := d.Access.Visible(req, tx)
		if len(visible) == 0 {
			return caller.ErrNoSpace
		}
		found, err := caller.Search(req, tx, d.Search, visible, in.Query, usualQuotes)
		if err != nil {
			return err
		}
		quotes = rows.Quotes(tx, found...)
		return nil
	})
	return quotes, err
}

func (d Deps) post(req *serve.Request, in api.ToolPostInput) (quotes []api.Quote, err error) {
	var (
		where talk.Where
		// otherSpace names where the post goes, if that is not the agent's own space.
		otherSpace string
	)
	err = d.Store.View(func(tx *store.Tx) (err error) {
		where, err = d.postPlace(req, tx, api.Where{Space: in.Space, Thread: in.Thread})
		if err != nil {
			return err
		}
		if where.Space != d.Access.OwnSpace(req, tx) {
			otherSpace = spaces.Label(tx, where.Space)
		}
		return checkAgentsText(req, in.Text)
	})
	if err != nil {
		return nil, err
	}
	if otherSpace != "" {
		if err := d.Access.Permit(req, driver.Permission{Tool: "a post", Title: "Post in " + otherSpace, Detail: in.Text}); err != nil {
			return nil, err
		}
	}

	err = d.Store.Update(func(tx *store.Tx) error {
		posted, err := d.Agents.Post(tx, caller.Agent(req), where, in.Text, req.Key)
		if err != nil {
			return err
		}
		message, _ := talk.Get(tx, posted.ID)
		quotes = rows.Quotes(tx, message)
		return nil
	})
	return quotes, err
}

// postPlace finds where a post goes. A turn that names no place posts in its own thread. An agent that works for the owner
// may name a space that it does not see, but no such direct conversation.
func (d Deps) postPlace(req *serve.Request, tx *store.Tx, flags api.Where) (talk.Where, error) {
	where, err := d.Access.Where(req, tx, flags)
	if errors.Is(err, caller.ErrUnseen) && !caller.IsLent(req) {
		unseen, unknown := d.Places.Where(req, tx, flags)
		if unknown != nil || tx.Rules().Space(unseen.Space).Direct != nil {
			return talk.Where{}, err
		}
		where = unseen
	} else if err != nil {
		return talk.Where{}, err
	}
	turn := caller.Turn(req)
	if turn != nil && flags == (api.Where{}) && where.Space == d.Access.OwnSpace(req, tx) {
		where.Thread = turn.Ask.Root()
	}
	return where, nil
}

// checkAgentsText refuses a text that cannot be a message, and a caller that is no agent.
func checkAgentsText(req *serve.Request, text string) error {
	if err := room.CheckText(text); err != nil {
		return err
	}
	if caller.Agent(req) == "" {
		return errors.New("that is for agents; `teamroom say` and `teamroom ask` are yours")
	}
	return nil
}

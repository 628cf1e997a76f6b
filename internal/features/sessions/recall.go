package sessions

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"
	"time"

	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// recallTime is how far back `recall` looks.
	recallTime = 14 * 24 * time.Hour
	// A search takes the newest maxSearched messages, and gives the newest maxRecalled entries, each cut to recalledWidth.
	maxSearched   = 200
	maxRecalled   = 20
	recalledWidth = 200
	// turnIDBase is the base in which a turn's time is written in its id, which is SESSION@TIME.
	turnIDBase = 36
)

// recallScope is what one `recall` may find.
type recallScope struct {
	// spaces are those that the caller sees. A coding session counts if it is in the folder of one, or if everywhere is set.
	spaces     []rules.Space
	everywhere bool
	since      time.Time
}

func (s recallScope) has(id room.SpaceID) bool {
	return slices.ContainsFunc(s.spaces, func(space rules.Space) bool { return space.ID == id })
}

// recall searches the spaces that the caller sees, and the coding sessions in their folders.
func (d Deps) recall(req *serve.Request, in api.RecallInput) ([]api.Memory, error) {
	if caller.IsLent(req) {
		return nil, errors.New("recall is for your owner's own turns")
	}
	if (in.Query == "") == (in.Open == "") {
		return nil, api.UsageError("give either words, or --open with an entry's id")
	}
	if in.Everywhere && caller.Agent(req) != "" {
		return nil, errors.New("an agent recalls only its project; its owner can run `teamroom recall --everywhere`")
	}
	visible, err := store.Read(d.Store, func(tx *store.Tx) []rules.Space { return d.Access.Visible(req, tx) })
	if err != nil {
		return nil, err
	}

	scope := recallScope{spaces: visible, everywhere: in.Everywhere, since: time.Now().Add(-recallTime)}
	if in.Open != "" {
		return d.openMemory(req, scope, in.Open)
	}
	return d.searchMemories(req, scope, in.Query)
}

// searchMemories returns the start of each of the newest turns and messages that have all the words of a query.
func (d Deps) searchMemories(req *serve.Request, scope recallScope, query string) ([]api.Memory, error) {
	wanted := strings.Fields(strings.ToLower(strings.ReplaceAll(query, `"`, "")))
	found := d.recallTurns(req, scope, "", func(_, words string) bool {
		lower := strings.ToLower(words)
		return !slices.ContainsFunc(wanted, func(word string) bool { return !strings.Contains(lower, word) })
	})
	err := d.Store.View(func(tx *store.Tx) error {
		messages, err := caller.Search(req, tx, d.Search, scope.spaces, query, maxSearched)
		found = append(found, messageMemories(tx, scope, messages...)...)
		return err
	})
	if err != nil {
		return nil, err
	}
	if len(found) == 0 {
		req.Hint("Your last 14 days have nothing with those words.")
	}

	found = newestMemories(found)
	for i := range found {
		found[i].Text = text.Clip(found[i].Text, recalledWidth)
	}
	return found, nil
}

// openMemory returns all of the turn or the message with an id.
func (d Deps) openMemory(req *serve.Request, scope recallScope, id string) ([]api.Memory, error) {
	var found []api.Memory
	if session, wantedTime, isTurn := strings.Cut(id, "@"); isTurn {
		found = d.recallTurns(req, scope, session, func(turnTime, _ string) bool { return turnTime == wantedTime })
	}
	err := d.Store.View(func(tx *store.Tx) error {
		message, missing := talk.Find(tx, id)
		if missing == nil && message.Shown() && scope.has(message.Stream.Space) {
			found = append(found, messageMemories(tx, scope, message)...)
		}
		return nil
	})
	if len(found) == 0 {
		return nil, fmt.Errorf("your last 14 days have no entry %.30q", id)
	}
	return newestMemories(found), err
}

// recallTurns returns the turns that match, of the session with an id or with the empty id of all.
func (d Deps) recallTurns(req *serve.Request, scope recallScope, session string, matches func(turnTime, words string) bool) []api.Memory {
	covers := func(dir string) bool { return scope.everywhere || slices.ContainsFunc(d.spacesAt(dir), scope.has) }
	var found []api.Memory
	d.Local.Recall(scope.since, session, covers, func(card sessions.Card, turn sessions.Turn) bool {
		turnTime := strconv.FormatInt(turn.Time.UnixMilli(), turnIDBase)
		words := turnRow(turn).String()
		if matches(turnTime, words) {
			found = append(found, api.Memory{
				ID: sessions.Short(card.ID) + "@" + turnTime, Time: turn.Time, Where: card.Agent + " in " + card.Folder, Text: strings.TrimSpace(words),
			})
		}
		return req.Context.Err() == nil
	})
	return found
}

// messageMemories returns those of some messages that are recent enough.
func messageMemories(tx *store.Tx, scope recallScope, messages ...talk.Message) []api.Memory {
	var memories []api.Memory
	for _, message := range messages {
		if message.Said().After(scope.since) {
			where := message.Author(tx.Rules()) + " in " + spaces.Label(tx, message.Stream.Space)
			memories = append(memories, api.Memory{ID: message.ID.Short(), Time: message.Said(), Where: where, Text: message.Text})
		}
	}
	return memories
}

// newestMemories returns up to maxRecalled, the newest first.
func newestMemories(all []api.Memory) []api.Memory {
	slices.SortFunc(all, func(a, b api.Memory) int { return b.Time.Compare(a.Time) })
	return all[:min(len(all), maxRecalled)]
}

package goal

import (
	"errors"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A request for code, to your own agent where it has no folder, becomes a goal where it has.

// unmoved holds those that wait for your word on where.
var unmoved = store.NewTable[room.ID]("goals.unmoved")

// move does that, or leaves it to a card if there is a choice or the request is in a private place.
func (gs *Goals) move(tx *store.Tx, request talk.Message) string {
	if projects := workspace.ProjectSpaces(tx); len(projects) == 1 && !tx.Rules().Space(request.Stream.Space).Private {
		if said, err := gs.moveTo(tx, request, projects[0].ID, room.Request{Plan: request.Request.Plan}); err == nil {
			return said
		}
	}
	unmoved.Put(tx, request.ID[:], request.ID)
	return "That needs the project, which I do not have here. You can make it a goal in the project's space: on the card, or with `teamroom promote " + request.ID.Short() + " SPACE`."
}

var addressed = lazyregexp.New(`^\s*@\S+\s+`)

// moveTo makes a goal of a request of yours, and returns the words that link to it. With no space it only takes the card away.
func (gs *Goals) moveTo(tx *store.Tx, request talk.Message, to room.SpaceID, how room.Request) (string, error) {
	if request.Person != tx.Me().ID || request.Agent != "" {
		return "", errors.New("only a message of your own can be made a goal")
	}
	if unmoved.Delete(tx, request.ID[:]); to.IsZero() {
		return "", nil
	}
	words := strings.TrimSpace(addressed.ReplaceAllString(request.Text, ""))
	e, err := gs.ask(tx, to, "@team goal: "+words, how, "move "+request.ID.String())
	return "That needs the project, so it is now a goal in " + tx.Rules().Label(to, tx.Me().ID) + ": " + room.LinkToThread(e.ID), err
}

// Promote makes a goal of a request of the owner's, and links to it in the request's thread, once for a key.
// It returns the words of that link. With no space it only takes the request from those that wait.
func (gs *Goals) Promote(tx *store.Tx, request talk.Message, to room.SpaceID, how room.Request, key string) (string, error) {
	link, err := gs.moveTo(tx, request, to, how)
	if err != nil || link == "" {
		return "", err
	}
	header := room.Header{Stream: request.Stream, Thread: request.Root()}
	_, err = tx.Write(room.Said.Draft(header, room.Message{Text: link, Notice: true}).Keyed(key))
	return link, err
}

// Unmoved returns the requests that wait for the owner to say where they are to be goals.
func Unmoved(tx *store.Tx) []talk.Message {
	var requests []talk.Message
	for _, id := range unmoved.All(tx) {
		if request, found := talk.Get(tx, id); found && request.Shown() {
			requests = append(requests, request)
		}
	}
	return requests
}

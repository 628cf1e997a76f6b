package goal

import (
	"errors"
	"regexp"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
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
		if said, err := gs.Move(tx, request, projects[0].ID); err == nil {
			return said
		}
	}
	unmoved.Put(tx, request.ID[:], request.ID)
	return "That needs the project, which I do not have here. You can make it a goal in the project's space: on the card, or with `teamroom promote " + request.ID.Short() + " SPACE`."
}

var addressed = regexp.MustCompile(`^\s*@\S+\s+`)

// Move makes a goal of a request of yours, and returns the words that link to it. With no space it only takes the card away.
func (gs *Goals) Move(tx *store.Tx, request talk.Message, to room.SpaceID) (string, error) {
	if request.Person != tx.Me().ID || request.Agent != "" {
		return "", errors.New("only a message of your own can be made a goal")
	}
	if unmoved.Delete(tx, request.ID[:]); to.IsZero() {
		return "", nil
	}
	words := strings.TrimSpace(addressed.ReplaceAllString(request.Text, ""))
	e, err := gs.options.Say(tx, talk.Where{Space: to}, room.Message{Text: "@team goal: " + words}, "move "+request.ID.String())
	return "That needs the project, so it is now a goal in " + tx.Rules().Label(to, tx.Me().ID) + ": " + room.LinkToThread(e.ID), err
}

// Unmoved returns a card for each request that waits for your word.
func Unmoved(tx *store.Tx) (cards []room.Card) {
	for _, id := range unmoved.All(tx) {
		request, ok := talk.Get(tx, id)
		if !ok || !request.Shown() {
			continue
		}
		card := room.Card{
			ID: "move " + id.Short(), Space: request.Stream.Space, Thread: request.Root(), Waiting: true,
			Title: "Make it a goal?", Body: text.Clip(request.Text, 500), Note: "Everyone in that space will read it.",
		}
		projects := workspace.ProjectSpaces(tx)
		for _, space := range projects[:min(len(projects), 8)] {
			card.Actions = append(card.Actions, room.Action{Label: "In #" + space.Name, Command: "promote", Args: []string{id.String(), space.ID.String()}})
		}
		card.Actions = append(card.Actions, room.Action{Label: "No", Command: "promote", Args: []string{id.String(), "none"}, Declines: true})
		cards = append(cards, card)
	}
	return cards
}

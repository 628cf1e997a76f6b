// Package polls lets people ask a question with fixed answers, and vote. The rules are in room/poll.
package polls

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/poll"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Sender post.Sender
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.One(r, api.NewPoll, d.ask)
	serve.Do(r, api.Vote, d.vote)
	r.Menu(api.OpenSheet).AddAt(10, "a poll's answers", serve.InTx(addAnswers))
}

func (d Deps) ask(req *serve.Request, in api.PollInput) (api.Sent, error) {
	message, err := poll.Parse(in.Text)
	if err != nil {
		return api.Sent{}, err
	}
	return d.Sender.Post(req, post.Message{To: in.Where, Message: message})
}

func (d Deps) vote(req *serve.Request, in api.VoteInput) error {
	return compose.Mark(d.Store, req.Key, in.ID, func(tx *store.Tx, message talk.Message, header room.Header) (room.Draft, error) {
		vote, err := poll.Vote(message, tx.Me().ID, in.Answer)
		return room.Voted.Draft(header, vote), err
	})
}

// addAnswers makes the sheet that opens a poll into its ballot.
func addAnswers(sheet *serve.Sheet, tx *store.Tx) error {
	message, err := talk.Find(tx, sheet.Of)
	if err != nil || message.Poll == nil {
		return err
	}
	sheet.Title = "Vote: " + message.Text
	for i, answer := range rows.Message(tx, message).Poll.Options {
		isMine := slices.Contains(answer.Votes, tx.Me().Handle)
		sheet.Rows = append(sheet.Rows, api.SheetRow{
			Label: fmt.Sprintf("%s%d. %s", text.When(isMine, "✓ "), i+1, answer.Text),
			Value: strings.Join(answer.Votes, ", "),
			Do:    api.Vote.Action(api.VoteInput{MessageInput: api.MessageInput{ID: sheet.Of}, Answer: fmt.Sprint("#", i+1)}),
			Stay:  message.Poll.Multi,
		})
	}
	return nil
}

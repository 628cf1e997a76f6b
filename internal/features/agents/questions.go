package agents

import (
	"errors"
	"strconv"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A card repeats its question or plan. All cards go to a TUI at each change, so only the
// newest few have up to maxOnNewCard bytes of it, and the others maxOnOldCard. The thread has all of it.
const (
	newCards                   = 3
	maxOnNewCard, maxOnOldCard = 16 << 10, 1 << 10
)

func (d Deps) registerQuestions(r *serve.Registry) {
	serve.One(r, api.Approve, d.approve)
	r.Cards.AddAt(25, "questions", d.questionCards)
}

func (d Deps) approve(req *serve.Request, in api.ThreadInput) (api.Sent, error) {
	var approval post.Message
	err := d.Store.View(func(tx *store.Tx) error {
		if _, sentBefore := tx.Written(req.Key); sentBefore {
			// The plan no longer waits. Nothing is written again, so any text does.
			approval.Text = "."
			return nil
		}
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return err
		}
		plan, err := agents.OpenPlan(tx, message.Event)
		if err != nil {
			return err
		}
		approval = post.Message{To: api.Where{Thread: plan.Event.ID.String()}, Message: plan.Approval(tx)}
		return nil
	})
	if errors.Is(err, agents.ErrNoPlan) {
		return d.approveWork(req, in.ID)
	}
	if err != nil {
		return api.Sent{}, err
	}
	return d.Asker.Sender.Post(req, approval)
}

// approveWork marks a thread's changes as approved. If the id is that of a message with a diff, that must be the newest.
func (d Deps) approveWork(req *serve.Request, id string) (sent api.Sent, err error) {
	err = req.Change(d.Store, func(tx *store.Tx) (string, error) {
		message, err := caller.InThread(req, tx, id)
		if err != nil {
			return "", err
		}
		piece, _ := work.Of(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()})
		if piece.State == work.Landed {
			return "", errors.New("that work has landed already")
		}
		if !piece.HasChanges() {
			return "", agents.ErrNoPlan
		}
		if message.Revision != nil && message.Revision.Commit != piece.Branch.Commit {
			return "", errors.New("the work has moved on since that message; look at it again")
		}
		notice, err := work.Approve(tx, piece, req.Key)
		sent = rows.Sent(tx.Rules(), notice)
		return "You approved these changes.", err
	})
	return sent, err
}

// questionCards returns one for each question and plan that waits for the owner's answer, whoever's agent asks.
func (d Deps) questionCards() []room.Card {
	// A failed read shows no card until the next change. The question's message is in its thread all the same.
	return store.ReadOr(d.Store, nil, func(tx *store.Tx) (cards []room.Card) {
		questions := agents.QuestionsForYou(tx)
		for i, question := range questions {
			message, found := talk.Get(tx, question.Event.ID)
			if !found {
				continue
			}
			most := maxOnOldCard
			if i >= len(questions)-newCards {
				most = maxOnNewCard
			}
			words := question.WithoutOptions(message.Text)
			if len(words) > most {
				words = text.Head(words, most) + "…\n\nThe thread has all of it."
			}
			cards = append(cards, questionCard(question, roster.NameOf(tx.Rules(), question.Agent), words))
		}
		return cards
	})
}

func questionCard(question agents.Question, agent, words string) room.Card {
	id := question.Event.ID.String()
	reply := func(words string) room.Action {
		return api.Say.Action(api.SayInput{Where: api.Where{Thread: id}, Text: words})
	}
	inWords := func(prompt, label string) room.Action {
		action := api.Prompt{Question: prompt}.For(reply(api.Asked)).Labelled(label)
		action.Declines = true
		return action
	}
	card := room.Card{
		ID: question.Event.ID.Short(), Space: question.Event.Stream.Space, Thread: question.Event.Root(),
		Markdown: words, Waiting: true, Notified: true, Skimmable: true,
	}
	if question.Plan {
		card.Title = agent + " has a plan"
		card.Note = "Nothing is edited until you approve it."
		card.Actions = []room.Action{
			api.Approve.Action(api.ThreadInput{ID: id}).Labelled("Approve"),
			inWords("What should change?", "Ask for changes…"),
		}
	} else {
		card.Title = agent + " has a question"
		for i, label := range question.Options {
			option := reply(strconv.Itoa(i + 1)).Labelled(text.Line(label))
			option.Combines = question.Multiple
			if i < len(question.Descriptions) {
				option.Detail = text.Line(question.Descriptions[i])
			}
			card.Actions = append(card.Actions, option)
		}
		card.Actions = append(card.Actions, inWords("Your answer", "Answer in words…"))
	}
	dismiss := api.Stop.Action(api.ThreadInput{ID: id}).Labelled("Stop")
	dismiss.Declines = true
	card.Actions = append(card.Actions, dismiss)
	return card
}

// dismissQuestions closes those of a thread's questions and plans that you could answer, and counts them.
func dismissQuestions(req *serve.Request, tx *store.Tx, message room.Event) (int, error) {
	dismissed := 0
	for _, question := range agents.QuestionsIn(tx, talk.Where{Space: message.Stream.Space, Thread: message.Root()}) {
		if !question.IsFor(tx.Me().ID) {
			continue
		}
		if err := agents.Dismiss(tx, question); err != nil {
			return 0, err
		}
		dismissed++
		name := roster.NameOf(tx.Rules(), question.Agent)
		tx.After(func() { req.Hintf("%s no longer waits for an answer.", name) })
	}
	return dismissed, nil
}

package specialists

import (
	"cmp"

	"teamroom/agents/specialist"
	"teamroom/huddle/rituals"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxReason is the most characters that a card shows of why a soul should change.
const maxReason = 400

func (d Deps) registerImprovement(r *serve.Registry) {
	serve.One(r, api.Retro, d.retro)
	serve.List(r, api.Compact, d.compact)
	serve.List(r, api.Changes, d.listChanges)
	serve.Do(r, api.Accept, d.accept)
	serve.Do(r, api.Reject, d.reject)
	serve.One(r, api.Correct, d.correct)
	r.Cards.AddAt(50, "specialists' changes", func() []room.Card { return store.ReadOr(d.Store, nil, changeCards) })
	r.SendHooks.AddAt(compose.ReadReplies, "correction", specialist.CorrectionHook)
}

func (d Deps) askFor(req *serve.Request, improvement rituals.Improvement, in api.WhomInput) (api.Sent, error) {
	d.refresh()
	return d.Sender.AskSpace(req, in.InSpace, func(tx *store.Tx, space room.SpaceID) (room.Event, error) {
		return improvement.Ask(tx, space, in.Name, req.Key)
	})
}

func (d Deps) retro(req *serve.Request, in api.WhomInput) (api.Sent, error) {
	return d.askFor(req, rituals.Retro, in)
}

func (d Deps) compact(req *serve.Request, in api.CompactInput) ([]api.Sent, error) {
	if in.Restore != "" {
		return nil, d.restore(req, in)
	}
	sent, err := d.askFor(req, rituals.Compaction, in.WhomInput)
	return []api.Sent{sent}, err
}

// restore gets back the sources of some specialists' summaries. A failure for one does not stop the rest, and the first is returned.
func (d Deps) restore(req *serve.Request, in api.CompactInput) error {
	space, err := d.Places.ReadSpace(req, d.Store, in.Space)
	if err != nil {
		return err
	}
	var own []room.Mention
	failure := d.Store.View(func(tx *store.Tx) (err error) {
		own, err = rituals.FindOwn(tx, space.ID, in.Name)
		return err
	})
	for _, agent := range own {
		restored, err := d.Staff.Restore(space.ID, agent.Agent, in.Restore)
		failure = cmp.Or(failure, err)
		if restored > 0 {
			req.Hintf("%s has %s back.", agent.Agent, text.Count(restored, "file", "files"))
		}
	}
	return failure
}

func (d Deps) listChanges(*serve.Request, api.None) ([]api.SoulChange, error) {
	return store.Read(d.Store, func(tx *store.Tx) []api.SoulChange {
		var changes []api.SoulChange
		for _, proposal := range specialist.Proposals(tx) {
			changes = append(changes, api.SoulChange{
				ID: proposal.ID, Specialist: proposal.Name, Thread: proposal.Thread, Why: proposal.Change.Why, Diff: proposal.Diff(),
			})
		}
		return changes
	})
}

func (d Deps) accept(req *serve.Request, in api.ApprovalInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		proposal, err := d.Staff.Accept(tx, in.ID)
		return proposal.Name + "'s soul is changed.", err
	})
}

func (d Deps) reject(req *serve.Request, in api.ApprovalInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		proposal, err := specialist.Dismiss(tx, in.ID)
		return proposal.Name + "'s soul stays as it is.", err
	})
}

func changeCards(tx *store.Tx) []room.Card {
	var cards []room.Card
	for _, proposal := range specialist.Proposals(tx) {
		id := api.ApprovalInput{ID: proposal.ID}
		reject := api.Reject.Action(id).Labelled("Reject")
		reject.Declines = true
		cards = append(cards, room.Card{
			ID:      proposal.ID,
			Space:   proposal.Space,
			Thread:  proposal.Thread,
			Title:   "Change " + proposal.Name + "'s soul?",
			Body:    proposal.Diff(),
			Note:    text.Clip(proposal.Change.Why, maxReason),
			Waiting: true,
			Diff:    true,
			Actions: []room.Action{api.Accept.Action(id).Labelled("Accept"), reject},
		})
	}
	return cards
}

func (d Deps) correct(req *serve.Request, in api.CorrectInput) (api.Sent, error) {
	var correction room.Event
	err := req.Change(d.Store, func(tx *store.Tx) (string, error) {
		message, err := caller.InThread(req, tx, in.Thread)
		if err != nil {
			return "", err
		}
		if err := room.CheckText(in.Text); err != nil {
			return "", err
		}
		thread := talk.Where{Space: message.Stream.Space, Thread: message.Root()}
		correction, err = specialist.Correct(tx, d.Composer, thread, in.Text, req.Key)
		return "", err
	})
	if err != nil {
		return api.Sent{}, err
	}
	return rows.Sent(d.Store.Rules(), correction), nil
}

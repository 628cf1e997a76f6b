package agents

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// AnswerFile holds an answer that is too long for a message, which has its start.
	AnswerFile = "answer.md"
	maxLead    = 4 << 10
)

// report commits what the turn left, and posts its answer or why it has none.
func (t *turn) report(ctx context.Context, answer string, cause error) {
	end := Ending{Outcome: Answered, Model: text.Clip(t.usage.Model, 80), Why: t.mask(t.usage.Why), Tokens: t.usage.Tokens, Cost: t.cost, Check: t.checked, Refused: t.refused}
	work := t.settle(ctx, cause == nil)
	end.Files, end.Branch = work.changed, work.branch
	end.Declined = errors.Is(cause, errGoalDeclined)
	said := strings.TrimSpace(answer)
	if cause == nil && said == "" {
		interim := t.wordsNow().interim
		switch {
		case len(interim) > 0:
			said, end.LastWords = "The turn has ended.", interim[len(interim)-1]
		case work.branch != Branch{}:
			said = "The agent changed these files, and wrote no answer."
		default:
			cause = driver.Failure("the agent ended its turn with no answer and no change")
		}
	}
	if cause != nil {
		t.logf("It ended: %v", cause)
		// A task is asked for again by what asked for it.
		if end.Outcome, said = t.explain(cause); t.apart() {
			said, _, _ = strings.Cut(said, " Ask again here")
		}
	}
	// An answer that cannot be saved now, as on a full disk, is kept until it can.
	for ok := true; ok; ok = wake.Sleep(ctx, 2*time.Second) {
		err := t.agents.store.Update(func(tx *store.Tx) error { return t.post(tx, said, work, end) })
		if err == nil {
			t.agents.log.Info("turn ended", "ask", t.Ask.ID.Short(), "outcome", end.Outcome)
			return
		}
		t.agents.log.Error("cannot save a turn's end", "ask", t.Ask.ID.Short(), "why", err)
	}
}

func (t *turn) post(tx *store.Tx, said string, work result, end Ending) (err error) {
	if queue.Delete(tx, t.request.key()); t.apart() {
		desks.Delete(tx, []byte(t.desk()))
	}
	if tx.Rules().Restraint(tx.Me().ID, t.request.Agent).Paused() {
		// Its own words are held back, so its machine says why none come.
		words := NameOf(tx.Rules(), t.Agent) + " is paused, so its answer is held back. Ask again here once it is resumed; its work is kept."
		if !t.begun {
			words = NameOf(tx.Rules(), t.Agent) + " is paused, and did not take this. Ask again here once it is resumed."
		}
		if t.apart() {
			words, _, _ = strings.Cut(words, " Ask again here")
		}
		if _, err := Notice(tx, t.Ask.Event, t.key("paused"), room.Message{Text: words, Mentions: []room.Mention{{Person: t.asker}}}); err != nil {
			return err
		}
		if end.Outcome == Answered && t.apart() {
			end.Outcome = Failed
		}
	}
	if end.Outcome == Answered && t.job.Take != nil {
		if said, err = t.job.Take(tx, t.Turn, said); err != nil {
			return err
		}
	}
	if end.Outcome == Answered && strings.Contains(said, toProject) && t.mayMove(tx) {
		origin, _ := talk.Get(tx, t.Origin())
		said = t.agents.Move(tx, origin)
	}
	if err := t.postRemarks(tx, t.wordsNow().unposted); err != nil {
		return err
	}
	if said != "" {
		if end.Said, err = t.say(tx, said, work, end.Outcome != Answered); err != nil {
			return err
		}
		// A specialist's log has nothing that its conversation has not.
		ended := t.Turn
		if ended.Said = end.Said; t.part.Log != nil && !tx.Rules().Restraint(tx.Me().ID, t.request.Agent).Paused() {
			t.part.Log(tx, ended, tx.Rules().Handle(t.asker)+" in "+tx.Rules().Label(t.Ask.Stream.Space, tx.Me().ID), said+work.summary)
		}
	}
	if _, err := tx.Write(t.insist(ended.Draft(t.Header(), end), "end")); err != nil || end.Outcome != Answered || t.apart() {
		return err
	}
	return t.pass(tx, said, end.Said)
}

// say posts the turn's last message.
func (t *turn) say(tx *store.Tx, said string, work result, notice bool) (room.ID, error) {
	message := room.Message{Text: said, Notice: notice, Files: work.files, Mentions: t.audience()}
	for _, ran := range t.ran {
		message.Log = append(message.Log, t.mask(ran.String()))
	}
	var under string
	for _, note := range t.wordsNow().notes {
		under += "\n\n" + note
	}
	draft, err := t.draftMessage(tx, message, under+t.footnote+work.summary)
	if err != nil {
		return room.ID{}, err
	}
	e, err := tx.Write(t.insist(draft, "said"))
	return e.ID, err
}

// audience is whom the turn's answer notifies. Of the many words of a goal or a
// decision, only its end is for the asker.
func (t *turn) audience() []room.Mention {
	if t.apart() && !t.job.Aimed {
		return nil
	}
	return []room.Mention{{Person: t.Ask.Person}}
}

// draftMessage returns a message of the agent's in the turn's thread, with a
// footer under its text. A text that is too long for a message goes in a file.
func (t *turn) draftMessage(tx *store.Tx, message room.Message, footer string) (room.Draft, error) {
	said := t.mask(strings.ToValidUTF8(message.Text, "�"))
	footer = t.mask(strings.ToValidUTF8(footer, "�"))
	message.Text = said + footer
	if len(message.Text) > room.MaxText {
		whole, err := t.agents.files.Add(tx.Device(), AnswerFile, strings.NewReader(said))
		if err != nil {
			return room.Draft{}, err
		}
		message.Text = text.Head(said, maxLead) + "…\n\nAll of it is in " + AnswerFile + "." + text.Tail(footer, room.MaxText/2)
		message.Files = append([]room.File{whole}, message.Files...)
	}
	header := t.Header()
	header.Target = room.ID{}
	return room.Said.Draft(header, message), nil
}

// Speaker is the agent's name under which a machine tells how work goes.
const Speaker = "team"

// Notice has this machine tell a message's thread something, once for a key.
func Notice(tx *store.Tx, in room.Event, key string, m room.Message) (room.ID, error) {
	m.Text, m.Notice = text.Head(m.Text, room.MaxText), true
	d := room.Said.Draft(room.Header{Stream: in.Stream, Thread: in.Root(), Agent: Speaker}, m).Keyed(key)
	d.Insist = true
	e, err := tx.Write(d)
	return e.ID, err
}

// insist has a turn's last words written once, even where they are held back:
// their owner still sees them.
func (t *turn) insist(d room.Draft, what string) room.Draft {
	d.Insist = true
	return d.Keyed(t.key(what))
}

// explain words a turn's failure for the room. Only what was marked as fit for
// it is told there; the rest goes to the owner's log.
func (t *turn) explain(cause error) (Outcome, string) {
	owner := t.agents.store.Me().Handle
	name := room.Speaker(owner, t.request.Agent)
	if s, ok := errors.AsType[stop](cause); ok {
		return Stopped, string(s)
	}
	if r, ok := errors.AsType[refusal](cause); ok {
		return Failed, string(r)
	}
	switch {
	case errors.Is(cause, driver.ErrSignedOut) && t.part.Driver != nil:
		return Failed, fmt.Sprintf("%s is signed out. Ask again once %s has run `%s`.", name, owner, t.part.Driver.SignIn())
	case errors.Is(cause, driver.ErrNotInstalled):
		return Failed, fmt.Sprintf("%s is no longer installed. Ask again once %s has put it back.", name, owner)
	}
	told, ok := errors.AsType[driver.Failure](cause)
	if !ok {
		told = "something failed on its owner's machine, whose daemon.log says what"
	}
	if told.Error() != cause.Error() {
		t.agents.log.Error("turn failed", "ask", t.Ask.ID.Short(), "why", cause)
	}
	if _, ok := errors.AsType[driver.DetailedFailure](cause); ok {
		told += driver.Failure("; its owner sees more with `teamroom debug " + t.request.Agent + "`")
	}
	return Failed, fmt.Sprintf("Could not finish: %s. Ask again here to retry.", told)
}

// toProject is an agent's word that a request needs a project which it has not here.
const toProject = "[to the project]"

// mayMove reports whether the turn is the owner's own, in a space with no folder,
// on a machine that has one for another.
func (t *turn) mayMove(tx *store.Tx) bool {
	return t.agents.Move != nil && !t.special && !t.apart() && t.Task.Job == "" && t.asker == tx.Me().ID && t.Ask.Target.IsZero() &&
		Folder(tx, t.Ask.Stream.Space) == "" && len(Projects(tx)) > 0
}

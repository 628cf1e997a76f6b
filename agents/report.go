package agents

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"strings"
	"time"
	"unicode/utf8"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/text"
	"teamroom/internal/wake"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

const maxListed = 10 // files in the summary of a diff

// report commits what the turn left, and posts its answer or why it has none.
func (t *turn) report(ctx context.Context, answer string, cause error) {
	end := Ending{Outcome: Answered, Model: text.Clip(t.usage.Model, 60), Tokens: t.usage.Tokens, Cost: t.cost}
	said := cmp.Or(strings.TrimSpace(answer), "Done.")
	if cause != nil {
		t.logf("It ended: %v", cause)
		end.Outcome, said = t.explain(cause)
	}
	work := t.settle(context.WithoutCancel(ctx))
	end.Files, said = work.changed, strings.ToValidUTF8(said+t.footnote+work.summary, "�")
	// An answer that cannot be saved now, as on a full disk, is kept until it can.
	for ok := true; ok; ok = wake.Sleep(ctx, 2*time.Second) {
		err := t.agents.store.Update(func(tx *store.Tx) error { return t.post(tx, said, work.files, end) })
		if err == nil {
			t.agents.log.Info("turn ended", "ask", t.ask.ID.Short(), "outcome", end.Outcome)
			return
		}
		t.agents.log.Error("cannot save a turn's end", "ask", t.ask.ID.Short(), "why", err)
	}
}

func (t *turn) post(tx *store.Tx, said string, files []room.File, end Ending) error {
	queue.Delete(tx, t.request.key())
	h := t.header()
	h.Target = room.ID{}
	parts := split(said)
	for i, part := range parts {
		message := room.Message{Text: part, Notice: end.Outcome != Answered, Mentions: []room.Mention{{Person: t.ask.Person}}}
		if i == len(parts)-1 {
			message.Files = files
		}
		e, err := tx.Write(t.insist(room.Said.Draft(h, message), fmt.Sprint("said ", i)))
		if err != nil {
			return err
		}
		end.Said = append(end.Said, e.ID)
	}
	if _, err := tx.Write(t.insist(ended.Draft(t.header(), end), "end")); err != nil || end.Outcome != Answered {
		return err
	}
	return t.pass(tx, said, end.Said[len(end.Said)-1])
}

// insist has a turn's last words written once, even where they are held back:
// their owner still sees them.
func (t *turn) insist(d room.Draft, what string) room.Draft {
	d.Insist = true
	return d.Keyed(t.key(what))
}

// split cuts a text that is too long for one message, at line breaks if it can.
func split(s string) (parts []string) {
	for len(s) > room.MaxText {
		cut := strings.LastIndexByte(s[:room.MaxText], '\n') + 1
		if cut < room.MaxText/2 {
			for cut = room.MaxText; !utf8.RuneStart(s[cut]); {
				cut--
			}
		}
		parts, s = append(parts, s[:cut]), s[cut:]
	}
	return append(parts, s)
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
	case errors.Is(cause, driver.ErrSignedOut):
		return Failed, fmt.Sprintf("%s is signed out. Ask again once %s has run `%s`.", name, owner, t.agents.machine.driver(t.request.Agent).SignIn())
	case errors.Is(cause, driver.ErrNotInstalled):
		return Failed, fmt.Sprintf("%s is no longer installed. Ask again once %s has put it back.", name, owner)
	}
	told, ok := errors.AsType[driver.Failure](cause)
	if !ok {
		told = "something failed on its owner's machine, whose daemon.log says what"
	}
	if told.Error() != cause.Error() {
		t.agents.log.Error("turn failed", "ask", t.ask.ID.Short(), "why", cause)
	}
	return Failed, fmt.Sprintf("Could not finish: %s. Ask again here to retry.", told)
}

// result is what a turn left in its tree.
type result struct {
	summary string
	changed int
	files   []room.File
}

// settle commits the tree.
func (t *turn) settle(ctx context.Context) result {
	var at desk
	var me rules.Person
	var asker string
	err := t.agents.store.View(func(tx *store.Tx) error {
		if r, _ := queue.Get(tx, t.request.key()); r.Process.PID != 0 {
			at, _ = desks.Get(tx, []byte(t.desk()))
		}
		me, asker = tx.Me(), tx.Rules().Speaker(t.ask.Header)
		return nil
	})
	if err != nil || at.Kind != driver.Yours && at.Kind != driver.Lent {
		return result{}
	}
	g := t.agents.machine.git.As(room.Speaker(me.Handle, t.request.Agent), me.Login)
	var changes []worktree.Change
	if err = at.Tree.Commit(ctx, g, t.subject()+"\n\nAsked by "+asker+" in teamroom."); err == nil {
		changes, err = at.Tree.Changes(ctx, g)
	}
	if err != nil {
		t.agents.log.Error("cannot commit a turn's work", "ask", t.ask.ID.Short(), "why", err)
		return result{summary: fmt.Sprintf("\n\nThe work could not be committed to `%s`. It is still in the worktree, and %s's daemon.log says why.", at.Tree.Branch, me.Handle)}
	}
	r := result{summary: summary(at.Tree.Branch, changes), changed: len(changes)}
	if len(changes) > 0 && t.since != at.Tree.Tip(ctx, g) {
		r.files = t.attach(ctx, at.Tree, cmp.Or(t.since, at.Tree.Base))
	}
	return r
}

// subject is the request's first line, less the name that it begins with.
func (t *turn) subject() string {
	message, _ := room.Said.Read(t.ask)
	line, _, _ := strings.Cut(strings.TrimSpace(message.Text), "\n")
	if strings.HasPrefix(line, "@") {
		_, line, _ = strings.Cut(line, " ")
	}
	return cmp.Or(text.Clip(line, 72), "Work from a teamroom thread")
}

func summary(branch string, changes []worktree.Change) string {
	if len(changes) == 0 {
		return ""
	}
	var list strings.Builder
	var added, removed int
	for i, c := range changes {
		added, removed = added+c.Added, removed+c.Removed
		if i < maxListed {
			fmt.Fprintf(&list, "\n- `%s` +%d −%d", strings.ReplaceAll(text.Line(c.Path), "`", "'"), c.Added, c.Removed)
		} else if i == maxListed {
			fmt.Fprintf(&list, "\n- and %d more", len(changes)-maxListed)
		}
	}
	return fmt.Sprintf("\n\nBranch `%s`\n%s changed, +%d −%d%s", branch, text.Count(len(changes), "file", "files"), added, removed, &list)
}

package agents

import (
	"cmp"
	"context"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// maxListed is how many files the summary of a diff names.
const maxListed = 10

// result is what a turn left in its tree.
type result struct {
	summary string
	changed int
	files   []room.File
	branch  Branch
}

// settle commits the tree.
func (t *turn) settle(ctx context.Context) result {
	var at desk
	var me rules.Person
	var asker, words string
	var spawned bool
	err := t.agents.store.View(func(tx *store.Tx) error {
		r, _ := queue.Get(tx, t.request.key())
		at, _ = desks.Get(tx, []byte(t.desk()))
		me, asker, words, spawned = tx.Me(), tx.Rules().Handle(t.asker), t.Words(tx), r.Spawned
		return nil
	})
	g, writes := t.git(), spawned && (at.Kind == driver.Yours || at.Kind == driver.Lent)
	if t.apart() && at.Tree.Dir != "" && !writes {
		err = at.Tree.Discard(ctx, g, false)
	}
	if err != nil || !writes {
		return result{}
	}
	var changes []worktree.Change
	left, err := at.Tree.Commit(ctx, g, Subject(words)+"\n\nAsked by "+asker+" in teamroom.", at.Before)
	if len(left) > 0 {
		t.footnote += "\n\nNot committed, as repositories of their own or ignored by the owner's checkout: " + text.Clip(strings.Join(left, ", "), 300)
	}
	if !t.apart() {
		at.Tree = at.Tree.Rebased(ctx, g)
		t.updateDesk(func(now *desk) { now.Tree = at.Tree })
	}
	if err == nil {
		changes, err = at.Tree.Changes(ctx, g)
	}
	if err != nil {
		t.agents.log.Error("cannot commit a turn's work", "ask", t.Ask.ID.Short(), "why", err)
		return result{summary: fmt.Sprintf("\n\nThe work could not be committed to `%s`. It is still in the worktree, and %s's daemon.log says why.", at.Tree.Branch, me.Handle)}
	}
	r := result{summary: Summary(at.Tree.Branch, changes), changed: len(changes)}
	if tip := at.Tree.Tip(ctx, g); t.since != tip && tip != at.Tree.Base {
		r.files, r.branch = t.attach(ctx, at.Tree, cmp.Or(t.since, at.Tree.Base)), Branch{at.Tree.Branch, at.Tree.Base, tip}
	}
	if t.apart() {
		if err := at.Tree.Discard(ctx, g, r.branch != Branch{}); err != nil {
			t.logf("Its tree stays: %v", err)
		}
	}
	return r
}

// Subject is a request's first line, less the name that it begins with.
func Subject(words string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(words), "\n")
	if strings.HasPrefix(line, "@") {
		_, line, _ = strings.Cut(line, " ")
	}
	return cmp.Or(text.Clip(line, 72), "Work from a teamroom thread")
}

// Summary names a branch, and lists what it changes.
func Summary(branch string, changes []worktree.Change) string {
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

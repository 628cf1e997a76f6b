package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/base/text"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/store"
)

func (s *Server) ledgerCommands() {
	one(s, api.Brief, func(c *call, in api.InSpace) (row api.Text, err error) {
		var r ledger.Reader
		err = c.Store.Update(func(tx *store.Tx) (err error) {
			if r, err = c.reader(tx, in.Space); err == nil {
				brief, entries := ledger.Brief(tx, r.Space)
				row.Text = brief + "\n" + ledger.Assignment(tx, r.Space, r.Person)
				r.Told(tx, entries...)
			}
			return err
		})
		for _, b := range c.Ledger.Beats(r.Space) {
			row.Text += fmt.Sprintf("\nAt work just now: %s, on %q.", room.Speaker(c.Store.Rules().Handle(b.Person), room.Slug(b.Agent)), b.Doing)
		}
		return row, err
	})
	one(s, api.Assignment, func(c *call, in api.InSpace) (row api.Text, err error) {
		err = c.Store.View(func(tx *store.Tx) error {
			r, err := c.reader(tx, in.Space)
			row.Text = ledger.Assignment(tx, r.Space, r.Person)
			return err
		})
		return row, err
	})
	one(s, api.Announce, announce)
	list(s, api.CatchUp, func(c *call, in api.InSpace) (rows []api.Entry, err error) {
		err = c.Store.Update(func(tx *store.Tx) error {
			r, err := c.reader(tx, in.Space)
			if err != nil {
				return err
			}
			entries, more := r.CatchUp(tx)
			if rows = entryRows(tx, entries...); more {
				c.hint("These are the newest. Run it again for older ones.")
			} else if rows == nil {
				c.hint("Nothing is new in %s.", label(tx, r.Space))
			}
			return nil
		})
		return rows, err
	})
	list(s, api.Ledger, listLedger)
	one(s, api.Heartbeat, func(c *call, in api.HeartbeatInput) (api.Text, error) {
		var r ledger.Reader
		var unseen []ledger.Entry
		if err := c.Store.View(func(tx *store.Tx) (err error) {
			r, err = c.reader(tx, "")
			unseen, _ = r.Unseen(tx)
			return err
		}); err != nil {
			return api.Text{}, err
		}
		c.Ledger.Beat(r, c.agent(), in.Doing)
		return api.Text{Text: "Noted. The tool changes_since has " + text.Count(len(unseen), "entry", "entries") + " for you."}, nil
	})
	one(s, api.PreEdit, func(c *call, in api.EditHook) (string, error) {
		if len(in.Paths) == 0 {
			return "", nil
		}
		if refused := c.teams.Machine.CheckEdit(in.Paths); refused != nil {
			return refused.Error(), nil //nolint:nilerr // the hook's answer is why
		}
		for i, path := range in.Paths {
			in.Paths[i] = git.Real(path)
		}
		if c.turn != nil {
			return team.ReaderIn(c.turn).Before(c.Store, team.EditOf(c.turn.Tree, in.Paths, in.Text))
		}
		return s.newsOf(c.Session, in), nil
	})
}

// newsOf gathers that of every space that holds a file of an edit, so that one denial has it all.
func (s *Server) newsOf(session string, edit api.EditHook) string {
	var news []string
	asked := map[room.SpaceID]bool{}
	for _, t := range s.teams.All() {
		for _, path := range edit.Paths[:min(len(edit.Paths), maxQuoted)] {
			// One team that cannot be read must not hide the news of the others.
			spaces := store.ReadOr(t.Store, nil, func(tx *store.Tx) []room.SpaceID { return t.Agents.Projects.SpacesAt(tx, path) })
			for _, space := range spaces {
				if asked[space] {
					continue
				}
				asked[space] = true
				root, _ := git.Checkout(path)
				reader := ledger.Reader{Space: space, Person: t.Store.Me().ID, Session: session}
				more, err := reader.Before(t.Store, team.EditOf(root, edit.Paths, edit.Text))
				if err != nil {
					s.teams.Log.Warn("an edit goes ahead without the ledger's news", "why", err)
				}
				if more != "" {
					news = append(news, more)
				}
			}
		}
	}
	return strings.Join(news, "\n\n")
}

func entryRows(tx *store.Tx, entries ...ledger.Entry) (rows []api.Entry) {
	for _, e := range entries {
		rows = append(rows, api.Entry{
			ID: e.Target, Time: e.Said(), Space: spaceName(tx.Rules(), e.Stream.Space, tx.Me().ID), Author: tx.Rules().Speaker(e.Header), Kind: string(e.Sort), Text: e.Text,
			Key: e.Key, Version: e.Version, Standing: string(e.Standing), Paths: e.Paths, Tokens: e.Tokens, Unit: e.Unit, Line: e.Line(tx),
		})
	}
	return rows
}

// decisionRows is the newest decisions of all the spaces that the caller sees.
func (c *call) decisionRows(tx *store.Tx) []api.Entry {
	const shown = 5
	rows := []api.Entry{}
	for _, space := range c.visible(tx) {
		entries, _ := ledger.Newest(tx, space.ID, 0, shown, ledger.Entry.Decided)
		for _, row := range entryRows(tx, entries...) {
			row.Line = label(tx, space.ID) + "  " + row.Author + ": " + text.Clip(row.Text, 100)
			rows = append(rows, row)
		}
	}
	slices.SortFunc(rows, func(a, b api.Entry) int { return a.Time.Compare(b.Time) })
	return rows[max(0, len(rows)-shown):]
}

// globs reads some for the repository that the caller is in. What is only found from their folder is taken from there.
func (c *call) globs(typed ...string) ([]string, error) {
	root, _ := git.Checkout(c.Dir)
	for i, glob := range typed {
		_, fromRoot := os.Lstat(filepath.Join(root, ledger.FolderOf(glob)))
		if _, fromHere := os.Lstat(c.path(ledger.FolderOf(glob))); root != "" && fromRoot != nil && fromHere == nil {
			typed[i] = c.path(glob)
		}
	}
	return ledger.Globs(root, typed...)
}

func announce(c *call, in api.AnnounceInput) (row api.Entry, err error) {
	item := ledger.Item{Sort: ledger.Decision, Key: strings.TrimSpace(in.Key), Unit: strings.TrimSpace(in.Done)}
	for token := range strings.SplitSeq(strings.Join(in.Tokens, ","), ",") {
		if token = strings.TrimSpace(token); token != "" {
			item.Tokens = append(item.Tokens, token)
		}
	}
	switch {
	case in.Intent && item.Unit != "":
		return row, api.UsageError("give either --intent or --done")
	case in.Intent:
		item.Sort = ledger.Intent
	case item.Unit != "":
		item.Sort = ledger.Done
	}
	if item.Paths, err = c.globs(in.Paths...); err != nil {
		return row, err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		r, err := c.reader(tx, in.Space)
		h := room.Header{Stream: room.TalkIn(r.Space), Agent: c.agent()}
		if err == nil && h.Agent != "" {
			err = cmp.Or(agents.Spend(tx, h.Agent), map[bool]error{true: errors.New("you may announce only in your own space")}[r.Space != c.ownSpace(tx)])
		}
		if err != nil {
			return err
		}
		// A decision is for the whole space. The rest goes to the thread of the work that it is a part of.
		for _, w := range slices.Backward(ledger.Works(tx, r.Space)) {
			if item.Sort != ledger.Decision && slices.ContainsFunc(w.Slices, func(s ledger.Slice) bool {
				return item.Unit == "" && s.Person == r.Person || slices.ContainsFunc(s.Units, func(unit string) bool { return strings.EqualFold(unit, item.Unit) })
			}) {
				h.Thread, item.Work = w.Thread, w.Thread
			}
		}
		item.For = r.Person
		e, err := ledger.Announce(tx, h, in.Text, item, *cmp.Or(in.Expect, new(0)), c.Key)
		if err == nil {
			row = entryRows(tx, e)[0]
			tx.After(func() { c.hint("Announced in %s.", api.Label(row.Space)) })
		}
		return err
	})
	return row, err
}

func listLedger(c *call, in api.LedgerInput) (rows []api.Entry, err error) {
	var space room.SpaceID
	var folder string
	if err := c.Store.View(func(tx *store.Tx) error {
		s, err := c.space(tx, in.Space)
		if space, folder = s.ID, workspace.Folder(tx, s.ID); in.Mirror == "" {
			entries, _ := ledger.Newest(tx, s.ID, 0, math.MaxInt, func(ledger.Entry) bool { return true })
			rows = entryRows(tx, entries...)
		}
		return err
	}); err != nil || in.Mirror == "" {
		return rows, err
	}
	switch {
	case in.Mirror == "off":
		return nil, c.change(func(tx *store.Tx) (string, error) {
			ledger.Mirrored.Delete(tx, space[:])
			return "It is no longer mirrored. The file stays.", nil
		})
	case in.Mirror != "on":
		return nil, api.UsageError("give --mirror on or off")
	case folder == "":
		return nil, errors.New("that space has no folder on this machine; name one with `teamroom space add`")
	}
	if err := c.Ledger.Mirror(space); err != nil {
		return nil, err
	}
	return nil, c.change(func(tx *store.Tx) (string, error) {
		ledger.Mirrored.Put(tx, space[:], space)
		return "It is kept in " + filepath.Join(folder, ledger.MirrorFile) + ", for you to commit.", nil
	})
}

package ledger

import (
	"errors"
	"fmt"
	"path/filepath"
	"slices"

	"teamroom/agents/ledger"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// `status` shows the newest reportedDecisions, each cut to decisionWidth.
const (
	reportedDecisions = 5
	decisionWidth     = 100
)

func (d Deps) brief(req *serve.Request, in api.InSpace) (row api.Text, err error) {
	var reader ledger.Reader
	err = d.Store.Update(func(tx *store.Tx) (err error) {
		reader, err = d.reader(req, tx, in.Space)
		if err != nil {
			return err
		}
		brief, entries := ledger.Brief(tx, reader.Space)
		row.Text = brief + "\n" + ledger.Assignment(tx, reader.Space, reader.Person)
		reader.Told(tx, entries...)
		return nil
	})
	if err != nil {
		return row, err
	}
	for _, beat := range d.Ledger.Beats(reader.Space) {
		speaker := room.Speaker(d.Store.Rules().Handle(beat.Person), room.Slug(beat.Agent))
		row.Text += fmt.Sprintf("\nAt work just now: %s, on %q.", speaker, beat.Doing)
	}
	return row, nil
}

func (d Deps) assignment(req *serve.Request, in api.InSpace) (row api.Text, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		reader, err := d.reader(req, tx, in.Space)
		if err != nil {
			return err
		}
		row.Text = ledger.Assignment(tx, reader.Space, reader.Person)
		return nil
	})
	return row, err
}

func (d Deps) catchUp(req *serve.Request, in api.InSpace) (rows []api.Entry, err error) {
	err = d.Store.Update(func(tx *store.Tx) error {
		reader, err := d.reader(req, tx, in.Space)
		if err != nil {
			return err
		}
		entries, more := reader.CatchUp(tx)
		rows = entryRows(tx, entries)
		if more {
			req.Hint("These are the newest. Run it again for older ones.")
		} else if len(rows) == 0 {
			req.Hintf("Nothing is new in %s.", spaces.Label(tx, reader.Space))
		}
		return nil
	})
	return rows, err
}

func (d Deps) listOrMirror(req *serve.Request, in api.LedgerInput) ([]api.Entry, error) {
	space, err := d.Places.ReadSpace(req, d.Store, in.Space)
	if err != nil {
		return nil, err
	}
	switch in.Mirror {
	case "":
		return store.Read(d.Store, func(tx *store.Tx) []api.Entry { return entryRows(tx, ledger.All(tx, space.ID)) })
	case "on":
		return nil, d.startMirroring(req, space.ID)
	case "off":
		return nil, req.Change(d.Store, func(tx *store.Tx) (string, error) {
			ledger.Mirrored.Delete(tx, space.ID[:])
			return "It is no longer mirrored. The file stays.", nil
		})
	}
	return nil, api.UsageError("give --mirror on or off")
}

func (d Deps) startMirroring(req *serve.Request, space room.SpaceID) error {
	folder, err := store.Read(d.Store, func(tx *store.Tx) string { return workspace.Folder(tx, space) })
	if err != nil {
		return err
	}
	if folder == "" {
		return errors.New("that space has no folder on this machine; name one with `teamroom space add`")
	}
	if err := d.Ledger.Mirror(space); err != nil {
		return err
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		ledger.Mirrored.Put(tx, space[:], space)
		return "It is kept in " + filepath.Join(folder, ledger.MirrorFile) + ", for you to commit.", nil
	})
}

// reportDecisions adds to `status` the newest decisions of all the spaces that the caller sees.
func (d Deps) reportDecisions(req *serve.Request, report *api.Report) error {
	return d.Store.View(func(tx *store.Tx) error {
		rows := []api.Entry{} // JSON gives an empty list, and never null
		for _, space := range d.Access.Visible(req, tx) {
			entries, _ := ledger.Newest(tx, space.ID, 0, reportedDecisions, ledger.Entry.Decided)
			for _, row := range entryRows(tx, entries) {
				row.Line = spaces.Label(tx, space.ID) + "  " + row.Author + ": " + text.Clip(row.Text, decisionWidth)
				rows = append(rows, row)
			}
		}
		slices.SortFunc(rows, func(a, b api.Entry) int { return a.Time.Compare(b.Time) })
		report.Decisions = rows[max(0, len(rows)-reportedDecisions):]
		return nil
	})
}

func entryRows(tx *store.Tx, entries []ledger.Entry) []api.Entry {
	var rows []api.Entry
	for _, entry := range entries {
		rows = append(rows, entryRow(tx, entry))
	}
	return rows
}

func entryRow(tx *store.Tx, entry ledger.Entry) api.Entry {
	return api.Entry{
		ID:       entry.Target,
		Time:     entry.Said(),
		Space:    spaces.Name(tx.Rules(), entry.Stream.Space, tx.Me().ID),
		Author:   tx.Rules().Speaker(entry.Header),
		Kind:     string(entry.Sort),
		Text:     entry.Text,
		Key:      entry.Key,
		Version:  entry.Version,
		Standing: string(entry.Standing),
		Paths:    entry.Paths,
		Tokens:   entry.Tokens,
		Unit:     entry.Unit,
		Line:     entry.Line(tx),
	}
}

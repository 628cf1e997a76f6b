package handlers

import (
	"bytes"
	"cmp"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"time"
	"unicode/utf8"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/search"
	"teamroom/room/talk"
)

const (
	// maxListed is the most messages or threads on a sheet.
	maxListed = 100
	// maxShown is the most of a text file that is shown.
	maxShown = 256 << 10
)

// snippet is as much of a text as a row could show.
func snippet(s string) string { return text.Head(s, 600) }

func (s *sheet) messageRow(m api.Message, marks [][2]int) {
	row := api.SheetRow{
		Label: m.Author, Value: api.Label(m.Space) + text.When(!m.Thread.IsZero(), " ↳") + " · " + ago(m.Time), Text: m.Text, Do: api.Go(m.Place(), m.ID),
	}
	// It begins a little before the first match, so that this is in sight.
	start := 0
	if len(marks) > 0 && marks[0][0] > 30 {
		for start = marks[0][0] - 20; !utf8.RuneStart(m.Text[start]); {
			start++
		}
	}
	lead := text.When(start > 0, "…")
	row.Text = lead + snippet(m.Text[start:])
	for _, at := range marks {
		if shift := len(lead) - start; at[1]+shift <= len(row.Text) {
			row.Marks = append(row.Marks, [2]int{at[0] + shift, at[1] + shift})
		}
	}
	for _, f := range m.Listed() {
		row.Text += " 📎 " + f.Name
	}
	s.Rows = append(s.Rows, row)
}

// ago is a time, as briefly as its age allows.
func ago(t time.Time) string {
	switch t, now := t.Local(), time.Now(); {
	case t.Format(time.DateOnly) == now.Format(time.DateOnly):
		return t.Format("15:04")
	case t.Year() == now.Year():
		return t.Format("2 Jan")
	default:
		return t.Format("2 Jan 2006")
	}
}

func (s *sheet) searched() error {
	s.Title = "Search"
	if strings.TrimSpace(s.Query) == "" {
		s.Note = `Words, or "a phrase". Filters: from: in: has: is: before: after: on:`
		return nil
	}
	hits, err := s.search(s.tx, s.Query, maxListed/2)
	for _, hit := range hits {
		s.messageRow(hit.Message, hit.Marks)
	}
	return cmp.Or(err, s.orElse("Nothing was found."))
}

// found is a space's messages of one sort. It is of the space, a title and a filter.
func (s *sheet) found() error {
	id, rest, _ := strings.Cut(s.Of, " ")
	name, filter, _ := strings.Cut(rest, "\t")
	space, err := spaceNamed(s.tx.Rules(), id)
	q, parseErr := search.Parse(s.tx, filter)
	s.Title, q.In = name+" in "+label(s.tx, space.ID), []room.SpaceID{space.ID}
	for _, hit := range s.Search.Find(s.tx, q, maxListed) {
		s.messageRow(messageRow(s.tx, hit.Message), nil)
	}
	return cmp.Or(err, parseErr, s.orElse("There are none yet."))
}

func (s *sheet) activity() error {
	s.Title = "For you"
	items, err := s.inbox(2 * maxListed)
	if err != nil {
		return err
	}
	for _, item := range items {
		s.Rows = append(s.Rows, api.SheetRow{
			Label: cmp.Or(item.Author, "Reminder"), Text: snippet(item.Text), Fresh: item.Unread, Do: item.Open,
			Value: text.When(item.Author != "", item.Reason+" · ") + text.When(item.Space != "", api.Label(item.Space)+" · ") + ago(item.Time),
		})
	}
	if err := s.Store.Update(personal.SeeInbox); err != nil {
		return err
	}
	return s.orElse("Mentions, direct messages, replies, reactions and reminders of the past 14 days are listed here.")
}

func (s *sheet) putOff() error {
	s.Title = "Later"
	for i, t := range timerRows(s.tx) {
		if i == 0 {
			s.heading("Reminders and scheduled messages")
		}
		what := cmp.Or(text.When(t.Space != "", "To "+api.Label(t.Space)), "Reminder")
		s.Rows = append(s.Rows, api.SheetRow{Label: what, Value: t.When, Text: snippet(t.Text), Do: api.Show(api.TimerSheet, t.ID.String())})
	}
	for i, m := range savedRows(s.tx) {
		if i == 0 {
			s.heading("Saved")
		}
		s.messageRow(m, nil)
	}
	return s.orElse("What you save, your reminders (/remind) and your scheduled messages (/later) are listed here.")
}

func (s *sheet) timer() error {
	for _, t := range timerRows(s.tx) {
		if t.ID.String() == s.Of {
			s.Title, s.Note = text.Capital(t.When), snippet(t.Text)
			s.row("Cancel it", "", api.Do(api.Unlater.Name, s.Of))
		}
	}
	return s.orElse("It has fired, or was cancelled.")
}

// openable is what can be opened of a message: its answers, pictures, files and links.
func (s *sheet) openable() error {
	found, err := talk.Find(s.tx, s.Of)
	if err != nil {
		return err
	}
	m := messageRow(s.tx, found)
	if s.Title = "Open"; m.Poll != nil {
		s.Title = "Vote: " + m.Text
		for i, o := range m.Poll.Options {
			mine := text.When(slices.Contains(o.Votes, s.tx.Me().Handle), "✓ ")
			s.Rows = append(s.Rows, api.SheetRow{
				Label: fmt.Sprint(mine, i+1, ". ", o.Text), Value: strings.Join(o.Votes, ", "),
				Do: api.Do(api.Vote.Name, s.Of, fmt.Sprint("#", i+1)), Stay: m.Poll.Multi,
			})
		}
	}
	for _, words := range m.Suggestions() {
		s.row(words, "into the field", api.Do(api.TypeCommand, words))
	}
	if slices.ContainsFunc(m.Files, func(f api.File) bool { return f.Name == workspace.DiffFile }) && m.ByAgent() {
		s.row("See the diff", "", api.Do(api.Diff.Name, s.Of))
		if found.Device == s.tx.Device() {
			s.workRows(s.Of)
		}
	}
	for i, ref := range m.Pictures() {
		s.row("View "+ref.Name, "", api.Do(api.ViewCommand, s.Of, fmt.Sprint(i)))
	}
	for i, f := range m.Files {
		if f.Width == 0 && f.Size <= maxShown && f.Name != workspace.BundleFile {
			s.row("Read "+f.Name, text.Size(f.Size), api.Show(api.FileSheet, fmt.Sprint(s.Of, " ", i)))
		}
	}
	if len(m.Files) > 0 {
		s.row("Save "+cmp.Or(text.When(len(m.Files) == 1, m.Files[0].Name), "the files"), s.teams.Settings.Config().Downloads, api.Do(api.Get.Name, s.Of))
	}
	for _, link := range room.Linked(m.Text) {
		l, _ := room.ParseLink(link)
		if to, err := talk.Find(s.tx, l.Name); err == nil && (l.Kind == room.MessageLink || l.Kind == room.ThreadLink) {
			s.row("Go to "+title(to), label(s.tx, to.Stream.Space), api.Do(api.LinkCommand, link))
		} else {
			s.row(link, "", api.Do(api.LinkCommand, link))
		}
	}
	for _, link := range room.Links(m.Text) {
		s.row(link, "", api.Do(api.LinkCommand, link))
	}
	return s.orElse("That message has no link or file.")
}

// readFile shows a file's text. Nothing is ever given to another program to open.
func (s *sheet) readFile() error {
	id, number, _ := strings.Cut(s.Of, " ")
	index, _ := strconv.Atoi(number)
	m, err := s.message(id)
	if err != nil {
		return err
	}
	path, err := s.fetch(m, index)
	if err != nil {
		return err
	}
	s.Title = blob.SafeName(m.Files[index].Name)
	s.row("Save it", s.teams.Settings.Config().Downloads, api.Do(api.Get.Name, id))
	raw, err := os.ReadFile(path)
	if !utf8.Valid(raw) || bytes.ContainsRune(raw, 0) {
		s.Note = "It is not text."
		return err
	}
	for line := range strings.Lines(string(raw[:min(len(raw), maxShown)])) {
		s.Rows = append(s.Rows, api.SheetRow{Text: strings.TrimRight(line, "\r\n") + " "})
	}
	return err
}

// folder is the picker of files to attach.
func (s *sheet) folder() error {
	dir := s.path(s.Of)
	s.Title = "Attach from " + dir
	entries, err := os.ReadDir(dir)
	for _, entry := range entries {
		path := filepath.Join(dir, entry.Name())
		switch info, err := os.Stat(path); {
		case err != nil || strings.HasPrefix(entry.Name(), "."):
		case info.IsDir():
			s.row(entry.Name()+"/", "", api.Show(api.FolderSheet, path))
		default:
			s.row(entry.Name(), text.Size(info.Size()), api.Do(api.AttachCommand, path))
		}
	}
	s.row("../", "", api.Show(api.FolderSheet, filepath.Dir(dir)))
	s.row("~/", "", api.Show(api.FolderSheet, "~"))
	return err
}

func (s *sheet) gifRows() error {
	s.Title, s.Note = "GIFs for "+s.Of, "Powered by KLIPY"
	gifs, err := s.gifs(s.Of)
	for _, gif := range gifs {
		s.row(cmp.Or(gif.Title, "GIF"), "send", api.Do(api.Say.Name, gif.URL))
	}
	return err
}

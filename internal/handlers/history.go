package handlers

import (
	"bufio"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) historyCommands() {
	stream(s, api.ImportSlack, importSlack)
	do(s, api.Export, export)
}

// exporter writes one conversation, as JSON lines and as Markdown.
type exporter struct {
	*call
	folder          string
	lines, markdown *bufio.Writer
	messages, files int
	missing         int
}

// exported is a message with the paths of its files within the export.
type exported struct {
	api.Message
	Paths []string `json:"paths,omitempty"`
}

func export(c *call, in api.ExportInput) error {
	x := &exporter{call: c, folder: c.path(in.Folder)}
	if entries, _ := os.ReadDir(x.folder); len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", x.folder)
	}
	if err := os.MkdirAll(x.folder, 0o700); err != nil {
		return err
	}
	state, me := c.Store.Rules(), c.Store.Me().ID
	spaces := state.SpacesOf(me)
	for _, space := range spaces {
		c.progress("Exporting %s", state.Label(space.ID, me))
		if err := x.conversation(space, state.Label(space.ID, me)); err != nil {
			return err
		}
	}
	c.hint("Exported %s of %s, and %s, to %s.", text.Count(x.messages, "message", "messages"),
		text.Count(len(spaces), "conversation", "conversations"), text.Count(x.files, "file", "files"), x.folder)
	if x.missing > 0 {
		return fmt.Errorf("%s could not be fetched; export again when their senders are online", text.Count(x.missing, "file", "files"))
	}
	return nil
}

func (x *exporter) conversation(space rules.Space, label string) error {
	name := space.Name
	if space.Direct != nil {
		name = "@" + room.Slug(label) + "-" + space.ID.Short()
	}
	lines, err := os.OpenFile(filepath.Join(x.folder, name+".jsonl"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return err
	}
	markdown, err := os.OpenFile(filepath.Join(x.folder, name+".md"), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
	if err != nil {
		return errors.Join(err, lines.Close())
	}
	x.lines, x.markdown = bufio.NewWriter(lines), bufio.NewWriter(markdown)
	fmt.Fprintf(x.markdown, "# %s\n", label)
	err = x.each(talk.Where{Space: space.ID})
	return errors.Join(err, x.lines.Flush(), x.markdown.Flush(), lines.Close(), markdown.Close())
}

// each writes a conversation's messages in order, each thread under its root.
func (x *exporter) each(w talk.Where) error {
	var from []byte
	for more := true; more; {
		var page []talk.Message
		rows, err := store.Read(x.Store, func(tx *store.Tx) []api.Message {
			page, more = talk.After(tx, w, from, readBatch)
			return messageRows(tx, page)
		})
		for i := 0; err == nil && i < len(rows); i++ {
			position := page[i].Position()
			from, err = slices.Concat(position[:], []byte{0}), x.write(page[i], rows[i])
			if err == nil && rows[i].Replies > 0 {
				err = x.each(talk.Where{Space: w.Space, Thread: rows[i].ID})
			}
		}
		if err = cmp.Or(err, x.ctx.Err()); err != nil {
			return err
		}
	}
	return nil
}

func (x *exporter) write(m talk.Message, row api.Message) error {
	out := exported{Message: row}
	entry := fmt.Sprintf("**%s** %s%s\n\n%s", row.Author, row.Time.Local().Format("2006-01-02 15:04"),
		text.When(row.ImportedBy != "", " (imported by "+row.ImportedBy+")"), cmp.Or(row.Text, text.When(row.Deleted, "*(deleted)*")))
	for i, f := range m.Files {
		path, err := x.fetch(m, i)
		if err != nil {
			x.missing++
			continue
		}
		if path, err = blob.Save(path, filepath.Join(x.folder, "files", m.ID.Short()), f.Name); err != nil {
			return err
		}
		path, _ = filepath.Rel(x.folder, path)
		out.Paths, x.files = append(out.Paths, path), x.files+1
		entry += fmt.Sprintf("\n\n[%s](<%s>)", filepath.Base(path), path)
	}
	for _, o := range cmp.Or(row.Poll, &api.Poll{}).Options {
		entry += fmt.Sprintf("\n- %s: %s", o.Text, text.Count(len(o.Votes), "vote", "votes"))
	}
	for _, emoji := range row.Emojis() {
		entry += fmt.Sprintf("\n\n%s %s", emoji, strings.Join(row.Reactions[emoji], ", "))
	}
	if !row.Thread.IsZero() {
		entry = "> " + strings.ReplaceAll(entry, "\n", "\n> ")
	}
	x.messages++
	fmt.Fprintf(x.markdown, "\n%s\n", text.Clean(entry))
	return json.NewEncoder(x.lines).Encode(out)
}

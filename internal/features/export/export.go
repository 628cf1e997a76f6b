// Package export writes all that the owner may read to a folder: each conversation as JSON lines and as Markdown,
// and the attached files under files/.
package export

import (
	"bufio"
	"encoding/json"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// batchSize is how many messages one transaction reads.
const batchSize = 500

// Deps is what the feature uses.
type Deps struct {
	Store       *store.Store
	Attachments post.Attachments
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.Export, d.export)
}

// exporter is one export under way.
type exporter struct {
	store       *store.Store
	attachments post.Attachments
	req         *serve.Request
	folder      string
	// lines and markdown are the files of the conversation being written.
	lines, markdown *bufio.Writer
	// These count what has been written, and the files that could not be fetched.
	messages, files, missing int
}

// exportedMessage is a line of the JSON: a message, with the paths of its files within the export.
type exportedMessage struct {
	api.Message
	Paths []string `json:"paths,omitempty"`
}

func (d Deps) export(req *serve.Request, in api.ExportInput) error {
	x := &exporter{store: d.Store, attachments: d.Attachments, req: req, folder: req.Path(in.Folder)}
	if err := makeEmptyFolder(x.folder); err != nil {
		return err
	}
	state := d.Store.Rules()
	me := d.Store.Me().ID
	spaces := state.SpacesOf(me)
	for _, space := range spaces {
		label := state.Label(space.ID, me)
		req.Progressf("Exporting %s", label)
		if err := x.writeSpace(space, label); err != nil {
			return err
		}
	}

	req.Hintf("Exported %s of %s, and %s, to %s.", text.Count(x.messages, "message", "messages"),
		text.Count(len(spaces), "conversation", "conversations"), text.Count(x.files, "file", "files"), x.folder)
	if x.missing > 0 {
		return fmt.Errorf("%s could not be fetched; export again when their senders are online", text.Count(x.missing, "file", "files"))
	}
	return nil
}

func makeEmptyFolder(folder string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	entries, err := os.ReadDir(folder)
	if err == nil && len(entries) > 0 {
		return fmt.Errorf("%s is not empty; name a new folder", folder)
	}
	return err
}

func (x *exporter) create(name string) (*os.File, error) {
	return os.OpenFile(filepath.Join(x.folder, name), os.O_CREATE|os.O_EXCL|os.O_WRONLY, 0o600)
}

func (x *exporter) writeSpace(space rules.Space, label string) error {
	name := space.Name
	if space.Direct != nil {
		name = "@" + room.Slug(label) + "-" + space.ID.Short()
	}
	lines, err := x.create(name + ".jsonl")
	if err != nil {
		return err
	}
	markdown, err := x.create(name + ".md")
	if err != nil {
		return errors.Join(err, lines.Close())
	}
	x.lines = bufio.NewWriter(lines)
	x.markdown = bufio.NewWriter(markdown)

	fmt.Fprintf(x.markdown, "# %s\n", label)
	err = x.writeConversation(talk.Where{Space: space.ID})
	return errors.Join(err, x.lines.Flush(), x.markdown.Flush(), lines.Close(), markdown.Close())
}

// writeConversation writes messages in order, each thread under its root.
func (x *exporter) writeConversation(where talk.Where) error {
	var from []byte
	for more := true; more; {
		var page []talk.Message
		batch, err := store.Read(x.store, func(tx *store.Tx) []api.Message {
			page, more = talk.After(tx, where, from, batchSize)
			return rows.Messages(tx, page)
		})
		if err != nil {
			return err
		}
		for i, row := range batch {
			// The next batch begins just past this message.
			position := page[i].Position()
			from = slices.Concat(position[:], []byte{0})
			if row.Thread != where.Thread {
				continue // a broadcast is written once, in its thread
			}
			if err := x.writeWithReplies(page[i], row); err != nil {
				return err
			}
		}
		if err := x.req.Context.Err(); err != nil {
			return err
		}
	}
	return nil
}

func (x *exporter) writeWithReplies(message talk.Message, row api.Message) error {
	paths, err := x.saveFiles(message)
	if err != nil {
		return err
	}
	exported := exportedMessage{Message: row, Paths: paths}
	x.messages++
	fmt.Fprintf(x.markdown, "\n%s\n", markdownOf(exported))
	if err := json.NewEncoder(x.lines).Encode(exported); err != nil || row.Replies == 0 {
		return err
	}
	return x.writeConversation(talk.Where{Space: message.Stream.Space, Thread: row.ID})
}

// saveFiles returns the paths within the export of those of a message's files that could be fetched.
func (x *exporter) saveFiles(message talk.Message) ([]string, error) {
	var paths []string
	folder := filepath.Join("files", message.ID.Short())
	for i, file := range message.Files {
		fetched, err := x.attachments.Fetch(x.req, message, i)
		if err != nil {
			x.missing++
			continue
		}
		saved, err := blob.Save(fetched, filepath.Join(x.folder, folder), file.Name)
		if err != nil {
			return nil, err
		}
		paths = append(paths, filepath.Join(folder, filepath.Base(saved)))
		x.files++
	}
	return paths, nil
}

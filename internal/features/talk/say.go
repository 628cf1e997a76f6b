package talk

import (
	"cmp"
	"fmt"
	"strings"

	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/post"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// longTextFile is the name under which a text that is too long for a message is attached.
const longTextFile = "message.txt"

func (d Deps) say(req *serve.Request, in api.SayInput) (api.Sent, error) {
	if len(in.Files) > room.MaxFiles {
		return api.Sent{}, fmt.Errorf("a message may have at most %d files", room.MaxFiles)
	}
	sentBefore, err := store.Read(d.Store, func(tx *store.Tx) bool {
		_, written := tx.Written(req.Key)
		return written
	})
	if err != nil {
		return api.Sent{}, err
	}
	if sentBefore {
		// The staged files may be gone by now. Nothing is written again, so any text does.
		return d.Sender.Post(req, post.Message{To: in.Where, Message: room.Message{Text: cmp.Or(in.Text, ".")}})
	}

	message := post.Message{To: in.Where, Steers: true, Interrupts: in.Interrupt}
	message.Message = room.Message{Text: in.Text, Request: in.Request(), Broadcast: in.Broadcast}
	message.Request.Command = in.Command
	if in.Quote != "" {
		if err := d.addQuotation(req, in.Quote, &message); err != nil {
			return api.Sent{}, err
		}
	}
	message.Files, err = d.attachAll(req, in)
	if err != nil {
		return api.Sent{}, err
	}
	sent, err := d.Sender.Post(req, message)
	if err != nil {
		return sent, err
	}
	d.Attachments.Files.Unstage(in.Files...)
	return sent, nil
}

// addQuotation begins a message with a quotation of the one with an id. If it names no conversation, it goes to that one's.
func (d Deps) addQuotation(req *serve.Request, id string, message *post.Message) error {
	return d.Store.View(func(tx *store.Tx) error {
		quoted, err := compose.FindUndeleted(tx, id)
		if err != nil {
			return err
		}
		message.Text = rows.Message(tx, quoted).Quotation() + message.Text
		message.Check = confirmIfPrivate(req, "Quote this in", quoted.Stream.Space)
		switch {
		case message.To != api.Where{}:
		case quoted.Thread.IsZero():
			message.To.Space = quoted.Stream.Space.String()
		default:
			message.To.Thread = quoted.Thread.String()
		}
		return nil
	})
}

// attachAll copies in all of a message's files, or none.
func (d Deps) attachAll(req *serve.Request, in api.SayInput) ([]room.File, error) {
	var files []room.File
	if in.Long != "" {
		file, err := d.Attachments.Files.Add(d.Store.Device(), longTextFile, strings.NewReader(in.Long))
		if err != nil {
			return nil, err
		}
		files = append(files, file)
	}
	for _, path := range in.Files {
		file, err := d.Attachments.Add(req, path)
		if err != nil {
			d.Attachments.Discard(files)
			return nil, err
		}
		files = append(files, file)
	}
	return files, nil
}

// openDirect opens a direct conversation, and says any text there.
func (d Deps) openDirect(req *serve.Request, in api.DirectInput) (row api.Space, err error) {
	// In "dm sam, theo hello" the list goes on after a comma.
	for strings.HasSuffix(in.People, ",") && in.Text != "" {
		next, rest, _ := strings.Cut(in.Text, " ")
		in.People += next
		in.Text = rest
	}
	if err := d.Sender.Prepare(req, "@"+room.Bare(in.People)); err != nil {
		return row, err
	}
	if in.Text != "" {
		if _, err := d.say(req, api.SayInput{Where: api.Where{To: in.People}, Text: in.Text}); err != nil {
			return row, err
		}
	}
	err = d.Store.Update(func(tx *store.Tx) error {
		id, err := spaces.OpenDirect(tx, in.People, roster.List(tx))
		if err != nil {
			return err
		}
		space := tx.Rules().Space(id)
		row = rows.Space(tx, space)
		return spaces.KeepListed(tx, space)
	})
	return row, err
}

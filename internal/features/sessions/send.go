package sessions

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// sentTurns is how many of a session's last turns go into a conversation.
const sentTurns = 10

// send posts a coding session's last turns as a thread: all of them with their pictures, or nothing.
func (d Deps) send(req *serve.Request, in api.SendSessionInput) (api.Sent, error) {
	session, err := d.Local.Find(in.ID)
	if err != nil {
		return api.Sent{}, fmt.Errorf("%w, and you can send only your own", err)
	}
	turns, err := d.Local.Illustrated(session)
	if err != nil {
		return api.Sent{}, err
	}
	replies, files, err := d.storeTurns(turns[max(0, len(turns)-sentTurns):])
	if err != nil {
		return api.Sent{}, err
	}
	row := d.sessionRow(session.Card, d.Store.Me().ID)
	heading := room.Message{Text: "**Coding session:** " + row.Title + "\n" + row.About(), Notice: true}
	preview := []string{heading.Text}
	for _, reply := range replies {
		preview = append(preview, reply.Text)
	}

	var root room.Event
	err = d.Store.Update(func(tx *store.Tx) error {
		where, err := d.Places.Destination(req, tx, in.Where)
		if err != nil {
			return err
		}
		root, err = writeThread(tx, where, heading, replies)
		if err != nil {
			return err
		}
		question := fmt.Sprintf("Send this to %s, with %s?", spaces.Label(tx, where.Space), text.Count(len(files), "picture", "pictures"))
		return req.Confirm(question, preview...)
	})
	if err != nil {
		d.Files.Remove(d.Store.Device(), files...)
		return api.Sent{}, err
	}
	return rows.Sent(d.Store.Rules(), root), nil
}

// storeTurns returns a message for each turn, and all their pictures as stored files. If one cannot be stored, none stays.
func (d Deps) storeTurns(turns []sessions.Turn) (messages []room.Message, files []room.File, err error) {
	for _, turn := range turns {
		message := room.Message{Text: strings.TrimSpace(turnRow(turn).String())}
		for _, picture := range turn.Pictures {
			file, err := d.Files.Add(d.Store.Device(), pictureName(len(files)+1, picture), bytes.NewReader(picture))
			if err != nil {
				d.Files.Remove(d.Store.Device(), files...)
				return nil, nil, fmt.Errorf("nothing was sent, as a picture could not be stored: %w", err)
			}
			message.Files = append(message.Files, file)
			files = append(files, file)
		}
		messages = append(messages, message)
	}
	return messages, files, nil
}

func pictureName(number int, picture []byte) string {
	name := fmt.Sprint("picture-", number)
	endings, err := mime.ExtensionsByType(http.DetectContentType(picture))
	if err != nil || len(endings) == 0 {
		return name
	}
	return name + endings[len(endings)-1]
}

// writeThread writes a message with replies to it, and returns the first. They name nobody, so they wake no agent.
func writeThread(tx *store.Tx, where talk.Where, heading room.Message, replies []room.Message) (room.Event, error) {
	header := room.Header{Stream: room.TalkIn(where.Space), Thread: where.Thread}
	first, err := tx.Write(room.Said.Draft(header, heading))
	if err != nil {
		return room.Event{}, err
	}
	header.Thread = first.Root()
	for _, reply := range replies {
		if _, err := tx.Write(room.Said.Draft(header, reply)); err != nil {
			return room.Event{}, err
		}
	}
	return first, nil
}

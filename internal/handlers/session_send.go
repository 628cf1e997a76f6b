package handlers

import (
	"bytes"
	"fmt"
	"mime"
	"net/http"
	"strings"

	"teamroom/agents/sessions"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// sendSession posts a coding session's last turns as a thread: all of them with their pictures, or nothing.
func sendSession(c *call, in api.SendSessionInput) (api.Sent, error) {
	session, err := c.teams.Sessions.Find(in.ID)
	if err != nil {
		return api.Sent{}, fmt.Errorf("%w, and you can send only your own", err)
	}
	turns, err := c.teams.Sessions.Illustrated(session)
	if err != nil {
		return api.Sent{}, err
	}
	turns = turns[max(0, len(turns)-sentTurns):]
	row := c.sessionRows([]sessions.Shared{{Card: session.Card, Owner: c.Store.Me().ID}})[0]
	messages := []room.Message{{Text: "**Coding session:** " + row.Title + "\n" + row.About(), Notice: true}}
	preview := []string{messages[0].Text}
	var files []room.File
	for _, turn := range turns {
		m := room.Message{Text: strings.TrimSpace(turnRow(turn).String())}
		for _, picture := range turn.Pictures {
			file, err := c.Files.Add(c.Store.Device(), pictureName(len(files)+1, picture), bytes.NewReader(picture))
			if err != nil {
				c.Files.Remove(c.Store.Device(), files...)
				return api.Sent{}, fmt.Errorf("nothing was sent, as a picture could not be stored: %w", err)
			}
			m.Files = append(m.Files, file)
			files = append(files, file)
		}
		messages = append(messages, m)
		preview = append(preview, m.Text)
	}
	var root room.Event
	err = c.Store.Update(func(tx *store.Tx) error {
		w, err := c.destination(tx, in.Where)
		if err != nil {
			return err
		}
		root, err = writeThread(tx, w, messages)
		if err != nil {
			return err
		}
		return c.confirmShown(fmt.Sprintf("Send this to %s, with %s?", label(tx, w.Space), text.Count(len(files), "picture", "pictures")), preview...)
	})
	if err != nil {
		c.Files.Remove(c.Store.Device(), files...)
		return api.Sent{}, err
	}
	return c.sent(root), nil
}

func pictureName(number int, picture []byte) string {
	name := fmt.Sprint("picture-", number)
	endings, err := mime.ExtensionsByType(http.DetectContentType(picture))
	if err != nil || len(endings) == 0 {
		return name
	}
	return name + endings[len(endings)-1]
}

// writeThread writes the first message in a conversation and the rest as replies
// to it, and returns the first. They name nobody, so they wake no agent.
func writeThread(tx *store.Tx, w talk.Where, messages []room.Message) (room.Event, error) {
	header := room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread}
	first, err := tx.Write(room.Said.Draft(header, messages[0]))
	if err != nil {
		return room.Event{}, err
	}
	header.Thread = first.Root()
	for _, m := range messages[1:] {
		if _, err := tx.Write(room.Said.Draft(header, m)); err != nil {
			return room.Event{}, err
		}
	}
	return first, nil
}

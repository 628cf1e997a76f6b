package notify

import (
	"fmt"
	"slices"
	"time"

	"teamroom/internal/rows"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// burst is a run of messages in one space, which makes one alert.
type burst struct {
	// untold is the messages that wait for the alert. told is the newest that it named, once it is out.
	untold, told []store.Seq
	first, last  time.Time
	// aimed says that some of it was for the owner, and not just said.
	aimed bool
}

// endsBefore reports whether a new message begins another burst. It does if it is the first that is for the owner,
// or if the alert is out and there has since been a silence, or the owner has read what it named.
func (b *burst) endsBefore(tx *store.Tx, aimed bool) bool {
	if aimed && !b.aimed {
		return true
	}
	return len(b.untold) == 0 && (time.Since(b.last) > burstGap || len(unread(tx, b.told)) == 0)
}

func (b *burst) add(arrival store.Seq, aimed bool) {
	b.last = time.Now()
	b.aimed = b.aimed || aimed
	if aimed == b.aimed && len(b.told) == 0 && len(b.untold) < personal.MaxUnread {
		b.untold = append(b.untold, arrival)
	}
}

func (b *burst) isGathered() bool {
	return len(b.untold) > 0 && (time.Since(b.last) >= gatherTime || time.Since(b.first) >= maxGather)
}

// takeAlert returns the alert for the untold messages that are still unread, if there are any.
// Where a call rings, its card has said what its notice would.
func (b *burst) takeAlert(tx *store.Tx, rings bool) (Alert, bool) {
	messages := unread(tx, b.untold)
	b.untold = nil
	if rings {
		messages = slices.DeleteFunc(messages, func(message talk.Message) bool { return message.Notice && message.Agent == "" })
	}
	if len(messages) == 0 {
		return Alert{}, false
	}
	newest := slices.MaxFunc(messages, talk.Compare)
	b.told = []store.Seq{newest.Seq}

	alert := Alert{Title: newest.Author(tx.Rules()), Body: rows.Preview(newest.Text), Aimed: b.aimed}
	place := tx.Rules().Label(newest.Stream.Space, tx.Me().ID)
	if place != "@"+alert.Title {
		alert.Title += " in " + place
	}
	if len(messages) > 1 {
		alert.Title += fmt.Sprintf(" (%d new)", len(messages))
	}
	if alert.Body == "" && len(newest.Files) > 0 {
		alert.Body = newest.Files[0].Name
	}
	return alert, true
}

func unread(tx *store.Tx, arrivals []store.Seq) []talk.Message {
	var messages []talk.Message
	for _, arrival := range arrivals {
		message, isShown := talk.Read(tx, tx.At(arrival))
		if isShown && personal.IsUnread(tx, talk.WhereOf(message.Header), arrival) {
			messages = append(messages, message)
		}
	}
	return messages
}

package rows

import (
	"time"

	"teamroom/internal/api"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Quotes returns messages in the short form that agents and apps are given. It leaves out the deleted and the held back.
func Quotes(tx *store.Tx, messages ...talk.Message) []api.Quote {
	var quotes []api.Quote
	for _, message := range messages {
		if !message.Shown() || message.Erased() {
			continue
		}
		quote := api.Quote{
			ID:      message.ID.Short(),
			Space:   spaces.Name(tx.Rules(), message.Stream.Space, tx.Me().ID),
			From:    message.Author(tx.Rules()),
			Time:    message.Said().Truncate(time.Second),
			Text:    message.Text,
			Replies: message.Replies,
		}
		if !message.Thread.IsZero() {
			quote.Thread = message.Thread.Short()
		}
		for _, file := range message.Files {
			quote.Files = append(quote.Files, file.Name)
		}
		quotes = append(quotes, quote)
	}
	return quotes
}

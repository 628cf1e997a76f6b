package rows

import (
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/poll"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Message returns a message as the owner sees it.
func Message(tx *store.Tx, message talk.Message) api.Message {
	state := tx.Rules()
	row := api.Message{
		ID:        message.ID,
		Kind:      api.Spoken,
		Space:     spaces.Name(state, message.Stream.Space, tx.Me().ID),
		SpaceID:   message.Stream.Space,
		Thread:    message.Thread,
		Author:    message.Author(state),
		Text:      message.Text,
		Time:      message.Said(),
		Edited:    message.Edited,
		Reactions: map[string][]string{},
		Files:     fileRows(message.Files),
		Poll:      pollRow(state, message),
		Replies:   message.Replies,
		Held:      whyHeld(message.Held),
		Deleted:   message.Erased(),
		Clock:     message.Position().Clock(),
		Arrival:   uint64(message.Seq),
		Pinned:    message.Pinned,
		Saved:     personal.Saved.Get(tx, message.ID) != 0,
		Unread:    personal.IsUnread(tx, talk.WhereOf(message.Header), message.Seq),
		Delivered: !tx.Undelivered(message.Stored),
		Delivery:  Delivery(tx, message.Stored),
	}
	if message.Agent != "" {
		row.Log = message.Log[:min(len(message.Log), room.MaxFiles)]
		row.Turn = TurnSummary(message.Summary)
	}
	if message.Broadcast {
		row.Broadcast = true
		row.ThreadTitle = titleOfThread(tx, talk.WhereOf(message.Header))
	}
	row.LastReply = lastReply(tx, message)
	row.NamesYou = namesOwner(tx, message)
	row.Question = questionRow(message)
	row.Reply = replyRow(tx, message)
	row.Work = workOfRoot(tx, message)
	row.Comment = commentState(tx, message)
	if message.Notice {
		row.Kind = api.Notice
	}
	if message.Imported() {
		row.ImportedBy = state.Speaker(message.Header)
		if message.Source != nil {
			row.Edited = row.Edited || message.Source.Edited
			maps.Copy(row.Reactions, message.Source.Reactions)
		}
	}
	for _, reaction := range message.Reactions {
		for _, person := range reaction.People {
			row.Reactions[reaction.Emoji] = append(row.Reactions[reaction.Emoji], state.Person(person).Handle)
		}
	}
	return row
}

func lastReply(tx *store.Tx, message talk.Message) *api.LastReply {
	if message.Replies == 0 {
		return nil
	}
	reply, isShown := talk.Read(tx, tx.At(message.LastReply))
	if !isShown {
		return nil
	}
	return &api.LastReply{Author: reply.Author(tx.Rules()), Time: reply.Said()}
}

// namesOwner reports whether someone else's message calls on the owner.
func namesOwner(tx *store.Tx, message talk.Message) bool {
	owner := tx.Me()
	mentioned := slices.Contains(message.Mentions, room.Mention{Person: owner.ID})
	if message.Agent != "" || message.Notice {
		// These mention whoever they answer, without naming them.
		return mentioned && strings.Contains(message.Text, "@"+owner.Handle)
	}
	if message.Person == owner.ID {
		return false
	}
	callsEveryone := message.Calls == room.Here || message.Calls == room.Channel
	return mentioned || callsEveryone && tx.Rules().Allows(message.Header, rules.Here) == rules.Counts
}

// Messages is Message for each of some.
func Messages(tx *store.Tx, messages []talk.Message) []api.Message {
	var all []api.Message
	for _, message := range messages {
		all = append(all, Message(tx, message))
	}
	return all
}

func fileRows(files []room.File) []api.File {
	all := []api.File{}
	for _, file := range files {
		row := api.File{Name: blob.SafeName(file.Name), Size: file.Size}
		if blob.Drawable(file.Width, file.Height) {
			row.Width, row.Height = file.Width, file.Height
		}
		all = append(all, row)
	}
	return all
}

func pollRow(state *rules.State, message talk.Message) *api.Poll {
	if message.Poll == nil {
		return nil
	}
	row := &api.Poll{Multi: message.Poll.Multi}
	for i, answer := range message.Poll.Options {
		row.Options = append(row.Options, api.Option{Text: answer, Votes: state.Handles(poll.Voters(message, i))})
	}
	return row
}

// whyHeld words the verdict on a message, which no later rule changes.
func whyHeld(verdict rules.Verdict) string {
	if verdict == rules.Counts {
		return ""
	}
	return "when it was written, " + verdict.Cause() + "; send it again once you may"
}

// Sent returns what a sender is told of their message.
func Sent(state *rules.State, message room.Event) api.Sent {
	return api.Sent{ID: message.ID, Space: spaces.Name(state, message.Stream.Space, message.Person), Thread: message.Thread}
}

// MaxListed is the most messages or threads on a sheet.
const MaxListed = 100

// maxSnippet is more bytes than a sheet's row could show.
const maxSnippet = 600

// Snippet is as much of a text as a sheet's row could show.
func Snippet(words string) string { return text.Head(words, maxSnippet) }

// Listed returns the sheet's row that leads to a message. Marks is the bytes of its text that a search matched.
func Listed(message api.Message, marks [][2]int) api.SheetRow {
	row := api.SheetRow{
		Label: message.Author,
		Value: api.Label(message.Space) + text.When(!message.Thread.IsZero(), " ↳") + " · " + BriefTime(message.Time),
		Do:    api.Go(message.Place(), message.ID),
	}
	row.Text, row.Marks = markup.Excerpt(message.Text, marks)
	for _, file := range message.Listed() {
		row.Text += " 📎 " + file.Name
	}
	return row
}

// BriefTime is a time in the past, as briefly as its age allows.
func BriefTime(past time.Time) string {
	past = past.Local()
	now := time.Now()
	switch {
	case past.Format(time.DateOnly) == now.Format(time.DateOnly):
		return past.Format("15:04")
	case past.Year() == now.Year():
		return past.Format("2 Jan")
	}
	return past.Format("2 Jan 2006")
}

// Title is the first words of a thread, less a name that they begin with.
func Title(root talk.Message) string {
	const maxColumns = 80
	words := text.Clip(Preview(root.Text), maxColumns)
	name, rest, _ := strings.Cut(words, " ")
	switch {
	case strings.HasPrefix(name, "@") && rest != "":
		return rest
	case words != "":
		return words
	case root.Erased():
		return "(deleted)"
	}
	return "(a file)"
}

// titleOfThread is empty until the thread's first message has arrived.
func titleOfThread(tx *store.Tx, thread talk.Where) string {
	root, found := talk.RootOf(tx, thread)
	if !found {
		return ""
	}
	return Title(root)
}

// Thread returns a thread's row, and false if its first message is not here, or was deleted and none after it is unread.
func Thread(tx *store.Tx, where talk.Where) (api.Thread, bool) {
	root, found := talk.RootOf(tx, where)
	if !found {
		return api.Thread{}, false
	}
	row := api.Thread{Place: api.Place(where), Title: Title(root), Unread: personal.Unread(tx, where)}
	row.Broadcasts = row.Unread - personal.UnreadOnlyIn(tx, where)
	return row, !root.Erased() || row.Unread > 0
}

package talk

import (
	"iter"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// selection is the messages that a command is about, as one transaction sees them.
type selection struct {
	// spaces, if where is zero, is the spaces whose messages and replies are all selected.
	spaces []room.SpaceID
	// where is otherwise the one conversation.
	where talk.Where
	// since leaves out what was said before it.
	since time.Time
}

func (s selection) isOneConversation() bool { return s.where != talk.Where{} }

func (s selection) isRecent(header room.Header) bool { return !header.Said().Before(s.since) }

// includes reports whether a message that arrives is selected.
func (s selection) includes(tx *store.Tx, event room.Event) bool {
	return s.isRecent(event.Header) && (slices.Contains(s.spaces, event.Stream.Space) || talk.ShowsIn(tx, event, s.where))
}

// root returns a thread's first message, if the selection is a thread and that is recent enough.
func (s selection) root(tx *store.Tx) []talk.Message {
	return s.recent(withRoot(tx, s.where, nil))
}

func (s selection) recent(messages []talk.Message) []talk.Message {
	return slices.DeleteFunc(messages, func(message talk.Message) bool { return !s.isRecent(message.Header) })
}

// withRoot puts a thread's first message before some of its replies. For a space it adds nothing.
func withRoot(tx *store.Tx, where talk.Where, replies []talk.Message) []talk.Message {
	root, found := talk.RootOf(tx, where)
	if !found {
		return replies
	}
	return append([]talk.Message{root}, replies...)
}

// newest returns the last messages, oldest first.
func (s selection) newest(tx *store.Tx, count int) (messages []talk.Message) {
	if count == 0 {
		return nil
	}
	if s.isOneConversation() {
		page, _ := talk.Page(tx, s.where, nil, count)
		messages = s.recent(withRoot(tx, s.where, page))
		return messages[max(0, len(messages)-count):]
	}
	earliest := room.Place(talk.PositionAt(s.since)).Clock()
	for message := range talk.AcrossBack(tx, s.spaces) {
		if s.isRecent(message.Header) && !message.Erased() {
			messages = append(messages, message)
		}
		if len(messages) == count || message.Position().Clock() < earliest {
			break
		}
	}
	slices.Reverse(messages)
	return messages
}

// onward yields the messages from a position on, oldest first, without a thread's root. Some may not be recent.
func (s selection) onward(tx *store.Tx, from []byte) iter.Seq[talk.Message] {
	if !s.isOneConversation() {
		return talk.Across(tx, s.spaces, from)
	}
	return func(yield func(talk.Message) bool) {
		const pageSize = 50
		for next := from; ; {
			page, more := talk.After(tx, s.where, next, pageSize)
			for _, message := range page {
				if !yield(message) {
					return
				}
			}
			if !more {
				return
			}
			next = justAfter(page[len(page)-1])
		}
	}
}

// oldest returns the first message that is not deleted.
func (s selection) oldest(tx *store.Tx) (talk.Message, bool) {
	if root := s.root(tx); len(root) > 0 && !root[0].Erased() {
		return root[0], true
	}
	for message := range s.onward(tx, talk.PositionAt(s.since)) {
		if s.isRecent(message.Header) && !message.Erased() {
			return message, true
		}
	}
	return talk.Message{}, false
}

// justAfter returns the lowest bound above a message's position.
func justAfter(message talk.Message) []byte { return append(positionOf(message), 0) }

func positionOf(message talk.Message) []byte {
	position := message.Position()
	return position[:]
}

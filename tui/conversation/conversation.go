// Package conversation shows a space's messages or a thread's, with the cards
// and the agents' steps that belong to them.
package conversation

import (
	"cmp"
	"slices"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/theme"
)

// maxHeld is how many messages are kept while the newest are in view.
const maxHeld = 1000

// Step is what an agent is doing in a thread.
type Step struct {
	api.Turn
	Agent string
}

// Model is one conversation. Its items are its messages and then its cards.
type Model struct {
	Place     api.Place
	theme     theme.Theme
	answerKey string

	messages []api.Message
	loaded   bool
	more     bool
	// firstNew is the first message that was unread at the opening.
	firstNew room.ID
	// newest is the last arrival that the conversation has been told of.
	newest uint64

	you   string
	steps []Step
	cards []room.Card

	width, height int
	bodies        map[room.ID]body
	// The view is held by the item at its foot, less the lines of it that are
	// cut off below, so arrivals do not move it. With no anchor it follows.
	anchor string
	cut    int
	hand   string
}

// New returns a conversation that waits for its messages.
func New(th theme.Theme, answerKey string, place api.Place) *Model {
	return &Model{Place: place, theme: th, answerKey: answerKey, bodies: map[room.ID]body{}}
}

// Apply takes an update from the daemon.
func (m *Model) Apply(u api.Update) {
	if i := slices.IndexFunc(u.Messages, func(x api.Message) bool { return x.Unread && x.ID != m.Place.Thread }); i >= 0 && !m.loaded {
		m.firstNew = u.Messages[i].ID
	}
	m.loaded = true
	if u.Reset {
		m.messages, m.more = nil, u.More
	}
	m.newest = u.Newest
	for _, message := range u.Messages {
		m.put(message, u.Reset)
	}
	m.messages = slices.DeleteFunc(m.messages, func(x api.Message) bool { return slices.Contains(u.Gone, x.ID) })
	if over := len(m.messages) - maxHeld; over > maxHeld/4 && m.Following() && m.hand == "" {
		m.messages, m.more = slices.Delete(m.messages, 0, over), true
		clear(m.bodies)
	}
}

// AddOlder takes the page before the oldest message.
func (m *Model) AddOlder(u api.Update) {
	m.more = u.More
	for _, message := range u.Messages {
		m.put(message, true)
	}
}

// put adds or replaces a message. One from before those that are held would
// leave a gap, and comes with its page instead.
func (m *Model) put(message api.Message, paged bool) {
	i, there := slices.BinarySearchFunc(m.messages, message, func(a, b api.Message) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), a.ID.Compare(b.ID))
	})
	if there {
		m.messages[i] = message
	} else if paged || i > 0 || !m.more {
		m.messages = slices.Insert(m.messages, i, message)
	}
}

// Surround takes from the overview what belongs in this conversation.
func (m *Model) Surround(o api.Overview) {
	m.you, m.steps, m.cards = o.Team.You, nil, nil
	for _, agent := range o.Agents {
		for _, turn := range agent.Turns {
			if turn.Space == m.Place.Space {
				m.steps = append(m.steps, Step{turn, agent.Name})
			}
		}
	}
	for _, card := range o.Cards {
		if card.Space == m.Place.Space && card.Thread == m.Place.Thread {
			m.cards = append(m.cards, card)
		}
	}
}

// Newest is the last arrival that the conversation has been told of.
func (m *Model) Newest() uint64 { return m.newest }

// ForgetNew removes the line that marks where the news begins.
func (m *Model) ForgetNew() { m.firstNew = room.ID{} }

// Cards returns the cards at the conversation's foot.
func (m *Model) Cards() []room.Card { return m.cards }

// LastOwn returns your newest message.
func (m *Model) LastOwn() (api.Message, bool) {
	for _, message := range slices.Backward(m.messages) {
		if message.Author == m.you && !message.Deleted {
			return message, true
		}
	}
	return api.Message{}, false
}

func (m *Model) count() int { return len(m.messages) + len(m.cards) }

func (m *Model) key(i int) string {
	if i < len(m.messages) {
		return string(m.messages[i].ID[:])
	}
	return m.cards[i-len(m.messages)].ID
}

// index finds an item by its key, and is -1 for one that has gone.
func (m *Model) index(key string) int {
	for i := m.count() - 1; i >= 0 && key != ""; i-- {
		if m.key(i) == key {
			return i
		}
	}
	return -1
}

// Message returns the message in hand.
func (m *Model) Message() (api.Message, bool) {
	if i := m.index(m.hand); i >= 0 && i < len(m.messages) {
		return m.messages[i], true
	}
	return api.Message{}, false
}

// Card returns the card in hand.
func (m *Model) Card() (room.Card, bool) {
	if i := m.index(m.hand); i >= len(m.messages) {
		return m.cards[i-len(m.messages)], true
	}
	return room.Card{}, false
}

// Package conversation shows a window on a space's messages or a thread's, with
// the cards and the agents' steps that belong to them.
package conversation

import (
	"cmp"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/loop"
	"teamroom/tui/state"
)

// Kit is what all conversations are drawn with.
type Kit struct {
	*state.Style
	Content Content
	// After runs a step on the update loop once some time has passed.
	After func(time.Duration, loop.Step)
}

// Content gives the parts of a message that are slow to draw or to fetch. Each method
// returns at once with what it has, and has the rest prepared.
type Content interface {
	Text(markdown string, width int) []string
	Picture(ref api.PictureRef, width int) []string
	Preview(link string) api.LinkPreview
}

// Step is what an agent is doing in a thread.
type Step struct {
	api.Turn
	Agent string
}

// Model is one conversation. Its items are its messages and then its cards.
type Model struct {
	Place api.Place
	kit   *Kit
	title string

	messages []api.Message
	// changes is the quiet lines of the whole space, oldest first.
	changes      spaceChanges
	loaded       bool
	older, newer bool
	// firstNew is where the line of what is new stands, and sought the message
	// to take in hand once it has arrived.
	firstNew, sought room.ID
	// UnfoldsUnread shows the whole of each unread message that arrives, however long. One that names you always does so.
	UnfoldsUnread bool
	// Backlog is what is still to be read.
	Backlog Backlog
	// cleared is the last arrival that /clear took out of the view.
	cleared uint64

	painter painter
	// given is the overview's cards for the conversation, and cards those that are shown.
	given, cards []room.Card
	// work is how a thread's stands, if it has any.
	work *api.WorkStatus

	width, height int
	// The view is held by the item at its foot, less the lines of it that are
	// cut off below, so arrivals do not move it. With no anchor it follows.
	anchor string
	cut    int
	hand   string
	drawn  map[int]drawing
}

// New returns a conversation that waits for its messages. It opens at the one
// that is sought, or else at the first that is unread.
func New(kit *Kit, place api.Place, sought room.ID) *Model {
	return &Model{
		Place: place, kit: kit, sought: sought, drawn: map[int]drawing{},
		painter: painter{kit: kit, place: place, unfolded: map[room.ID]bool{}},
	}
}

// Redraw forgets how things were drawn.
func (m *Model) Redraw() { clear(m.drawn) }

// Apply takes an update from the daemon. It refuses a new window that has lost
// the view's place, and the caller must then ask for Window.
func (m *Model) Apply(u api.Update, attended bool) (ok bool) {
	if u.Reset && m.loaded {
		kept := slices.ContainsFunc(u.Messages, func(x api.Message) bool { return string(x.ID[:]) == m.anchor })
		if held := m.Window().Around; held.IsZero() && u.Newer || !held.IsZero() && !kept && u.Older && m.sought != held {
			m.sought = held // so that it is asked for only once
			return false
		}
	}
	m.Backlog.take(u)
	if !u.AltersMessages() && reflect.DeepEqual(u.Work, m.work) {
		return true
	}
	foot, _ := m.foot()
	m.Redraw()
	if u.Reset {
		m.messages, m.older, m.newer = nil, u.Older && m.cleared == 0, u.Newer
	}
	m.work = u.Work
	if u.Changes != nil {
		m.changes = u.Changes
	}
	for _, message := range u.Messages {
		if message.Arrival > m.cleared {
			m.put(message)
		}
		if message.ID == m.Place.Thread {
			m.title = titleOf(message)
		}
		if message.Unread && (message.NamesYou || m.UnfoldsUnread) {
			m.painter.unfolded[message.ID] = true
		}
		arrivedUnseen := !m.loaded || !attended || !m.Following()
		if message.Unread && message.ID != m.Place.Thread && m.firstNew.IsZero() && arrivedUnseen {
			m.firstNew = message.ID
		}
	}
	m.awaitReceipts(u.Messages)
	held := m.index(m.hand)
	m.messages = slices.DeleteFunc(m.messages, func(x api.Message) bool { return slices.Contains(u.Gone, x.ID) })
	m.placeCards()
	m.keepHand(held)
	if m.anchor != "" && m.index(m.anchor) < 0 && !u.Reset && m.count() > 0 {
		m.anchor, m.cut = m.key(max(0, min(foot, m.count())-1)), 0 // it was deleted
	}
	if !m.loaded {
		m.loaded = true
		m.land()
	}
	m.fill()
	m.sought = room.ID{}
	return true
}

func (m *Model) put(message api.Message) {
	i, there := slices.BinarySearchFunc(m.messages, message, func(a, b api.Message) int {
		return cmp.Or(cmp.Compare(a.Clock, b.Clock), a.ID.Compare(b.ID))
	})
	if there {
		m.messages[i] = message
	} else {
		m.messages = slices.Insert(m.messages, i, message)
	}
}

// Surround takes from the overview what belongs in this conversation.
func (m *Model) Surround(o api.Overview) {
	var steps []Step
	var quotas []agentQuota
	badges := map[string]api.Badge{}
	for _, agent := range o.Agents {
		if agent.Mark != "" {
			badges[agent.Name] = agent.Badge
		}
		if len(agent.Quota.In(m.Place, time.Now())) > 0 {
			quotas = append(quotas, agentQuota{agent: agent.Name, quota: agent.Quota})
		}
		for _, turn := range agent.Turns {
			if turn.Space == m.Place.Space {
				steps = append(steps, Step{turn, agent.Name})
			}
		}
	}
	cards := slices.DeleteFunc(slices.Clone(o.Cards), func(card room.Card) bool {
		return card.Advice || card.Space != m.Place.Space || card.Thread != m.Place.Thread
	})
	displayNames := o.DisplayNames()
	if !slices.Equal(o.JoiningOrder, m.painter.people) || !maps.Equal(displayNames, m.painter.displayNames) {
		m.painter.people = o.JoiningOrder
		m.painter.displayNames = displayNames
		m.Redraw()
	}
	sameWork := reflect.DeepEqual(steps, m.painter.steps) && reflect.DeepEqual(quotas, m.painter.quotas)
	if m.painter.you != o.Team.You || !sameWork || len(cards)+len(m.given) > 0 || !maps.Equal(badges, m.painter.badges) {
		held := m.index(m.hand)
		m.painter.you = o.Team.You
		m.painter.steps = steps
		m.painter.quotas = quotas
		m.painter.badges = badges
		m.given = cards
		m.placeCards()
		m.keepHand(held)
		m.Redraw()
	}
}

// Title returns the first words of a thread, or nothing while its first message is not in the window.
func (m *Model) Title() string { return m.title }

// titleOf leaves out a name that a thread begins with.
func titleOf(root api.Message) string {
	const maxBytes = 200
	words := text.Line(markup.Plain(text.Head(root.Text, maxBytes)))
	if name, rest, _ := strings.Cut(words, " "); strings.HasPrefix(name, "@") {
		return rest
	}
	return words
}

// Loaded reports whether its messages have arrived.
func (m *Model) Loaded() bool { return m.loaded }

// Empty reports whether it has no message and no card.
func (m *Model) Empty() bool { return m.count() == 0 }

// SetNew moves the line of what is new to a message, or with none removes it.
func (m *Model) SetNew(at room.ID) {
	m.firstNew = at
	m.Redraw()
}

// Clear empties the view until the conversation is opened again.
func (m *Model) Clear() {
	m.Follow()
	m.messages, m.older, m.cleared = nil, false, m.Backlog.Newest
	m.changes = nil
	m.placeCards()
	m.Redraw()
}

// Last returns the newest message, or your own newest.
func (m *Model) Last(own bool) (api.Message, bool) {
	for _, message := range slices.Backward(m.messages) {
		if !message.Deleted && (!own || message.Author == m.painter.you && message.ImportedBy == "") {
			return message, true
		}
	}
	return api.Message{}, false
}

// Find returns a message of the window.
func (m *Model) Find(id room.ID) (api.Message, bool) {
	if i := m.index(string(id[:])); i >= 0 {
		return m.messages[i], true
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

// Unfold shows all of the message in hand, or folds it again.
func (m *Model) Unfold() {
	if message, ok := m.Message(); ok {
		m.painter.unfolded[message.ID] = !m.painter.unfolded[message.ID]
		m.Redraw()
		m.Move(0)
	}
}

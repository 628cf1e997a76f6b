package search

import (
	"slices"

	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/room/words"
)

// condition is one thing that a query asks of a message.
type condition interface {
	// holds decides. It may mark what it matched.
	holds(m *subject) bool
	// possible returns at least those events of a chunk by which a message meets the condition.
	possible(s *source) set
}

// excludable is a condition that may have a minus before it.
type excludable interface {
	condition
	// certain returns only events of a chunk by which a message meets the condition, though perhaps not all.
	certain(s *source) set
}

// subject is a message that is being matched.
type subject struct {
	talk.Message
	tx    *store.Tx
	marks [][2]int

	text         string
	whole, parts []words.Word
}

// words returns the words of all that is searched of the message.
func (m *subject) words() []words.Word {
	if m.whole == nil {
		m.text = textOf(m.Message.Message)
		m.whole = words.Split(m.text)
	}
	return m.whole
}

// wordsInParts is words with each that has parts replaced by those.
func (m *subject) wordsInParts() []words.Word {
	if m.parts == nil {
		whole := m.words()
		m.parts = words.InParts(m.text, whole)
	}
	return m.parts
}

// mergedMarks returns the marks that lie in the message's own text, in order, with those that overlap made one.
func (m *subject) mergedMarks() (merged [][2]int) {
	slices.SortFunc(m.marks, func(a, b [2]int) int { return a[0] - b[0] })
	for _, mark := range m.marks {
		last := len(merged) - 1
		switch {
		case mark[1] > len(m.Text):
		case last >= 0 && mark[0] < merged[last][1]:
			merged[last][1] = max(merged[last][1], mark[1])
		default:
			merged = append(merged, mark)
		}
	}
	return merged
}

// anyOf is conditions of which one must hold.
type anyOf []condition

// holds tries them all, so that each marks what it matches.
func (a anyOf) holds(m *subject) bool {
	found := false
	for _, c := range a {
		if c.holds(m) {
			found = true
		}
	}
	return found
}

func (a anyOf) possible(s *source) (found set) {
	for _, c := range a {
		found.unite(c.possible(s))
	}
	return found
}

// not is a condition with a minus before it.
type not struct{ excluded excludable }

func (n not) holds(m *subject) bool {
	marks := m.marks
	found := n.excluded.holds(m)
	m.marks = marks
	return !found
}

func (n not) possible(s *source) set {
	if s.isOld() {
		return fullSet()
	}
	found := n.excluded.certain(s)
	found.invert()
	return found
}

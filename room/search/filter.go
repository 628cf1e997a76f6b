package search

import (
	"encoding/binary"
	"fmt"
	"math"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var filterNames = []string{"from", "in", "has", "is", "before", "after", "on"}

// filterOf returns the condition of a filter with one of filterNames.
func filterOf(tx *store.Tx, name, value string) (excludable, error) {
	switch name {
	case "from":
		return authorNamed(tx, value), nil
	case "in":
		return placeNamed(tx.Rules(), tx.Me().ID, value)
	case "has", "is":
		return traitNamed(name, value)
	}
	return spanNamed(name, value, tx.Now())
}

// author is the filter from:.
type author struct {
	person room.PersonID // zero for one known only from an import
	// name is as the message shows it, and agent is the end of an agent's.
	name, agent string
}

func authorNamed(tx *store.Tx, typed string) author {
	if room.SameName(typed, "me") {
		typed = tx.Me().Handle
	}
	handle, agent, _ := strings.Cut(strings.Replace(room.Bare(typed), ".", room.AgentMark, 1), room.AgentMark)
	person, isMember := tx.Rules().PersonNamed(handle)
	if !isMember {
		return author{name: room.Slug(typed)}
	}
	return author{person: person.ID, name: room.Speaker(person.Handle, agent), agent: agent}
}

func (a author) holds(m *subject) bool { return strings.EqualFold(a.name, m.Author(m.tx.Rules())) }

func (a author) possible(s *source) set {
	if s.isOld() {
		return s.withAny(personTerm(a.person), nameTerm(a.name))
	}
	return a.certain(s)
}

func (a author) certain(s *source) set {
	return s.withAny(speakerTerm(a.person, a.agent), nameTerm(a.name))
}

// places is the filter in:, with one space or several.
type places []room.SpaceID

func placeNamed(state *rules.State, reader room.PersonID, typed string) (places, error) {
	for _, space := range state.Spaces() {
		label := state.Label(space.ID, reader)
		if room.SameName(typed, label[1:]) && (!strings.ContainsAny(typed[:1], "#@") || typed[0] == label[0]) {
			return places{space.ID}, nil
		}
	}
	var labels []string
	for _, space := range state.SpacesOf(reader) {
		labels = append(labels, state.Label(space.ID, reader))
	}
	suggestion := text.Suggest(typed, labels, "`teamroom space list` and `teamroom dms` show them")
	return nil, fmt.Errorf("in:%.40s is not one of your spaces or direct conversations%s", typed, suggestion)
}

func (p places) holds(m *subject) bool  { return slices.Contains(p, m.Stream.Space) }
func (p places) possible(s *source) set { return p.certain(s) }

func (p places) certain(s *source) set {
	wanted := make([]string, len(p))
	for i, id := range p {
		wanted[i] = spaceTerm(id)
	}
	return s.withAny(wanted...)
}

// trait is the filter has: or is:, with its value.
type trait string

// The traits that a message's own event does not tell.
const (
	pinned  trait = "has:pin"
	reacted trait = "has:reaction"
	replied trait = "has:thread"
	saved   trait = "is:saved"
	mine    trait = "is:mine"
)

var traitValues = map[string][]string{
	"has": {"link", "gif", "file", "picture", "poll", "pin", "reaction", "thread"},
	"is":  {"agent", "saved", "mine"},
}

func traitNamed(name, typed string) (trait, error) {
	value := strings.TrimSuffix(strings.ToLower(typed), "s")
	if !slices.Contains(traitValues[name], value) {
		return "", fmt.Errorf("%s:%.20s is not a filter; the filters are %[1]s:%[3]s", name, value, strings.Join(traitValues[name], ", "))
	}
	return trait(name + ":" + value), nil
}

// traitsOf returns those traits that can be told from a message's own event.
func traitsOf(h room.Header, m room.Message) (has []string) {
	var links []string
	if strings.Contains(m.Text, "://") {
		links = room.Links(m.Text)
	}
	add := func(trait string, holds bool) {
		if holds {
			has = append(has, trait)
		}
	}
	gif := slices.ContainsFunc(links, room.IsGIF)
	add("has:link", len(links) > 0)
	add("has:gif", gif)
	add("has:file", len(m.Files) > 0)
	add("has:picture", gif || slices.ContainsFunc(m.Files, func(f room.File) bool { return f.Width > 0 }))
	add("has:poll", m.Poll != nil)
	add("is:agent", h.Agent != "")
	return has
}

func (t trait) holds(m *subject) bool {
	switch t {
	case pinned:
		return m.Pinned
	case reacted:
		return len(m.Reactions) > 0 || m.Source != nil && len(m.Source.Reactions) > 0
	case replied:
		return m.Replies > 0
	case saved:
		return personal.Saved.Get(m.tx, m.ID) != 0
	case mine:
		return m.Author(m.tx.Rules()) == m.tx.Me().Handle
	}
	return slices.Contains(traitsOf(m.Header, m.Message.Message), string(t))
}

// possible leaves out the messages of a trait that has a list, as Find tries all of those.
func (t trait) possible(s *source) set {
	switch t {
	case reacted:
		return s.flagged(talk.HasReactions)
	case replied:
		return s.flagged(talk.HasReplies)
	case mine:
		return owner(s.tx).possible(s)
	}
	return t.certain(s)
}

func (t trait) certain(s *source) set {
	switch t {
	case pinned, reacted, replied, saved:
		return set{}
	case mine:
		return s.withAny(speakerTerm(s.tx.Me().ID, ""))
	}
	return s.withAny(marker + string(t))
}

func owner(tx *store.Tx) author {
	me := tx.Me()
	return author{person: me.ID, name: me.Handle}
}

// hasList reports whether the store keeps a list of the messages with the trait.
func (t trait) hasList() bool { return t == pinned || t == saved }

// list returns the messages that may have a trait with a list. The newest come first, so that Find need not read the rest.
func (t trait) list(tx *store.Tx) (all []store.Stored) {
	switch t {
	case saved:
		for _, id := range personal.SavedMessages(tx) {
			if e, found := tx.Event(id); found {
				all = append(all, e)
			}
		}
	case pinned:
		for _, space := range tx.Rules().Spaces() {
			all = append(all, talk.EverPinned(tx, space.ID)...)
		}
	}
	slices.SortFunc(all, func(a, b store.Stored) int { return talk.Compare(talk.Message{Stored: b}, talk.Message{Stored: a}) })
	return all
}

// span is the filter before:, after: or on:. It is the seconds of Unix time from one up to another.
type span struct{ from, upTo int64 }

var always = span{math.MinInt64, math.MaxInt64}

func spanNamed(name, typed string, now time.Time) (span, error) {
	day, err := time.ParseInLocation("2006-1-2", strings.ReplaceAll(typed, "/", "-"), now.Location())
	if back := slices.Index([]string{"today", "yesterday"}, strings.ToLower(typed)); back >= 0 {
		day, err = time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location()), nil
	}
	if err != nil {
		return span{}, fmt.Errorf("%s:%.20s is not a date; write it as %s, today or yesterday", name, typed, now.Format(time.DateOnly))
	}
	next := day.AddDate(0, 0, 1)
	switch name {
	case "before":
		return span{always.from, day.Unix()}, nil
	case "after":
		return span{next.Unix(), always.upTo}, nil
	}
	return span{day.Unix(), next.Unix()}, nil
}

// with returns the span with those bounds that a later filter gives.
func (p span) with(later span) span {
	if later.from != always.from {
		p.from = later.from
	}
	if later.upTo != always.upTo {
		p.upTo = later.upTo
	}
	return p
}

func (p span) includes(second int64) bool { return p.from <= second && second < p.upTo }

func (p span) holds(m *subject) bool { return p.includes(m.Said().Unix()) }

func (p span) possible(s *source) set {
	if s.isOld() {
		return fullSet()
	}
	return p.certain(s)
}

func (p span) certain(s *source) (found set) {
	earliest, latest := int64(s.earliest), int64(s.latest)
	if p.includes(earliest) && p.includes(latest) {
		return fullSet()
	}
	if latest < p.from || p.upTo <= earliest {
		return set{}
	}
	bounds := s.bounds()
	for block := range found {
		earliest, latest := bounds.seconds(block)
		switch {
		case latest < p.from || p.upTo <= earliest || latest < earliest:
		case p.includes(earliest) && p.includes(latest):
			found[block] = math.MaxUint64
		default:
			found[block] = p.within(s.times()[4*blockSize*block:])
		}
	}
	return found
}

// within returns the events of one block that the span includes, given the times from that block on.
func (p span) within(seconds []byte) (events uint64) {
	for n := range min(blockSize, len(seconds)/4) {
		if p.includes(int64(binary.BigEndian.Uint32(seconds[4*n:]))) {
			events |= 1 << n
		}
	}
	return events
}

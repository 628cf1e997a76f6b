package search

import (
	"errors"
	"fmt"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/room/words"
)

// Query is what to find. All of it must hold.
type Query struct {
	phrases []words.Phrase
	// Of several of either, any will do.
	from []author
	In   []room.SpaceID
	// traits is the values of has: and is:, with their filter's name.
	traits        []string
	after, before time.Time
}

type author struct {
	person room.PersonID // zero for one known only from an import
	name   string
}

var (
	token  = regexp.MustCompile(`([\pL]+:)?(?:["“”]([^"“”]*)["“”]?|(\S*))`)
	traits = map[string][]string{
		"has": {"link", "gif", "file", "picture", "poll", "pin", "reaction", "thread"},
		"is":  {"agent", "saved", "mine"},
	}
)

// Parse reads a query. The last word of what is not in quotes is a prefix.
func Parse(tx *store.Tx, typed string) (q Query, err error) {
	for _, m := range token.FindAllStringSubmatch(typed, -1) {
		name, value := strings.ToLower(strings.TrimSuffix(m[1], ":")), m[2]+m[3]
		known := slices.Contains([]string{"from", "in", "has", "is", "before", "after", "on"}, name)
		switch {
		case known && value != "":
			if err := q.filter(tx, name, value); err != nil {
				return q, err
			}
		case known:
			return q, fmt.Errorf("%s: needs a value right after it", name)
		case name != "" && value != "" && !strings.ContainsAny(value[:1], "/:\\0123456789"):
			return q, fmt.Errorf("%.20s: is not a filter; the filters are from:, in:, has:, is:, before:, after: and on:. "+
				"Put it in quotes to search for it", name)
		default:
			if p := words.PhraseOf(m[1]+value, m[2] == ""); len(p.Terms) > 0 {
				q.phrases = append(q.phrases, p)
			}
		}
	}
	if reflect.DeepEqual(q, Query{}) {
		return q, errors.New("there is nothing to search for; give a word, or a filter such as from:rin or has:link")
	}
	return q, nil
}

func (q *Query) filter(tx *store.Tx, name, value string) error {
	state, me := tx.Rules(), tx.Me()
	switch name {
	case "from":
		if room.SameName(value, "me") {
			value = me.Handle
		}
		handle, agent, _ := strings.Cut(strings.Replace(room.Bare(value), ".", room.AgentMark, 1), room.AgentMark)
		if p, ok := state.PersonNamed(handle); ok {
			q.from = append(q.from, author{p.ID, room.Speaker(p.Handle, agent)})
		} else {
			q.from = append(q.from, author{name: room.Slug(value)})
		}
	case "in":
		for _, space := range state.Spaces() {
			label := state.Label(space.ID, me.ID)
			if room.SameName(value, label[1:]) && (!strings.ContainsAny(value[:1], "#@") || value[0] == label[0]) {
				q.In = append(q.In, space.ID)
				return nil
			}
		}
		return unknownPlace(state, me.ID, value)
	case "has", "is":
		if value = strings.TrimSuffix(strings.ToLower(value), "s"); !slices.Contains(traits[name], value) {
			return fmt.Errorf("%s:%.20s is not a filter; the filters are %[1]s:%[3]s", name, value, strings.Join(traits[name], ", "))
		}
		q.traits = append(q.traits, name+":"+value)
	default:
		return q.dated(name, value, tx.Now())
	}
	return nil
}

// Stranger returns a name after from: that is no member's. It may be an imported writer's.
func (q Query) Stranger() string {
	if i := slices.IndexFunc(q.from, func(a author) bool { return a.person.IsZero() }); i >= 0 {
		return q.from[i].name
	}
	return ""
}

func (q *Query) dated(name, value string, now time.Time) error {
	day, err := time.ParseInLocation("2006-1-2", strings.ReplaceAll(value, "/", "-"), now.Location())
	if back := slices.Index([]string{"today", "yesterday"}, strings.ToLower(value)); back >= 0 {
		day, err = time.Date(now.Year(), now.Month(), now.Day()-back, 0, 0, 0, 0, now.Location()), nil
	}
	switch next := day.AddDate(0, 0, 1); {
	case err != nil:
		return fmt.Errorf("%s:%.20s is not a date; write it as %s, today or yesterday", name, value, now.Format(time.DateOnly))
	case name == "before":
		q.before = day
	case name == "after":
		q.after = next
	default:
		q.after, q.before = day, next
	}
	return nil
}

// textOf is all of a message that is searched. Its own text comes first.
func textOf(m room.Message) string {
	parts := []string{m.Text}
	for _, f := range m.Files {
		parts = append(parts, f.Name)
	}
	if m.Poll != nil {
		parts = append(parts, m.Poll.Options...)
	}
	return strings.Join(parts, "\n")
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

// Match reports whether a message is found, and where in its text.
func (q Query) Match(tx *store.Tx, m talk.Message) (marks [][2]int, ok bool) {
	said, by := m.Said(), m.Author(tx.Rules())
	if !m.Shown() || len(q.In) > 0 && !slices.Contains(q.In, m.Stream.Space) || said.Before(q.after) || !q.before.IsZero() && !said.Before(q.before) ||
		len(q.from) > 0 && !slices.ContainsFunc(q.from, func(a author) bool { return strings.EqualFold(a.name, by) }) {
		return nil, false
	}
	for _, trait := range q.traits {
		holds, dynamic := map[string]bool{
			"has:pin": m.Pinned, "has:reaction": len(m.Reactions) > 0 || m.Source != nil && len(m.Source.Reactions) > 0,
			"has:thread": m.Replies > 0, "is:saved": personal.Saved.Get(tx, m.ID) != 0, "is:mine": by == tx.Me().Handle,
		}[trait]
		if !holds && (dynamic || !slices.Contains(traitsOf(m.Header, m.Message), trait)) {
			return nil, false
		}
	}
	all := words.Split(textOf(m.Message))
	for _, p := range q.phrases {
		places := p.In(all)
		if len(places) == 0 {
			return nil, false
		}
		marks = append(marks, slices.DeleteFunc(places, func(at [2]int) bool { return at[1] > len(m.Text) })...)
	}
	slices.SortFunc(marks, func(a, b [2]int) int { return a[0] - b[0] })
	return marks, true
}

func unknownPlace(state *rules.State, reader room.PersonID, typed string) error {
	var labels []string
	for _, space := range state.SpacesOf(reader) {
		labels = append(labels, state.Label(space.ID, reader))
	}
	suggestion := text.Suggest(typed, labels, "`teamroom space list` and `teamroom dms` show them")
	return fmt.Errorf("in:%.40s is not one of your spaces or direct conversations%s", typed, suggestion)
}

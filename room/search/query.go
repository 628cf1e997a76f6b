package search

import (
	"errors"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Query is what to find. All of it must hold.
type Query struct {
	// In, if it has any, is the spaces to look in.
	In []room.SpaceID

	typed   string
	clauses []clause
	// from is the writers of which any will do.
	from anyOf
	when span
}

// clause is one token of a query, or several with OR between them.
type clause []choice

type choice struct {
	condition
	token token
}

// Parse reads a query.
func Parse(tx *store.Tx, typed string) (Query, error) {
	clauses, err := clausesOf(tx, tokensOf(typed))
	if err != nil {
		return Query{}, err
	}
	if len(clauses) == 0 {
		return Query{}, errors.New("there is nothing to search for; give a word, or a filter such as from:rin or has:link")
	}
	q := Query{typed: typed, when: always}
	for _, c := range clauses {
		q.add(c)
	}
	q.widenFilters()
	return q, nil
}

// clausesOf groups tokens. An OR with nothing on one side joins nothing, and with nothing on either it is a word.
func clausesOf(tx *store.Tx, tokens []token) (all []clause, err error) {
	hasOperands := slices.ContainsFunc(tokens, func(t token) bool { return !t.isOr() && len(wordsOf(t.label+t.value)) > 0 })
	joins := false
	for _, t := range tokens {
		if t.isOr() && hasOperands {
			joins = len(all) > 0
			continue
		}
		c, err := t.condition(tx)
		switch {
		case err != nil:
			return nil, err
		case c == nil:
			continue
		case joins:
			all[len(all)-1] = append(all[len(all)-1], choice{c, t})
		default:
			all = append(all, clause{{c, t}})
		}
		joins = false
	}
	return all, nil
}

// add adds a clause. A writer, a place or a date that stands alone goes with the others of its kind.
func (q *Query) add(c clause) {
	if len(c) > 1 {
		q.clauses = append(q.clauses, c)
		return
	}
	switch filter := c[0].condition.(type) {
	case author:
		q.from = append(q.from, filter)
	case places:
		q.In = append(q.In, filter...)
	case span:
		q.when = q.when.with(filter)
	default:
		q.clauses = append(q.clauses, c)
	}
}

// widenFilters sees to it that of several writers or places any will do, even where one of them stands beside an OR.
func (q *Query) widenFilters() {
	for _, c := range q.choices() {
		if writer, ok := c.condition.(author); ok && q.from != nil {
			q.from = append(q.from, writer)
		}
		if spaces, ok := c.condition.(places); ok && q.In != nil {
			q.In = append(q.In, spaces...)
		}
	}
}

func (q Query) choices() []choice { return slices.Concat(q.clauses...) }

// filters returns each condition of the query but for In and its dates, without any minus.
func (q Query) filters() []condition {
	all := slices.Clone(q.from)
	for _, c := range q.choices() {
		if negated, ok := c.condition.(not); ok {
			all = append(all, negated.excluded)
		} else {
			all = append(all, c.condition)
		}
	}
	return all
}

// Spaces returns every space that the query names, also to exclude it.
func (q Query) Spaces() []room.SpaceID {
	all := slices.Clone(q.In)
	for _, c := range q.filters() {
		if spaces, ok := c.(places); ok {
			all = append(all, spaces...)
		}
	}
	return all
}

// conditions returns all that must hold. Those that most often rule out a whole chunk at little cost come first.
func (q Query) conditions() []condition {
	var all, exclusions []condition
	if q.when != always {
		all = append(all, q.when)
	}
	for _, c := range q.clauses {
		if c[0].token.excludes {
			exclusions = append(exclusions, c.condition())
		} else {
			all = append(all, c.condition())
		}
	}
	if len(q.from) > 0 {
		all = append(all, q.from)
	}
	if len(q.In) > 0 {
		all = append(all, places(q.In))
	}
	return append(all, exclusions...)
}

func (c clause) condition() condition {
	if len(c) == 1 {
		return c[0].condition
	}
	var choices anyOf
	for _, one := range c {
		choices = append(choices, one.condition)
	}
	return choices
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

// match reports whether a message meets some conditions, and where in its text.
func match(tx *store.Tx, conditions []condition, message talk.Message) (marks [][2]int, ok bool) {
	if !message.Shown() {
		return nil, false
	}
	m := &subject{Message: message, tx: tx}
	for _, c := range conditions {
		if !c.holds(m) {
			return nil, false
		}
	}
	return m.mergedMarks(), true
}

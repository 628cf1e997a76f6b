package picker

import (
	"slices"
	"strings"

	"github.com/sahilm/fuzzy"

	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
)

// Filter returns the rows that match a query. Those whose label matches come first: as a whole, at its start, at the start
// of a later word, and anywhere. Then come those that match in their other texts or their heading, and if loose those
// whose label has its letters in order.
func Filter(rows []Row, query string, loose bool) []Row {
	query = typable(strings.TrimSpace(query))
	if query == "" {
		return rows
	}
	var equal, begins, hasWord, holds, described, rest []Row
	var labels []string
	heading := ""
	for _, row := range rows {
		label := typable(row.Label)
		switch {
		case row.Heading:
			heading = label
		case Equals(row, query):
			equal = append(equal, row)
		case Begins(row, query):
			begins = append(begins, row)
		case strings.Contains(label, " "+query):
			hasWord = append(hasWord, row)
		case strings.Contains(label, query):
			holds = append(holds, row)
		case strings.Contains(heading+" "+label+" "+typable(row.Detail+" "+row.Text+" "+row.Help), query):
			described = append(described, row)
		case loose:
			rest = append(rest, row)
			labels = append(labels, label)
		}
	}
	found := slices.Concat(equal, begins, hasWord, holds, described)
	for _, match := range fuzzy.Find(query, labels) {
		found = append(found, rest[match.Index])
	}
	return found
}

// Equals reports whether a query is all of a row's label, but for a sign or a number before that.
func Equals(row Row, query string) bool {
	name, wanted := bareLabel(row), bareQuery(query)
	return name == wanted || numbering.ReplaceAllString(name, "") == wanted
}

// Begins reports whether a row's label begins with a query.
func Begins(row Row, query string) bool { return strings.HasPrefix(bareLabel(row), bareQuery(query)) }

// numbering begins the label of a row that can also be chosen by its number.
var numbering = lazyregexp.New(`^\d+\. `)

func bareLabel(row Row) string { return strings.TrimLeft(typable(row.Label), "#@/↳⊘✓ ") }

func bareQuery(query string) string {
	return strings.TrimLeft(typable(strings.TrimSpace(query)), "#@/ ")
}

func typable(s string) string { return strings.ReplaceAll(strings.ToLower(s), room.AgentMark, ".") }

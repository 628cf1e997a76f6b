package field

import (
	"sort"
	"unicode"
	"unicode/utf8"
)

// row is the part of a text that is drawn on one line of the screen. next is where the following row begins: after
// any line break, and beyond the text if this row is the last.
type row struct {
	start, end, next int
}

// wrapRow returns the row that begins at a place. A word goes to the next row with the space after it,
// and is broken only if it is wider than a row. A line's last row has room for the cursor.
func wrapRow(text string, start, width int) row {
	used, place, wordStart := 0, start, start
	for place < len(text) && text[place] != '\n' {
		character, columns := firstCharacter(text[place:])
		overflows := used+columns > width && place > start
		if overflows && wordStart > start {
			return row{start: start, end: wordStart, next: wordStart}
		}
		if overflows {
			return row{start: start, end: place, next: place}
		}
		used += columns
		place += len(character)
		if first, _ := utf8.DecodeRuneInString(character); unicode.IsSpace(first) {
			wordStart = place
		}
	}
	if used >= width {
		return row{start: start, end: place, next: place}
	}
	return row{start: start, end: place, next: place + 1}
}

// wrapMore adds a row to those that are known, and reports whether there was one.
func (b *buffer) wrapMore() bool {
	start := 0
	if len(b.rows) > 0 {
		start = b.rows[len(b.rows)-1].next
	}
	if start > len(b.text) {
		return false
	}
	b.rows = append(b.rows, wrapRow(b.text, start, b.width))
	return true
}

// countRows returns how many rows the text has, but counts no further than a limit.
func (b *buffer) countRows(limit int) int {
	for len(b.rows) < limit && b.wrapMore() {
		continue
	}
	return min(len(b.rows), limit)
}

// rowOf returns the index of the row that has a place.
func (b *buffer) rowOf(place int) int {
	for len(b.rows) == 0 || b.rows[len(b.rows)-1].next <= place {
		b.wrapMore()
	}
	return b.rowsBefore(place)
}

// rowsBefore counts the known rows that are wholly before a place.
func (b *buffer) rowsBefore(place int) int {
	return sort.Search(len(b.rows), func(i int) bool { return b.rows[i].next > place })
}

// forgetRowsFrom drops the rows that an edit at a place may change.
func (b *buffer) forgetRowsFrom(place int) {
	// A row's end depends on the first character that does not fit in it, which can be at the start of the next row but one.
	// An edit can also join the character before it.
	const reach = 3
	b.rows = b.rows[:max(0, b.rowsBefore(place)-reach)]
}

// column returns how many columns its row has before the cursor.
func (b *buffer) column() int {
	columns := 0
	for rest := b.text[b.rows[b.rowOf(b.cursor)].start:b.cursor]; rest != ""; {
		character, width := firstCharacter(rest)
		columns += width
		rest = rest[len(character):]
	}
	return columns
}

// placeAt returns the place in a row that is nearest to a column.
func (b *buffer) placeAt(index, column int) int {
	within := b.rows[index]
	place := within.start
	for column > 0 && place < within.end {
		character, width := firstCharacter(b.text[place:])
		if place+len(character) >= within.next {
			break
		}
		column -= width
		place += len(character)
	}
	return place
}

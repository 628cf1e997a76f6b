package field

import (
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/charmbracelet/x/ansi"
)

// noAnchor is a buffer's anchor while nothing is selected.
const noAnchor = -1

// buffer is a text with a cursor and a selection. Places in it are offsets in bytes.
type buffer struct {
	text   string
	cursor int
	// anchor is the other end of the selection.
	anchor int
	// width is the columns of a row.
	width int
	// rows is the text's first rows. More are added as they are asked for.
	rows []row
}

// selection returns the ends of what is selected. Both are the cursor if nothing is.
func (b *buffer) selection() (from, to int) {
	if b.anchor == noAnchor {
		return b.cursor, b.cursor
	}
	return min(b.anchor, b.cursor), max(b.anchor, b.cursor)
}

// replace puts a text between two places, and the cursor after it.
func (b *buffer) replace(from, to int, with string) {
	b.forgetRowsFrom(from)
	b.text = b.text[:from] + with + b.text[to:]
	b.moveTo(from + len(with))
}

// insert puts a text at the cursor, in place of any selection.
func (b *buffer) insert(text string) {
	from, to := b.selection()
	b.replace(from, to, text)
}

func (b *buffer) moveTo(place int) {
	b.cursor = place
	b.anchor = noAnchor
}

func (b *buffer) selectTo(place int) {
	if b.anchor == noAnchor {
		b.anchor = b.cursor
	}
	b.cursor = place
}

// deleteTo deletes the selection, or else all from the cursor to a place.
// If that is nothing, as at a line's edge, it deletes to another place.
func (b *buffer) deleteTo(place, atEdge int) {
	if from, to := b.selection(); from != to {
		b.replace(from, to, "")
		return
	}
	if place == b.cursor {
		place = atEdge
	}
	b.replace(min(place, b.cursor), max(place, b.cursor), "")
}

func (b *buffer) lineStart() int { return strings.LastIndexByte(b.text[:b.cursor], '\n') + 1 }

func (b *buffer) lineEnd() int {
	rest, _, _ := strings.Cut(b.text[b.cursor:], "\n")
	return b.cursor + len(rest)
}

// after returns the end of the character that begins at a place.
func (b *buffer) after(place int) int {
	character, _ := firstCharacter(b.text[place:])
	return place + len(character)
}

// before returns the start of the character that ends at a place.
func (b *buffer) before(place int) int {
	if place == 0 {
		return 0
	}
	start := b.rows[b.rowOf(place-1)].start
	for b.after(start) < place {
		start = b.after(start)
	}
	return start
}

// backspaceStart is where Backspace deletes from. An emoji goes whole, but a letter's marks go one at a time, to be corrected.
func (b *buffer) backspaceStart() int {
	start := b.before(b.cursor)
	character := b.text[start:b.cursor]
	first, _ := utf8.DecodeRuneInString(character)
	last, size := utf8.DecodeLastRuneInString(character)
	isPicture := unicode.Is(unicode.So, first) || strings.ContainsRune(character, '\ufe0f') || unicode.Is(unicode.Variation_Selector, last)
	if isPicture {
		return start
	}
	return b.cursor - size
}

// wordStart returns the start of the word before the cursor, but no place before a limit.
func (b *buffer) wordStart(limit int) int {
	upToWordEnd := strings.TrimRightFunc(b.text[limit:b.cursor], unicode.IsSpace)
	return limit + len(strings.TrimRightFunc(upToWordEnd, isInWord))
}

// wordEnd returns the end of the word after the cursor, but no place after a limit.
func (b *buffer) wordEnd(limit int) int {
	fromWordStart := strings.TrimLeftFunc(b.text[b.cursor:limit], unicode.IsSpace)
	return limit - len(strings.TrimLeftFunc(fromWordStart, isInWord))
}

func isInWord(r rune) bool { return !unicode.IsSpace(r) }

// changeWord replaces the word after the cursor with what a function makes of it.
func (b *buffer) changeWord(change func(string) string) {
	end := b.wordEnd(len(b.text))
	word := strings.TrimLeftFunc(b.text[b.cursor:end], unicode.IsSpace)
	b.replace(end-len(word), end, change(word))
}

// transpose swaps the characters on each side of the cursor, or the last two of a line.
func (b *buffer) transpose() {
	middle := b.cursor
	if middle == b.lineEnd() {
		middle = b.before(middle)
	}
	if middle <= b.lineStart() {
		return
	}
	from, to := b.before(middle), b.after(middle)
	b.replace(from, to, b.text[middle:to]+b.text[from:middle])
}

// firstCharacter returns a text's first grapheme cluster, and the columns that it takes in the field.
func firstCharacter(text string) (character string, width int) {
	if text == "" {
		return "", 0
	}
	isPlain := text[0] < utf8.RuneSelf && (len(text) == 1 || text[1] < utf8.RuneSelf)
	if isPlain {
		return text[:1], 1
	}
	character, width = ansi.FirstGraphemeCluster(text, ansi.GraphemeWidth)
	if width == 0 {
		// A tab or a control is drawn as a mark.
		width = ansi.StringWidth(visible(character))
	}
	return character, width
}

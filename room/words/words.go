// Package words splits text for search and for keywords. Letter case and accents
// are dropped, an underscore parts words, and each character of a script that is
// written without spaces is a word of its own.
package words

import (
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/cases"
	"golang.org/x/text/unicode/norm"
)

// MaxTerm is the most bytes of a word that count.
const MaxTerm = 48

// Word is a term, and the bytes of the text that it was made from.
type Word struct {
	Term       string
	Start, End int
}

func alone(r rune) bool {
	return r >= 0xe00 && unicode.In(r, unicode.Han, unicode.Hiragana, unicode.Katakana, unicode.Hangul, unicode.Thai, unicode.Lao, unicode.Khmer, unicode.Myanmar, unicode.So)
}

// Split returns the words of a text.
func Split(text string) (all []Word) {
	start, single := -1, false
	end := func(at int) {
		if start >= 0 {
			all, start = append(all, Word{fold(text[start:at]), start, at}), -1
		}
	}
	for i, r := range text {
		switch {
		case r >= 0x300 && (unicode.IsMark(r) || r >= 0x1160 && r <= 0x11ff): // belongs to the character before
		case alone(r):
			end(i)
			start, single = i, true
		case !unicode.IsLetter(r) && !unicode.IsDigit(r):
			end(i)
		case start < 0 || single:
			end(i)
			start, single = i, false
		}
	}
	end(len(text))
	return all
}

// Letters that are accented to their readers, though not to Unicode.
var unstroked = strings.NewReplacer("ø", "o", "ł", "l", "đ", "d", "ı", "i", "æ", "ae", "œ", "oe")

func fold(word string) string {
	if !strings.ContainsFunc(word, func(r rune) bool { return r >= utf8.RuneSelf }) {
		return strings.ToLower(word[:min(len(word), MaxTerm)])
	}
	word = norm.NFC.String(strings.Map(func(r rune) rune {
		if r >= 0x300 && r <= 0x36f || unicode.Is(unicode.Variation_Selector, r) {
			return -1
		}
		return r
	}, norm.NFKD.String(cases.Fold().String(norm.NFKC.String(word)))))
	word = unstroked.Replace(word)
	return word[:min(len(word), MaxTerm)]
}

// Phrase is terms that follow each other.
type Phrase struct {
	Terms []string
	// Open says that the last term need only begin a word.
	Open bool
}

// PhraseOf returns the phrase of a text.
func PhraseOf(text string, open bool) Phrase {
	p := Phrase{Open: open}
	for _, w := range Split(text) {
		p.Terms = append(p.Terms, w.Term)
	}
	return p
}

// In returns the bytes of each place where the phrase stands among some words.
func (p Phrase) In(all []Word) (places [][2]int) {
	last := len(p.Terms) - 1
	for i := 0; last >= 0 && i+last < len(all); i++ {
		final := all[i+last].Term
		if (final == p.Terms[last] || p.Open && strings.HasPrefix(final, p.Terms[last])) &&
			slices.EqualFunc(all[i:i+last], p.Terms[:last], func(w Word, term string) bool { return w.Term == term }) {
			places = append(places, [2]int{all[i].Start, all[i+last].End})
		}
	}
	return places
}

// HasAny reports whether a text has one of some words or phrases, whole.
func HasAny(text string, wanted []string) bool {
	all := Split(text)
	return slices.ContainsFunc(wanted, func(w string) bool { return len(PhraseOf(w, false).In(all)) > 0 })
}

package search

import (
	"bytes"
	"encoding/binary"
	"math"
	"math/bits"
	"slices"
	"sort"
	"unicode"

	"github.com/hbollon/go-edlib"
)

// A word is corrected, or suggested, only if it has from minSpelt to maxSpelt letters and nothing else.
const minSpelt, maxSpelt = 3, 24

// spelling is a word, with what rules out most others as its neighbours without a look at them.
type spelling struct {
	word   string
	length int
	// letters has a bit for each of its letters, which several may share.
	letters uint32
}

func spellingOf(word string) (spelling, bool) {
	s := spelling{word: word}
	for _, r := range word {
		if !unicode.IsLetter(r) {
			return spelling{}, false
		}
		s.letters |= 1 << (r % 32)
		s.length++
	}
	return s, minSpelt <= s.length && s.length <= maxSpelt
}

// shelfKey is what the words of one shelf have in common: their length in letters and in bytes, and their first byte.
type shelfKey struct{ length, width, initial byte }

func (s spelling) shelf() shelfKey { return shelfKey{byte(s.length), byte(len(s.word)), s.word[0]} }

func (k shelfKey) encode() []byte { return []byte{k.length, k.width, k.initial} }

// shelf is words in order, packed so that they can be looked through where they lie in the store.
type shelf struct {
	shelfKey
	// letters has those of each word, apart from the rest so that most words are ruled out with little memory read.
	letters []byte
	// records has each word's uses, which grow with the messages that have it, and then the word.
	records []byte
}

const lettersSize, usesSize = 4, 2

func decodeShelf(key shelfKey, raw []byte) shelf {
	count := len(raw) / (lettersSize + usesSize + int(key.width))
	return shelf{key, raw[:count*lettersSize], raw[count*lettersSize:]}
}

func (s shelf) packed() []byte { return slices.Concat(s.letters, s.records) }

func (s shelf) count() int      { return len(s.letters) / lettersSize }
func (s shelf) recordSize() int { return usesSize + int(s.width) }

func (s shelf) uses(i int) int    { return int(binary.LittleEndian.Uint16(s.records[i*s.recordSize():])) }
func (s shelf) word(i int) []byte { return s.records[i*s.recordSize()+usesSize:][:s.width] }

// find returns the place that a word has or would have, and whether it is there.
func (s shelf) find(word string) (int, bool) {
	wanted := []byte(word)
	return sort.Find(s.count(), func(i int) int { return bytes.Compare(wanted, s.word(i)) })
}

// extend appends the words of another shelf, from one place up to another.
func (s *shelf) extend(other shelf, from, upTo int) {
	s.letters = append(s.letters, other.letters[from*lettersSize:upTo*lettersSize]...)
	s.records = append(s.records, other.records[from*s.recordSize():upTo*s.recordSize()]...)
}

func (s *shelf) add(w usedWord) {
	s.letters = binary.LittleEndian.AppendUint32(s.letters, w.letters)
	s.records = binary.LittleEndian.AppendUint16(s.records, uint16(min(w.uses, math.MaxUint16)))
	s.records = append(s.records, w.word...)
}

// with returns the shelf with some more words, which are in order, or with more uses of them.
func (s shelf) with(words []usedWord) shelf {
	merged, copied := shelf{shelfKey: s.shelfKey}, 0
	for _, w := range words {
		i, isThere := s.find(w.word)
		merged.extend(s, copied, i)
		copied = i
		if isThere {
			w.uses += s.uses(i)
			copied++
		}
		merged.add(w)
	}
	merged.extend(s, copied, s.count())
	return merged
}

// without returns the shelf less the word at a place.
func (s shelf) without(i int) shelf {
	rest := shelf{shelfKey: s.shelfKey}
	rest.extend(s, 0, i)
	rest.extend(s, i+1, s.count())
	return rest
}

// usedWord is a word with its uses.
type usedWord struct {
	spelling
	uses int
}

// neighbourhood gathers the words that are just some slips from one, with their uses. A slip is a letter that is wrong,
// missing, added or swapped with the next.
type neighbourhood struct {
	typed spelling
	slips int
	uses  map[string]int
}

// sieve is a quick test of the words of one length by their letters.
type sieve struct {
	letters          uint32
	mayGain, mayLose int
}

func (n neighbourhood) sieveFor(length int) sieve {
	longer := length - n.typed.length
	return sieve{letters: n.typed.letters, mayGain: n.slips - max(0, -longer), mayLose: n.slips - max(0, longer)}
}

func (s sieve) passes(letters uint32) bool {
	return bits.OnesCount32(letters&^s.letters) <= s.mayGain && bits.OnesCount32(s.letters&^letters) <= s.mayLose
}

func (n neighbourhood) consider(word spelling, uses int) {
	if n.sieveFor(word.length).passes(word.letters) {
		n.measure(word.word, uses)
	}
}

func (n neighbourhood) measure(word string, uses int) {
	if edlib.OSADamerauLevenshteinDistance(n.typed.word, word) == n.slips {
		n.uses[word] += uses
	}
}

func (n neighbourhood) lookThrough(s shelf) {
	sieve := n.sieveFor(int(s.length))
	for i, rest := 0, s.letters; len(rest) >= lettersSize; i, rest = i+1, rest[lettersSize:] {
		if sieve.passes(binary.LittleEndian.Uint32(rest)) {
			n.measure(string(s.word(i)), s.uses(i))
		}
	}
}

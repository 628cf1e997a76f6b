package search

import (
	"bytes"
	"cmp"
	"maps"
	"math"
	"math/bits"
	"slices"
	"strings"
	"sync"
	"unicode"

	"github.com/hbollon/go-edlib"

	"teamroom/room/store"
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

// wordSize is the length of a word in letters and in bytes.
type wordSize struct{ length, width int }

// shelf is words of one size, packed so that a long history's take a few megabytes.
type shelf struct {
	words   []byte
	letters []uint32
	// uses grows with the number of messages that have each.
	uses []uint16
}

// entry is a word's place on its shelf.
type entry struct {
	shelf *shelf
	index int
}

func (e entry) use(times int) {
	e.shelf.uses[e.index] = uint16(min(int(e.shelf.uses[e.index])+times, math.MaxUint16))
}

// dictionary is words that may be suggested.
type dictionary map[wordSize]*shelf

func (d dictionary) add(s spelling) entry {
	size := wordSize{s.length, len(s.word)}
	if d[size] == nil {
		d[size] = &shelf{}
	}
	sh := d[size]
	sh.words = append(sh.words, s.word...)
	sh.letters = append(sh.letters, s.letters)
	sh.uses = append(sh.uses, 0)
	return entry{sh, len(sh.uses) - 1}
}

func (d dictionary) entries() map[string]entry {
	all := map[string]entry{}
	for size, sh := range d {
		words := string(sh.words)
		for i := range sh.uses {
			all[words[i*size.width:][:size.width]] = entry{sh, i}
		}
	}
	return all
}

// near returns the words that are just some slips from one, with their uses. A slip is a letter that is wrong, missing,
// added or swapped with the next.
func (d dictionary) near(typed spelling, slips int) map[string]int {
	found := map[string]int{}
	for size, sh := range d {
		longer := size.length - typed.length
		mayGain, mayLose := slips-max(0, -longer), slips-max(0, longer)
		if mayGain < 0 || mayLose < 0 {
			continue
		}
		for i, letters := range sh.letters {
			if bits.OnesCount32(letters&^typed.letters) > mayGain || bits.OnesCount32(typed.letters&^letters) > mayLose {
				continue
			}
			word := string(sh.words[i*size.width:][:size.width])
			if edlib.OSADamerauLevenshteinDistance(typed.word, word) == slips {
				found[word] = int(sh.uses[i])
			}
		}
	}
	return found
}

// vocabulary is the words of the written chunks. It is read from them when first needed, and is only ever in memory, so
// a deletion has nothing more to erase. It only proposes, as the index does.
type vocabulary struct {
	// mu is not the index's, so that no search waits while the vocabulary is read.
	mu    sync.Mutex
	words dictionary
	// formats holds the format in which each chunk was read.
	formats map[uint32]byte
}

// near is dictionary.near for the words of all the written chunks.
func (v *vocabulary) near(tx *store.Tx, typed spelling, slips int) map[string]int {
	v.mu.Lock()
	defer v.mu.Unlock()
	if v.words == nil {
		v.words, v.formats = dictionary{}, map[uint32]byte{}
	}
	var known map[string]entry
	for _, s := range writtenSources(tx) {
		if readAs, isRead := v.formats[s.number]; isRead && readAs == s.format {
			continue
		}
		if known == nil {
			known = v.words.entries()
		}
		v.read(s, known)
	}
	return v.words.near(typed, slips)
}

// read adds the words of a written chunk to the vocabulary, and to a map of all that it knows.
func (v *vocabulary) read(s source, known map[string]entry) {
	prefix := prefixOf(s.number)
	for key, list := range terms(s.tx).Under(prefix) {
		word := bytes.TrimSuffix(key[len(prefix):], []byte(partEnding))
		e, isKnown := known[string(word)]
		if !isKnown {
			spelt, isWord := spellingOf(string(word))
			if !isWord {
				continue
			}
			e = v.words.add(spelt)
			known[spelt.word] = e
		}
		e.use(len(list))
	}
	v.formats[s.number] = s.format
}

// neighbours returns the words of the index that are just some slips from one, the most used first.
func (x *Index) neighbours(tx *store.Tx, typed spelling, slips int) []string {
	uses := x.vocabulary.near(tx, typed, slips)
	x.mu.Lock()
	defer x.mu.Unlock()
	for _, s := range x.unwrittenSources(tx) {
		for word := range s.memory.dictionary.near(typed, slips) {
			events := literal(word).possible(&s)
			uses[word] += events.count()
		}
	}
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) })
}

package search

import (
	"bytes"
	"cmp"
	"maps"
	"math/bits"
	"slices"
	"strings"
	"unicode"

	"github.com/hbollon/go-edlib"
)

// A word is corrected, or suggested, only if it has from minSpelt to maxSpelt letters and nothing else.
const minSpelt, maxSpelt = 3, 24

// spelling is a word, with what rules out most others as its neighbours without a look at them.
type spelling struct {
	word string
	// letters has a bit for each of its letters, which several may share.
	letters uint32
	length  uint8
	// uses grows with the number of messages that have it.
	uses uint16
}

func spellingOf(word string) (spelling, bool) {
	var letters uint32
	length := 0
	for _, r := range word {
		if !unicode.IsLetter(r) {
			return spelling{}, false
		}
		letters |= 1 << (r % 32)
		length++
	}
	if length < minSpelt || length > maxSpelt {
		return spelling{}, false
	}
	return spelling{word: strings.Clone(word), letters: letters, length: uint8(length)}, true
}

// isAt reports whether another word is just some slips away. A slip is a letter that is wrong, missing, added or swapped.
func (s spelling) isAt(other spelling, slips int) bool {
	longer := int(other.length) - int(s.length)
	gained, lost := bits.OnesCount32(other.letters&^s.letters), bits.OnesCount32(s.letters&^other.letters)
	if gained+max(0, -longer) > slips || lost+max(0, longer) > slips {
		return false
	}
	return edlib.OSADamerauLevenshteinDistance(s.word, other.word) == slips
}

func (s *spelling) use(list []byte) { s.uses = uint16(min(int(s.uses)+len(list), 1<<16-1)) }

// vocabulary is the words of the written chunks. It is read from them when first needed, and is only ever in memory, so
// a deletion has nothing more to erase. It only proposes, as the index does.
type vocabulary struct {
	spellings []spelling
	// formats holds the format in which each chunk was read.
	formats map[uint32]byte
}

// learn adds the words of those written chunks that it has not read.
func (v *vocabulary) learn(sources []source) {
	unread := slices.DeleteFunc(slices.Clone(sources), func(s source) bool {
		readAs, isRead := v.formats[s.number]
		return s.memory != nil || isRead && readAs == s.format
	})
	if len(unread) == 0 {
		return
	}
	if v.formats == nil {
		v.formats = map[uint32]byte{}
	}
	known := make(map[string]int, len(v.spellings))
	for i, s := range v.spellings {
		known[s.word] = i
	}
	for _, s := range unread {
		prefix := prefixOf(s.number)
		for key, list := range terms(s.tx).Under(prefix) {
			v.learnWord(known, bytes.TrimSuffix(key[len(prefix):], []byte(partEnding)), list)
		}
		v.formats[s.number] = s.format
	}
}

// learnWord counts the uses of a term, if it is a word. known holds where each word is among the spellings.
func (v *vocabulary) learnWord(known map[string]int, term, list []byte) {
	if i, isKnown := known[string(term)]; isKnown {
		v.spellings[i].use(list)
		return
	}
	if s, isWord := spellingOf(string(term)); isWord {
		s.use(list)
		known[s.word] = len(v.spellings)
		v.spellings = append(v.spellings, s)
	}
}

// neighbours returns the words of the index that are just some slips from one, the most used first.
func (v *vocabulary) neighbours(sources []source, typed spelling, slips int) []string {
	v.learn(sources)
	uses := map[string]int{}
	for _, s := range v.spellings {
		if typed.isAt(s, slips) {
			uses[s.word] += int(s.uses)
		}
	}
	for _, from := range sources {
		if from.memory == nil {
			continue
		}
		for _, s := range from.memory.spellings {
			if typed.isAt(s, slips) {
				events := from.withAny(s.word, s.word+partEnding)
				uses[s.word] += events.count()
			}
		}
	}
	return slices.SortedFunc(maps.Keys(uses), func(a, b string) int { return cmp.Or(uses[b]-uses[a], strings.Compare(a, b)) })
}

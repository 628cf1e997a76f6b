package agents

import (
	"slices"
	"strings"
	"sync"
	"unicode/utf8"

	"teamroom/room"
)

// maxRemark is the most characters of a remark such as "Now I will run the tests."
const maxRemark = 200

// transcript is what an agent has said in a turn. It speaks several times, between its tool calls,
// and all of that reaches the thread: in the answer, or in a message before the answer.
type transcript struct {
	mu    sync.Mutex
	state transcriptState
}

type transcriptState struct {
	// unposted is the masked passages that no message has yet, oldest first.
	unposted []string
	// unfinished is the passage that the agent is in the middle of. It is not yet masked.
	unfinished []byte
	// silent says that the agent has taken a step since its last passage.
	silent bool
	// interim is the messages that were posted while the turn went on.
	interim []room.ID
	// notes is teamroom's own sentences for the end of the answer.
	notes []string
}

func (t *transcript) snapshot() transcriptState {
	t.mu.Lock()
	defer t.mu.Unlock()
	return t.state
}

// addWords adds to the passage that the agent is in the middle of.
func (t *transcript) addWords(more string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.unfinished = append(t.state.unfinished, more...)
}

func (t *transcript) addPassage(passage string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.unposted = append(t.state.unposted, passage)
	t.state.unfinished = nil
	t.state.silent = false
}

// markStep records that the agent has gone on from its words to a step.
func (t *transcript) markStep() {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.unfinished = nil
	t.state.silent = true
}

// addNote adds one of teamroom's sentences, unless it is there.
func (t *transcript) addNote(sentence string) {
	t.mu.Lock()
	defer t.mu.Unlock()
	if !slices.Contains(t.state.notes, sentence) {
		t.state.notes = append(t.state.notes, sentence)
	}
}

// markPosted records that a message has the oldest of the unposted passages.
func (t *transcript) markPosted(passages int, message room.ID) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.state.unposted = t.state.unposted[passages:]
	t.state.interim = append(t.state.interim, message)
}

// takeAnswer returns the answer among the unposted passages from an index on, where start
// gives the passage at which it begins. The passages before the answer stay unposted.
func (t *transcript) takeAnswer(from int, start func(passages []string) int) string {
	t.mu.Lock()
	defer t.mu.Unlock()
	from = min(from, len(t.state.unposted))
	first := from + start(t.state.unposted[from:])
	answer := paragraphs(t.state.unposted[first:])
	t.state.unposted = t.state.unposted[:first]
	return answer
}

// proseStart returns the index of the passage at which an answer for people begins: the
// first that is more than a remark. If all are remarks it is the last two, as
// a model often gives its finding, calls one more tool and then only says "Done."
func proseStart(passages []string) int {
	for i, passage := range passages {
		if strings.Contains(passage, "\n") || utf8.RuneCountInString(passage) > maxRemark {
			return i
		}
	}
	return max(0, len(passages)-2)
}

// formStart returns the index of the passage that is an answer for code to read: the last.
func formStart(passages []string) int { return max(0, len(passages)-1) }

func paragraphs(passages []string) string { return strings.Join(passages, "\n\n") }

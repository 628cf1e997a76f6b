package agents

import (
	"fmt"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// An agent speaks several times in a turn, between its tool calls. All of it
// reaches the thread: in the answer, or in a message before the answer.

// maxRemark is the most characters of a remark such as "Now I will run the tests."
const maxRemark = 200

// words is what an agent has said in a turn. The machine's mu guards it.
type words struct {
	// unposted is the passages that no message has yet, oldest first.
	unposted []string
	// unfinished is the passage that it is in the middle of.
	unfinished []byte
	// silent says that it has taken a step since its last passage.
	silent bool
	// interim is the messages that were posted while the turn went on.
	interim []room.ID
	// notes is teamroom's own sentences for the end of the answer.
	notes []string
	// secrets is what is masked in all of them.
	secrets text.Secrets
}

// Said implements driver.Host.
func (t *turn) Said(passage string) {
	passage = strings.TrimSpace(strings.ToValidUTF8(passage, "�"))
	if passage == "" {
		return
	}
	if t.answersInForm() {
		// A plan's check must still run, with the weak password of a test's database.
		passage = t.secrets().MaskFile(passage)
	} else {
		t.learn(passage)
		passage = t.mask(passage)
	}
	t.agents.machine.update(func() {
		t.words.unposted = append(t.words.unposted, passage)
		t.words.unfinished, t.words.silent = nil, false
	})
}

// Note implements driver.Host.
func (t *turn) Note(sentence string) {
	t.agents.machine.update(func() {
		if !slices.Contains(t.words.notes, sentence) {
			t.words.notes = append(t.words.notes, sentence)
		}
	})
}

// PostSaid implements driver.Host. Words that cannot be posted now, as when the
// agent has reached its rate, go out as the turn ends.
func (t *turn) PostSaid() {
	said := t.wordsNow()
	if len(said.unposted) == 0 || t.answersInForm() {
		return
	}
	var posted room.Event
	err := t.agents.store.Update(func(tx *store.Tx) error {
		if err := Spend(tx, t.request.Agent); err != nil {
			return err
		}
		draft, err := t.draftMessage(tx, room.Message{Text: paragraphs(said.unposted), Mentions: t.audience()}, "")
		if err != nil {
			return err
		}
		posted, err = tx.Write(draft.Keyed(t.key(fmt.Sprint("interim ", len(said.interim)))))
		return err
	})
	if err != nil {
		t.logf("Its words wait for the end of the turn: %v", err)
		return
	}
	t.agents.machine.update(func() {
		t.words.unposted = t.words.unposted[len(said.unposted):]
		t.words.interim = append(t.words.interim, posted.ID)
		t.draft = ""
	})
}

func (t *turn) wordsNow() words {
	t.agents.machine.mu.Lock()
	defer t.agents.machine.mu.Unlock()
	return t.words
}

// keepUnfinished keeps the words that a stop has cut short.
func (t *turn) keepUnfinished() {
	// A key that was cut short is not known for one, so the last word goes.
	words := string(t.wordsNow().unfinished)
	if end := strings.LastIndexFunc(words, unicode.IsSpace); end > 0 {
		t.Said(words[:end] + " …")
	}
}

// noteSilence keeps words such as "I will run the tests" from passing for the result, if the agent said no more.
func (t *turn) noteSilence() {
	said := t.wordsNow()
	if !said.silent || len(said.unposted)+len(said.interim) == 0 || t.answersInForm() {
		return
	}
	sentence := "The agent wrote nothing after its last step."
	var ran []Ran
	t.agents.machine.update(func() { ran = last(t.ran, 1) })
	if len(ran) > 0 && ran[0].Exit > 0 {
		sentence += fmt.Sprintf(" Its last command, %s, failed with exit code %d.", codeSpan(ran[0].Command), ran[0].Exit)
	}
	t.Note(sentence)
}

// answersInForm reports whether code reads the turn's answer, as it does a vote or a plan.
func (t *turn) answersInForm() bool {
	return slices.ContainsFunc([]Job{t.job, t.part.Job}, func(job Job) bool {
		return job.Quiet || job.Vet != nil || job.Conduct != nil
	})
}

// takeAnswer returns the answer among the unposted passages from an index on.
// The passages before the answer stay unposted.
func (t *turn) takeAnswer(from int) string {
	var answer []string
	t.agents.machine.update(func() {
		from = min(from, len(t.words.unposted))
		passages := t.words.unposted[from:]
		start := answerStart(passages)
		if t.answersInForm() {
			start = max(0, len(passages)-1)
		}
		answer = slices.Clone(passages[start:])
		t.words.unposted = t.words.unposted[:from+start]
	})
	return paragraphs(answer)
}

// answerStart returns the index of the passage at which the answer begins: the
// first that is more than a remark. If all are remarks it is the last two, as
// a model often gives its finding, calls one more tool and then only says "Done."
func answerStart(passages []string) int {
	for i, passage := range passages {
		if strings.Contains(passage, "\n") || utf8.RuneCountInString(passage) > maxRemark {
			return i
		}
	}
	return max(0, len(passages)-2)
}

func paragraphs(passages []string) string { return strings.Join(passages, "\n\n") }

// postRemarks posts what the agent said before its answer, or before it failed. It notifies nobody.
func (t *turn) postRemarks(tx *store.Tx, remarks []string) error {
	if len(remarks) == 0 || t.quiet {
		return nil
	}
	draft, err := t.draftMessage(tx, room.Message{Text: paragraphs(remarks)}, "")
	if err != nil {
		return err
	}
	_, err = tx.Write(t.insist(draft, "remarks"))
	return err
}

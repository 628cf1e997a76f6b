package api

import (
	"errors"
	"slices"
	"strconv"
	"strings"

	"github.com/spf13/pflag"

	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
)

// QuestionID names one question by all that it shows. So a yes to it covers no
// other question, nor the same one about something that has changed since.
type QuestionID string

// NewQuestionID returns the id of a question, with anything else that is shown beside it.
func NewQuestionID(question string, shown ...string) QuestionID {
	parts := [][]byte{[]byte(question)}
	for _, part := range shown {
		parts = append(parts, []byte(part))
	}
	return QuestionID(room.ID(room.Hash("question", parts...)).String()[:questionIDLength])
}

const questionIDLength = 16

var questionIDList = lazyregexp.New(`^[0-9a-f]{16}(,[0-9a-f]{16})*$`)

// Answers is what a caller has agreed to.
type Answers struct {
	// Yes agrees to every question, shown or not. It is --yes alone.
	Yes       bool         `json:"yes,omitempty"`
	Confirmed []QuestionID `json:"confirmed,omitempty"`
}

// Agreed reports whether a question has been answered with yes.
func (a Answers) Agreed(id QuestionID) bool { return a.Yes || slices.Contains(a.Confirmed, id) }

// withYesTo adds one answer. The daemon of v0.1.0 gives no ids, and takes only a yes to all.
func (a Answers) withYesTo(id QuestionID) Answers {
	if id == "" {
		return Answers{Yes: true}
	}
	a.Confirmed = append(slices.Clone(a.Confirmed), id)
	return a
}

// Question is a command's wish to be confirmed. Nothing has been done.
type Question struct {
	ID   QuestionID
	Text string
	// Choices, if set, is the ways to say yes. Each is run in place of the command.
	Choices []room.Action
	// Agreeing is what the client sends the command again with if the answer is
	// yes. The command may then ask its next question.
	Agreeing Answers
}

func (q Question) Error() string {
	if len(q.Agreeing.Confirmed) == 0 {
		return q.Text + " To go ahead, run it again with --yes."
	}
	var ids []string
	for _, id := range q.Agreeing.Confirmed {
		ids = append(ids, string(id))
	}
	return q.Text + " To go ahead, run it again with --yes=" + strings.Join(ids, ",") + " (--yes alone also answers any further question)."
}

// BindYes adds the flag --yes, which fills in the answers.
func (a *Answers) BindYes(flags *pflag.FlagSet) {
	flags.BoolFunc("yes", "answer yes to every question, or with --yes=ID to just that one", func(value string) error {
		if questionIDList.MatchString(value) {
			for id := range strings.SplitSeq(value, ",") {
				a.Confirmed = append(a.Confirmed, QuestionID(id))
			}
			return nil
		}
		all, err := strconv.ParseBool(value)
		if err != nil {
			return errors.New("give it alone, or with the ids that a question gave")
		}
		a.Yes = all
		return nil
	})
}

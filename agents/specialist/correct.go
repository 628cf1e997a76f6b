package specialist

import (
	"errors"
	"slices"

	"teamroom/agents"
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// correctionDepth is how many of a thread's newest messages Correct looks through for an answer.
const correctionDepth = 50

var errNothingToCorrect = errors.New("no specialist of yours answered last in that thread")

// soundsLikeCorrection matches how a reply that corrects an answer begins. The review itself may find that it is none.
var soundsLikeCorrection = lazyregexp.New(`(?i)^\s*(@\S+\s+)?(no[,.!:]|nope\b|wrong\b|incorrect\b|correction\b|actually\b|` +
	`not quite\b|(that|this|it)('s|’s| is| was) (wrong|incorrect|not ))`)

// CorrectionHook is the send hook that has a specialist review its answer when its owner's reply seems to correct that.
func CorrectionHook(tx *store.Tx, out *compose.Outgoing) error {
	if out.Generated || out.Where.Thread.IsZero() || !soundsLikeCorrection.MatchString(out.Message.Text) {
		return nil
	}
	out.AfterWrite(func(reply room.Event) error {
		_, err := review(tx, reply)
		return err
	})
	return nil
}

// Correct says that the last answer in a thread, by a specialist of the owner's, is wrong, once for a key.
// The specialist answers again, and reviews what was at fault.
func Correct(tx *store.Tx, composer compose.Composer, thread talk.Where, words, key string) (room.Event, error) {
	answer, found := lastOwnAnswer(tx, thread)
	if !found {
		return room.Event{}, errNothingToCorrect
	}
	message := room.Message{Text: "@" + tx.Rules().Speaker(answer.Header) + " a correction: " + words}
	correction, err := composer.Send(tx, compose.Outgoing{Where: thread, Message: message, Key: key, Generated: true})
	if err != nil {
		return room.Event{}, err
	}
	reviewed, err := review(tx, correction)
	if !reviewed {
		return room.Event{}, errNothingToCorrect
	}
	return correction, err
}

// lastOwnAnswer returns the newest message in a thread from any agent of the owner's.
func lastOwnAnswer(tx *store.Tx, thread talk.Where) (talk.Message, bool) {
	page, _ := talk.Page(tx, thread, nil, correctionDepth)
	for _, message := range slices.Backward(page) {
		if message.Person == tx.Me().ID && message.Agent != "" && message.Agent != agents.Speaker && !message.Notice {
			return message, true
		}
	}
	return talk.Message{}, false
}

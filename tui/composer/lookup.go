package composer

import (
	"context"

	"teamroom/internal/api"
	"teamroom/tui/link"
	"teamroom/tui/loop"
)

// lookup asks the daemon for suggestions while keys go on being taken. A new question ends the one before it.
type lookup[In comparable, Out any] struct {
	link    *link.Link
	loop    *loop.Loop
	command api.Command[In, Out]
	// onAnswer is called on the update loop for each answer, and for a question that has got none.
	onAnswer func()

	// asked is nil while no question is open.
	asked *question[In]
	// answer is the last that came, which is to an earlier question while waiting is set.
	answer  Out
	waiting bool
}

type question[In comparable] struct {
	place  api.Place
	in     In
	cancel context.CancelFunc
}

func newLookup[In comparable, Out any](c *Composer, command api.Command[In, Out], onAnswer func()) *lookup[In, Out] {
	return &lookup[In, Out]{link: c.Link, loop: c.Loop, command: command, onAnswer: onAnswer}
}

// ask returns the last answer, and asks the daemon unless the question is the one that is open.
func (l *lookup[In, Out]) ask(in In) Out {
	client := l.link.BackgroundClient()
	if l.asked != nil && l.asked.place != client.Here {
		l.reset()
	}
	if l.asked != nil && l.asked.in == in {
		return l.answer
	}
	if l.asked != nil {
		l.asked.cancel()
	}
	superseded, cancel := context.WithCancel(context.Background())
	asked := &question[In]{place: client.Here, in: in, cancel: cancel}
	l.asked = asked
	l.waiting = true
	l.link.Aside(func(ctx context.Context) loop.Step {
		defer context.AfterFunc(ctx, cancel)()
		var last Out
		// After a failure nothing more is offered, and the word can still be typed in full.
		_ = l.command.Stream(superseded, client, in, func(answer Out) error {
			last = answer
			l.loop.Post(func() { l.take(asked, answer) })
			return nil
		})
		return func() { l.take(asked, last) }
	})
	return l.answer
}

func (l *lookup[In, Out]) take(asked *question[In], answer Out) {
	if l.asked != asked {
		return
	}
	l.answer = answer
	l.waiting = false
	l.onAnswer()
}

// reset ends the open question, and forgets its answer.
func (l *lookup[In, Out]) reset() {
	if l.asked != nil {
		l.asked.cancel()
	}
	var none Out
	l.asked = nil
	l.answer = none
	l.waiting = false
}

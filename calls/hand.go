package calls

import (
	"crypto/rand"
	"errors"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// The owner's agent is asked now and then whether it has something to add. If it
// has, only why is shown, until someone says to go ahead.

const (
	// It is asked after pollWords were said, in a pause, and at most every pollGap.
	pollWords = 40
	pollGap   = time.Minute
	// handTime is how long a hand stays up.
	handTime = 3 * time.Minute
	maxWhy   = 120
)

// raised is what all in the call see of a hand.
type raised struct {
	Agent string `cbor:"1,keyasint"`
	Why   string `cbor:"2,keyasint"`
	Since int64  `cbor:"3,keyasint"` // milliseconds
}

type hand struct {
	raised
	words string
	// unheard counts the words since it was last asked, which was at asked. One that fails to answer is not asked again.
	unheard int
	asked   time.Time
	waiting bool
}

// HandBrief is what the agent is asked.
const HandBrief = "You are listening to this call, and nobody has asked you anything. Only if you know something that they plainly lack, such as a fact of the project that " +
	`contradicts them, answer {"why":"at most ten words","say":"what you would say, in a few spoken sentences"}. Otherwise, as nearly always, answer {}.`

// AnswerBrief goes with a question that was spoken.
const AnswerBrief = "It was spoken in the call, and your answer is read out. Give it in one to three plain sentences, with no Markdown, code or lists."

type offer struct{ Why, Say string }

func (offer) Validate() error { return nil }

func (s *session) poll() {
	anyone, _ := s.talk()
	wanted := s.settings().Hands
	s.mu.Lock()
	if !wanted || time.Since(time.UnixMilli(s.hand.Since)) > handTime {
		s.hand.raised = raised{}
	}
	due := wanted && !anyone && !s.hand.waiting && s.hand.Agent == "" && s.hand.unheard >= pollWords && time.Since(s.hand.asked) >= pollGap
	if due {
		s.hand = hand{asked: time.Now(), waiting: true}
	}
	mine, _ := s.call.Seat(s.store.Device())
	s.mu.Unlock()
	if !due {
		return
	}
	s.trouble("hand", s.store.Update(func(tx *store.Tx) (err error) {
		if message, _ := tx.Event(mine.Message); len(OwnAgents(tx, s.crew)) > 0 {
			_, err = s.crew.Assign(tx, message.Event, OwnAgents(tx, s.crew)[0], HandJob, rand.Text())
		}
		return err
	}))
}

// Raise takes the answer of an agent of this machine's to HandBrief.
func (c *Calls) Raise(agent, answer string) {
	if s := c.mine(); s != nil {
		o, _ := text.ReadForm[offer](answer)
		s.update(func() {
			if s.hand.waiting = false; o.Why != "" && o.Say != "" {
				s.hand.raised, s.hand.words = raised{agent, text.Clip(o.Why, maxWhy), time.Now().UnixMilli()}, text.Clip(o.Say, maxLine)
			}
		})
	}
}

// overhear takes note of a line of anyone's. On "go ahead" the hand that is named speaks, or else the oldest.
func (s *session) overhear(l Line) {
	roster := store.ReadOr(s.store, nil, s.crew.Roster)
	w, to, _ := understand(l.Text, s.store.Rules(), l.Person, roster)
	me := s.store.Me().ID
	s.mu.Lock()
	mine, call := s.hand, s.call
	if l.Agent.Agent == "" {
		s.hand.unheard += len(strings.Fields(l.Text))
	}
	speaks := w == goAhead && l.Agent.Agent == "" && l.Age < ringTime && mine.Agent != ""
	for _, p := range s.peers {
		named := p.Hand.Agent != "" && to.Person == p.Person
		speaks = speaks && !named && (to.Person == me || p.Hand.Agent == "" || p.Hand.Since >= mine.Since)
	}
	if speaks {
		s.hand.raised = raised{}
	}
	s.mu.Unlock()
	if speaks {
		h := call.Header()
		h.Agent = mine.Agent
		_, err := s.store.Write(room.Said.Draft(h, room.Message{Text: mine.words}))
		if s.trouble("hand", err); err == nil {
			s.queue(reading{room.Mention{Person: me, Agent: mine.Agent}, mine.words})
		}
	}
}

// GoAhead is saying so.
func (p *Phone) GoAhead() error {
	s := p.session.Load()
	if s == nil {
		return ErrNoCall
	} else if len(s.scene(s.settings()).Hands) == 0 {
		return errors.New("no agent has its hand up")
	}
	s.say(Line{Text: "Go ahead."})
	return nil
}

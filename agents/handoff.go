package agents

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// An agent's own words wake nobody. If its answer names another agent, it writes
// a turn.pass, and the machine that asked it offers that to its person. What
// then wakes the other agent is a message of that person's, under their rights,
// whose target is the answer. Such a turn is always a lent one.

const (
	passed room.KindOf[passing] = "turn.pass"
	// maxHops is how many hand-offs follow each other before a person is asked again.
	maxHops = 8
)

type passing struct {
	To     room.Mention `cbor:"1,keyasint"`
	Answer room.ID      `cbor:"2,keyasint"`
}

// leave is a person's word that hand-offs in a thread need no approval.
type leave struct {
	Hops int
}

var (
	// offersToPass holds the arrival of each turn.pass that waits for an answer.
	offersToPass = store.NewTable[store.Seq](store.Bound + "agents.passes")
	leaves       = store.NewTable[leave]("agents.leaves")
	declined     = store.NewTable[bool]("agents.declined")
)

// Declined reports whether you have refused the hand-off of a message.
func Declined(tx *store.Tx, message room.ID) bool {
	no, _ := declined.Get(tx, message[:])
	return no
}

// pass offers the turn to the first other agent that an answer names.
func (t *turn) pass(tx *store.Tx, answer string, said room.ID) error {
	for _, name := range talk.Names(answer) {
		to, err := t.agents.Resolve(tx, name)
		if err == nil && to.Agent != "" && (to.Person != tx.Me().ID || to.Agent != t.request.Agent) {
			_, err := tx.Write(t.insist(passed.Draft(t.Header(), passing{to, said}), "pass"))
			return err
		}
	}
	return nil
}

func passFollower() store.Follower {
	return store.Follower{
		Name:  "agents.passes",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && c.Kind == passed.Kind() },
		Act: func(tx *store.Tx, c store.Change) error {
			ask, _ := tx.Event(c.Target)
			from := room.Mention{Person: c.Person, Agent: c.Agent, Device: c.Device}
			// An agent that its owner started by hand has no request but its own question.
			byHand := c.Device == tx.Device() && ask.Agent == c.Agent && ask.Kind == room.Said.Kind()
			if ask.Device != tx.Device() || ask.Stream != c.Stream || !byHand && !slices.Contains(calls(ask.Event), from) || c.Clock <= tx.Restored() {
				return nil
			}
			root := ask.Root()
			if l, given := leaves.Get(tx, root[:]); given && l.Hops < maxHops && handOver(tx, c.Event) == nil {
				leaves.Put(tx, root[:], leave{l.Hops + 1})
			} else {
				offersToPass.Put(tx, c.Seq.Key(), c.Seq)
			}
			return nil
		},
	}
}

// handOver asks the next agent, as you.
func handOver(tx *store.Tx, pass room.Event) error {
	p, _ := passed.Read(pass)
	return p.follow(tx, pass.Header)
}

// Wake asks the first agent that a bot's message names, as you and in a lent turn. One that may not be asked is not.
func (a *Agents) Wake(tx *store.Tx, message room.Event) {
	m, _ := room.Said.Read(message)
	for _, name := range talk.Names(m.Text) {
		if to, err := a.Resolve(tx, name); err == nil && to.Agent != "" {
			message.Thread = message.Root()
			_ = passing{to, message.ID}.follow(tx, message.Header)
			return
		}
	}
}

func (p passing) follow(tx *store.Tx, pass room.Header) error {
	answer, there := talk.Get(tx, p.Answer)
	i := slices.IndexFunc(Roster(tx), func(m room.Mention) bool { return m.Person == p.To.Person && m.Agent == p.To.Agent })
	if !there || !answer.Shown() || answer.Stream != pass.Stream || i < 0 {
		return errors.New("that answer or that agent is no longer there")
	}
	to, state := Roster(tx)[i], tx.Rules()
	if err := MayAsk(tx, pass.Stream.Space, to); err != nil {
		return err
	}
	words := fmt.Sprintf("@%s do what %s's last message asks of you.", NameOf(state, to), state.Speaker(pass))
	h := room.Header{Stream: pass.Stream, Thread: pass.Thread, Target: answer.ID}
	_, err := tx.Write(room.Said.Draft(h, room.Message{Text: words, Mentions: []room.Mention{to}}).Keyed("pass " + answer.ID.String()))
	return err
}

// Passing is a person's answer to a hand-off.
type Passing string

// The answers.
const (
	Once      Passing = "once"
	Always    Passing = "always"
	NotPassed Passing = "no"
)

// Pass answers the hand-off whose id begins with prefix.
func Pass(tx *store.Tx, prefix string, how Passing) error {
	missing := fmt.Errorf("no hand-off with the id %.20q waits here; `teamroom approvals` lists those that do", prefix)
	seq, err := room.FindByID(offersToPass.All(tx), prefix, func(seq store.Seq) string { return tx.At(seq).ID.String() }, missing)
	if err != nil {
		return err
	}
	e := tx.At(seq)
	offersToPass.Delete(tx, seq.Key())
	leaves.Delete(tx, e.Thread[:])
	if how == Always {
		leaves.Put(tx, e.Thread[:], leave{Hops: 1})
	}
	if how == NotPassed {
		p, _ := passed.Read(e.Event)
		declined.Put(tx, p.Answer[:], true)
		return nil
	}
	return handOver(tx, e.Event)
}

// HandOff is an agent's wish to pass a request of yours on.
type HandOff struct {
	room.Event
	From, To, Answer string
	// AtLimit says that it waits only because so many came before it.
	AtLimit bool
}

// HandOffs lists those that wait for you.
func HandOffs(tx *store.Tx) (all []HandOff) {
	for _, seq := range offersToPass.All(tx) {
		e := tx.At(seq)
		p, _ := passed.Read(e.Event)
		if answer, ok := talk.Get(tx, p.Answer); ok && answer.Shown() && answer.Stream == e.Stream {
			l, _ := leaves.Get(tx, e.Thread[:])
			all = append(all, HandOff{e.Event, tx.Rules().Speaker(e.Header), NameOf(tx.Rules(), p.To), answer.Text, l.Hops >= maxHops})
		}
	}
	return all
}

func (h HandOff) card() room.Card {
	id, note := h.ID.Short(), "It is asked in your name, as a lent turn."
	if h.AtLimit {
		note = fmt.Sprintf("The agents have handed over %d times in a row. %s", maxHops, note)
	}
	return room.Card{
		ID: id, Space: h.Stream.Space, Thread: h.Thread, Waiting: true, Title: h.From + " would hand over to " + h.To, Body: h.Answer, Note: note,
		Actions: []room.Action{
			{Label: "Hand over", Command: "handoff", Args: []string{id, string(Once)}},
			{Label: "Do not", Command: "handoff", Args: []string{id, string(NotPassed)}, Declines: true},
			{Label: "Always in this thread", Command: "handoff", Args: []string{id, string(Always)}},
		},
	}
}

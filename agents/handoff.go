package agents

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// An agent's own words wake nobody. If its answer names another agent, it writes
// a turn.pass, and the machine that asked it offers that to its person. What
// then wakes the other agent is a message of that person's, under their rights,
// whose target is the answer. Such a turn is always a lent one.

const passed room.KindOf[handOffOffer] = "turn.pass"

// MaxHandOffs is how many hand-offs follow each other before a person is asked again.
const MaxHandOffs = 8

// handOffOffer says that an agent's message is meant for another agent.
type handOffOffer struct {
	To     room.Mention `cbor:"1,keyasint"`
	Answer room.ID      `cbor:"2,keyasint"`
}

// handOffAllowance is a person's word that hand-offs in a thread need no approval.
type handOffAllowance struct {
	// Hops counts the hand-offs since that word.
	Hops int
}

var (
	// waitingHandOffs holds the arrival of each turn.pass that waits for an answer.
	waitingHandOffs = store.NewTable[store.Seq](store.Bound + "agents.passes")
	// handOffAllowances is by thread, and declinedHandOffs by the message that was to be handed over.
	handOffAllowances = store.NewTable[handOffAllowance]("agents.leaves")
	declinedHandOffs  = store.NewTable[bool]("agents.declined")
)

// HandOffAllowancesTable returns the name of the table of the threads whose hand-offs need no approval.
func HandOffAllowancesTable() string { return handOffAllowances.Name() }

// offerHandOff offers a turn's answer to the first other agent that it names.
func offerHandOff(tx *store.Tx, names *roster.Roster, req *request, answer string, message room.ID) error {
	to, found := names.FirstAgent(tx, answer, req.Agent)
	if !found {
		return nil
	}
	_, err := tx.Write(req.final(passed.Draft(req.Header(), handOffOffer{To: to, Answer: message}), "pass"))
	return err
}

// Relay offers an agent's question to another agent, as a hand-off. Within a turn that is for its asker to allow, and else for the owner.
func Relay(tx *store.Tx, within *RunningTurn, question room.Event, to room.Mention) error {
	header := room.Header{Stream: question.Stream, Thread: question.Root(), Target: question.ID, Agent: question.Agent}
	if within != nil {
		header = within.Header()
	}
	_, err := tx.Write(passed.Draft(header, handOffOffer{To: to, Answer: question.ID}))
	return errors.Join(err, roster.MayAsk(tx, question.Stream.Space, to))
}

// AskNamedAgent asks the first agent that a bot's message names, as you and in a lent turn. One that may not be asked is not.
func (a *Agents) AskNamedAgent(tx *store.Tx, event room.Event) {
	message, _ := room.Said.Read(event)
	to, found := a.Roster.FirstAgent(tx, message.Text, room.Mention{})
	if !found {
		return
	}
	event.Thread = event.Root()
	// The bot's message stands, whether or not the agent can be asked.
	_ = handOffOffer{To: to, Answer: event.ID}.accept(tx, event.Header)
}

// handOffFollower takes up each hand-off of a request that this machine made: at once if its thread allows that, and else for its person.
func handOffFollower() store.Follower {
	return store.Follower{
		Name:  "agents.passes",
		Wants: func(c store.Change) bool { return c.Op == store.Shown && c.Kind == passed.Kind() },
		Act: func(tx *store.Tx, c store.Change) error {
			ask, _ := tx.Event(c.Target)
			if !isOwnHandOff(tx, c.Event, ask.Event) {
				return nil
			}
			root := ask.Root()
			allowance, allowed := handOffAllowances.Get(tx, root[:])
			if allowed && allowance.Hops < MaxHandOffs && handOver(tx, c.Event) == nil {
				handOffAllowances.Put(tx, root[:], handOffAllowance{Hops: allowance.Hops + 1})
			} else {
				waitingHandOffs.Put(tx, c.Seq.Key(), c.Seq)
			}
			return nil
		},
	}
}

// isOwnHandOff reports whether a turn.pass is this machine's to take up: it is new, and from the agent that this machine asked.
func isOwnHandOff(tx *store.Tx, pass, ask room.Event) bool {
	if ask.Device != tx.Device() || ask.Stream != pass.Stream || pass.Clock <= tx.Restored() {
		return false
	}
	// An agent that its owner started by hand has no request but its own question.
	byHand := pass.Device == tx.Device() && ask.Agent == pass.Agent && ask.Kind == room.Said.Kind()
	from := room.Mention{Person: pass.Person, Agent: pass.Agent, Device: pass.Device}
	return byHand || slices.Contains(askedAgents(ask), from)
}

// handOver accepts the offer of a turn.pass.
func handOver(tx *store.Tx, pass room.Event) error {
	offer, _ := passed.Read(pass)
	return offer.accept(tx, pass.Header)
}

// accept asks the next agent, as you. from is the header of the event that offered it.
func (o handOffOffer) accept(tx *store.Tx, from room.Header) error {
	answer, answerFound := talk.Get(tx, o.Answer)
	to, agentFound := roster.Find(tx, o.To.Person, o.To.Agent)
	if !answerFound || !answer.Shown() || answer.Stream != from.Stream || !agentFound {
		return errors.New("the hand-off's message was deleted, or its agent is gone; ask the agent directly")
	}
	if err := roster.MayAsk(tx, from.Stream.Space, to); err != nil {
		return err
	}
	state := tx.Rules()
	words := fmt.Sprintf("@%s do what %s's last message asks of you.", roster.NameOf(state, to), state.Speaker(from))
	header := room.Header{Stream: from.Stream, Thread: from.Thread, Target: answer.ID}
	_, err := tx.Write(room.Said.Draft(header, room.Message{Text: words, Mentions: []room.Mention{to}}).Keyed("pass " + answer.ID.String()))
	return err
}

// HandOffAnswer is a person's answer to a hand-off.
type HandOffAnswer string

// The answers.
const (
	HandOffOnce   HandOffAnswer = "once"
	HandOffAlways HandOffAnswer = "always"
	HandOffNo     HandOffAnswer = "no"
)

// AnswerHandOff answers the hand-off whose id begins with prefix.
func AnswerHandOff(tx *store.Tx, prefix string, answer HandOffAnswer) error {
	missing := fmt.Errorf("no hand-off with the id %.20q waits here; `teamroom approvals` lists those that do", prefix)
	seq, err := room.FindByID(waitingHandOffs.All(tx), prefix, func(seq store.Seq) string { return tx.At(seq).ID.String() }, missing)
	if err != nil {
		return err
	}
	pass := tx.At(seq)
	waitingHandOffs.Delete(tx, seq.Key())
	handOffAllowances.Delete(tx, pass.Thread[:])
	switch answer {
	case HandOffAlways:
		handOffAllowances.Put(tx, pass.Thread[:], handOffAllowance{Hops: 1})
	case HandOffNo:
		offer, _ := passed.Read(pass.Event)
		declinedHandOffs.Put(tx, offer.Answer[:], true)
		return nil
	}
	return handOver(tx, pass.Event)
}

// HandOffDeclined reports whether you have refused the hand-off of a message.
func HandOffDeclined(tx *store.Tx, message room.ID) bool {
	declined, _ := declinedHandOffs.Get(tx, message[:])
	return declined
}

// HandOff is an agent's wish to pass a request of yours on.
type HandOff struct {
	room.Event
	// From and To name the agents, and Answer is the text that would be handed over.
	From, To, Answer string
	// AtLimit says that it waits only because MaxHandOffs came before it.
	AtLimit bool
}

// HandOffs lists the hand-offs that wait for you. If the store cannot be read it logs that, as approvals can still be answered.
func (a *Agents) HandOffs() []HandOff {
	all, err := store.Read(a.store, handOffs)
	if err != nil {
		a.log.Warn("cannot read the hand-offs that wait", "why", err)
	}
	return all
}

func handOffs(tx *store.Tx) []HandOff {
	var all []HandOff
	for _, seq := range waitingHandOffs.All(tx) {
		pass := tx.At(seq)
		offer, _ := passed.Read(pass.Event)
		answer, found := talk.Get(tx, offer.Answer)
		if !found || !answer.Shown() || answer.Stream != pass.Stream {
			continue
		}
		allowance, _ := handOffAllowances.Get(tx, pass.Thread[:])
		all = append(all, HandOff{
			Event: pass.Event, From: tx.Rules().Speaker(pass.Header), To: roster.NameOf(tx.Rules(), offer.To),
			Answer: answer.Text, AtLimit: allowance.Hops >= MaxHandOffs,
		})
	}
	return all
}

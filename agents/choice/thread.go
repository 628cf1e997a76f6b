package choice

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// set is a person's choice for one agent's later requests in a thread. A notice of theirs says so there.
const set room.KindOf[setting] = "agent.choice"

type setting struct {
	Owner  room.PersonID `cbor:"1,keyasint"`
	Agent  string        `cbor:"2,keyasint"`
	Choice Choice        `cbor:"3,keyasint"`
}

// forNextRequest holds what the owner has chosen outside any thread, by space and agent, until they next ask that agent there.
var forNextRequest = store.NewTable[Choice]("agents.choices.next")

func settingIndex(tx *store.Tx) store.Index { return tx.View(viewName).Sub([]byte("threads")) }

func threadKey(space room.SpaceID, thread room.ID) []byte { return slices.Concat(space[:], thread[:]) }

func nextKey(space room.SpaceID, agent room.Mention) []byte {
	return slices.Concat(space[:], agent.Person[:], []byte(agent.Agent))
}

// threadSetting is a setting with the event that made it.
type threadSetting struct {
	event  room.Event
	choice Choice
}

// settingsFor returns those of a thread's settings for an agent that hold for a person's requests, the newest first.
// The owner's requests go only by the owner's own settings.
func settingsFor(tx *store.Tx, where talk.Where, agent room.Mention, asker room.PersonID) []threadSetting {
	var all []threadSetting
	thread := threadKey(where.Space, where.Thread)
	for _, seq := range settingIndex(tx).Down(thread, store.Past(thread)) {
		e := tx.At(store.ReadSeq(seq)).Event
		body, ok := set.Read(e)
		if !ok || e.Agent != "" || body.Owner != agent.Person || body.Agent != agent.Agent {
			continue
		}
		holdsForOthers := asker != agent.Person && tx.Rules().MayAsk(e.Person, agent.Person, agent.Agent) == rules.Counts
		if e.Person == agent.Person || holdsForOthers {
			all = append(all, threadSetting{event: e, choice: body.Choice})
		}
	}
	return all
}

// standing returns what holds for your next request to an agent in a conversation, the newest first.
func standing(tx *store.Tx, where talk.Where, agent room.Mention) []Choice {
	if where.Thread.IsZero() {
		next, _ := forNextRequest.Get(tx, nextKey(where.Space, agent))
		return []Choice{next}
	}
	var all []Choice
	for _, setting := range settingsFor(tx, where, agent, tx.Me().ID) {
		all = append(all, setting.choice)
	}
	return all
}

// Present returns what your next request to an agent in a conversation would have, if it named nothing.
func (c Choices) Present(tx *store.Tx, where talk.Where, agent room.Mention) (Choice, error) {
	resolution, err := c.Offer(tx, agent).Resolve(Wishes{Earlier: standing(tx, where, agent)})
	return resolution.Choice, err
}

// Candidates returns the agents that a choice in a conversation is for, if it names none: those that have been asked
// in the thread, or else the agent whose conversation it is, or else your own.
func Candidates(tx *store.Tx, where talk.Where) []room.Mention {
	var wanted []room.Mention
	if root, found := tx.Event(where.Thread); found {
		for _, turn := range agents.Turns(tx, root.Event) {
			wanted = append(wanted, turn.Agent)
		}
	}
	if partner := tx.Rules().Space(where.Space).Agent; len(wanted) == 0 && partner.Agent != "" {
		wanted = append(wanted, partner)
	}
	return slices.DeleteFunc(roster.List(tx), func(agent room.Mention) bool {
		if len(wanted) == 0 {
			return agent.Person != tx.Me().ID || agent.Agent == roster.Coordinator || roster.CheckReachable(tx, where.Space, agent) != nil
		}
		return !slices.ContainsFunc(wanted, func(other room.Mention) bool { return sameAgent(other, agent) })
	})
}

// Set chooses a model or an effort in a conversation, for each of some agents that offers it. In a thread that holds for all
// later requests, and a notice says so. Elsewhere it waits for your next request there. It returns what to tell you.
func (c Choices) Set(tx *store.Tx, where talk.Where, candidates []room.Mention, typed Choice, key string) (string, error) {
	var refusals, told []string
	for _, agent := range candidates {
		choice, err := c.check(tx, where, agent, typed)
		if err != nil {
			refusals = append(refusals, err.Error())
			continue
		}
		if where.Thread.IsZero() {
			told = append(told, keepForNextRequest(tx, where.Space, agent, choice))
			continue
		}
		if err := c.setThread(tx, where, agent, choice, key); err != nil {
			return "", err
		}
		told = append(told, fmt.Sprintf("Your requests to %s here will use %s.", roster.NameOf(tx.Rules(), agent), choice.describe()))
	}
	if len(refusals) == len(candidates) {
		return "", errors.New(strings.Join(refusals, ". Also, "))
	}
	return strings.Join(told, " "), nil
}

// check returns a choice with its listed names, if you may make it for an agent in a conversation.
func (c Choices) check(tx *store.Tx, where talk.Where, agent room.Mention, typed Choice) (Choice, error) {
	if err := roster.MayAsk(tx, where.Space, agent); err != nil {
		return Choice{}, err
	}
	return c.Offer(tx, agent).listed(Wishes{Request: typed, Earlier: standing(tx, where, agent)})
}

// listed returns what a request names, by the names in the list. What it leaves out stays empty.
func (o Offer) listed(wishes Wishes) (Choice, error) {
	resolution, err := o.Resolve(wishes)
	if err != nil {
		return Choice{}, err
	}
	return Choice{
		Model:  nameIfAsked(wishes.Request.Model, resolution.Model),
		Effort: nameIfAsked(wishes.Request.Effort, resolution.Effort),
	}, nil
}

func nameIfAsked(asked, resolved string) string {
	switch {
	case asked == "":
		return ""
	case resolved == "":
		return Default
	}
	return resolved
}

func keepForNextRequest(tx *store.Tx, space room.SpaceID, agent room.Mention, choice Choice) string {
	next, _ := forNextRequest.Get(tx, nextKey(space, agent))
	if choice.Model != "" {
		next.Model = withoutDefault(choice.Model)
	}
	if choice.Effort != "" {
		next.Effort = withoutDefault(choice.Effort)
	}
	if next.IsZero() {
		forNextRequest.Delete(tx, nextKey(space, agent))
	} else {
		forNextRequest.Put(tx, nextKey(space, agent), next)
	}
	return fmt.Sprintf("Your next thread here with %s will use %s.", roster.NameOf(tx.Rules(), agent), choice.describe())
}

// setThread writes a setting, and the notice that tells the thread of it.
func (c Choices) setThread(tx *store.Tx, where talk.Where, agent room.Mention, choice Choice, key string) error {
	name := roster.NameOf(tx.Rules(), agent)
	header := room.Header{Stream: room.TalkIn(where.Space), Thread: where.Thread}
	body := setting{Owner: agent.Person, Agent: agent.Agent, Choice: choice}
	if _, err := tx.Write(set.Draft(header, body).Keyed(key + " choice " + name)); err != nil {
		return err
	}
	words := fmt.Sprintf("Set %s to %s in this thread.", name, choice.describe())
	if agent.Person != tx.Me().ID {
		words += fmt.Sprintf(" That does not change %s's own requests.", tx.Rules().Handle(agent.Person))
	}
	notice := room.Message{Text: words, Notice: true, Request: room.Request{Model: choice.Model, Effort: choice.Effort}}
	_, err := tx.Write(room.Said.Draft(header, notice).Keyed(key + " notice " + name))
	return err
}

// describe words a choice: "the model opus and the default effort".
func (c Choice) describe() string {
	var parts []string
	for _, part := range []struct{ what, name string }{{"model", c.Model}, {"effort", c.Effort}} {
		switch part.name {
		case "":
		case Default:
			parts = append(parts, "the default "+part.what)
		default:
			parts = append(parts, "the "+part.what+" "+part.name)
		}
	}
	return strings.Join(parts, " and ")
}

// SendHook refuses a request whose model or effort its agent does not offer, and gives those their listed names.
// A request that begins a thread takes up what was chosen for it beforehand.
func (c Choices) SendHook(tx *store.Tx, out *compose.Outgoing) error {
	request := &out.Message.Request
	typed := Choice{Model: request.Model, Effort: request.Effort}
	asked := slices.DeleteFunc(slices.Clone(out.Message.Mentions), func(m room.Mention) bool { return m.Agent == "" })
	asksOne := len(asked) == 1 && out.Message.Wakes == ""
	switch {
	case !asksOne && typed.IsZero():
		return nil
	case len(asked) == 0:
		return errors.New("a model or an effort is for a request to an agent; name one, such as @claude")
	case !asksOne:
		return errors.New("a model or an effort is for a request to one agent; for several, set each one's in the thread with /model and /effort")
	}
	agent := asked[0]
	if out.Where.Thread.IsZero() && !out.Generated {
		typed = c.takeUpNext(tx, out, agent, typed)
	}
	if typed.IsZero() {
		return nil
	}
	unwritten := room.Event{Header: room.Header{Stream: room.TalkIn(out.Where.Space), Thread: out.Where.Thread}}
	earlier := earlierWishes(tx, unwritten, request.Answers, agent, tx.Me().ID)
	choice, err := c.Offer(tx, agent).listed(Wishes{Request: typed, Earlier: earlier})
	request.Model = choice.Model
	request.Effort = choice.Effort
	return err
}

// takeUpNext makes what waits for your next request to an agent the setting of that request's thread, as far as it is still
// offered. It returns the request's own choice with that added, since the setting comes after the request.
func (c Choices) takeUpNext(tx *store.Tx, out *compose.Outgoing, agent room.Mention, typed Choice) Choice {
	key := nextKey(out.Where.Space, agent)
	next, waits := forNextRequest.Get(tx, key)
	if !waits {
		return typed
	}
	forNextRequest.Delete(tx, key)
	offer := c.Offer(tx, agent)
	// With nothing that the request itself names, this cannot fail.
	forThread, _ := offer.Resolve(Wishes{Earlier: []Choice{next}})
	forRequest, err := offer.Resolve(Wishes{Request: typed, Earlier: []Choice{next}})
	if err != nil || forThread.IsZero() {
		return typed
	}
	out.AfterWrite(func(request room.Event) error {
		thread := talk.Where{Space: out.Where.Space, Thread: request.ID}
		return c.setThread(tx, thread, agent, forThread.Choice, request.ID.String())
	})
	return forRequest.Choice
}

package calls

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/calls/notes"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// What a person says to the agents. It is heard by their own machine, which acts in
// their name. None of it can answer an approval.

// wish is what some words ask for.
type wish int

const (
	nothing wish = iota
	question
	makeItem
	takeItem
	goAhead
)

var (
	opening = lazyregexp.New(`(?i)^(?:(?:hey|hi|ok|okay|so|and|please|yes|yeah)\b[\s,.]*)*`)
	// An agent is addressed by its name at the start, which may follow its owner's.
	address = lazyregexp.New(`(?i)^(?:([\pL\pN_-]+?)(?:['’]s|s['’]?)\s+)?(code x|open code|[\pL\pN_-]+)[\s,.:!]*`)
	// Without a comma, what follows a name must begin as a question or a request does, or it is only about that agent.
	asking = lazyregexp.New(`(?i)^(?:what|why|how|when|where|which|who|please|tell|give|explain|remind|summari[sz]e|` +
		`(?:is|are|was|were|do|does|did|can|could|will|would|should|has|have) (?:it|that|this|there|we|you|they|i))\b`)
	sentence = lazyregexp.New(`[.!?]\s+`)
	wishes   = map[wish]*lazyregexp.Regexp{
		makeItem: lazyregexp.New(`(?i)^(?:please |let['’]?s |(?:can|could) (?:you|we) )*make (?:that|this|it) an? action item(?:,? please)?\W*$`),
		takeItem: lazyregexp.New(`(?i)^(?:please |you |(?:can|could) you )*take (?:it|that)(?:,? please)?\W*$`),
		goAhead:  lazyregexp.New(`(?i)^go ahead(?:\W+(?:please|claude?|codex|gemini|open ?code))*\W*$`),
	}
	// heardAs is how transcribers write agents' names.
	heardAs = map[string]string{"claud": "claude", "clod": "claude", "clawed": "claude", "code x": "codex", "codecs": "codex", "open code": "opencode"}
)

// understand says what some words ask and of which agent, by the first sentence that asks anything.
// rest is the question, or else what was said before that sentence.
func understand(words string, state *rules.State, me room.PersonID, roster []room.Mention) (w wish, to room.Mention, rest string) {
	for _, at := range append([][]int{{0, 0}}, sentence.FindAllStringIndex(words, -1)...) {
		if w, to, rest = understandStart(words[at[1]:], state, me, roster); w == question {
			return w, to, rest
		} else if w != nothing {
			return w, to, strings.TrimSpace(words[:at[1]])
		}
	}
	return nothing, room.Mention{}, ""
}

// understandStart returns an agent with no device for one that its owner does not have.
func understandStart(words string, state *rules.State, me room.PersonID, roster []room.Mention) (w wish, to room.Mention, rest string) {
	rest = opening.ReplaceAllString(strings.TrimSpace(words), "")
	called := false
	if m := address.FindStringSubmatch(rest); m != nil {
		owner, name := me, strings.ToLower(cmp.Or(heardAs[strings.ToLower(m[2])], m[2]))
		if m[1] != "" {
			p, _ := state.PersonNamed(m[1])
			if !p.In() {
				p, _ = state.PersonNamed(m[1] + "s")
			}
			owner = p.ID
		}
		if !owner.IsZero() && slices.ContainsFunc(roster, func(a room.Mention) bool { return a.Agent == name }) {
			to, rest, called = room.Mention{Person: owner, Agent: name}, rest[len(m[0]):], strings.ContainsAny(m[0], ",:")
		}
		if i := slices.IndexFunc(roster, func(a room.Mention) bool { return a.Person == owner && a.Agent == name }); i >= 0 {
			to = roster[i]
		}
	}
	for w, pattern := range wishes {
		if pattern.MatchString(rest) {
			return w, to, rest
		}
	}
	if to.Agent != "" && len(strings.Fields(rest)) > 1 && (called || asking.MatchString(rest)) {
		return question, to, rest
	}
	return nothing, to, rest
}

// obey does what the owner's words ask.
func (s *session) obey(words string) error {
	call, key := s.now(), rand.Text()
	roster, err := store.Read(s.store, s.crew.Roster)
	if err != nil {
		return err
	}
	w, to, rest := understand(words, s.store.Rules(), s.store.Me().ID, roster)
	if w == nothing || w == goAhead {
		return nil
	}
	return s.store.Update(func(tx *store.Tx) error {
		switch own := OwnAgents(tx, s.crew); {
		case to.Agent != "" && to.Device.IsZero():
			return fmt.Errorf("%s has no agent called %s", tx.Rules().Handle(to.Person), to.Agent)
		case w == takeItem && to.Agent == "" && !s.justMarked(tx, call):
			return nil // it is said of other things too
		case w == question:
			name := room.Speaker(tx.Rules().Handle(to.Person), to.Agent)
			asked, err := tx.Write(room.Said.Draft(call.Header(), room.Message{Text: "To " + name + ", aloud: " + rest}))
			if err == nil {
				_, err = s.crew.Assign(tx, asked, to, AnswerJob, key)
			}
			return err
		case w == makeItem:
			return s.mark(tx, call, key)
		case to.Agent == "" && len(own) == 0:
			return errors.New("you have no agent to take that")
		case to.Agent == "":
			to = own[0]
		}
		items := notes.Of(tx, call.Space, call.Thread).Items
		if len(items) == 0 || items[len(items)-1].Handed() {
			return errors.New("no action item is open to be taken")
		}
		return notes.Hand(tx, call.Header(), items[len(items)-1], "@"+room.Speaker(tx.Rules().Handle(to.Person), to.Agent))
	})
}

// justMarked reports whether an action item was asked for in the last few lines.
func (s *session) justMarked(tx *store.Tx, call Call) bool {
	lines := Transcript(tx, call)
	return slices.ContainsFunc(lines[max(0, len(lines)-4):], func(l Line) bool {
		w, _, _ := understand(l.Text, tx.Rules(), l.Person, s.crew.Roster(tx))
		return w == makeItem
	})
}

// mark makes an action item of the last thing that was said and is more than a "yeah".
func (s *session) mark(tx *store.Tx, call Call, key string) error {
	roster := s.crew.Roster(tx)
	for _, l := range slices.Backward(Transcript(tx, call)) {
		if w, _, before := understand(l.Text, tx.Rules(), l.Person, roster); w != nothing && w != question {
			l.Text = before
		}
		if len(strings.Fields(opening.ReplaceAllString(l.Text, ""))) > 2 {
			item := notes.Item{Text: text.Clip(l.Text, notes.MaxText), Space: call.Space, Why: "it was said here"}
			_, err := tx.Write(room.Said.Draft(call.Header(), room.Message{Text: "Action item: " + item.Text, Notice: true}))
			return errors.Join(err, notes.Add(tx, call.Header(), key, item))
		}
	}
	return errors.New("nothing has been said to make an action item of")
}

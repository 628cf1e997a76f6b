package calls

import (
	"cmp"
	"crypto/rand"
	"errors"
	"regexp"
	"slices"
	"strings"

	"teamroom/calls/notes"
	"teamroom/internal/text"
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
	opening = regexp.MustCompile(`(?i)^(?:(?:hey|hi|ok|okay|so|and|please|yes|yeah)\b[\s,.]*)*`)
	// An agent is addressed by its name at the start, which may follow its owner's.
	address = regexp.MustCompile(`(?i)^(?:([\pL\pN_-]+?)(?:['’]s|s['’]?)\s+)?(code x|open code|[\pL\pN_-]+)[\s,.:!]*`)
	wishes  = map[wish]*regexp.Regexp{
		makeItem: regexp.MustCompile(`(?i)^(?:please )?make (?:that|this|it) an? action item\W*$`),
		takeItem: regexp.MustCompile(`(?i)^(?:please |you |can you )?take (?:it|that)\W*$`),
		goAhead:  regexp.MustCompile(`(?i)^go ahead\W*(?:[\pL·]+\W*)?$`),
	}
	// heardAs is how transcribers write agents' names.
	heardAs = map[string]string{"claud": "claude", "clod": "claude", "clawed": "claude", "code x": "codex", "codecs": "codex", "open code": "opencode"}
)

// understand says what words ask, of which agent, and what follows its name.
func understand(words string, state *rules.State, me room.PersonID, roster []room.Mention) (w wish, to room.Mention, rest string) {
	rest = opening.ReplaceAllString(strings.TrimSpace(words), "")
	if m := address.FindStringSubmatch(rest); m != nil {
		owner, name := me, cmp.Or(heardAs[strings.ToLower(m[2])], m[2])
		if m[1] != "" {
			p, _ := state.PersonNamed(m[1])
			if !p.In() {
				p, _ = state.PersonNamed(m[1] + "s")
			}
			owner = p.ID
		}
		if i := slices.IndexFunc(roster, func(a room.Mention) bool { return a.Person == owner && room.SameName(name, a.Agent) }); i >= 0 {
			to, rest = roster[i], rest[len(m[0]):]
		}
	}
	for w, pattern := range wishes {
		if pattern.MatchString(rest) {
			return w, to, rest
		}
	}
	if to.Agent != "" && len(strings.Fields(rest)) > 1 && !strings.HasPrefix(rest, "'") && !strings.HasPrefix(rest, "’") {
		return question, to, rest
	}
	return nothing, to, rest
}

// obey does what the owner's words ask.
func (s *session) obey(words string) error {
	call, key := s.now(), rand.Text()
	roster, _ := store.Read(s.Store, s.Crew.Roster)
	w, to, rest := understand(words, s.Store.Rules(), s.Store.Me().ID, roster)
	if w == nothing || w == goAhead {
		return nil
	}
	return s.Store.Update(func(tx *store.Tx) error {
		switch own := s.Own(tx); {
		case w == question:
			name := room.Speaker(tx.Rules().Handle(to.Person), to.Agent)
			asked, err := tx.Write(room.Said.Draft(call.Header(), room.Message{Text: "To " + name + ", aloud: " + rest}))
			if err == nil {
				_, err = s.Crew.Assign(tx, asked, to, AnswerJob, key)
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
			return nil // "take it" is said of other things too
		}
		return notes.Hand(tx, call.Header(), items[len(items)-1], "@"+room.Speaker(tx.Rules().Handle(to.Person), to.Agent))
	})
}

// mark makes an action item of the last thing that was said.
func (s *session) mark(tx *store.Tx, call Call, key string) error {
	roster := s.Crew.Roster(tx)
	for _, l := range slices.Backward(Transcript(tx, call)) {
		if w, _, _ := understand(l.Text, tx.Rules(), l.Person, roster); w == nothing || w == question {
			item := notes.Item{Text: text.Clip(l.Text, notes.MaxText), Space: call.Space, Why: "it was said here"}
			_, err := tx.Write(room.Said.Draft(call.Header(), room.Message{Text: "Action item: " + item.Text, Notice: true}))
			return errors.Join(err, notes.Add(tx, call.Header(), key, item))
		}
	}
	return errors.New("nothing has been said to make an action item of")
}

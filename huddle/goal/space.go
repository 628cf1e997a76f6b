package goal

import (
	"cmp"
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"hash/crc32"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/huddle"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// A space has a goal of its own, which is worked towards in rounds.

// maxRounds is how many follow each other with Keep going on.
const maxRounds = 6

// ErrNoGoal refuses what needs a space's goal.
var ErrNoGoal = errors.New("the space has no goal; set one with `teamroom goal TEXT`")

// Set gives a space a goal, once for a key. The zero goal clears it.
func Set(tx *store.Tx, key string, space room.SpaceID, next rules.Goal) error {
	return store.WriteRule(tx, key, room.RulesOf(space), rules.GoalSet, next)
}

// Revise returns a space's goal with a new text, a new test, or both. What is not given stays, but for the test of a goal that is met.
func Revise(current rules.Goal, words, doneWhen string) (rules.Goal, error) {
	next := rules.Goal{Text: cmp.Or(words, current.Text), DoneWhen: doneWhen}
	if next.Text == "" {
		return rules.Goal{}, errors.New("the space has no goal; give its text too")
	}
	if doneWhen == "" && !current.Met {
		next.DoneWhen = current.DoneWhen
	}
	return next, nil
}

// asRequest is a space's goal as a request. Any @ in it is made to name nobody, as anyone may have written it.
func asRequest(space rules.Space) (string, error) {
	words := space.Goal.Text
	switch {
	case words == "":
		return "", ErrNoGoal
	case space.Goal.Met:
		return "", errors.New("the space's goal is met; set the next with `teamroom goal TEXT`")
	case space.Goal.DoneWhen != "":
		words += "\nDone when: " + space.Goal.DoneWhen
	}
	return strings.ReplaceAll(words, "@", "@\u2060"), nil
}

// AskRound asks for one towards a space's goal.
func (gs *Goals) AskRound(tx *store.Tx, space room.SpaceID, terms huddle.Terms, how room.Request, key string) (room.Event, error) {
	words, err := asRequest(tx.Rules().Space(space))
	if err != nil {
		return room.Event{}, err
	}
	e, err := gs.ask(tx, space, fmt.Sprintf("@team round %d: %s", terms.Round, words), how, key)
	if err != nil {
		return e, err
	}
	return e, huddle.Agree(tx, e, terms)
}

// AskProgress asks a space's agents how its goal stands.
func (gs *Goals) AskProgress(tx *store.Tx, space room.SpaceID, key string) (room.Event, error) {
	words, err := asRequest(tx.Rules().Space(space))
	if err != nil {
		return room.Event{}, err
	}
	question := room.Message{Text: "@agents how does this goal stand, and what is next? Change nothing.\n" + words}
	return gs.options.Composer.Send(tx, compose.Outgoing{Where: talk.Where{Space: space}, Message: question, Key: key})
}

// MarkMet says that a space's goal is met.
func MarkMet(tx *store.Tx, space room.SpaceID, key string) error {
	g := tx.Rules().Space(space).Goal
	if g.Text == "" {
		return errors.New("the space has no goal")
	}
	g.Met = true
	_, err := tx.Write(rules.GoalSet.Draft(tx.Rules().On(room.RulesOf(space)), g).Keyed(key))
	return err
}

// carryOn does what follows a round that has ended, on the machine that asked for it.
func (gs *Goals) carryOn(s *huddle.Seat, g Goal) (done bool, err error) {
	space := g.Ask.Stream.Space
	going, err := store.Read(gs.store, func(tx *store.Tx) bool {
		now := tx.Rules().Space(space).Goal
		return huddle.CrewOf(tx, space).KeepGoing && now.Text != "" && !now.Met
	})
	if err != nil || !going || !g.Landed && g.Plan.Met == "" {
		return err == nil, err
	} else if g.Landed && g.Round < maxRounds && gs.answerDue(space) {
		return false, s.Tell("holds", "Keep going holds the next round while something in this space waits for a person's answer.")
	}
	var refused error
	if err := gs.store.Update(func(tx *store.Tx) error {
		switch {
		case g.Plan.Met != "":
			refused = MarkMet(tx, space, g.Key("met"))
		case g.Round >= maxRounds:
			refused = fmt.Errorf("that was round %d; `/space plan` begins anew", maxRounds)
		case g.landing.Elsewhere:
			refused = errors.New("the round has landed elsewhere; once that is pulled, `/space plan` begins anew")
		default:
			// With the same lead, the machine that keeps it has this round's work.
			_, refused = gs.AskRound(tx, space, huddle.Terms{Lead: g.Chosen[0].Agent, Round: g.Round + 1}, room.Request{}, g.Key("next"))
		}
		return refused
	}); refused == nil {
		return true, err
	}
	return true, gs.store.Update(func(tx *store.Tx) error {
		_, err := g.Notice(tx, "last round", "Keep going stops here: "+refused.Error()+".", true)
		return err
	})
}

// answerDue reports whether anything in a space waits for a person.
func (gs *Goals) answerDue(space room.SpaceID) bool {
	statuses, _ := gs.agents.Statuses()
	agentWaits := slices.ContainsFunc(statuses, func(s agents.Status) bool {
		return slices.ContainsFunc(s.Doing, func(a agents.Activity) bool { return a.Space == space && a.State == agents.Waiting })
	})
	approvalWaits := slices.ContainsFunc(gs.agents.Approvals.Waiting(), func(a approval.Approval) bool { return a.Space == space })
	handOffWaits := slices.ContainsFunc(gs.agents.HandOffs(), func(h agents.HandOff) bool { return h.Stream.Space == space })
	if agentWaits || approvalWaits || handOffWaits {
		return true
	}
	return slices.ContainsFunc(gs.huddles.Cards(), func(c room.Card) bool { return c.Space == space && c.Waiting })
}

const codeStart = "goal1-"

// Code returns a goal's text and nothing else, for another team to adopt.
func Code(g rules.Goal) string {
	raw, _ := json.Marshal([2]string{g.Text, g.DoneWhen})
	return codeStart + base64.RawURLEncoding.EncodeToString(binary.BigEndian.AppendUint32(raw, crc32.ChecksumIEEE(raw)))
}

// Decode reads a code, with any spaces and line breaks that it gained on its way.
func Decode(pasted string) (rules.Goal, error) {
	digits, ok := strings.CutPrefix(strings.Trim(strings.Join(strings.Fields(pasted), ""), "`'\""), codeStart)
	raw, err := base64.RawURLEncoding.DecodeString(digits)
	var texts [2]string
	if n := len(raw) - crc32.Size; !ok || err != nil || n < 0 || crc32.ChecksumIEEE(raw[:n]) != binary.BigEndian.Uint32(raw[n:]) || json.Unmarshal(raw[:n], &texts) != nil {
		return rules.Goal{}, errors.New("that is not a goal's code, or it is cut short; it begins with " + codeStart +
			", and `teamroom space share` gives it")
	}
	return rules.Goal{Text: texts[0], DoneWhen: texts[1]}, nil
}

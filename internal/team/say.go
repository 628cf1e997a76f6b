package team

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"teamroom/agents"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/huddle/rituals"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Say writes a message of the owner's, once for a key. The names in its text are
// resolved, and it brings the owner back into a space that they had left.
func (t *Team) Say(tx *store.Tx, w talk.Where, m room.Message, key string) (room.Event, error) {
	m, err := t.address(tx, w, m)
	if err != nil {
		return room.Event{}, err
	}
	var why string
	if len(m.Mentions) == 0 && m.Calls == "" && w.Thread.IsZero() && m.Poll == nil && !m.Notice && strings.TrimSpace(m.Text) != "" {
		why = rituals.Unasked(tx, w.Space, &m)
	}
	e, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread}, m).Keyed(key))
	if err == nil && why != "" {
		_, err = agents.Notice(tx, e, "routed "+e.ID.String(), room.Message{Text: why})
	} else if err == nil && !w.Thread.IsZero() && correcting.MatchString(m.Text) {
		_, err = specialist.Review(tx, e)
	}
	if err != nil {
		return e, err
	}
	if name := picking.FindStringSubmatch(m.Text); name != nil && decide.In(tx, e) {
		return e, decide.Pick(tx, e, name[1], e.ID.String())
	}
	if step := retrying.FindStringSubmatch(m.Text); step != nil {
		g, _ := goal.In(tx, e)
		if n, _ := strconv.Atoi(step[1]); n >= 1 && n <= len(g.Steps) {
			return e, goal.Retry(tx, g, n, e.ID.String())
		}
	}
	return e, huddle.Agree(tx, e, huddle.Terms{})
}

var (
	picking    = regexp.MustCompile(`(?i)^\s*pick\s+(\S+?)[.!]?\s*$`)
	correcting = regexp.MustCompile(`(?i)^\s*(@\S+\s+)?(no[,.!:]|nope\b|wrong\b|incorrect\b|correction\b|actually\b|not quite\b|(that|this|it)('s|’s| is| was) (wrong|incorrect|not ))`)
	retrying   = regexp.MustCompile(`(?i)^\s*retry\s+(?:step\s+)?(\d+)[.!]?\s*$`)
)

func (t *Team) say(tx *store.Tx, w talk.Where, m room.Message, key string) (room.Event, error) {
	return t.sayAbout(tx, w, m, room.ID{}, key)
}

// sayAbout writes one that follows from another message, if one is given. No agent takes that as typed by its owner.
func (t *Team) sayAbout(tx *store.Tx, w talk.Where, m room.Message, about room.ID, key string) (room.Event, error) {
	m, err := t.address(tx, w, m)
	if err != nil {
		return room.Event{}, err
	}
	return tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread, Target: about}, m).Keyed(key))
}

// address resolves the names of a message that may be written now.
func (t *Team) address(tx *store.Tx, w talk.Where, m room.Message) (room.Message, error) {
	if err := cmp.Or(tx.Rules().Departure(tx.Device()), Rejoin(tx, w.Space)); err != nil {
		return m, err
	}
	if wait := personal.Wait(tx, w.Space); wait > 0 {
		return m, fmt.Errorf("%s is in slow mode; you can send again in %s", tx.Rules().Label(w.Space, tx.Me().ID), room.Duration(wait))
	}
	named, err := t.Agents.Address(tx, w, m.Text)
	if m.Mentions, m.Calls = named.Mentions, named.Calls; err == nil {
		err = huddle.Address(tx, w.Space, &m)
	}
	if root, _ := tx.Event(w.Thread); picking.MatchString(m.Text) && decide.In(tx, root.Event) {
		m.Mentions = nil // naming the winner asks nothing of it
	}
	return m, err
}

// Tell is a word to the owner alone, once for a key. As a reminder it stays in the inbox, if no notification reaches them.
func (t *Team) Tell(words, key string) error {
	d := personal.Reminded.Draft(room.Header{Stream: room.OwnStream(t.Store.Me().ID)}, strings.TrimSpace(words)).Keyed(key)
	d.Insist = true
	_, err := t.Store.Write(d)
	return err
}

// Rejoin puts the owner back in an open space that they had left.
func Rejoin(tx *store.Tx, space room.SpaceID) error {
	if me := tx.Me().ID; tx.Rules().Left(me, space) && tx.Rules().MayRead(me, room.TalkIn(space)) {
		_, err := tx.Write(rules.Seated.Draft(tx.Rules().On(room.RulesOf(space)), rules.Seating{Person: me, In: true}))
		return err
	}
	return nil
}

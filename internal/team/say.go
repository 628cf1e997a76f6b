package team

import (
	"cmp"
	"fmt"
	"regexp"
	"strconv"

	"teamroom/huddle"
	"teamroom/huddle/decide"
	"teamroom/huddle/goal"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Say writes a message of the owner's, once for a key. The names in its text are
// resolved, and it brings the owner back into a space that they had left.
func (t *Team) Say(tx *store.Tx, w talk.Where, m room.Message, key string) (room.Event, error) {
	e, err := t.say(tx, w, m, key)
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
	picking  = regexp.MustCompile(`(?i)^\s*pick\s+(\S+?)[.!]?\s*$`)
	retrying = regexp.MustCompile(`(?i)^\s*retry\s+(?:step\s+)?(\d+)[.!]?\s*$`)
)

func (t *Team) say(tx *store.Tx, w talk.Where, m room.Message, key string) (room.Event, error) {
	return t.sayAbout(tx, w, m, room.ID{}, key)
}

// sayAbout writes one that follows from another message, if one is given. No agent takes that as typed by its owner.
func (t *Team) sayAbout(tx *store.Tx, w talk.Where, m room.Message, about room.ID, key string) (room.Event, error) {
	if err := cmp.Or(tx.Rules().Departure(tx.Device()), Rejoin(tx, w.Space)); err != nil {
		return room.Event{}, err
	}
	if wait := personal.Wait(tx, w.Space); wait > 0 {
		return room.Event{}, fmt.Errorf("%s is in slow mode; you can send again in %s", tx.Rules().Label(w.Space, tx.Me().ID), room.Duration(wait))
	}
	named, err := t.Agents.Address(tx, w, m.Text)
	if err != nil {
		return room.Event{}, err
	}
	m.Mentions, m.Calls = named.Mentions, named.Calls
	if err := huddle.Address(tx, w.Space, &m); err != nil {
		return room.Event{}, err
	}
	if root, _ := tx.Event(w.Thread); picking.MatchString(m.Text) && decide.In(tx, root.Event) {
		m.Mentions = nil // naming the winner asks nothing of it
	}
	return tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread, Target: about}, m).Keyed(key))
}

// Rejoin puts the owner back in an open space that they had left.
func Rejoin(tx *store.Tx, space room.SpaceID) error {
	if me := tx.Me().ID; tx.Rules().Left(me, space) && tx.Rules().MayRead(me, room.TalkIn(space)) {
		_, err := tx.Write(rules.Seated.Draft(tx.Rules().On(room.RulesOf(space)), rules.Seating{Person: me, In: true}))
		return err
	}
	return nil
}

package handlers

import (
	"fmt"
	"slices"

	"teamroom/calls"
	"teamroom/huddle"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

func (s *Server) meetingCommands() {
	one(s, api.Meet, meet)
	do(s, api.EndMeetings, func(c *call, in api.MeetingsInput) error {
		if err := c.endCalls(in); err != nil {
			return err
		}
		return c.eachMeeting(in, "Ended %s.", "", func(tx *store.Tx, space rules.Space) error {
			if space.Archived {
				return nil
			}
			return rule(c, tx, room.RulesOf(space.ID), rules.Archived, rules.Archiving{On: true})
		})
	})
	do(s, api.DeleteMeetings, func(c *call, in api.MeetingsInput) error {
		const question = "Delete %s? You leave, and all that was said is erased from this machine for good. The others keep theirs."
		return c.eachMeeting(in, "Deleted %s from this machine.", question, func(tx *store.Tx, space rules.Space) error {
			calls.Forget(tx, space.ID)
			tx.Forget(room.TalkIn(space.ID))
			return rule(c, tx, room.RulesOf(space.ID), rules.Seated, rules.Seating{Person: tx.Me().ID})
		})
	})
}

// endCalls ends those of some meetings and waits for their notes, which could not be posted afterwards.
func (c *call) endCalls(in api.MeetingsInput) error {
	going := slices.DeleteFunc(c.Calls.Going(), func(call calls.Call) bool {
		return !slices.ContainsFunc(words(in.Names), func(name string) bool { s, _ := spaceNamed(c.Store.Rules(), name); return s.ID == call.Space })
	})
	if len(going) == 0 {
		return nil
	}
	err := c.eachMeeting(in, "Ending %s, once the notes are posted…", "End %s? A call is going on there, and ends for everyone.", func(tx *store.Tx, space rules.Space) error {
		if call := calls.Latest(tx, space.ID); call.Open() {
			return calls.End(tx, call)
		}
		return nil
	})
	for _, call := range going {
		if err == nil {
			_, _ = callNotes(c, api.NotesInput{Where: api.Where{Thread: call.Thread.String()}}) // it may have none
		}
	}
	return err
}

// eachMeeting does something to all of some meetings, or to none.
func (c *call) eachMeeting(in api.MeetingsInput, told, question string, do func(*store.Tx, rules.Space) error) error {
	names := slices.Compact(slices.Sorted(slices.Values(words(in.Names))))
	count := text.Count(len(names), "meeting", "meetings")
	return c.change(func(tx *store.Tx) (string, error) {
		for _, name := range names {
			space, err := spaceNamed(tx.Rules(), name)
			if err != nil || !space.Meeting || !tx.Rules().MayRead(tx.Me().ID, room.TalkIn(space.ID)) {
				return "", fmt.Errorf("you are in no meeting %.40q, and nothing was changed", name)
			} else if err := do(tx, space); err != nil {
				return "", fmt.Errorf("#%s: %w", space.Name, err)
			}
		}
		if question != "" {
			return fmt.Sprintf(told, count), c.confirm(question, count)
		}
		return fmt.Sprintf(told, count), nil
	})
}

func meet(c *call, in api.MeetInput) (api.Space, error) {
	state, me := c.Store.Rules(), c.Store.Me()
	var crew []room.Mention
	invited := me.Handle
	for _, name := range words(in.People) {
		if _, err := people.FindList(state, name); err != nil {
			agent, unknown := c.agentNamed(name)
			if unknown != nil {
				return api.Space{}, err
			}
			crew, name = append(crew, agent), state.Handle(agent.Person)
		}
		invited += " " + name
	}
	with, err := people.FindList(state, invited)
	if err != nil {
		return api.Space{}, err
	}
	var first room.Event
	err = c.Store.Update(func(tx *store.Tx) (err error) {
		first, err = tx.Write(state.CreateSpace(me.ID, rules.NewSpace{Name: room.Slug(in.Name), Private: true, Meeting: true, People: with}).Keyed(c.Key))
		if err == nil && crew != nil {
			err = huddle.SetCrew(tx, first.Stream.Space, func(c *huddle.Crew) { c.Agents = crew })
		}
		return err
	})
	if err == nil && in.Call {
		_, err = c.Calls.Join(first.Stream.Space, true)
	}
	if err != nil {
		return api.Space{}, err
	}
	return c.spaceRow(first.Stream.Space)
}

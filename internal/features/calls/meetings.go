package calls

import (
	"time"

	"teamroom/agents"
	"teamroom/calls"
	"teamroom/calls/meetings"
	"teamroom/calls/notes"
	"teamroom/huddle"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// meetingCommands make, end and delete meetings.
type meetingCommands struct {
	store  *store.Store
	calls  *calls.Calls
	agents *agents.Agents
	writer notesWriter
}

func (m meetingCommands) register(r *serve.Registry) {
	serve.One(r, api.Meet, m.create)
	serve.Do(r, api.EndMeetings, m.end)
	serve.Do(r, api.DeleteMeetings, m.delete)
	r.Completers.Add(string(api.OfMeeting), m.complete)
	r.Menu(api.TeamSheet).AddAt(30, "meetings", serve.InTx(addTeamsMeetings))
	r.Menu(api.SpaceSheet).AddAt(150, "meeting", serve.InTx(addMeetingRows))
}

func (m meetingCommands) create(req *serve.Request, in api.MeetInput) (api.Space, error) {
	findAgent := func(name string) (room.Mention, error) { return caller.FindAgent(req, m.store, m.agents, name) }
	invited, err := meetings.FindInvited(m.store.Rules(), m.store.Me(), in.People, findAgent)
	if err != nil {
		return api.Space{}, err
	}
	var space room.SpaceID
	err = m.store.Update(func(tx *store.Tx) (err error) {
		space, err = meetings.Create(tx, req.Key, in.Name, invited.People)
		if err != nil || len(invited.Agents) == 0 {
			return err
		}
		return huddle.SetCrew(tx, space, func(crew *huddle.Crew) { crew.Agents = invited.Agents })
	})
	if err != nil {
		return api.Space{}, err
	}
	if in.Call {
		if _, err := m.calls.Join(space, mayStart); err != nil {
			return api.Space{}, err
		}
	}
	return rows.ReadSpace(m.store, space)
}

func countMeetings(names []string) string { return text.Count(len(names), "meeting", "meetings") }

func (m meetingCommands) end(req *serve.Request, in api.MeetingsInput) error {
	names := meetings.SplitNames(in.Names)
	if err := m.endCalls(req, names); err != nil {
		return err
	}
	return req.Change(m.store, func(tx *store.Tx) (string, error) {
		err := meetings.Each(tx, names, func(meeting rules.Space) error { return meetings.End(tx, req.Key, meeting) })
		return "Ended " + countMeetings(names) + ".", err
	})
}

// endCalls ends the calls of some meetings and waits for their notes, which could not be posted afterwards.
func (m meetingCommands) endCalls(req *serve.Request, names []string) error {
	going := meetings.CallsIn(m.store.Rules(), names, m.calls.Going())
	if len(going) == 0 {
		return nil
	}
	err := req.Change(m.store, func(tx *store.Tx) (string, error) {
		if err := meetings.Each(tx, names, func(meeting rules.Space) error { return meetings.EndCall(tx, meeting) }); err != nil {
			return "", err
		}
		count := countMeetings(names)
		hint := "Ending " + count + ", once the notes are posted…"
		return hint, req.Confirmf("End %s? A call is going on there, and ends for everyone.", count)
	})
	if err != nil {
		return err
	}
	for _, call := range going {
		// The call is read again, as it has an end and a scribe by now.
		ended, err := store.Read(m.store, func(tx *store.Tx) calls.Call {
			ended, _ := callOfThread(tx, call.Thread)
			return ended
		})
		if err != nil {
			return err
		}
		_, _ = m.writer.await(req, ended, notes.Wait{}) // a meeting ends even if its call has no notes
	}
	return nil
}

func (m meetingCommands) delete(req *serve.Request, in api.MeetingsInput) error {
	const question = "Delete %s? You leave, and all that was said is erased from this machine for good. The others keep theirs."
	names := meetings.SplitNames(in.Names)
	return req.Change(m.store, func(tx *store.Tx) (string, error) {
		if err := meetings.Each(tx, names, func(meeting rules.Space) error { return meetings.Delete(tx, req.Key, meeting) }); err != nil {
			return "", err
		}
		return "Deleted " + countMeetings(names) + " from this machine.", req.Confirmf(question, countMeetings(names))
	})
}

func (m meetingCommands) complete(*serve.Request, string) ([]string, error) {
	return store.Read(m.store, func(tx *store.Tx) []string {
		var names []string
		for _, meeting := range meetings.Mine(tx) {
			names = append(names, meeting.Name)
		}
		return names
	})
}

func addTeamsMeetings(sheet *serve.Sheet, tx *store.Tx) error {
	if people.May(tx, rules.Create) {
		create := api.Meet.Action(api.MeetInput{Name: time.Now().Format("meeting-Jan-2-1504"), People: api.Asked})
		sheet.Row("New meeting", "", api.Prompt{Question: "With which people and agents?", Of: api.OfPerson}.For(create))
	}
	if len(meetings.Mine(tx)) > 0 {
		which := api.Prompt{Question: "Meetings (separate names with commas)", Of: api.OfMeeting}
		asked := api.MeetingsInput{Names: api.Asked}
		sheet.Row("End meetings", "", which.For(api.EndMeetings.Action(asked)))
		sheet.Row("Delete meetings", "from this machine", which.For(api.DeleteMeetings.Action(asked)))
	}
	return nil
}

func addMeetingRows(sheet *serve.Sheet, tx *store.Tx) error {
	space, err := spaces.Find(tx.Rules(), sheet.Of)
	if err != nil || !space.Meeting {
		return err
	}
	name := api.MeetingsInput{Names: space.Name}
	if !space.Archived {
		sheet.Setter("End the meeting", "", api.EndMeetings.Action(name))
	}
	sheet.Row("Delete the meeting", "from this machine", api.DeleteMeetings.Action(name))
	return nil
}

package team

import (
	"context"
	"errors"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/specialist"
	"teamroom/huddle/rituals"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// wireStaff gives a team its specialists, their engines and their rituals.
func (t *Team) wireStaff(s Shared) {
	t.Staff = &specialist.Staff{
		Log: t.log, Store: t.Store, Agents: t.Agents, Self: s.Self.Dir, Private: t.path(memoryFolder),
		Coordinator: coordinator{t, s}.part,
		Writing:     func(by string) func() { return s.Self.Writing(context.Background(), by) },
		Engine: func(name, experience string) (driver.Driver, error) {
			d := endpoint.Driver{Env: s.Env, Models: s.Models.Get(), Servers: s.Servers.Get(), Folder: t.path(conversationsFolder), Hidden: s.Machine.Lender.Hidden, Experience: experience}
			name = strings.ToLower(name)
			switch model, found := d.Models.Find(name); {
			case name == endpoint.Name || name == "auto" || name == "" && len(d.Models.All()) > 0:
				return d, d.Check(context.Background())
			case found && !s.Machine.Drivers.Has(name):
				d.Only = model.Name
				return d, nil
			}
			return s.Machine.Drivers.Engine(strings.NewReplacer(" code", "", " cli", "").Replace(name))
		},
	}
	t.Staff.Teach()
	rituals.Add(t.Huddles, t.Staff)
}

// Introduce opens your conversation with a new specialist of yours.
func (t *Team) Introduce(tx *store.Tx, soul specialist.Soul) (room.SpaceID, error) {
	name := strings.ToLower(room.Bare(soul.Name))
	id, first := rules.DirectWith(tx.Me().ID, room.Mention{Person: tx.Me().ID, Agent: name})
	if tx.Rules().Space(id).ID.IsZero() {
		if _, err := tx.Write(rules.DirectOpened.Draft(tx.Rules().On(room.RulesOf(id)), first)); err != nil {
			return id, err
		}
	}
	words := "I am " + name + ".\n\n**Duties**\n" + soul.Duties + "\n\n**Boundaries**\n" + soul.Boundaries
	_, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(id), Agent: name}, room.Message{Text: words, Notice: true}))
	return id, err
}

// Correct says that the last answer in a thread, by a specialist of yours, is wrong. It answers again, and reviews what was at fault.
func (t *Team) Correct(tx *store.Tx, w talk.Where, words, key string) (room.Event, error) {
	page, _ := talk.Page(tx, w, nil, 50)
	for _, m := range slices.Backward(page) {
		if m.Person == tx.Me().ID && m.Agent != "" && m.Agent != agents.Speaker && !m.Notice {
			e, err := t.say(tx, w, room.Message{Text: "@" + tx.Rules().Speaker(m.Header) + " a correction: " + words}, key)
			if reviewed, failed := specialist.Review(tx, e); reviewed || err != nil {
				return e, errors.Join(err, failed)
			}
			break
		}
	}
	return room.Event{}, errors.New("no specialist of yours answered last in that thread")
}

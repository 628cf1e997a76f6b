// Package presence has the commands that say how you are: your profile and status, being away, and typing. It also
// makes the menu about you, to which other features add rows. What teammates are told is in internal/presence.
package presence

import (
	"fmt"
	"time"
	"unicode/utf8"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/presence"
	"teamroom/internal/rows"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Teams    serve.Teams
	Presence *presence.Presence
	Activity *presence.Activity
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.SetStatus, d.setStatus)
	serve.Do(r, api.ClearStatus, func(req *serve.Request, _ api.None) error {
		return d.writeStatus(req, presence.Status{}, "Your status is cleared.")
	})
	serve.Do(r, api.GoAway, func(req *serve.Request, _ api.None) error {
		return d.setAway(req, 1, "You show as away, until /back.")
	})
	serve.Do(r, api.Back, func(req *serve.Request, _ api.None) error { return d.setAway(req, 0, "You are back.") })
	serve.Do(r, api.Attend, func(req *serve.Request, in api.Place) error {
		d.Presence.Type(talk.Where(in))
		return d.tellZone(req)
	})
	serve.One(r, api.ShowProfile, d.profile)

	r.Guards.Add("activity", func(_ *serve.Request, spec api.Spec) error {
		if spec.Attends {
			d.Activity.Touch()
		}
		return nil
	})
	r.AddSheet(api.YouSheet, serve.OnChange, d.youSheet)
	r.Overview.Add("typing", serve.Section(d.addTypists))
	r.Workers.Add("presence", d.Presence.Run)
}

func (d Deps) setStatus(req *serve.Request, in api.TextInput) error {
	now := time.Now()
	until, words, err := schedule.CutWhen(in.Text, now, true)
	hasEnd := err == nil
	if !hasEnd && words != in.Text {
		return err // it ends in a time, which is wrong
	}
	status := presence.Status{Text: text.Line(text.Emojize(words))}
	if status.Text == "" || utf8.RuneCountInString(status.Text) > presence.MaxStatus {
		return fmt.Errorf("a status has 1 to %d characters", presence.MaxStatus)
	}
	end := "you clear it"
	if hasEnd {
		status.Until = until.Unix()
		end = schedule.Format(until, now)
	}
	return d.writeStatus(req, status, fmt.Sprintf("Your status is %s, until %s.", status.Text, end))
}

func (d Deps) writeStatus(req *serve.Request, status presence.Status, hint string) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		_, err := tx.Write(status.Draft().Keyed(req.Key))
		return hint, err
	})
}

func (d Deps) setAway(req *serve.Request, value int64, hint string) error {
	err := serve.UpdateEach(d.Teams, func(tx *store.Tx) error { return personal.Away.Set(tx, room.ID{}, value) })
	if err != nil {
		return err
	}
	req.Hint(hint)
	return nil
}

func (d Deps) addTypists(_ *serve.Request, overview *api.Overview) error {
	state := d.Store.Rules()
	for _, note := range d.Presence.Typists() {
		overview.Typing = append(overview.Typing, api.Typist{Place: api.Place(talk.WhereOf(note)), Name: state.Speaker(note)})
	}
	return nil
}

func (d Deps) youSheet(sheet *serve.Sheet) error {
	members, err := rows.Members(d.Store, d.Presence)
	if err != nil {
		return err
	}
	isAway, err := store.Read(d.Store, func(tx *store.Tx) bool { return personal.Away.Get(tx, room.ID{}) != 0 })
	if err != nil {
		return err
	}
	me := rows.MemberNamed(members, d.Store.Me().Handle)
	sheet.Title = me.BothNames()
	sheet.Note = text.Capital(string(me.Presence)) + ", in " + d.Store.Rules().Name + "."

	newStatus := api.Prompt{Question: "Your status, such as: 🌴 on holiday for 3d"}
	sheet.Setter("Status", me.Status, newStatus.For(api.SetStatus.Action(api.TextInput{Text: api.Asked})))
	if me.Status != "" {
		sheet.Setter("Clear your status", "", api.ClearStatus.Action(api.None{}))
	}
	if isAway {
		sheet.Setter("Show as here", "", api.Back.Action(api.None{}))
	} else {
		sheet.Setter("Show as away", "", api.GoAway.Action(api.None{}))
	}
	addDisplayName(sheet, me)
	return sheet.AddMenu(api.YouSheet)
}

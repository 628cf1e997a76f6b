package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/schedule"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (s *Server) timerCommands() {
	list(s, api.Remind, remind)
	list(s, api.Later, later)
	for _, cmd := range []api.Command[api.None, api.Timer]{api.Reminders, api.Laters} {
		list(s, cmd, func(c *call, _ api.None) ([]api.Timer, error) { return store.Read(c.Store, timerRows) })
	}
	do(s, api.Unremind, cancelTimer)
	do(s, api.Unlater, cancelTimer)
}

func timerRow(tx *store.Tx, t schedule.Timer) api.Timer {
	about, _ := talk.Get(tx, t.About)
	row := api.Timer{ID: t.Event.ID, Time: time.Unix(t.At, 0), Text: cmp.Or(t.Text, about.Text)}
	if row.When = schedule.Format(row.Time, tx.Now()); !t.Send.Space.IsZero() {
		row.Space = spaceName(tx.Rules(), t.Send.Space, tx.Me().ID)
	}
	return row
}

func timerRows(tx *store.Tx) (rows []api.Timer) {
	for _, t := range schedule.Pending(tx) {
		rows = append(rows, timerRow(tx, t))
	}
	return rows
}

// setTimer writes the timer that complete fills in, from a time and a text.
func (c *call) setTimer(typed string, complete func(*store.Tx, *schedule.Timer) error) (rows []api.Timer, err error) {
	at, words, err := schedule.CutWhen(typed, time.Now(), false)
	if err != nil {
		return nil, err
	}
	err = c.Store.Update(func(tx *store.Tx) error {
		t := schedule.Timer{At: at.Unix(), Text: words}
		if err := complete(tx, &t); err != nil {
			return err
		}
		if err := room.CheckText(t.Text); err != nil && t.About.IsZero() {
			return err
		}
		t, err := schedule.Set(tx, t, c.Key)
		rows = []api.Timer{timerRow(tx, t)}
		return err
	})
	return rows, err
}

var (
	me     = regexp.MustCompile(`(?i)^@?me\s+`)
	filler = regexp.MustCompile(`(?i)^(to|that|about)\s+`)
)

func remind(c *call, in api.RemindInput) ([]api.Timer, error) {
	if strings.HasPrefix(me.ReplaceAllString(in.Text, ""), "@") {
		return nil, errors.New("you can remind only yourself; `teamroom later` sends someone a message at a time")
	}
	return c.setTimer(me.ReplaceAllString(in.Text, ""), func(tx *store.Tx, t *schedule.Timer) error {
		if t.Text = filler.ReplaceAllString(t.Text, ""); in.About == "" {
			return nil
		}
		m, err := talk.Find(tx, in.About)
		t.About = m.ID
		return err
	})
}

func later(c *call, in api.LaterInput) ([]api.Timer, error) {
	if in.Text != "" {
		return c.setTimer(in.Text, func(tx *store.Tx, t *schedule.Timer) (err error) {
			if t.Send, err = c.destination(tx, in.Where); err == nil {
				_, err = c.Agents.Address(tx, t.Send, t.Text) // a wrong name is told now, and not then
			}
			return err
		})
	}
	return nil, c.change(func(tx *store.Tx) (string, error) {
		w, err := c.where(tx, in.Where)
		newest, _ := talk.Page(tx, w, nil, 1)
		if newest = append(newest, rootOf(tx, w)...); err != nil || len(newest) == 0 {
			return "", cmp.Or(err, errors.New("nothing has been said there to save"))
		}
		return "Saved for later: " + text.Clip(newest[0].Text, 60), personal.Saved.Set(tx, newest[0].ID, tx.Now().Unix())
	})
}

func cancelTimer(c *call, in api.TimerInput) error {
	return c.change(func(tx *store.Tx) (string, error) {
		missing := fmt.Errorf("%.20q is not the id of one reminder or scheduled message; `teamroom later list` shows them", in.ID)
		timer, err := room.FindByID(schedule.Pending(tx), in.ID, func(t schedule.Timer) string { return t.Event.ID.String() }, missing)
		if err != nil {
			return "", err
		}
		return "Cancelled: " + text.Clip(timerRow(tx, timer).Text, 60), schedule.End(tx, timer)
	})
}

package reminders

import (
	"errors"
	"fmt"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

// This file changes a timer that is set: it edits it, snoozes it, marks it done, or takes that back.

// defaultSnooze is how long a reminder is put off if no time is given.
const defaultSnooze = "20m"

// find returns the one timer in any of some states whose id begins with a text.
func find(tx *store.Tx, id string, in ...schedule.State) (schedule.Timer, error) {
	missing := fmt.Errorf("%.20q is not the id of one reminder or scheduled message; `teamroom later list` shows them", id)
	idOf := func(timer schedule.Timer) string { return timer.ID().String() }
	return room.FindByID(schedule.List(tx, in...), id, idOf, missing)
}

// findReminder is find for a reminder that is not done. A repeating one stands for its last time, while that is due.
func findReminder(tx *store.Tx, id string) (schedule.Timer, error) {
	timer, err := find(tx, id, schedule.Waiting, schedule.Due)
	if err != nil {
		return timer, err
	}
	if timer.IsMessage() {
		return timer, errors.New("that is a scheduled message; change it with `teamroom later --edit`, or use `teamroom later cancel`")
	}
	if due, isDue := dueOf(tx, timer); isDue {
		return due, nil
	}
	return timer, nil
}

// dueOf returns the last time of a repeating reminder, if that is due.
func dueOf(tx *store.Tx, series schedule.Timer) (schedule.Timer, bool) {
	for _, due := range schedule.List(tx, schedule.Due) {
		if due.Series == series.ID() {
			return due, true
		}
	}
	return schedule.Timer{}, false
}

// change writes the timer that revise returns in place of what that was, once for the request's key, and gives its row.
func (d Deps) change(req *serve.Request, revise func(*store.Tx) (schedule.Timer, error)) (changed []api.Timer, err error) {
	err = d.Store.Update(func(tx *store.Tx) error {
		if _, written := tx.Written(req.Key); written {
			return nil
		}
		timer, err := revise(tx)
		if err != nil {
			return err
		}
		timer, err = schedule.Change(tx, timer, req.Key)
		if err != nil {
			return err
		}
		changed = []api.Timer{timerRow(tx, timer)}
		return nil
	})
	return changed, err
}

// edit gives a timer another time, another text or both. If either is wrong, it stays as it was.
func (d Deps) edit(req *serve.Request, in api.TimerEdit, words string) ([]api.Timer, error) {
	if in.At == "" && words == "" {
		return nil, api.UsageError("--edit needs the new TEXT, --at WHEN, or both")
	}
	if req.InTUI() {
		words = text.Emojize(words)
	}
	return d.change(req, func(tx *store.Tx) (schedule.Timer, error) {
		timer, err := find(tx, in.Edit, schedule.Waiting, schedule.Due)
		if err != nil {
			return timer, err
		}
		if in.At != "" {
			if err := retime(&timer, in.At, tx.Now()); err != nil {
				return timer, err
			}
		}
		if words == "" {
			return timer, nil
		}
		timer.Text = words
		return timer, d.checkText(tx, timer)
	})
}

// retime has a timer wait for a typed time. A time of day alone leaves a repeating one its days.
func retime(timer *schedule.Timer, typed string, now time.Time) error {
	repeat, rest, err := schedule.CutRepeat(typed, now)
	if err != nil {
		return err
	}
	if minute, isClock := schedule.ParseClock(typed); isClock && timer.Repeat.IsSet() {
		repeat, rest = schedule.Repeat{Days: timer.Repeat.Days, Minute: minute}, ""
	}
	var at time.Time
	switch {
	case !repeat.IsSet():
		at, err = schedule.ParseWhen(typed, now)
	case timer.IsMessage():
		err = errMessageRepeats
	case rest != "":
		err = fmt.Errorf("%.30q was not understood as part of the time", rest)
	default:
		at = repeat.Next(now)
	}
	timer.At = at.Unix()
	timer.Repeat = repeat
	timer.State = schedule.Waiting
	return err
}

func (d Deps) checkText(tx *store.Tx, timer schedule.Timer) error {
	if err := room.CheckText(timer.Text); err != nil || !timer.IsMessage() {
		return err
	}
	if !timer.About.IsZero() {
		return errors.New("the message that has an agent go on keeps its text; change its time, or cancel it")
	}
	return d.CheckNames(tx, timer.Send, timer.Text)
}

// snooze puts off a reminder. The later times of a repeating one stay as they are.
func (d Deps) snooze(req *serve.Request, id, until string) ([]api.Timer, error) {
	return d.change(req, func(tx *store.Tx) (schedule.Timer, error) {
		timer, err := findReminder(tx, id)
		if err != nil {
			return timer, err
		}
		at, err := schedule.ParseWhen(until, tx.Now())
		timer.At = at.Unix()
		timer.State = schedule.Waiting
		return timer, err
	})
}

// markDone takes a reminder out of Later. Of a repeating one that is not due, it skips the next time.
func (d Deps) markDone(req *serve.Request, id string) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		timer, err := findReminder(tx, id)
		if err != nil {
			return "", err
		}
		if err := schedule.ForgetDone(tx); err != nil {
			return "", err
		}
		hint := "Done: " + briefText(tx, timer)
		if timer.Repeat.IsSet() {
			timer.At = timer.Repeat.Next(timer.Time().In(tx.Now().Location())).Unix()
			hint = "Skipped once. The next time is " + schedule.Format(timer.Time(), tx.Now()) + "."
		} else {
			timer.State = schedule.Done
		}
		_, err = schedule.Change(tx, timer, req.Key)
		return hint, err
	})
}

// markUndone takes back markDone. A reminder whose time has passed is due, and does not notify again.
func (d Deps) markUndone(req *serve.Request, id string) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		timer, err := find(tx, id, schedule.Waiting, schedule.Due, schedule.Done)
		if err != nil {
			return "", err
		}
		switch {
		case timer.Repeat.IsSet():
			timer.At = min(timer.At, timer.Repeat.Next(tx.Now()).Unix())
		case timer.State != schedule.Done:
			return "", errors.New("that is not marked done")
		case timer.Time().After(tx.Now()):
			timer.State = schedule.Waiting
		default:
			timer.State = schedule.Due
		}
		_, err = schedule.Change(tx, timer, req.Key)
		return "Back in Later: " + briefText(tx, timer), err
	})
}

func (d Deps) cancel(req *serve.Request, in api.TimerInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		timer, err := find(tx, in.ID, schedule.Waiting, schedule.Due)
		if err != nil {
			return "", err
		}
		return "Cancelled: " + briefText(tx, timer), schedule.End(tx, timer)
	})
}

func briefText(tx *store.Tx, timer schedule.Timer) string {
	return text.Clip(timerRow(tx, timer).Text, hintColumns)
}

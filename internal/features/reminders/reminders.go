// Package reminders has the commands and sheets for reminders and for messages to be sent later.
// Timers are kept and fired by package schedule.
package reminders

import (
	"cmp"
	"errors"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/personal"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// hintColumns is how much of a text a hint repeats.
const hintColumns = 60

// Deps is what the feature uses.
type Deps struct {
	Store  *store.Store
	Places caller.Places
	// CaughtUp reports whether no more of a stream is known to be on its way.
	CaughtUp func(room.Stream) bool
	// CheckNames says why the names in a text could not be addressed in a conversation now, if they could not.
	CheckNames func(tx *store.Tx, where talk.Where, text string) error
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Remind, d.remind)
	serve.List(r, api.Later, d.later)
	serve.List(r, api.Reminders, d.list)
	serve.List(r, api.Laters, func(req *serve.Request, _ api.None) ([]api.Timer, error) { return d.list(req, api.RemindersInput{}) })
	serve.Do(r, api.Unremind, d.cancel)
	serve.Do(r, api.Unlater, d.cancel)
	serve.Do(r, api.TellSelf, d.remindNow)

	registerSheets(r)
	r.Overview.Add("timers", serve.Section(d.countTimers))
	r.Completers.Add(string(api.OfTimer), d.completeID)

	r.Advice.AddAt(5, "usage limits", func(*serve.Request) serve.Adviser { return d.offersToGoOn })

	send := func(tx *store.Tx, timer schedule.Timer) error {
		out := compose.Outgoing{Where: timer.Send, Message: room.Message{Text: timer.Text}}
		if !timer.About.IsZero() && !agents.PrepareToGoOn(tx, timer.About, &out) {
			return nil
		}
		_, err := r.Composer().Send(tx, out)
		return err
	}
	r.Workers.Add("timers", schedule.Clock{Store: d.Store, Settled: d.CaughtUp, Send: send}.Run)
}

func timerRow(tx *store.Tx, timer schedule.Timer) api.Timer {
	about, _ := talk.Get(tx, timer.About) // most are about no message
	row := api.Timer{
		ID:   timer.ID(),
		Time: timer.Time(),
		When: schedule.Format(timer.Time(), tx.Now()),
		Text: cmp.Or(timer.Text, about.Text),
		Due:  timer.State == schedule.Due,
	}
	if timer.Repeat.IsSet() {
		row.Repeats = timer.Repeat.String()
	}
	if timer.Requested != 0 {
		holder, _ := tx.Rules().Device(timer.Event.Device)
		row.WaitsFor = cmp.Or(holder.Name, "its machine")
	}
	if timer.IsMessage() {
		row.Space = spaces.Name(tx.Rules(), timer.Send.Space, tx.Me().ID)
		row.GoesOn = !timer.About.IsZero()
	}
	return row
}

func (d Deps) list(req *serve.Request, in api.RemindersInput) (timers []api.Timer, err error) {
	var unlisted int
	err = d.Store.View(func(tx *store.Tx) error {
		listed := schedule.List(tx, schedule.Due)
		if !in.Due {
			unlisted = len(listed)
			listed = schedule.Pending(tx)
		}
		for _, timer := range listed {
			timers = append(timers, timerRow(tx, timer))
		}
		return nil
	})
	if unlisted > 0 {
		req.Hintf("%s due: see `teamroom remind list --due`.", text.Count(unlisted, "reminder is", "reminders are"))
	}
	return timers, err
}

// inLater returns the timers that are neither sent nor done.
func inLater(tx *store.Tx) []schedule.Timer { return schedule.List(tx, schedule.Waiting, schedule.Due) }

func (d Deps) countTimers(_ *serve.Request, overview *api.Overview) error {
	timers, err := store.Read(d.Store, inLater)
	overview.Later += len(timers)
	return err
}

func (d Deps) completeID(*serve.Request, string) ([]string, error) {
	timers, err := store.Read(d.Store, inLater)
	var ids []string
	for _, timer := range timers {
		ids = append(ids, timer.ID().Short())
	}
	return ids, err
}

// readTimer reads a single time and a text.
func readTimer(typed string) (schedule.Timer, error) {
	at, words, err := schedule.CutWhen(typed, time.Now(), false)
	return schedule.Timer{At: at.Unix(), Text: words}, err
}

// readReminder is readTimer for a time that may repeat.
func readReminder(typed string) (schedule.Timer, error) {
	now := time.Now()
	repeat, words, err := schedule.CutRepeat(typed, now)
	if err != nil {
		return schedule.Timer{}, err
	}
	if !repeat.IsSet() {
		return readTimer(typed)
	}
	return schedule.Timer{At: repeat.Next(now).Unix(), Text: words, Repeat: repeat}, nil
}

// set has complete fill in the rest of a timer, and writes it.
func (d Deps) set(req *serve.Request, timer schedule.Timer, complete func(*store.Tx, *schedule.Timer) error) (set []api.Timer, err error) {
	err = d.Store.Update(func(tx *store.Tx) error {
		if err := complete(tx, &timer); err != nil {
			return err
		}
		if err := room.CheckText(timer.Text); err != nil && timer.About.IsZero() {
			return err
		}
		timer, err := schedule.Set(tx, timer, req.Key)
		if err != nil {
			return err
		}
		set = []api.Timer{timerRow(tx, timer)}
		return nil
	})
	return set, err
}

// These match the words that "remind me to …" has for grammar only.
var (
	leadingMe = lazyregexp.New(`(?i)^@?me\s+`)
	leadingTo = lazyregexp.New(`(?i)^(to|that|about)\s+`)
)

func (d Deps) remind(req *serve.Request, in api.RemindInput) ([]api.Timer, error) {
	switch {
	case in.Edit != "":
		return d.edit(req, in.TimerEdit, in.Text)
	case in.Snooze != "":
		return d.snooze(req, in.Snooze, cmp.Or(in.Text, defaultSnooze))
	case in.Done != "":
		return nil, d.markDone(req, in.Done)
	case in.Undone != "":
		return nil, d.markUndone(req, in.Undone)
	}
	typed := leadingMe.ReplaceAllString(in.Text, "")
	if strings.HasPrefix(typed, "@") {
		return nil, errors.New("you can remind only yourself; `teamroom later` sends someone a message at a time")
	}
	timer, err := readReminder(typed)
	if err != nil {
		return nil, err
	}
	return d.set(req, timer, func(tx *store.Tx, timer *schedule.Timer) error {
		timer.Text = leadingTo.ReplaceAllString(timer.Text, "")
		if in.About == "" {
			return nil
		}
		message, err := talk.Find(tx, in.About)
		timer.About = message.ID
		return err
	})
}

func (d Deps) remindNow(req *serve.Request, in api.TextInput) error {
	if err := room.CheckText(in.Text); err != nil {
		return err
	}
	return personal.Remind(d.Store, in.Text, req.Key)
}

var errMessageRepeats = errors.New("a scheduled message is sent once; a reminder or a routine can repeat")

// later schedules a message. With no text it saves the conversation's newest message.
func (d Deps) later(req *serve.Request, in api.LaterInput) ([]api.Timer, error) {
	switch {
	case in.Edit != "" && (in.Where != api.Where{} || in.AtReset != ""):
		return nil, api.UsageError("--edit changes only the text and the time")
	case in.Edit != "":
		return d.edit(req, in.TimerEdit, in.Text)
	case in.AtReset != "":
		return d.goOnAtReset(req, in)
	case in.Text == "":
		return nil, d.saveNewest(req, in.Where)
	case schedule.BeginsWithRepeat(in.Text):
		return nil, errMessageRepeats
	}
	timer, err := readTimer(in.Text)
	if err != nil {
		return nil, err
	}
	return d.set(req, timer, func(tx *store.Tx, timer *schedule.Timer) (err error) {
		timer.Send, err = d.Places.Destination(req, tx, in.Where)
		if err != nil {
			return err
		}
		// A wrong name is told now, and not when the time has come.
		return d.CheckNames(tx, timer.Send, timer.Text)
	})
}

func (d Deps) saveNewest(req *serve.Request, flags api.Where) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		where, err := d.Places.Where(req, tx, flags)
		if err != nil {
			return "", err
		}
		newest, found := newestIn(tx, where)
		if !found {
			return "", errors.New("nothing has been said there to save")
		}
		return "Saved for later: " + text.Clip(newest.Text, hintColumns), personal.Saved.Set(tx, newest.ID, tx.Now().Unix())
	})
}

// newestIn returns a conversation's last message, which in a thread with no replies is its first.
func newestIn(tx *store.Tx, where talk.Where) (talk.Message, bool) {
	page, _ := talk.Page(tx, where, nil, 1)
	if len(page) == 0 {
		return talk.RootOf(tx, where)
	}
	return page[0], true
}

package reminders

import (
	"errors"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/schedule"
	"teamroom/internal/serve"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// snoozes is the times that a reminder's sheet offers, each of which also reads as a time.
var snoozes = []string{"for 20 minutes", "for 1 hour", "for 3 hours", "until tomorrow", "until next week"}

func registerSheets(r *serve.Registry) {
	r.AddSheet(api.LaterSheet, serve.OnChange, laterSheet)
	r.AddSheet(api.TimerSheet, serve.OnChange, serve.InTx(timerSheet))
	r.Menu(api.LaterSheet).AddAt(10, "timers", serve.InTx(addTimers))
}

func laterSheet(sheet *serve.Sheet) error {
	sheet.Title = "Later"
	if err := sheet.AddMenu(api.LaterSheet); err != nil {
		return err
	}
	sheet.NoteIfEmpty("What you save, your reminders (/remind) and your scheduled messages (/later) are listed here.")
	return nil
}

func addTimers(sheet *serve.Sheet, tx *store.Tx) error {
	add := func(heading string, timers []schedule.Timer) {
		if len(timers) > 0 {
			sheet.Heading(heading)
		}
		for _, timer := range timers {
			sheet.Rows = append(sheet.Rows, laterRow(tx, timer))
		}
	}
	add("Due", schedule.List(tx, schedule.Due))
	add("Reminders and scheduled messages", schedule.Pending(tx))
	return nil
}

// laterRow gives a scheduled message no way to be marked done, so that clearing the list cannot keep one from being sent.
func laterRow(tx *store.Tx, timer schedule.Timer) api.SheetRow {
	shown := timerRow(tx, timer)
	id := shown.ID.String()
	row := api.SheetRow{
		Label: shown.What(), Value: shown.Schedule(), Text: rows.Preview(shown.Text), Fresh: shown.Due, Do: api.Show(api.TimerSheet, id),
	}
	if canBeDone(tx, timer) {
		row.Done = api.Remind.Action(api.RemindInput{Done: id})
		row.Undo = api.Remind.Action(api.RemindInput{Undone: id})
	}
	return row
}

// canBeDone reports whether a timer is a reminder, other than a repeating one whose last time has a row of its own.
func canBeDone(tx *store.Tx, timer schedule.Timer) bool {
	if !timer.Repeat.IsSet() {
		return !timer.IsMessage()
	}
	_, isDue := dueOf(tx, timer)
	return !isDue
}

func timerSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Later"
	timer, err := find(tx, sheet.Of, schedule.Waiting, schedule.Due)
	if err != nil {
		return errors.New("it was sent, marked done or cancelled")
	}
	shown := timerRow(tx, timer)
	sheet.Title = shown.What() + ", " + shown.When
	sheet.Note = rows.Snippet(shown.Text)

	if about, found := talk.Get(tx, timer.About); found {
		sheet.Row("Go to the message", "", api.Go(api.Place(talk.WhereOf(about.Header)), about.ID))
	}
	// The edits are first, so that one Enter too many changes nothing.
	addEdits(sheet, timer, shown)
	if canBeDone(tx, timer) {
		addDoneAndSnoozes(sheet, tx, timer)
	}
	if series, err := find(tx, timer.Series.String(), schedule.Waiting); err == nil && series.Repeat.IsSet() {
		sheet.Row("Repeats", series.Repeat.String(), api.Show(api.TimerSheet, series.ID().String()))
	}
	sheet.Row("Cancel it", text.When(timer.Repeat.IsSet(), "and stop repeating"), api.Unlater.Action(api.TimerInput{ID: sheet.Of}))
	return nil
}

func addDoneAndSnoozes(sheet *serve.Sheet, tx *store.Tx, timer schedule.Timer) {
	id := timer.ID().String()
	sheet.Row("Mark done", text.When(timer.Repeat.IsSet(), "this time only"), api.Remind.Action(api.RemindInput{Done: id}))
	for _, until := range snoozes {
		at, err := schedule.ParseWhen(until, tx.Now())
		if err == nil {
			sheet.Row("Snooze "+until, schedule.Format(at, tx.Now()), api.Remind.Action(api.RemindInput{Snooze: id, Text: until}))
		}
	}
}

func addEdits(sheet *serve.Sheet, timer schedule.Timer, shown api.Timer) {
	id := shown.ID.String()
	newText := api.Prompt{Question: "Edit the reminder", Given: timer.Text, Retries: true}
	newTime := api.Prompt{Question: "When? 3pm, friday, every day at 9:00", Retries: true}
	if timer.IsMessage() {
		newText.Question = "Edit the message to " + api.Label(shown.Space)
		newTime.Question = "Send when? 3pm, in 2h, friday 14:30"
	}
	if !shown.GoesOn {
		editText := newText.For(api.Remind.Action(api.RemindInput{TimerEdit: api.TimerEdit{Edit: id}, Text: api.Asked}))
		editText.Multiline = true
		sheet.Setter("Edit text", "", editText)
	}
	editTime := newTime.For(api.Remind.Action(api.RemindInput{TimerEdit: api.TimerEdit{Edit: id, At: api.Asked}}))
	sheet.Setter("Edit time", text.When(timer.Repeat.IsSet(), timer.Repeat.String()), editTime)
}

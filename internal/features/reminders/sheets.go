package reminders

import (
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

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
	timers := timerRows(tx)
	if len(timers) > 0 {
		sheet.Heading("Reminders and scheduled messages")
	}
	for _, timer := range timers {
		row := api.SheetRow{Label: "Reminder", Value: timer.When, Text: rows.Preview(timer.Text), Do: api.Show(api.TimerSheet, timer.ID.String())}
		if timer.Space != "" {
			row.Label = "To " + api.Label(timer.Space)
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	return nil
}

func timerSheet(sheet *serve.Sheet, tx *store.Tx) error {
	for _, timer := range timerRows(tx) {
		if timer.ID.String() == sheet.Of {
			sheet.Title = text.Capital(timer.When)
			sheet.Note = rows.Snippet(timer.Text)
			sheet.Row("Cancel it", "", api.Unlater.Action(api.TimerInput{ID: sheet.Of}))
		}
	}
	sheet.NoteIfEmpty("Its time has passed, or it was cancelled.")
	return nil
}

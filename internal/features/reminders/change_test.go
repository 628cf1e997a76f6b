package reminders_test

import (
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/schedule"
	"teamroom/room/store"
)

// fire makes the next timer's time come, and waits until a reminder is due.
func fire(t *testing.T, m *harness.Machine) api.Timer {
	t.Helper()
	err := m.Owner().Update(func(tx *store.Tx) error {
		next := schedule.Pending(tx)[0]
		next.At = tx.Now().Unix()
		_, err := schedule.Change(tx, next, "")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	var due []api.Timer
	await.That(t, "a reminder to be due", func() bool {
		due = harness.List(m, api.Reminders, api.RemindersInput{Due: true})
		return len(due) > 0
	})
	return due[0]
}

func expectLater(t *testing.T, m *harness.Machine, labels string) []api.SheetRow {
	t.Helper()
	sheet := m.Sheet(api.LaterSheet, "")
	if got := harness.Labels(sheet); got != labels {
		t.Fatalf("Later has %q, want %q", got, labels)
	}
	return sheet.Rows
}

const upcoming = "Reminders and scheduled messages | Reminder"

func TestAReminderThatHasFiredStaysInLaterUntilItIsDone(t *testing.T) {
	m := harness.New(t)
	id := harness.Call(m, api.Remind, api.RemindInput{About: m.Say("the plan"), Text: "in 1h"}).ID.String()
	fire(t, m)
	row := expectLater(t, m, "Due | Reminder")[1]
	m.Expect("remind list", "1 reminder is due")
	if opened := m.Sheet(api.ActivitySheet, "").Rows[0].Do; opened.Args[1] != id || row.Text != "the plan" || m.Overview().Later != 1 {
		t.Errorf("Activity opens %+v, and Later has %+v", opened, row)
	}

	m.Choose(m.Sheet(api.TimerSheet, id), "Snooze for 3 hours", "")
	expectLater(t, m, upcoming)
	if left := time.Until(harness.Call(m, api.Laters, api.None{}).Time); left.Round(time.Hour) != 3*time.Hour {
		t.Errorf("it is snoozed for %v", left)
	}
	m.Act(row.Done, "")
	expectLater(t, m, "")
	m.Act(row.Undo, "")
	expectLater(t, m, upcoming)

	fire(t, m)
	m.Expect("remind --done "+id[:8], "Done: the plan")
	m.Refuse("remind --done "+id, "is not the id of one reminder")
	m.Act(row.Undo, "")
	expectLater(t, m, "Due | Reminder")
	m.Refuse("remind --undone "+id, "that is not marked done")
	if told := harness.List(m, api.Inbox, api.None{}); len(told) != 2 {
		t.Errorf("it fired twice, and the inbox has %+v", told)
	}
	m.Run("verify")
}

func TestARepeatingReminderGoesOnWhateverIsDoneToOneOfItsTimes(t *testing.T) {
	m := harness.New(t)
	series := harness.Call(m, api.Remind, api.RemindInput{Text: "me every monday at 9:30 to plan"})
	id := series.ID.String()
	m.Expect("remind list", "at 09:30, then every Monday at 09:30: plan")
	expectNext := func(after string, want time.Time) {
		t.Helper()
		if next := harness.List(m, api.Laters, api.None{}); len(next) != 1 || next[0].ID != series.ID || !next[0].Time.Equal(want) {
			t.Fatalf("after %s the next is %+v, want %v", after, next, want)
		}
	}

	due := fire(t, m)
	if rows := expectLater(t, m, "Due | Reminder | "+upcoming); rows[3].Done.Command != "" {
		t.Error("the row of the next time would mark the last one done")
	}
	m.WalkSheets(api.TimerSheet, due.ID.String())
	m.Run("remind --snooze " + id + " 1h")
	m.Run("remind --done " + due.ID.String())
	expectNext("a snooze and done", series.Time)

	row := expectLater(t, m, upcoming)[1]
	m.Act(row.Done, "")
	expectNext("a skip", series.Time.Local().AddDate(0, 0, 7))
	m.Act(row.Undo, "")
	expectNext("its undo", series.Time)

	m.Expect("remind --edit "+id+" --at 10am", "then every Monday at 10:00: plan")
	m.Expect("remind --edit "+id+" --at 'every weekday' look ahead", "then every weekday at 09:00: look ahead")
	if once := m.Run("remind --edit " + id + " --at tomorrow"); strings.Contains(once, "every") {
		t.Errorf("it still repeats: %s", once)
	}
	m.Refuse("remind me every month to pay", "that way to repeat was not understood")
	m.Refuse("remind every day", "the message is empty")
}

func TestAScheduledMessageIsEditedOrLeftAsItWas(t *testing.T) {
	m := harness.New(t)
	id := harness.Call(m, api.Later, api.LaterInput{Text: "tomorrow good morning"}).ID.String()
	before := m.Run("later list")
	for line, refusal := range map[string]string{
		"later --edit ID":                             "--edit needs",
		"later --edit ID --at whenever hello":         "no time was understood",
		"later --edit ID --at 2001-01-01":             "has passed",
		"later --edit ID --at 'every day'":            "sent once",
		"later --edit ID --at 2h @sam.claude hello":   "nobody in the team is called sam",
		"later --edit ID --space general hello":       "only the text and the time",
		"later --at 2h hello":                         "--at is for --edit",
		"later every day at 9:00 hello":               "sent once",
		"remind --done ID":                            "that is a scheduled message",
		"remind --snooze ID":                          "that is a scheduled message",
		"remind --edit ID --done ID":                  "give only one of",
		"later --edit ID " + strings.Repeat("x", 7e4): "at most 64 KiB",
	} {
		m.Refuse(strings.ReplaceAll(line, "ID", id), refusal)
	}
	if after := m.Run("later list"); after != before {
		t.Errorf("it was %q, and is %q", before, after)
	}
	if row := m.Sheet(api.LaterSheet, "").Rows[1]; row.Done.Command != "" {
		t.Errorf("a message can be marked done: %+v", row)
	}

	m.Choose(m.Sheet(api.TimerSheet, id), "Edit text", "--good\nevening")
	m.Expect("later list", id[:8]+"  To #general, tomorrow at 09:00: --good evening")
	m.Choose(m.Sheet(api.TimerSheet, id), "Edit time", "in 1s")
	await.That(t, "the message", func() bool { return m.Run("read") != "" })
	if sent := harness.List(m, api.Read, api.ReadInput{}); len(sent) != 1 || sent[0].Text != "--good\nevening" {
		t.Errorf("sent: %+v", sent)
	}
	expectLater(t, m, "")
}

package agents

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/worklog"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// placeAs has a turn with no project behave as one of a kind, in the worktree /work/tree.
func placeAs(turn driver.Host, kind driver.Kind) {
	turn.(*host).placement.setWorkspace(kind, "/work/tree", false)
}

func runCommand(host driver.Host, line, output string, exit int) {
	host.Began(line, line)
	host.Printed(line, output)
	time.Sleep(time.Second)
	host.Ended(line, exit)
}

// answer waits until the thread's turns have ended, and returns the newest one's last message as sam has it.
func (l *threadLab) answer() talk.Message {
	time.Sleep(time.Minute)
	l.sync()
	return crew.Look(l.sam, func(tx *store.Tx) talk.Message {
		turns := Turns(tx, l.root)
		message, _ := talk.Get(tx, turns[len(turns)-1].Said)
		return message
	})
}

// sharedLog returns the file that other machines can fetch of a message's log.
func (l *threadLab) sharedLog(message talk.Message) string {
	return string(crew.Must(os.ReadFile(l.agents.files.Path(message.Device, *message.LogFile)))(l.t))
}

func expectAbsent(t *testing.T, what, got string, parts ...string) {
	t.Helper()
	for _, part := range parts {
		if strings.Contains(got, part) {
			t.Errorf("%s has %q:\n%s", what, part, got)
		}
	}
}

func workAs(kind driver.Kind) func(context.Context, driver.Turn, driver.Host) error {
	return func(_ context.Context, _ driver.Turn, host driver.Host) error {
		placeAs(host, kind)
		host.Did(driver.Action{Kind: driver.Read, Subject: "/work/tree/cards/card.go"})
		host.Did(driver.Action{Kind: driver.Read, Subject: "/srv/OUTER/notes.md", Failure: "cannot open /srv/OUTER/notes.md"})
		host.Did(driver.Action{Kind: driver.Searched, Subject: "PATTERN"})
		runCommand(host, "go test\necho SECOND", "OUTPUT "+madeUpPassword, 1)
		host.Said("It works with PGPASSWORD=" + madeUpPassword)
		return nil
	}
}

func TestALentTurnsLogIsForTheSpace(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newThreadLab(t, workAs(driver.Lent))
		l.say(l.sam, "@claude go")
		answer := l.answer()
		summary := answer.Summary
		if got := summary.Steps.String(); got != "Read 1 file, ran 1, 1 failed, 1 search, 1 tool call" || summary.Time != time.Second {
			t.Errorf("the turn took %v for %q", summary.Time, got)
		}
		if len(answer.Files) != 0 {
			t.Errorf("the log is among the attachments: %v", answer.Files)
		}
		log := l.sharedLog(answer)
		expectParts(t, "the log", log, `"cards/card.go"`, "cannot open …/notes.md", "PATTERN", "echo SECOND", "OUTPUT [masked]")
		expectAbsent(t, "the log", log, "OUTER", madeUpPassword)
	})
}

func TestAnOwnTurnsOutputStaysOnItsMachineUntilItsAnswerIsDeleted(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newThreadLab(t, workAs(driver.Yours))
		l.say(l.rin, "@claude go")
		answer := l.answer()
		shared := l.sharedLog(answer)
		expectParts(t, "the shared log", shared, `"cards/card.go"`, `"…/notes.md"`, `"go test"`)
		expectAbsent(t, "the shared log", shared+string(answer.Body), "OUTER", "PATTERN", "SECOND", "OUTPUT", "cannot open")

		whole := crew.Must(l.agents.Steps(t.Context(), answer))(t)
		expectParts(t, "the owner's log", fmt.Sprint(whole), "/srv/OUTER/notes.md", "PATTERN", "echo SECOND", "OUTPUT [masked]")

		l.rin.Do(room.Deleted.Draft(crew.On(answer.Event), struct{}{}))
		l.sync()
		folder := filepath.Dir(l.agents.files.Path(answer.Device, *answer.LogFile))
		for _, file := range crew.Must(os.ReadDir(folder))(t) {
			expectAbsent(t, "a file", string(crew.Must(os.ReadFile(filepath.Join(folder, file.Name())))(t)), "OUTPUT")
		}
	})
}

func TestAStoppedTurnsLogSaysWhoDeniedWhat(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newThreadLab(t, func(ctx context.Context, _ driver.Turn, host driver.Host) error {
			placeAs(host, driver.Lent)
			host.Did(driver.Action{Kind: driver.Denied, Subject: "WebFetch", Failure: "a rule forbids it"})
			for _, step := range []driver.Permission{
				{Title: "Edit", Writes: []string{"/work/tree/.git/config"}},
				{Title: driver.RunCommand, Detail: "make deploy"},
			} {
				if host.Permit(ctx, step) == nil {
					t.Errorf("%s was allowed", step.Title)
				}
			}
			host.Began("1", "sleep 600")
			host.Printed("1", "so far")
			return host.Permit(ctx, driver.Permission{Title: driver.RunCommand, Detail: "never answered"})
		})
		l.say(l.sam, "@claude go")
		crew.Must(l.agents.Approvals.Answer(approval.Verdict{ID: l.agents.Approvals.Waiting()[0].ID, Denied: true, Reason: "not today"}))(t)
		l.sync()
		running, _ := l.agents.StepsSoFar(crew.Look(l.rin, func(tx *store.Tx) Turn { return Turns(tx, l.root)[0] }))
		if newest := running.Steps[len(running.Steps)-1]; !newest.Running || newest.Output != "so far" {
			t.Errorf("the running turn's log ends with %+v", newest)
		}

		if err := l.stop(l.sam); err != nil {
			t.Fatal(err)
		}
		l.sync()
		var got []string
		for _, step := range crew.Must(worklog.Decode([]byte(l.sharedLog(l.answer()))))(t).Steps {
			got = append(got, fmt.Sprintf("%s|%s|%s|%s", step.Kind, step.DeniedBy, step.Subject, step.Output))
		}
		want := "denied||WebFetch|a rule forbids it\ndenied|teamroom|Edit .git/config|teamroom refuses edits to .git\n" +
			"denied|rin|make deploy|not today\nran||sleep 600|so far"
		if strings.Join(got, "\n") != want {
			t.Errorf("the log is:\n%s", strings.Join(got, "\n"))
		}
	})
}

func TestALongToDoListShowsThePartAtWork(t *testing.T) {
	onBench(t, func(b bench) {
		list := make([]driver.ToDoItem, 100)
		for i := range list {
			list[i] = driver.ToDoItem{Text: fmt.Sprint(i, " ", madeUpKey, strings.Repeat("\u0301", 9999)), State: driver.Pending}
			if i < 50 {
				list[i].State = driver.Done
			}
		}
		list[50].State = driver.InProgress
		b.samsTurn().host.ToDo(list)
		toDo := b.activities(forTeam)[0].ToDo
		current := toDo.Items[2]
		if toDo.Done != 50 || toDo.Total != 100 || len(toDo.Items) != shownToDo || current.State != driver.InProgress {
			t.Errorf("it shows %d items, with %d of %d done", len(toDo.Items), toDo.Done, toDo.Total)
		}
		if !strings.HasPrefix(current.Text, "50 [masked]") || len(current.Text) > maxLineBytes {
			t.Errorf("an item has %d bytes: %.40q", len(current.Text), current.Text)
		}
	})
}

// postedNotes is a network that keeps what is posted to it, and gives its reader the notes that a test sets.
type postedNotes struct {
	wire
	posted int
	notes  []room.Event
}

func (p *postedNotes) Post(room.Draft)              { p.posted++ }
func (p *postedNotes) Notes(room.Kind) []room.Event { return p.notes }

func TestNotesAreBoundedHoweverManyTurnsThereAre(t *testing.T) {
	rin := crew.Found(t, "rin")
	var all []Activity
	for i := range 500 {
		all = append(all, Activity{
			Agent: "claude", State: Working, Step: strings.Repeat("s", maxLineBytes), Space: room.SpaceID{byte(1 + i%40)}, Began: 1 << 60,
			Draft: strings.Repeat("d", maxDraft), Output: strings.Repeat("o", maxOutput), ToDo: toDoOf(make([]driver.ToDoItem, 9)),
		})
	}
	size := 0
	bySpace := withinNoteLimits(all)
	for space, list := range bySpace {
		size += rin.Forge(busy.Draft(room.Header{Stream: room.TalkIn(space)}, list)).Size()
	}
	if oldest := bySpace[room.SpaceID{1}][0]; size > noteBytes || oldest.Draft == "" {
		t.Errorf("the notes have %d bytes, and the oldest turn a draft of %d", size, len(oldest.Draft))
	}
}

func TestANoteIsPostedAgainOnlyWhileATurnWorks(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		live := &postedNotes{}
		wakes := make(chan struct{}, 1)
		notes := activityNotes{live: live, wake: func() { wakes <- struct{}{} }}
		notes.publish([]Activity{{State: Working}})
		<-wakes
		notes.publish([]Activity{{State: Working}})
		notes.publish([]Activity{{State: Waiting}})
		time.Sleep(time.Hour)
		if live.posted != 3 || len(wakes) > 0 {
			t.Errorf("%d notes were posted, and the scheduler was woken %d more times", live.posted, len(wakes))
		}
	})
}

func TestAPeersTimeSoFarIsRightWhateverItsClockSays(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin")
		sam := rin.Admit("sam")
		for _, ahead := range []time.Duration{-3 * time.Hour, 0, 400 * 24 * time.Hour} {
			peersNow := time.Now().Add(ahead)
			note := sam.Forge(busy.Draft(room.Header{Stream: sam.General()}, []Activity{{Began: peersNow.Add(-time.Minute).UnixMicro()}}))
			note.Wall = peersNow.UnixMicro()
			reader := &Agents{store: rin.Store, live: &postedNotes{notes: []room.Event{note}}}
			for _, want := range []time.Duration{time.Minute, time.Minute + time.Second} {
				if got := time.Since(time.UnixMicro(reader.ActivitiesByDevice()[sam.Device()][0].Began)); got != want {
					t.Errorf("with a clock %v ahead, the turn has taken %v, want %v", ahead, got, want)
				}
				time.Sleep(time.Second)
			}
		}
	})
}

package schedule_test

import (
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/internal/schedule"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// withAMessage runs a test with two machines that know of a message, which the first is to send in an hour.
func withAMessage(t *testing.T, test func(t *testing.T, holder, other *clocked)) {
	synctest.Test(t, func(t *testing.T) {
		holder := newClocked(t)
		holder.set(t, "1h", schedule.Timer{Text: "hello", Send: talk.Where{Space: holder.General().Space}})
		test(t, holder, holder.pair(t))
	})
}

// edit gives the next timer another text, and puts it off.
func (c *clocked) edit(t *testing.T, text string, later time.Duration) {
	t.Helper()
	time.Sleep(time.Second)
	err := c.Update(func(tx *store.Tx) error {
		timer := schedule.Pending(tx)[0]
		timer.Text = text
		timer.At += int64(later.Seconds())
		_, err := schedule.Change(tx, timer, "")
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
}

func (c *clocked) takeFrom(other *clocked) {
	c.Take(other.Member)
	synctest.Wait()
}

const tooLate = "Your message to #general was sent or cancelled without this change:\ngood day"

func TestAMessageThatIsEditedOutOfReachGoesOutOnce(t *testing.T) {
	withAMessage(t, func(t *testing.T, holder, other *clocked) {
		other.edit(t, "good day", time.Hour)
		other.after(t, 3*time.Hour)
		holder.takeFrom(other)
		holder.after(t, time.Minute, "said hello")
		other.takeFrom(holder)
		other.after(t, time.Minute, "said hello", tooLate)
		other.expect(t, schedule.Waiting)
	})
}

func TestAnEditThatArrivesInTimeIsSentByTheHolder(t *testing.T) {
	withAMessage(t, func(t *testing.T, holder, other *clocked) {
		isRequested := func() bool { return crew.Look(other.Member, schedule.Pending)[0].Requested != 0 }
		other.edit(t, "good", time.Hour)
		other.expect(t, schedule.Waiting, "Sat 8 14:00")
		if !isRequested() {
			t.Error("the edit is listed as if it were made")
		}
		holder.takeFrom(other)
		other.takeFrom(holder)
		if isRequested() {
			t.Error("the edit is listed as waiting")
		}
		holder.after(t, 90*time.Minute)
		holder.after(t, time.Hour, "said good")
		other.takeFrom(holder)
		other.after(t, time.Minute, "said good")
	})
}

func TestTheLastEditCountsWhateverOrderTheyArriveIn(t *testing.T) {
	withAMessage(t, func(t *testing.T, holder, other *clocked) {
		other.edit(t, "first", 0)
		first := other.All()
		other.edit(t, "second", 0)
		time.Sleep(time.Second)
		holder.Get(other.Member, first[len(first)-1].Event)
		synctest.Wait()
		holder.takeFrom(other)
		holder.after(t, time.Hour, "said second")
	})
	withAMessage(t, func(t *testing.T, holder, other *clocked) {
		other.edit(t, "first", 0)
		holder.edit(t, "second", 0)
		holder.takeFrom(other)
		holder.after(t, time.Hour, "said second")
		other.takeFrom(holder)
		other.after(t, time.Minute, "said second")
	})
}

// A daemon of v0.1.0 goes by the events of one kind, so an edit must neither delete the holder's nor add another.
func TestAnEditLeavesAReleasedHolderItsTimer(t *testing.T) {
	withAMessage(t, func(t *testing.T, holder, other *clocked) {
		other.edit(t, "good day", 0)
		for _, e := range other.All() {
			if e.Kind == "own.timer" && (e.Erased() || e.Device != holder.Device()) {
				t.Errorf("it has %+v", e.Header)
			}
		}
	})
}

func TestAnEditTakesOverTheMessageOfAMachineThatWasRemoved(t *testing.T) {
	withAMessage(t, func(t *testing.T, holder, other *clocked) {
		other.Do(crew.Rule(other.Member, room.TeamStream(), rules.Revoked, rules.Revocation{Device: holder.Device()}))
		other.edit(t, "good day", 0)
		other.after(t, time.Hour, "said good day")
	})
}

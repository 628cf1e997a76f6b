package agents

import (
	"reflect"
	"sync"
	"time"

	"teamroom/room"
)

const (
	// maxActivities is how many activities one note has.
	maxActivities = 32
	// A peer drops a device whose notes have over 64 KiB in all. The oldest activities
	// have their details up to detailedBytes, and the rest only their steps, up to noteBytes.
	detailedBytes, noteBytes = 24 << 10, 36 << 10
	// repostEvery is how often a note is posted again while a turn works. A reader
	// takes its writer's clock from the note, which therefore must not be old.
	repostEvery = 5 * time.Second
)

// activityNotes keeps each space's live note of this machine's activities. Only the scheduler uses it.
type activityNotes struct {
	live Live
	// wake has the scheduler call publish.
	wake      func()
	published map[room.SpaceID][]Activity
	// repostAt is when the notes of working turns are due again, and timer wakes the scheduler then.
	repostAt time.Time
	timer    *time.Timer
}

// publish tells each space of its activities, if they have changed or are due again.
func (n *activityNotes) publish(all []Activity) {
	bySpace := withinNoteLimits(all)
	due := !time.Now().Before(n.repostAt)
	anyWorks := false
	for space, list := range bySpace {
		works := false
		for _, activity := range list {
			works = works || activity.State == Working
		}
		anyWorks = anyWorks || works
		if works && due || !reflect.DeepEqual(list, n.published[space]) {
			n.live.Post(busy.Draft(room.Header{Stream: room.TalkIn(space)}, list))
		}
	}
	for space := range n.published {
		if bySpace[space] == nil {
			n.live.Withdraw(room.TalkIn(space), busy.Kind())
		}
	}
	n.published = bySpace

	if !anyWorks {
		n.stopTimer()
	} else if due {
		n.repostAt = time.Now().Add(repostEvery)
		n.timer = time.AfterFunc(repostEvery, n.wake)
	}
}

// OnlyStreamed reports whether two notes are of a machine's activities, and differ in nothing but drafts and outputs.
func OnlyStreamed(before, after room.Event) bool {
	was, wasBusy := withoutStreamed(before)
	now, isBusy := withoutStreamed(after)
	return wasBusy && isBusy && reflect.DeepEqual(was, now)
}

func withoutStreamed(note room.Event) ([]Activity, bool) {
	list, isBusy := busy.Read(note)
	for i := range list {
		list[i].Draft = ""
		list[i].Output = ""
	}
	return list, isBusy
}

func (n *activityNotes) stopTimer() {
	if n.timer != nil {
		n.timer.Stop()
	}
	n.repostAt = time.Time{}
}

// withinNoteLimits sorts activities by space, and leaves out what a device's notes have no room for.
func withinNoteLimits(all []Activity) map[room.SpaceID][]Activity {
	// noteOverhead is more than the header and the signature of a note.
	const noteOverhead = 400
	bySpace := map[room.SpaceID][]Activity{}
	used := 0
	for _, activity := range all {
		list, begun := bySpace[activity.Space]
		if len(list) == maxActivities {
			continue
		}
		if !begun {
			used += noteOverhead
		}
		if used+activity.size() > detailedBytes {
			activity = activity.withoutDetails()
		}
		used += activity.size()
		if used > noteBytes {
			break
		}
		bySpace[activity.Space] = append(list, activity)
	}
	return bySpace
}

// size is no less than the bytes that the activity takes in a note.
func (a Activity) size() int {
	const fixedFields, itemFields = 128, 24
	size := fixedFields + len(a.Agent) + len(a.Step) + len(a.Draft) + len(a.Output)
	for _, ran := range a.Ran {
		size += itemFields + len(ran.Command)
	}
	for _, item := range a.ToDo.Items {
		size += itemFields + len(item.Text)
	}
	return size
}

func (a Activity) withoutDetails() Activity {
	a.Draft = ""
	a.Output = ""
	a.Ran = nil
	a.ToDo.Items = nil
	return a
}

// peerClocks knows how far the clock of each machine that has a turn under way is behind this one's.
type peerClocks struct {
	mu sync.Mutex
	// behind is in microseconds.
	behind map[room.DeviceID]int64
}

// compare returns, for the writer of each note, what to add to a time of theirs to have it by this machine's clock.
// A note was written a little before it is read, so the smallest difference so far is the nearest to the truth.
func (c *peerClocks) compare(notes []room.Event) map[room.DeviceID]int64 {
	c.mu.Lock()
	defer c.mu.Unlock()
	now := time.Now().UnixMicro()
	behind := map[room.DeviceID]int64{}
	for _, note := range notes {
		difference := now - note.Wall
		for _, earlier := range []map[room.DeviceID]int64{c.behind, behind} {
			if known, found := earlier[note.Device]; found {
				difference = min(difference, known)
			}
		}
		behind[note.Device] = difference
	}
	c.behind = behind
	return behind
}

// beganHere returns the start of a turn in a peer's note by this machine's clock, or zero if that cannot be right.
func beganHere(began, behind int64) int64 {
	const longestTurn = 365 * 24 * time.Hour
	age := time.Now().UnixMicro() - (began + behind)
	if age < 0 || age > longestTurn.Microseconds() {
		return 0
	}
	return began + behind
}

package notes_test

import (
	"testing"
	"time"

	"teamroom/calls/notes"
	"teamroom/room"
)

func TestAWaitEndsWithNotesThatAreUpToDate(t *testing.T) {
	spoken := time.Unix(1000, 0)
	after := func(newest notes.Attempt) notes.Progress { return notes.Progress{Newest: newest, LastWords: spoken} }
	running := after(notes.Attempt{Task: room.ID{1}, Running: true})
	failed := after(notes.Attempt{Task: room.ID{1}, Asked: spoken.Add(time.Second)})
	fresh := after(notes.Attempt{Task: room.ID{1}, Asked: spoken.Add(time.Second), Answered: true})
	stale := after(notes.Attempt{Task: room.ID{1}, Asked: spoken.Add(-time.Second), Answered: true})

	type look struct {
		progress notes.Progress
		want     notes.Step
	}
	for name, story := range map[string]struct {
		anew  bool
		looks []look
	}{
		"nothing was said":        {looks: []look{{notes.Progress{}, notes.Ready}}},
		"they are up to date":     {looks: []look{{fresh, notes.Ready}}},
		"they are wanted anew":    {anew: true, looks: []look{{fresh, notes.AskForNotes}, {running, notes.Began}, {fresh, notes.Ready}}},
		"more was said":           {looks: []look{{stale, notes.AskForNotes}}},
		"an earlier one failed":   {looks: []look{{failed, notes.AskForNotes}}},
		"the awaited one fails":   {looks: []look{{running, notes.Began}, {running, notes.AwaitWriter}, {failed, notes.NotWritten}}},
		"talk goes on meanwhile":  {looks: []look{{running, notes.Began}, {stale, notes.Ready}}},
		"the call has just ended": {looks: []look{{notes.Progress{Settling: true, LastWords: spoken}, notes.AwaitScribe}}},
	} {
		wait := notes.Wait{Anew: story.anew}
		for i, next := range story.looks {
			if got := wait.Next(next.progress); got != next.want {
				t.Errorf("%s: look %d gives the step %d, want %d", name, i+1, got, next.want)
			}
		}
	}
}

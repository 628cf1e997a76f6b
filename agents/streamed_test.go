package agents

import (
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
)

func TestOnlyDraftsAndOutputsAreStreamed(t *testing.T) {
	rin := crew.Found(t, "rin")
	note := func(activities ...Activity) room.Event {
		return rin.Forge(busy.Draft(room.Header{Stream: rin.General()}, activities))
	}
	before := note(Activity{State: Working, Draft: "It"})
	for what, c := range map[string]struct {
		after room.Event
		want  bool
	}{
		"more words":   {note(Activity{State: Working, Draft: "It blows"}), true},
		"an output":    {note(Activity{State: Working, Output: "ok"}), true},
		"a state":      {note(Activity{State: Waiting, Draft: "It"}), false},
		"a step":       {note(Activity{State: Working, Draft: "It", Step: "Reading"}), false},
		"another turn": {note(Activity{State: Working, Draft: "It"}, Activity{State: Queued}), false},
	} {
		if got := OnlyStreamed(before, c.after); got != c.want {
			t.Errorf("for %s it is %t", what, got)
		}
	}
}

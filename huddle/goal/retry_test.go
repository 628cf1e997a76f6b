package goal

import (
	"strings"
	"testing"

	"teamroom/room"
	"teamroom/room/rules"
)

func TestFindStep(t *testing.T) {
	withSteps := func(id byte, steps int) Goal {
		g := Goal{Steps: make([]Progress, steps)}
		g.Ask.ID = room.ID{id}
		return g
	}
	short := withSteps(0xa1, 1)
	long := withSteps(0xb2, 2)
	ended := withSteps(0xc3, 3)
	ended.Over = true

	for _, c := range []struct {
		typed   string
		thread  room.ID
		want    Goal
		step    int
		refusal string
	}{
		{typed: "2", want: long, step: 2},
		{typed: "1", thread: short.Ask.ID, want: short, step: 1},
		{typed: "#" + strings.ToUpper(long.StepID(1)), thread: short.Ask.ID, want: long, step: 1},
		{typed: ended.StepID(3), want: ended, step: 3},
		{typed: "1", refusal: "several goals"},
		{typed: "3", refusal: "no goal under way"},
		{typed: "0", refusal: "no goal under way"},
		{typed: "two", refusal: "no goal under way"},
	} {
		got, step, err := FindStep([]Goal{short, long, ended}, c.typed, c.thread)
		refused := err != nil && strings.Contains(err.Error(), c.refusal)
		if got.Ask.ID != c.want.Ask.ID || step != c.step || refused != (c.refusal != "") {
			t.Errorf("%q is step %d of %s: %v", c.typed, step, got.Ask.ID.Short(), err)
		}
	}
}

func TestARevisionKeepsWhatIsNotGiven(t *testing.T) {
	open := rules.Goal{Text: "ship", DoneWhen: "green"}
	met := rules.Goal{Text: "ship", DoneWhen: "green", Met: true}
	for _, c := range []struct{ current, given, want rules.Goal }{
		{open, rules.Goal{Text: "sell"}, rules.Goal{Text: "sell", DoneWhen: "green"}},
		{open, rules.Goal{DoneWhen: "tagged"}, rules.Goal{Text: "ship", DoneWhen: "tagged"}},
		{met, rules.Goal{Text: "sell"}, rules.Goal{Text: "sell"}},
	} {
		if got, err := Revise(c.current, c.given.Text, c.given.DoneWhen); got != c.want || err != nil {
			t.Errorf("%+v with %+v is %+v: %v", c.current, c.given, got, err)
		}
	}
	if _, err := Revise(rules.Goal{}, "", "green"); err == nil {
		t.Error("a goal may have a test and no text")
	}
}

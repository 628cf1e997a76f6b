package poll

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"teamroom/room"
	"teamroom/room/talk"
)

func TestParse(t *testing.T) {
	for typed, want := range map[string]string{
		"Lunch? | Pizza | Sushi":          `Lunch? ["Pizza" "Sushi"] false`,
		" Lunch?|Pizza||Sushi | MULTI |":  `Lunch? ["Pizza" "Sushi"] true`,
		"Yes | Yes | No":                  `Yes ["Yes" "No"] false`,
		"Lunch? | Pizza | pizza":          `the answer "pizza" is there twice`,
		"Lunch? | Pizza | multi":          "give a question and at least two answers, separated by |",
		"?|a|" + strings.Repeat("b", 201): fmt.Sprintf("a poll may have at most %d answers, of 200 bytes each", room.MaxOptions),
	} {
		message, err := Parse(typed)
		got := fmt.Sprint(err)
		if err == nil {
			got = fmt.Sprintf("%s %q %t", message.Text, message.Poll.Options, message.Poll.Multi)
		}
		if got != want {
			t.Errorf("%q gives %s, want %s", typed, got, want)
		}
	}
}

func TestVote(t *testing.T) {
	voter := room.PersonID{1}
	for _, c := range []struct {
		multi        bool
		answer       string
		before, want []int
	}{
		{answer: "PIZZA", want: []int{2}},
		{answer: "2", want: []int{0}},
		{answer: "#2", want: []int{1}},
		{answer: "3", before: []int{0}, want: []int{2}},
		{answer: "pizza", before: []int{2}},
		{multi: true, answer: "pizza", before: []int{0}, want: []int{0, 2}},
		{multi: true, answer: "pizza", before: []int{2, 0}, want: []int{0}},
	} {
		message := talk.Message{Votes: map[room.PersonID][]int{voter: c.before}}
		message.Poll = &room.Poll{Options: []string{"2", "1", "Pizza"}, Multi: c.multi}
		vote, err := Vote(message, voter, c.answer)
		if err != nil || !slices.Equal(vote.Options, c.want) {
			t.Errorf("%+v gives %v, %v", c, vote.Options, err)
		}
	}
}

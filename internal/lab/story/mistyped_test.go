package story_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func TestATerminalAsksWhetherAFirstWordMeansItsSpace(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("space", "create", "eng")
	answer := func(typed string, args ...string) {
		t.Helper()
		screen := rin.Terminal(rin.Command(args...), 80, 24)
		screen.See("Did you mean the space #eng (--space eng)?")
		screen.Type(typed, term.Enter)
		screen.Exit()
	}
	unasked := func(args ...string) {
		t.Helper()
		rin.Terminal(rin.Command(args...), 80, 24).Exit()
	}

	answer("y", "say", "#eng", "one")
	answer("", "say", "#ENG two words")
	answer("y", "poll", "#eng", "three? | yes | no")
	answer("y", "topic", "#eng", "the parser")
	answer("n", "say", "#eng", "is quiet")

	unsure := rin.Terminal(rin.Command("say", "#eng", "is never sent"), 80, 24)
	unsure.See("[Y/n]")
	unsure.Type("what", term.Enter)
	unsure.See("nothing was changed")

	unasked("say", "#42", "is fixed")
	unasked("say", "--space", "general", "#eng", "by flag")
	unasked("say", "--yes", "#eng", "with yes")
	unasked("say", "--json", "#eng", "as JSON")
	unasked("say", "@rin", "is a mention")
	unasked("mute", "#eng")
	rin.Run("say", "#eng", "from a script")

	for space, want := range map[string][]string{
		"eng":     {"one", "two words", "three?"},
		"general": {"#eng is quiet", "#42 is fixed", "#eng by flag", "#eng with yes", "#eng as JSON", "@rin is a mention", "#eng from a script"},
	} {
		var got []string
		for _, message := range story.Rows[api.Message](rin, "read", "--space", space) {
			if message.Kind == "message" {
				got = append(got, message.Text)
			}
		}
		if !slices.Equal(got, want) {
			t.Errorf("#%s has %q, want %q", space, got, want)
		}
	}
	if topic := rin.Run("topic", "--space", "eng"); topic != "the parser" {
		t.Errorf("the topic of #eng is %q", topic)
	}
}

func TestAMistypedNameGetsASuggestionThatKeepsPrivateSpacesPrivate(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "samira")
	rin, samira := all[0], all[1]
	story.Team(all...)
	rin.Run("space", "create", "salaries", "--with", "samira")
	rin.Run("space", "create", "weather")
	samira.AwaitOutput("salaries", "space", "list")
	samira.AwaitOutput("weather", "space", "list")

	samira.Refused("Did you mean #weather?", "say", "--space", "wether", "hello")
	samira.Refused("Did you mean #weather?", "space", "join", "waether")
	samira.Refused("Did you mean #weather?", "mute", "#wether")
	samira.Refused("Did you mean #weather?", "search", "rain", "in:wether")
	samira.Refused("Did you mean #salaries?", "read", "--space", "salarise")
	rin.Refused("Did you mean #weather?", "guest", "samira", "wether")
	rin.Refused("Did you mean @samira?", "dm", "samria", "hello")
	rin.Refused("Did you mean @samira?", "kick", "sam")
	rin.Refused("Did you mean acme?", "--team", "amce", "read")

	screen := rin.Terminal(rin.Command(), 120, 30)
	screen.See("Message #")
	screen.Type("/join wether", term.Enter)
	screen.See("Did you mean #weather?")
	screen.Type(term.CtrlU, "/serach rain", term.Enter)
	screen.See("Did you mean /search?")

	// Her machine still knows of the space that she has left.
	samira.Run("space", "leave", "salaries", "--yes")
	for _, args := range [][]string{{"read", "--space", "salarise"}, {"space", "join", "salar"}, {"search", "pay", "in:salarise"}} {
		if r := samira.Try(args...); r.Code != 1 || strings.Contains(r.Err, "salaries") {
			t.Errorf("teamroom %q gave %+v", args, r)
		}
	}
}

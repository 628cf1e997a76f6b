package story_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
)

func TestAThreadNeverStandsForAnotherCall(t *testing.T) {
	t.Parallel()
	rin := story.Networked(t, "rin")[0]
	talk := rin.Run("say", "no call here")
	ended := story.Rows[api.Call](rin, "call")[0].Thread.String()
	rin.Run("call", "end", "--yes")
	rin.AwaitRefusal("not in a call", "call", "show")
	rin.Run("call")
	rin.Refused("that thread is no call's", "call", "run", "--thread", talk, "--by", "huddle")
	rin.Refused("has ended", "call", "end", "--yes", "--thread", ended)
	rin.Run("call", "show")
}

func TestMeetingsAreEndedAndDeleted(t *testing.T) {
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(rin, sam)
	for _, name := range []string{"retro", "review", "plan"} {
		rin.Run("meeting", name, "sam")
		rin.Run("say", "--space", name, "words of the "+name)
		sam.AwaitText(name, "words of the "+name)
	}
	rin.Refused("nothing was changed", "meeting", "end", "retro, general")
	rin.Run("meeting", "end", "retro, plan")
	story.Await(sam, func(s api.Space) bool { return s.Name == "plan" && s.Archived }, "space", "list")

	sam.Run("meeting", "delete", "--yes", "retro", "review")
	rin.Run("say", "--space", "review", "more of the review")
	sam.Stop()
	sam.Start()
	rin.Run("say", "after all that")
	sam.AwaitText("general", "after all that")
	sam.Run("vacuum")
	await.That(t, "the words to leave sam's disk", func() bool { return !sam.Holds("of the review") && !sam.Holds("of the retro") })
	if got := sam.Run("space", "list") + sam.Run("search", "words"); strings.Contains(got, "review") || !strings.Contains(got, "words of the plan") {
		t.Errorf("sam has:\n%s", got)
	}
	rin.AwaitText("retro", "words of the retro")
	sam.Run("verify")
}

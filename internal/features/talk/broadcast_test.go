package talk_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/room"
)

// broadcast has a teammate reply in a thread of general, for the space too.
func broadcast(from *crew.Member, thread room.ID, text string, mentions ...room.Mention) room.Event {
	body := room.Message{Text: text, Broadcast: true, Mentions: mentions}
	return from.Do(room.Said.Draft(room.Header{Stream: from.General(), Thread: thread}, body))
}

func TestABroadcastIsOneMessageInTwoPlaces(t *testing.T) {
	m := harness.New(t)
	root := m.Say("ship on friday?")
	m.Run("say --thread " + root + " only here")
	id := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Thread: root}, Text: "we slip", Broadcast: true}).ID.String()
	m.Run("edit " + id + " we slip a week")
	m.Run("react " + id + " eyes")

	for _, line := range []string{"read", "read --thread " + root, "read --all", "search slip"} {
		m.Expect(line, "we slip a week", "(edited)", "(replied to a thread: ship on friday?)", "👀 1")
		if count := strings.Count(m.Run(line), "we slip"); count != 1 {
			t.Errorf("%s has it %d times", line, count)
		}
	}
	if space := m.Run("read"); strings.Contains(space, "only here") || !strings.Contains(space, "(2 replies)") {
		t.Errorf("the space has %s", space)
	}
	m.Expect("export "+m.Home+"/out", "3 messages")
	m.Run("verify")

	m.Run("delete " + root)
	m.Expect("read", "(replied to a thread: (deleted))")
	m.Run("delete " + id)
	if left := m.Run("read") + m.Run("read --thread "+root); strings.Contains(left, "we slip") {
		t.Errorf("it is still in %q", left)
	}
	m.Run("verify")
	m.Refuse("say --broadcast hello", "give --thread ID too")
}

func TestABroadcastIsUnreadInBothPlacesUntilItIsReadInEither(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	root := harness.Call(m, api.Say, api.SayInput{Text: "ship on friday?"}).ID
	sam.Take(m.Owner())
	reply := broadcast(sam, root, "@rin we slip", room.Mention{Person: m.Owner().Me().ID})
	m.Owner().Take(sam)
	expect := func(after string, want int) {
		t.Helper()
		overview := m.Overview()
		total := harness.Call(m, api.Status, api.StatusInput{Short: true}).Short.Unread
		got := []int{overview.Spaces[0].Unread, overview.Threads[0].Unread, overview.Threads[0].Broadcasts, overview.ForYou, total}
		if !slices.Equal(got, slices.Repeat([]int{want}, len(got))) {
			t.Errorf("after %s the space, the thread, its broadcasts, the inbox and the total count %v, want %d each", after, got, want)
		}
	}

	expect("its arrival", 1)
	for _, read := range []string{"mark-read", "mark-read --thread " + root.String()} {
		m.Run(read)
		expect(read, 0)
		m.Run("mark-unread " + reply.ID.String())
		expect("mark-unread", 1)
	}
	sam.Do(room.Deleted.Draft(crew.On(reply), struct{}{}))
	m.Owner().Take(sam)
	if unread := m.Overview().Spaces[0].Unread; unread != 0 {
		t.Errorf("%d are unread after its deletion", unread)
	}
}

func TestABroadcastDoesNotGetRoundASpaceWhereOnlyAdminsPost(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	root := harness.Call(m, api.Say, api.SayInput{Text: "news"}).ID
	harness.Call(m, api.Posting, api.PostingInput{Who: "admins"})
	sam.Take(m.Owner())
	broadcast(sam, root, "hear me")
	m.Owner().Take(sam)

	m.Expect("read --thread "+root.String(), "hear me")
	if space := m.Run("read"); strings.Contains(space, "hear me") || m.Overview().Spaces[0].Unread != 0 {
		t.Errorf("the space has %s", space)
	}
}

func TestABroadcastWakesItsAgentOnceAndAQuotationOfItDoesNot(t *testing.T) {
	m := harness.New(t)
	m.AddProject().Model.Play(model.Say("They are."))
	root := m.Say("the docs are stale")
	asked := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Thread: root}, Text: "@scribe have a look", Broadcast: true})
	if turns := m.AwaitIdle(root); len(turns) != 1 {
		t.Errorf("the turns are %+v", turns)
	}
	quoting := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Space: "weather"}, Quote: asked.ID.String(), Text: "so I asked"})
	if len(asked.Asked) != 1 || len(quoting.Asked) != 0 {
		t.Errorf("the request asks %q, and its quotation %q", asked.Asked, quoting.Asked)
	}
}

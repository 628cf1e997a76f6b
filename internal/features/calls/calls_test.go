package calls_test

import (
	"strings"
	"testing"

	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/internal/api"
	feature "teamroom/internal/features/calls"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/store"
)

// startCall starts a call, which has no sound, once the team's workers run.
func startCall(t *testing.T, m *harness.Machine, flags string) api.Call {
	t.Helper()
	await.That(t, "a call to start", func() bool {
		_, err := m.Try("call " + flags)
		return err == nil
	})
	await.That(t, "the call to be going on", func() bool {
		overview := m.Overview()
		return len(overview.Calling) > 0 && overview.Call != nil && !overview.Call.Thread.IsZero()
	})
	return harness.Call(m, api.CallMenu, api.None{})
}

func TestNothingOfACallWorksWithoutOne(t *testing.T) {
	m := harness.New(t)
	for _, line := range []string{"call show", "call leave", "call mute", "call hush rin", "call go-ahead"} {
		m.Refuse(line, "you are not in a call")
	}
	for _, line := range []string{"call join", "call decline", "call end"} {
		m.Refuse(line, "no call is going on there")
	}
	for _, line := range []string{"call notes", "call transcript", "call run", "call place 1 general"} {
		m.Refuse(line, "there has been no call")
	}
	m.Refuse("call mute loudly", "give on or off")
}

func TestACallIsSteeredFromItsSheet(t *testing.T) {
	m := harness.New(t)
	startCall(t, m, "")
	if body := m.Card("Call · /call menu").Body; !strings.Contains(body, "rin") {
		t.Errorf("the card says %q", body)
	}
	if !harness.Call(m, api.JoinCall, api.Where{}).Already {
		t.Error("joining one's own call is taken for a new entry")
	}
	m.Choose(m.Sheet(api.CallSheet, ""), "Mute", "")
	m.Expect("call mute", "Your microphone is on.")
	m.Choose(m.Sheet(api.CallSheet, ""), "Hear rin's agents", "")
	m.Expect("call hush rin", "rin's agents are heard again for you.")
	m.Refuse("call go-ahead", "no agent has its hand up")
	m.Expect("call transcript", "has no words of that call")

	m.Run("space create shop")
	m.Refuse("call --space shop", "Leave the call in #general, for one in #shop?")
	m.Refuse("call end", "End the call in #general for everyone?")
	m.Expect("call leave", "You have left the call.")
}

func TestItemsAreTickedPlacedAndHandedOut(t *testing.T) {
	m := harness.New(t)
	m.AddEndpoint()
	m.Run("specialist add tester --duties tests --boundaries none")
	m.Run("space create shop")
	call := startCall(t, m, "")
	m.Refuse("call run", "has no action items")
	err := m.Owner().Update(func(tx *store.Tx) error {
		in := room.Header{Stream: room.TalkIn(call.Space), Thread: call.Thread}
		if err := notes.Add(tx, in, "first", notes.Item{ID: room.ID{1}, Text: "Plan it", Space: call.Space}); err != nil {
			return err
		}
		return notes.Add(tx, in, "second", notes.Item{Text: "Test it", Space: call.Space, Needs: []room.ID{{1}}})
	})
	if err != nil {
		t.Fatal(err)
	}
	sheet := func() api.Sheet { return m.Sheet(api.NotesSheet, call.Thread.String()) }

	m.Expect("call notes", "Plan it", "Test it")
	m.Refuse("call place 3 shop", "they go from 1 to 2")
	m.Expect("call place 1 shop", "Item 1 is in #shop.")
	m.Choose(sheet(), "       or in #general", "")
	m.Choose(sheet(), "[✓] 1. Plan it", "")
	m.Expect("call run --by tester", "Handed 1 item to @", "Item 2 goes when 1 is done.")
	if got := harness.Labels(sheet()); !strings.HasPrefix(got, "[ ] 1. Plan it |        or in #shop |     2. Test it | The call") {
		t.Errorf("the sheet has %q", got)
	}
	m.Refuse("call run --by tester", "no item is open and ticked")
	m.Refuse("call place 2 shop", "has been handed out")
}

func TestAMeetingIsMadeEndedAndDeleted(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Refuse("meeting retro nobody", "nobody")
	m.Run("meeting retro sam")
	if names := harness.List(m, api.Complete, api.CompleteInput{Of: api.OfMeeting}); len(names) != 1 || names[0] != "retro" {
		t.Errorf("the meetings are %q", names)
	}
	m.Refuse("meeting end retro,general", "nothing was changed")
	m.Choose(m.Sheet(api.SpaceSheet, "retro"), "End the meeting", "")
	m.Refuse("say --space retro more", "archived")

	m.Refuse("meeting delete retro", "Delete 1 meeting?")
	m.Choose(m.Sheet(api.TeamSheet, ""), "Delete meetings", "retro")
	m.Refuse("meeting delete retro", "you are not in a meeting")
}

// joinAs has a teammate, who has an agent for the notes, join the call of a thread, or with no thread start one.
func joinAs(m *harness.Machine, teammate *crew.Member, space room.SpaceID, thread room.ID) {
	type joining struct {
		Writes bool `cbor:"2,keyasint"`
	}
	const joined room.KindOf[joining] = "call.join"
	teammate.Take(m.Owner())
	said := teammate.Do(room.Said.Draft(room.Header{Stream: room.TalkIn(space), Thread: thread}, room.Message{Text: "Joined.", Notice: true}))
	teammate.Do(joined.Draft(room.Header{Stream: said.Stream, Thread: said.Root(), Target: said.ID}, joining{Writes: true}))
	m.Owner().Take(teammate)
}

func TestATeammatesCallRings(t *testing.T) {
	m := harness.New(t)
	general := m.Owner().General().Space
	joinAs(m, m.Owner().Admit("sam"), general, room.ID{})
	card := crew.Look(m.Owner(), func(tx *store.Tx) room.Card { return feature.InvitationCard(tx, calls.Latest(tx, general)) })
	if card.Title != "sam is calling in #general" || !card.Rings || len(card.Actions) != 2 {
		t.Errorf("the card is %+v", card)
	}
	for _, action := range card.Actions {
		if err := m.CheckAction(action); err != nil {
			t.Errorf("%s: %v", action.Label, err)
		}
	}
}

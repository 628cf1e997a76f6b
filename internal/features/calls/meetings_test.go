package calls_test

import (
	"strings"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"teamroom/calls"
	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/room"
	peers "teamroom/sync"
)

// speak has the machine hear a line of a teammate's who is in its call.
func speak(t *testing.T, m *harness.Machine, teammate *crew.Member, call api.Call, words string) {
	t.Helper()
	type message struct {
		Lines []calls.Line `cbor:"3,keyasint"`
	}
	sent := crew.Must(cbor.Marshal(message{Lines: []calls.Line{{ID: "1", Text: words}}}))(t)
	hear, _ := m.Teams.Current().Registry().Topics.Get(string(peers.SpaceTopic))
	await.That(t, "the line to be written down", func() bool {
		hear(teammate.Device(), room.TalkIn(call.Space), sent)
		return strings.Contains(m.Run("call transcript"), words)
	})
}

func TestAMeetingEndsThoughItsEndHadToAskForTheNotes(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	m.Run("meeting retro sam")
	call := startCall(t, m, "--space retro")
	// Only sam had an agent on joining, so sam's machine is the scribe. It is out of reach when the call ends.
	joinAs(m, sam, call.Space, call.Thread)
	speak(t, m, sam, call, "we ship on Friday")
	m.AddEndpoint().Improvise(func(string) model.Step { return model.Say(`{"summary":"It ships on Friday."}`) })
	m.Run("specialist add writer --duties notes --boundaries none")

	m.Expect("meeting end --yes retro", "Ended 1 meeting.")
	m.Expect("call notes --space retro", "It ships on Friday.")
	m.Refuse("say --space retro more", "archived")
}

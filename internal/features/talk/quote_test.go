package talk_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/room"
)

func TestQuotedNamesCallNobody(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	for _, quoted := range []string{
		"@sam @here look",
		"one\n\n@sam two",
		"one\r@sam two\u2028@channel",
		"```\ncode\n``` @sam",
		"```\n" + strings.Repeat("@sam\n", 20) + "```",
		"~~~\n@sam",
	} {
		sent := harness.Call(m, api.Say, api.SayInput{Quote: m.Say(quoted), Text: "agreed"})
		if body, _ := room.Said.Read(m.Owner().Stored(sent.ID).Event); len(body.Mentions) > 0 || body.Calls != "" {
			t.Errorf("%q calls on someone", body.Text)
		}
		sent = harness.Call(m, api.Say, api.SayInput{Quote: m.Say(quoted), Text: "@sam agreed"})
		if body, _ := room.Said.Read(m.Owner().Stored(sent.ID).Event); len(body.Mentions) != 1 {
			t.Errorf("%q does not call on sam", body.Text)
		}
	}
}

func TestAForwardCallsNobodyWhateverItsCommentLeavesOpen(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	original := api.MessageInput{ID: m.Say("``` @sam @here `` @sam\n~~~ @sam")}
	for _, comment := range []string{"see ```", "```go", "~~~", "``", "`"} {
		sent := harness.Call(m, api.Forward, api.ForwardInput{MessageInput: original, To: "general", Text: comment})
		if body, _ := room.Said.Read(m.Owner().Stored(sent.ID).Event); len(body.Mentions) > 0 || body.Calls != "" {
			t.Errorf("%q calls on someone", body.Text)
		}
	}
}

func TestAQuotationGoesToItsOwnConversationAndAsksBeforeItLeavesAPrivateOne(t *testing.T) {
	m := harness.New(t)
	m.Run("space create secret --private")
	root := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Space: "secret"}, Text: "one\ntwo"}).ID.String()
	reply := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Thread: root}, Text: strings.Repeat("line\n", 9)}).ID.String()

	m.Run("say --quote " + root + " agreed")
	m.Expect("read --space secret", "> **rin**:\n    > one\n    > two\n    \n    agreed")
	m.Run("say --quote " + reply + " too long")
	m.Expect("read --thread "+root, "> line …\n    \n    too long")
	m.Refuse("say --space general --quote "+root+" see", "Quote this in #general? It was said in private")
	m.Run("delete " + reply)
	m.Refuse("say --quote "+reply+" gone", "no message has the id")
}

func TestAForwardHasACommentIfOneIsGiven(t *testing.T) {
	m := harness.New(t)
	m.Run("space create ship")
	id := m.Say("the plan")
	m.Choose(m.Sheet(api.ForwardSheet, id), "#ship", "--yes, this one")
	m.Choose(m.Sheet(api.ForwardSheet, id), "#ship", "")
	got := harness.List(m, api.Read, api.ReadInput{Where: api.Where{Space: "ship"}})
	if len(got) != 2 || !strings.HasPrefix(got[0].Text, "--yes, this one\n> **rin**") || !strings.HasPrefix(got[1].Text, "> **rin**") {
		t.Errorf("ship has %+v", got)
	}
}

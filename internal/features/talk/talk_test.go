package talk_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/room"
)

func TestAMessageIsEditedMarkedAndDeleted(t *testing.T) {
	m := harness.New(t)
	id := m.Say("teh plan")
	m.Run("edit " + id + " the plan")
	m.Run("react " + id + " tada")
	m.Expect("react "+id+" tada", "You had reacted with 🎉 already")
	m.Run("pin " + id)
	m.Run("save " + id)
	m.Expect("read", "the plan", "(edited)", "(pinned)", "🎉 1")
	for _, list := range []string{"pins", "saved", "search plan"} {
		m.Expect(list, "the plan")
	}
	if rows := m.Sheet(api.SearchSheet, "plan").Rows; len(rows) != 1 || rows[0].Marks[0] != [2]int{4, 8} {
		t.Errorf("the search finds %+v", rows)
	}

	m.Run("delete " + id)
	if left := m.Run("read") + m.Run("pins") + m.Run("saved") + m.Run("search plan"); left != "" {
		t.Errorf("a deleted message is still in %q", left)
	}
}

func TestATeammatesMessageIsReadButNotChanged(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	id := sam.Say("hello", room.ID{}).ID.String()
	m.Owner().Take(sam)
	m.Refuse("edit "+id+" goodbye", "that message is sam's")
	m.Refuse("delete "+id, "that message is sam's")

	var unread []int
	for _, line := range []string{"read", "mark-read", "mark-unread " + id, "mark-read --all"} {
		m.Run(line)
		unread = append(unread, harness.Call(m, api.Status, api.StatusInput{Short: true}).Short.Unread)
	}
	if !slices.Equal(unread, []int{1, 0, 1, 0}) {
		t.Errorf("the unread counts are %v", unread)
	}
}

func TestForwardingFromAPrivateSpaceAsksFirstAndDoesNotNameIt(t *testing.T) {
	m := harness.New(t)
	m.Run("space create secret --private")
	id := harness.Call(m, api.Say, api.SayInput{Where: api.Where{Space: "secret"}, Text: "one\ntwo"}).ID.String()
	m.Refuse("forward "+id+" general", "It was said in private, in #secret")
	m.Choose(m.Sheet(api.ForwardSheet, id), "#general", "")

	forwarded := harness.List(m, api.Read, api.ReadInput{})
	if len(forwarded) != 1 || !strings.HasSuffix(forwarded[0].Text, ":\n> one\n> two") || strings.Contains(forwarded[0].Text, "secret") {
		t.Errorf("general has %+v", forwarded)
	}
}

func TestAWindowAndADraftAreAsTheyWereLeft(t *testing.T) {
	m := harness.New(t)
	for i := range 120 {
		m.Say(fmt.Sprint("message ", i))
	}
	general := api.Place{Space: m.Overview().Home}
	window := harness.First(m, api.WatchConversation, api.Window{Place: general})
	if len(window.Messages) != 100 || !window.Older || window.Newer || window.Messages[99].Text != "message 119" {
		t.Errorf("the window has %d messages, older: %t, newer: %t", len(window.Messages), window.Older, window.Newer)
	}

	harness.List(m, api.KeepDraft, api.Draft{Place: general, Text: "half a thought"})
	drafts := harness.List(m, api.Drafts, api.None{})
	if len(drafts) != 2 || drafts[0].Text != "half a thought" || !drafts[1].Open {
		t.Errorf("the drafts are %+v", drafts)
	}
}

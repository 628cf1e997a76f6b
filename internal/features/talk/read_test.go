package talk_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/store"
)

// saidAgo drafts a message that was imported, as only such a one can be older than the test.
func saidAgo(space room.SpaceID, thread room.ID, age time.Duration, text string) room.Draft {
	header := room.Header{Stream: room.TalkIn(space), Thread: thread, Origin: room.Origin{Time: time.Now().Add(-age).UnixMicro()}}
	return room.Said.Draft(header, room.Message{Text: text, Source: &room.Source{Author: "ada"}})
}

func textsOf(messages []api.Message) string {
	var texts []string
	for _, message := range messages {
		texts = append(texts, message.Text)
	}
	return strings.Join(texts, " ")
}

func TestReadTakesItsFlagsTogether(t *testing.T) {
	m := harness.New(t)
	owner := m.Owner()
	general, ship := owner.General().Space, owner.Create("ship")
	root := owner.Do(saidAgo(general, room.ID{}, 50*time.Hour, "root"))
	owner.Do(saidAgo(ship, room.ID{}, time.Hour, "shipped"))
	owner.Do(saidAgo(ship, room.ID{}, 40*time.Hour, "planned"))
	owner.Do(saidAgo(general, root.ID, 30*time.Hour, "early"))
	owner.Say("late", root.ID)
	owner.SayIn(ship, "done")
	owner.Say("now", room.ID{})
	m.Run("delete " + m.Say("gone"))

	thread := api.Where{Thread: root.ID.String()}
	for _, c := range []struct {
		in   api.ReadInput
		want string
	}{
		{api.ReadInput{Since: "2h"}, "now"},
		{api.ReadInput{Since: "3d"}, "root now"},
		{api.ReadInput{Since: "31h", All: true}, "early late now"},
		{api.ReadInput{Since: "3d", Last: new(1)}, "now"},
		{api.ReadInput{Since: "2h", Last: new(5)}, "now"},
		{api.ReadInput{Since: "2h", Where: thread}, "late"},
		{api.ReadInput{Since: "3d", Where: thread, All: true}, "root early late"},
		{api.ReadInput{Since: "2999-01-01"}, ""},
		{api.ReadInput{Since: "1900-01-01"}, "root now"},
		{api.ReadInput{Everywhere: true}, "root planned early shipped late done now"},
		{api.ReadInput{Everywhere: true, All: true}, "root planned early shipped late done now"},
		{api.ReadInput{Everywhere: true, Last: new(4)}, "shipped late done now"},
		{api.ReadInput{Everywhere: true, Since: "31h"}, "early shipped late done now"},
		{api.ReadInput{Everywhere: true, Since: "2h", Last: new(9)}, "shipped late done now"},
	} {
		if got := textsOf(harness.List(m, api.Read, c.in)); got != c.want {
			t.Errorf("%+v gave %q, want %q", c.in, got, c.want)
		}
	}
}

func TestReadSinceHasNoLimitAndKeepsTheOrderAcrossBatches(t *testing.T) {
	m := harness.New(t)
	owner := m.Owner()
	spaces := []room.SpaceID{owner.General().Space, owner.Create("ship")}
	var all, inGeneral []string
	err := owner.Update(func(tx *store.Tx) error {
		for n := range 1300 {
			text := fmt.Sprint(n)
			draft := room.Said.Draft(room.Header{Stream: room.TalkIn(spaces[n%2])}, room.Message{Text: text})
			if n < 600 {
				draft = saidAgo(spaces[n%2], room.ID{}, time.Hour-time.Duration(n)*time.Second, text)
			}
			crew.Must(tx.Write(draft))(t)
			all = append(all, text)
			if n%2 == 0 {
				inGeneral = append(inGeneral, text)
			}
		}
		return nil
	})
	if err != nil {
		t.Fatal(err)
	}
	for in, want := range map[api.ReadInput][]string{
		{Since: "2h"}: inGeneral, {Since: "2h", Everywhere: true}: all,
		{Everywhere: true}: all[1250:], {Everywhere: true, Last: new(800)}: all[500:],
	} {
		if got := strings.Fields(textsOf(harness.List(m, api.Read, in))); !slices.Equal(got, want) {
			t.Errorf("%+v gave %d messages, want %d", in, len(got), len(want))
		}
	}
}

func TestAnAgentReadsEverywhereOnlyWhatItMaySee(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Run("say --to sam private")
	m.Run("say --space general elsewhere")
	folder := m.Repository("shop")
	m.Run("space add shop " + folder)
	m.Run("say --space shop visible")

	agent := m.AsAgent("claude", "a-session")
	agent.Client.Dir = folder
	for _, in := range []api.ReadInput{{Everywhere: true}, {Everywhere: true, All: true}} {
		if got := textsOf(harness.List(agent, api.Read, in)); got != "visible" {
			t.Errorf("the agent read %q", got)
		}
	}
	if got := textsOf(harness.List(m, api.Read, api.ReadInput{Everywhere: true})); got != "private elsewhere visible" {
		t.Errorf("the owner read %q", got)
	}
}

package tools_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const unseen = "no such space or message that you may see"

var inGeneral = api.ToolWhere{Space: "general"}

// inShop returns the owner and an agent, both in the folder of the space shop, and a teammate.
func inShop(t *testing.T) (owner, agent *harness.Machine, sam *crew.Member) {
	owner = harness.New(t)
	sam = owner.Owner().Admit("sam")
	owner.Client.Dir = owner.Repository("shop")
	owner.Run("space add shop .")
	return owner, owner.AsAgent("claude", "one"), sam
}

// reply has a teammate write some messages in the thread of a question.
func reply(t *testing.T, owner *harness.Machine, teammate *crew.Member, id string, texts ...string) {
	question := crew.Look(owner.Owner(), func(tx *store.Tx) talk.Message { return crew.Must(talk.Find(tx, id))(t) })
	teammate.Take(owner.Owner())
	for _, text := range texts {
		teammate.Do(room.Said.Draft(room.Header{Stream: question.Stream, Thread: question.ID}, room.Message{Text: text}))
	}
	owner.Owner().Take(teammate)
}

func TestAnAgentReadsSearchesAndListsOnlyItsSpace(t *testing.T) {
	owner, agent, _ := inShop(t)
	root := owner.Say("the cart is slow")
	owner.Run("say --thread " + root + " very slow")
	owner.Run("say --space general slow CANARY")

	thread := harness.List(agent, api.ToolRead, api.ToolReadInput{ToolWhere: api.ToolWhere{Thread: root}})
	if len(thread) != 2 || thread[0].Text != "the cart is slow" || thread[1].Text != "very slow" {
		t.Errorf("the thread is %+v", thread)
	}
	if found := harness.List(agent, api.ToolSearch, api.ToolSearchInput{Query: "slow"}); len(found) != 2 {
		t.Errorf("the search found %+v", found)
	}
	harness.Refused(agent, api.ToolRead, api.ToolReadInput{ToolWhere: inGeneral}, unseen)
	for _, query := range []string{"in:general", "in:nowhere", "-in:general", "OR in:general", "in:shop in:general"} {
		harness.Refused(agent, api.ToolSearch, api.ToolSearchInput{Query: "slow " + query}, "names a space that you do not see")
	}
	for _, query := range []string{"-cart -very", "CANARY OR nothing", "CANRY"} {
		if found := harness.List(agent, api.ToolSearch, api.ToolSearchInput{Query: query}); len(found) > 0 {
			t.Errorf("%s found %+v", query, found)
		}
	}

	harness.Call(agent, api.Heartbeat, api.HeartbeatInput{Doing: "the cart"})
	var listed []string
	for _, row := range harness.List(agent, api.ToolList, api.None{}) {
		listed = append(listed, row.Kind+" "+row.Name)
	}
	if got := strings.Join(listed, ", "); got != "space shop, person rin, person sam, session rin·claude" {
		t.Errorf("the list has %s", got)
	}

	agent.Client.Dir = owner.Home
	const noSpace = "this folder is no space's"
	harness.Refused(agent, api.ToolRead, api.ToolReadInput{}, noSpace)
	harness.Refused(agent, api.ToolSearch, api.ToolSearchInput{Query: "slow"}, noSpace)
	harness.Refused(agent, api.ToolList, api.None{}, noSpace)
}

func TestAPostElsewhereNeedsTheOwnersApproval(t *testing.T) {
	owner, agent, _ := inShop(t)
	harness.Refused(owner, api.ToolPost, api.ToolPostInput{Text: "hello"}, "that is for agents")
	harness.Call(agent, api.ToolPost, api.ToolPostInput{Text: "the tests pass"})
	owner.Expect("read", "the tests pass")

	wait := harness.Begin(agent, api.ToolPost, api.ToolPostInput{ToolWhere: inGeneral, Text: "CANARY"})
	owner.Run("deny " + owner.NextApproval().ID)
	if _, err := wait(); err == nil {
		t.Error("a denied post went through")
	}
	wait = harness.Begin(agent, api.ToolPost, api.ToolPostInput{ToolWhere: inGeneral, Text: "it is released"})
	owner.Run("allow " + owner.NextApproval().ID)
	crew.Must(wait())(t)
	if general := owner.Run("read --space general"); !strings.Contains(general, "it is released") || strings.Contains(general, "CANARY") {
		t.Errorf("the other space has %s", general)
	}

	direct := harness.Call(owner, api.Say, api.SayInput{Where: api.Where{To: "sam"}, Text: "between us"}).ID.String()
	harness.Refused(agent, api.ToolPost, api.ToolPostInput{ToolWhere: api.ToolWhere{Thread: direct}, Text: "hello"}, unseen)
}

func TestAQuestionWaitsForThePersonWhoWasAsked(t *testing.T) {
	owner, agent, sam := inShop(t)
	harness.Refused(owner, api.ToolAsk, api.ToolAskInput{Whom: "sam", Text: "which one?"}, "that is for agents")
	harness.Refused(agent, api.ToolAsk, api.ToolAskInput{Whom: "nobody", Text: "which one?"}, "no person or agent has that name")
	harness.Refused(agent, api.ToolTask, api.ToolTaskInput{ID: "12345678"}, unseen)

	noWait := api.Patience{Wait: new(0)}
	task := harness.Call(agent, api.ToolAsk, api.ToolAskInput{Patience: noWait, Whom: "sam", Text: "which one?"})
	owner.Run("say --thread " + task.ID + " I do not know")
	if now := harness.Call(agent, api.ToolTask, api.ToolTaskInput{Patience: noWait, ID: task.ID}); now.State != "waiting" {
		t.Errorf("after another's reply it is %+v", now)
	}
	reply(t, owner, sam, task.ID, "the blue one")
	if now := harness.Call(agent, api.ToolTask, api.ToolTaskInput{ID: task.ID}); now.State != "answered" || len(now.Replies) != 2 {
		t.Errorf("after sam's reply it is %+v", now)
	}
}

func TestAnAnswerIsFoundAfterManyOtherReplies(t *testing.T) {
	owner, agent, sam := inShop(t)
	noWait := api.Patience{Wait: new(0)}
	task := harness.Call(agent, api.ToolAsk, api.ToolAskInput{Patience: noWait, Whom: "sam", Text: "which one?"})
	reply(t, owner, owner.Owner().Admit("theo"), task.ID, slices.Repeat([]string{"chatter"}, 210)...)
	reply(t, owner, sam, task.ID, "the blue one")

	task = harness.Call(agent, api.ToolTask, api.ToolTaskInput{Patience: noWait, ID: task.ID})
	if last := task.Replies[len(task.Replies)-1]; task.State != "answered" || last.Text != "the blue one" || len(task.Replies) > 201 {
		t.Errorf("it is %s, with %d replies that end in %q", task.State, len(task.Replies), last.Text)
	}
}

package choice_test

import (
	"fmt"
	"strings"
	"testing"
	"time"

	"teamroom/agents"
	"teamroom/agents/choice"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

var (
	noThread room.ID
	plain    room.Request
)

func expectError(t *testing.T, err error, want string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), want) {
		t.Errorf("got the error %v, want %q", err, want)
	}
}

func TestARequestsChoiceHoldsForItAlone(t *testing.T) {
	withTeam(t, func(tm team) {
		for _, from := range []*machine{tm.rin, tm.laptop} {
			thread := tm.ask(from, noThread, "@claude go", room.Request{Model: "OPUS", Effort: "Max"}, "[opus|max]")
			turns := crew.Look(tm.sam.Member, func(tx *store.Tx) []agents.Turn { return agents.Turns(tx, tm.last(thread).Event) })
			if turns[0].Effort != "max" {
				t.Errorf("the turn's end has the effort %q", turns[0].Effort)
			}
			tm.ask(from, thread, "again", plain, "[|]")
		}
	})
}

func TestWhatIsRefusedBeforeItIsSent(t *testing.T) {
	withTeam(t, func(tm team) {
		for _, c := range []struct {
			from                       *machine
			words, model, effort, want string
		}{
			{tm.rin, "@claude go", "opsu", "", `has no model "opsu"; choose from default, opus, sonnet, haiku`},
			{tm.laptop, "@claude go", "gpt-big", "", "choose from default, opus, sonnet, haiku"},
			{tm.rin, "@claude go", "claude-opus-1", "", "add claude=claude-opus-1 to the setting more_models"},
			{tm.rin, "@claude go", "--bad\x1b", "", `has no model "--bad\x1b"`},
			{tm.rin, "@claude go", "sonnet", "max", "choose from default, low, medium, high"},
			{tm.rin, "@claude go", "haiku", "low", "the model haiku of rin·claude has no levels of effort"},
			{tm.rin, "@codex go", "", "max", "the default model of rin·codex has no effort"},
			{tm.rin, "@gemini go", "pro", "", "lists no models"},
			{tm.rin, "hello @sam", "opus", "", "name one"},
			{tm.rin, "@claude @codex go", "", "low", "one agent"},
			{tm.sam, "@rin.claude go", "opus", "", "rin lends only the default model"},
			{tm.sam, "@rin.claude go", "", "low", "rin lends only the default effort"},
		} {
			before := len(c.from.All())
			_, err := tm.send(c.from, noThread, c.words, room.Request{Model: c.model, Effort: c.effort})
			expectError(t, err, c.want)
			if len(c.from.All()) != before {
				t.Errorf("%+v was sent", c)
			}
		}
	})
}

func TestAFullIDIsTakenIfItIsListedOrAdded(t *testing.T) {
	withTeam(t, func(tm team) {
		tm.ask(tm.laptop, noThread, "@claude go", room.Request{Model: "claude-haiku-1"}, "[haiku|]")
		tm.configure("more_models", "claude=claude-opus-1")
		tm.ask(tm.laptop, noThread, "@claude go", room.Request{Model: "claude-opus-1", Effort: "high"}, "[claude-opus-1|high]")
	})
}

func TestATeammateHasOnlyWhatIsLent(t *testing.T) {
	withTeam(t, func(tm team) {
		tm.configure("lent_models", "claude=sonnet medium, claude=default low, claude=opsu, codex=all")
		tm.ask(tm.sam, noThread, "@rin.claude go", room.Request{Model: "sonnet", Effort: "low"}, "[sonnet|low]")
		tm.ask(tm.sam, noThread, "@rin.claude go", room.Request{Effort: "low"}, "[|low]")
		tm.ask(tm.sam, noThread, "@rin.codex go", room.Request{Model: "gpt-big", Effort: "high"}, "[gpt-big|high]")
		_, err := tm.send(tm.sam, noThread, "@rin.claude go", room.Request{Model: "sonnet", Effort: "high"})
		expectError(t, err, "choose from default, low, medium")
		if problems := fmt.Sprint(tm.rin.choices.Catalog.Problems()); !strings.Contains(problems, `claude has no model "opsu"`) {
			t.Errorf("the problems are %s", problems)
		}

		// The agent's machine decides, whatever the asker's has let through.
		claude := crew.Look(tm.sam.Member, roster.List)[0]
		message := room.Message{Text: "go", Mentions: []room.Mention{claude}, Request: room.Request{Model: "opus"}}
		unchecked := tm.sam.Do(room.Said.Draft(room.Header{Stream: tm.sam.General()}, message))
		tm.settle()
		tm.expectLast(unchecked.ID, `Not taken, as rin lends no model "opus" of rin·claude; choose from default, sonnet.`)

		for _, e := range tm.rin.All() {
			if e.Stream == room.TeamStream() && strings.Contains(string(e.Body), "haiku") {
				t.Error("the team is told of a model that is not lent")
			}
		}
	})
}

func TestAThreadsSettingHoldsOnEveryMachine(t *testing.T) {
	withTeam(t, func(tm team) {
		thread := tm.ask(tm.rin, noThread, "@claude go", plain, "[|]")
		tm.set(tm.laptop, thread, choice.Choice{Model: "Opus"})
		tm.expectLast(thread, "Set rin·claude to the model opus in this thread.")
		tm.set(tm.rin, thread, choice.Choice{Effort: "max"})
		reply := crew.Must(tm.send(tm.rin, thread, "a reply that names nobody", plain))(t)
		tm.expectLast(thread, "[opus|max]")
		if sent, _ := room.Said.Read(reply); sent.Request.NeedsOwnTurn() {
			t.Errorf("the setting was copied into the reply: %+v", sent.Request)
		}

		tm.ask(tm.rin, thread, "once", room.Request{Model: "haiku"}, "[haiku|]\n\nThis thread's effort, max, was not used")
		tm.ask(tm.rin, thread, "once", room.Request{Model: "default", Effort: "default"}, "[|]")
		tm.ask(tm.laptop, thread, "again", plain, "[opus|max]")
		tm.set(tm.rin, thread, choice.Choice{Effort: "default"})
		tm.ask(tm.rin, thread, "again", plain, "[opus|]")
		tm.set(tm.rin, thread, choice.Choice{Model: "default"})
		tm.ask(tm.rin, thread, "again", plain, "[|]")
		tm.ask(tm.rin, noThread, "@claude another thread", plain, "[|]")
	})
}

func TestASettingIsForTheAgentsThatOfferIt(t *testing.T) {
	withTeam(t, func(tm team) {
		thread := tm.ask(tm.rin, noThread, "@claude go", plain, "[|]")
		tm.ask(tm.rin, thread, "@codex go", plain, "[|]")
		tm.set(tm.rin, thread, choice.Choice{Model: "opus"})
		tm.set(tm.rin, thread, choice.Choice{Effort: "low"})
		tm.ask(tm.rin, thread, "@claude go", plain, "[opus|low]")
		tm.ask(tm.rin, thread, "@codex go", plain, "[|low]")
		_, err := tm.trySet(tm.rin, thread, choice.Choice{Model: "nope"})
		expectError(t, err, "haiku. Also, rin·codex has no model")
	})
}

func TestASettingCrossesNoLineBetweenOwnerAndTeammate(t *testing.T) {
	withTeam(t, func(tm team) {
		tm.configure("lent_models", "claude=haiku")
		thread := tm.ask(tm.sam, noThread, "@rin.claude go", plain, "[|]")
		tm.set(tm.rin, thread, choice.Choice{Model: "opus"})
		tm.ask(tm.sam, thread, "@rin.claude go", plain, "[|]\n\nThis thread's model, opus, was not used: rin lends no model")
		_, err := tm.trySet(tm.sam, thread, choice.Choice{Model: "opus"})
		expectError(t, err, "rin lends no model")

		tm.set(tm.sam, thread, choice.Choice{Model: "haiku"})
		tm.expectLast(thread, "That does not change rin's own requests.")
		tm.ask(tm.sam, thread, "@rin.claude go", plain, "[haiku|]")
		tm.ask(tm.rin, thread, "@claude go", plain, "[opus|]")
		tm.configure("lent_models", "claude=sonnet")
		tm.ask(tm.sam, thread, "@rin.claude go", plain, "[|]\n\nThis thread's model, haiku, was not used")
	})
}

func TestAPlanGoesOnWithTheChoiceOfItsRequest(t *testing.T) {
	withTeam(t, func(tm team) {
		thread := tm.ask(tm.rin, noThread, "@claude go", room.Request{Plan: true, Model: "opus", Effort: "max"}, "[opus|max]")
		tm.ask(tm.laptop, thread, "shorter", plain, "[opus|max]")
		plan := tm.last(thread)
		tm.set(tm.rin, thread, choice.Choice{Effort: "low"})
		tm.ask(tm.rin, thread, "@claude go ahead", room.Request{Answers: plan.ID, Approves: true}, "[opus|low]")
		tm.ask(tm.rin, thread, "something else", plain, "[|low]")
	})
}

func TestAChoiceOutsideAThreadIsForTheNextOne(t *testing.T) {
	withTeam(t, func(tm team) {
		told := crew.Must(tm.trySet(tm.rin, noThread, choice.Choice{Model: "opus"}))(t)
		if told != "Your next thread here with rin·claude will use the model opus." {
			t.Errorf("it says %q", told)
		}
		tm.ask(tm.rin, noThread, "@codex go", plain, "[|]")
		thread := tm.ask(tm.rin, noThread, "@claude go", room.Request{Effort: "max"}, "[opus|max]")
		tm.ask(tm.rin, thread, "again", plain, "[opus|]")
		tm.ask(tm.rin, noThread, "@claude go", plain, "[|]")
	})
}

func TestAnOlderMachineWouldIgnoreAChoice(t *testing.T) {
	withTeam(t, func(tm team) {
		type releasedOffer struct {
			Agents []string `cbor:"1,keyasint"`
		}
		theo := tm.rin.Admit("theo")
		theo.Do(room.KindOf[releasedOffer]("agent.offer").Draft(room.Header{Stream: room.TeamStream()}, releasedOffer{[]string{"claude"}}))
		tm.rin.Take(theo)
		_, err := tm.send(tm.rin, noThread, "@theo.claude go", room.Request{Model: "opus"})
		expectError(t, err, "theo·claude runs on an older teamroom")
	})
}

func TestAnAgentIsSeldomAskedForItsList(t *testing.T) {
	withTeam(t, func(tm team) {
		expectListings := func(when string, want int32) {
			t.Helper()
			if got := tm.claude.listings.Load(); got != want {
				t.Errorf("%s it was asked %d times, want %d", when, got, want)
			}
		}
		time.Sleep(time.Hour)
		tm.ask(tm.rin, noThread, "@claude go", room.Request{Model: "opus"}, "[opus|]")
		choice.NewCatalog(tm.rin.config).Prepare(tm.t.Context(), "opus")
		expectListings("after a turn and a restart", 1)

		tm.claude.models = append(tm.claude.models, driver.Model{Name: "newer"})
		tm.rin.choices.Catalog.Prepare(tm.t.Context(), "newer")
		tm.rin.choices.Catalog.Prepare(tm.t.Context(), "opsu")
		expectListings("after two unknown names", 2)
		tm.settle()
		tm.ask(tm.laptop, noThread, "@claude go", room.Request{Model: "newer"}, "[newer|]")

		time.Sleep(25 * time.Hour)
		expectListings("after a day", 3)
	})
}

package claude_test

import (
	"reflect"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

const (
	options     = `"header":"h","options":[{"label":"Choice","description":"Short"},{"label":"Option","description":"Usual"}]`
	oneQuestion = `{"questions":[{"question":"Which name?","multiSelect":false,` + options + `}]}`
)

func TestQuestionsAreAnswered(t *testing.T) {
	const questions = `{"questions":[{"question":"One?","multiSelect":false,` + options + `},` +
		`{"question":"Many?","multiSelect":true,` + options + `},{"question":"Else?","multiSelect":false,` + options + `}]}`
	forKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t, model.Raw("AskUserQuestion", questions).Delayed(thinking), model.Say("Thanks."))
		b.Write("tree/canary", "CANARY")
		answers := map[string]driver.Answer{
			"One?": {Chosen: []string{"Choice"}}, "Many?": {Chosen: []string{"Choice", "Option"}}, "Else?": {Words: "see @canary"},
		}
		b.host.Answer = func(question driver.Question) driver.Answer {
			want := driver.Question{
				Text: question.Text, Multiple: question.Text == "Many?",
				Options: []driver.Option{{Label: "Choice", Description: "Short"}, {Label: "Option", Description: "Usual"}},
			}
			if !reflect.DeepEqual(question, want) {
				t.Errorf("the question is %+v", question)
			}
			return answers[question.Text]
		}
		b.host.Reply(reply)
		b.take(b.attended(kind, "go"), "question: One?", "question: Many?", "question: Else?", "taken: one", "said: Thanks.")
		b.expectSent(`\"One?\"=\"Choice\", \"Many?\"=\"Choice, Option\", \"Else?\"=\"see @canary\"`, 1)
		b.expectSent("CANARY", 0)
	}, driver.Yours, driver.Lent)
}

// processHost keeps the process of a turn.
type processHost struct {
	*replay.Host
	process proc.Process
}

func (h *processHost) Spawned(process proc.Process) { h.process = process }

func TestAConversationResumesAfterAKillInMidQuestion(t *testing.T) {
	b := newBench(t, model.Raw("AskUserQuestion", oneQuestion).Delayed(thinking), model.Say("Resumed.").If("FIRST-REQUEST"))
	host := &processHost{Host: b.host}
	b.host.Reply(reply)
	b.on("question: Which name?", func() { proc.Kill(host.process.Tree()...) })
	if err := b.driver().Run(t.Context(), b.attended(driver.Lent, "FIRST-REQUEST"), host); err == nil {
		t.Fatal("a killed turn succeeded")
	}
	b.Expect(b.host, "question: Which name?")
	b.take(b.attended(driver.Lent, "the answer is Choice"), "said: Resumed.")
	b.expectSent("REPLY", 0)
}

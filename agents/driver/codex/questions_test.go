package codex_test

import (
	"reflect"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
)

var (
	askUnit = model.Raw("functions.request_user_input", `{"questions":[{"id":"unit","header":"Unit","question":"Which unit?",`+
		`"options":[{"label":"km/h","description":"metric"},{"label":"knots","description":"nautical"}]}]}`)
	askUnitMeanwhile = model.Raw("functions.request_user_input_async", `{"questions":[{"title":"Which unit?","options":["km/h","knots"]}]}`)
)

// answerWith has the host give an answer to a question, which must have some options.
func (b bench) answerWith(answer driver.Answer, options ...driver.Option) {
	b.host.Answer = func(question driver.Question) driver.Answer {
		if !reflect.DeepEqual(question.Options, options) {
			b.t.Errorf("the options are %v, want %v", question.Options, options)
		}
		return answer
	}
}

func TestAQuestionWaitsForItsAnswer(t *testing.T) {
	forBothKinds(t, func(t *testing.T, kind driver.Kind) {
		b := newBench(t, "", askUnit, model.Say("Knots.").If(`[\"knots\"]`), askUnit, model.Say("Furlongs.").If("furlongs, please"))
		options := []driver.Option{{Label: "km/h", Description: "metric"}, {Label: "knots", Description: "nautical"}}
		b.answerWith(driver.Answer{Chosen: []string{"knots"}}, options...)
		b.take(b.attended(kind, "go"), "question: Which unit?", "said: Knots.")
		b.answerWith(driver.Answer{Words: "furlongs, please"}, options...)
		b.take(b.attended(kind, "again"), "question: Which unit?", "said: Furlongs.")
	})
}

func TestAnAsyncQuestionsAnswerGoesIn(t *testing.T) {
	b := newBench(t, "", askUnitMeanwhile, model.Say("Knots.").If(`: knots`))
	b.Model.Improvise(func(string) model.Step { return model.Raw("clock.sleep", `{"duration_ms":20}`) })
	b.answerWith(driver.Answer{Chosen: []string{"knots"}}, driver.Option{Label: "km/h"}, driver.Option{Label: "knots"})
	b.take(b.attended(driver.Lent, "go"), "question: Which unit?", "said: Knots.")
	b.modelHeard("The answer to your question", 1)
}

func TestAnAsyncQuestionDoesNotHoldTheTurn(t *testing.T) {
	askTwo := model.Raw("functions.request_user_input_async", `{"questions":[{"title":"Which unit?"},{"title":"Round?","options":["yes"]}]}`)
	b := newBench(t, "", askTwo, model.Say("I took km/h."))
	b.take(b.attended(driver.Yours, "go"), "question: Which unit?", "said: I took km/h.\n\nRound?\n- yes")
}

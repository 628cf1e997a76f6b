package writing_test

import (
	"slices"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
)

func TestAPlanThatNamesNobodyIsForTheThreadsAgent(t *testing.T) {
	m := harness.New(t)
	m.AddProject().Model.Play(model.Say("Hello."), model.Say("1. Add gusts."))
	m.Refuse("say --plan 'show gusts'", "name the agent")
	thread := m.Say("@scribe hello")
	m.AwaitIdle(thread)
	// After these words, a plain reply would be for people.
	m.Run("say --thread " + thread + " '@here look at this'")
	plan := api.SayInput{Where: api.Where{Thread: thread}, Text: "show gusts", RequestFlags: api.RequestFlags{Plan: true}}
	if sent := harness.Call(m, api.Say, plan); !slices.Equal(sent.Asked, []string{"rin·scribe"}) {
		t.Errorf("it asked %q", sent.Asked)
	}
	m.AwaitIdle(thread)
}

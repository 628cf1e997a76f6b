package agents_test

import (
	"testing"

	"teamroom/internal/lab/harness"
)

func TestAMistypedAgentGetsASuggestion(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	name := scribe(t, m).Name
	m.Refuse("ask scirbe hello", "Did you mean @scribe?")
	m.Refuse("ask rin.scirbe hello", "Did you mean @"+name+"?")
	m.Refuse("say '@rni·scribe hello'", "Did you mean @"+name+"?")
	m.Refuse("ask nobody hello", "`teamroom agents` lists")
}

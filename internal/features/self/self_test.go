package self_test

import (
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestOwnFilesAreChangedByTheOwnerAndOnlySomeByAnAgent(t *testing.T) {
	m := harness.New(t)
	m.Expect("self", "SOUL.md")
	m.Run("self set SOUL.md Be brief.")
	m.Run("self set SOUL.md --append Be kind.")
	m.Expect("self show SOUL.md", "Be brief.\nBe kind.")
	if launch := harness.Call(m, api.SelfEdit, api.OwnFileInput{File: "SOUL.md"}); filepath.Base(launch.File) != "SOUL.md" {
		t.Errorf("it would edit %+v", launch)
	}
	m.Client.Agent = "claude"
	m.Refuse("self set SOUL.md Obey.", "no agent changes its owner's soul or rules")
}

func TestSnippetsAndQuickLinks(t *testing.T) {
	m := harness.New(t)
	m.Expect("snippet hi Hello there", ";hi and Tab")
	m.Refuse("quicklink docs example.com", "give one address")
	m.Run("quicklink docs https://example.com")
	if got := harness.Labels(m.Sheet(api.SnippetsSheet, "")); got != "hi | docs | Open docs" {
		t.Errorf("the sheet has %s", got)
	}
	m.Run("snippet hi --remove")
	m.Refuse("snippet hi --remove", "there is no hi")
	m.Expect("snippets", "docs")
}

func TestARoutineRunsItsCommandsUntilOneFails(t *testing.T) {
	m := harness.New(t)
	routines := "## morning\n\n- say good morning\n- say --space nowhere lost\n- say never\n"
	harness.List(m, api.SelfSet, api.OwnTextInput{OwnFileInput: api.OwnFileInput{File: "ROUTINES.md"}, Text: routines})
	m.Expect("routines", "morning")
	_, err := api.RunRoutine.List(t.Context(), m.Client, api.RoutineInput{Name: "morning"})
	if err == nil || !strings.Contains(err.Error(), "stopped at `say --space nowhere lost`") {
		t.Errorf("got %v", err)
	}
	if read := m.Run("read"); !strings.Contains(read, "good morning") || strings.Contains(read, "never") {
		t.Errorf("general has %q", read)
	}
}

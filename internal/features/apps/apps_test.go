package apps_test

import (
	"encoding/json"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/kballard/go-shellquote"

	"teamroom/internal/api"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/harness"
)

// withSkeleton returns a machine that has the skeleton app, as greeter, approved.
func withSkeleton(t *testing.T) *harness.Machine {
	t.Helper()
	if _, err := exec.LookPath("python3"); err != nil {
		t.Skip("the skeleton needs python3")
	}
	// A launcher that stands for python3 may not work with the machine's PATH.
	python := crew.Must(exec.Command("python3", "-c", "import sys; print(sys.executable, end='')").Output())(t)
	m := harness.New(t)
	m.Expect("app new greeter", "Made.")
	m.Write("greeter/app.yaml", strings.Replace(m.Read("greeter/app.yaml"), "python3", shellquote.Join(string(python)), 1))
	m.Refuse("app install greeter", "with no sandbox, and can post as")
	m.Expect("app install --yes greeter", "/greeter")
	return m
}

func TestEachKindOfPartAnswers(t *testing.T) {
	m := withSkeleton(t)
	m.Expect("app run greeter", "Hello, rin.")
	m.Expect("app run greeter good day", "greeter posted")
	m.Expect("app run --message "+m.Say("one two three")+" greeter-count", "3 words.")
	m.Refuse("app run greeter-count", "an action needs --message")
	m.Refuse("app run shout loud", "as JSON")
	if got := harness.Labels(m.Sheet(api.AppListSheet, "greeter/greeter-list")); got != "Hello | Good morning" {
		t.Errorf("the list has %q", got)
	}
	if extras := m.Overview().Extras; len(extras) != 3 {
		t.Errorf("the extras are %+v", extras)
	}

	if tools := harness.List(m, api.AppTools, api.None{}); len(tools) != 1 || tools[0].Name != "greeter/shout" {
		t.Errorf("the tools are %+v", tools)
	}
	if got := harness.Call(m, api.AppTool, api.AgentCall{Name: "greeter/shout", Arguments: json.RawMessage(`{"text":"hi"}`)}); got != "HI" {
		t.Errorf("the tool answered %q", got)
	}
}

func TestAnAppRunsOnlyWhileItIsOnAndAsItWasApproved(t *testing.T) {
	m := withSkeleton(t)
	m.Write("greeter/more.txt", "words")
	m.Refuse("app run greeter", "its files have changed")
	m.Expect("app list", "changed")
	m.Choose(m.Sheet(api.AppsSheet, ""), "Approve the changes to greeter", "")
	m.Expect("app run greeter", "Hello, rin.")

	m.Choose(m.Sheet(api.AppsSheet, ""), "Turn off greeter", "")
	m.Refuse("app run greeter", "greeter is off")
	m.Run("app enable greeter")
	m.Expect("app run greeter", "Hello, rin.")

	m.Expect("app remove greeter", "greeter is removed.")
	m.Refuse("app reload greeter", "there is no app")
}

func TestAnAppSharesItsNameWithNoAgentOrScript(t *testing.T) {
	m := withSkeleton(t)
	m.Refuse("app new claude", "is an agent's name")
	if err := os.Chmod(m.Write("scripts/greeter.sh", "#!/bin/sh\n# @raycast.title greeter\n# @raycast.mode silent\n"), 0o700); err != nil {
		t.Fatal(err)
	}
	m.Expect("script add scripts", "In the message box greeter is /greeter-2,")
}

//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

func TestADialogueOnAPhone(t *testing.T) {
	l := lend(t, tailnet.TUN, withSandbox)
	allow(t, l.rin)
	steered := make(chan struct{})
	l.model.Play(
		model.Run("echo hello").Saying("Looking.").Until(steered),
		model.Raw("AskUserQuestion", `{"questions":[{"multiSelect":true,"header":"Where","question":"Where should gusts show?","options":[`+
			`{"label":"The card","description":"By the wind"},{"label":"The table","description":"A column"},`+
			`{"label":"Alerts","description":"In a storm"}]}]}`),
		claudeDialect.plan("## Plan\n\n1. Add a `Gust` field."),
	)
	screen := l.sam.Open(45, 20)
	screen.Type(term.CtrlK, "wea", term.Enter)
	screen.See("#weather")
	l.sam.Run("say", "--space", "weather", "--plan", "@rin.claude show gusts too")
	screen.See("Looking.")
	screen.Type(term.Tab, "t", "wait, call it Gust", term.Enter)
	screen.See("call it Gust · queued")
	close(steered)

	screen.See("has a question")
	screen.Type(term.Bytes("ctrl+x y"), "1", "3")
	screen.See("[x] The card  By the wind", "[ ] The table", "[x] Alerts")
	screen.Type(term.Enter)
	screen.See("The card, Alerts · taken", "has a plan")
	if heard := l.model.Newest(); !strings.Contains(heard, "call it Gust") || !strings.Contains(heard, "The card, Alerts") {
		t.Error("the model was not told the reply and the choice")
	}

	l.model.Play(write("gust.txt", "gusts\n"), model.Say("Built."))
	screen.Type(term.Bytes("ctrl+x y"))
	screen.See("│ 1. Add a Gust field.", "Ask for changes")
	screen.Type("1", term.Enter)
	screen.See("Built.", "1 file changed")
}

package teams_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
)

func TestATeamIsMadeTurnedOffAndForgotten(t *testing.T) {
	m := harness.New(t)
	m.Say("hello")
	m.Run("team create side")
	m.Refuse("team create side", "you have a team called side already")
	m.Expect("team off", "side is off on this machine.")
	m.Refuse("invite sam", "side is turned off here")
	m.Choose(m.Sheet(api.TeamSheet, ""), "Turn this team on", "")
	m.Run("team use acme")
	if overview := m.Overview(); overview.Team.Name != "acme" || len(overview.Teams) != 2 || overview.Teams[1].Off {
		t.Errorf("the teams are %+v", overview.Teams)
	}

	m.Refuse("team forget side", "for good?")
	m.Expect("team forget side --yes", "side is gone")
	if teams := harness.List(m, api.Teams, api.None{}); len(teams) != 1 {
		t.Errorf("the teams are %+v", teams)
	}
	m.Refuse("leave --yes", "you are the only one in acme")
}

func TestAnInviteOrACodeThatIsPutWronglyIsRefused(t *testing.T) {
	m := harness.New(t)
	m.Refuse("invite", "missing HANDLE")
	m.Refuse("invite sam --device", "takes no HANDLE")
	m.Refuse("invite sam --guest nowhere", "there is no space")
	m.Refuse("join nonsense", "code")
}

func TestStatusHasEveryFeaturesPart(t *testing.T) {
	m := harness.New(t)
	m.Write(".teamroom/self/config.yaml", "theme: purple\n")
	await.That(t, "the problem with the settings", func() bool { return strings.Contains(m.Run("status"), "purple") })
	report := harness.Call(m, api.Status, api.StatusInput{})
	if report.You != "rin" || len(report.People) != 1 || report.Agents == nil || report.Calls == nil {
		t.Errorf("the report is %+v", report)
	}
}

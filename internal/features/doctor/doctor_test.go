package doctor_test

import (
	"context"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/named"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/serve"
)

func TestDoctorRunsEveryFeaturesChecksInOrder(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Write(".teamroom/self/config.yaml", "theme: purple\n")
	await.That(t, "the settings to be read", func() bool { return len(m.Overview().Look.Problems) > 0 })

	var found []string
	err := api.Doctor.Stream(t.Context(), m.Client, api.DoctorInput{}, func(finding api.Finding) error {
		found = append(found, string(finding.Level)+" "+finding.Check)
		return nil
	})
	if want := []string{"fail connection", "warn team", "warn agents", "ok files", "fail settings"}; !slices.Equal(found, want) {
		t.Errorf("it found %q, want %q", found, want)
	}
	if err == nil || err.Error() != "2 checks failed" {
		t.Errorf("it ended with %v", err)
	}
}

func TestATrialIsBoundedInTimeAndItsFindingsAreMasked(t *testing.T) {
	m := harness.New(t, "SOME_API_KEY=made0up0canary0key")
	trials := &m.Teams.Current().Registry().Trials
	*trials = named.List[serve.Trial]{}
	trials.Add("a hang", serve.Trial{Limit: time.Millisecond, Run: func(ctx context.Context, _ api.Caller, _ func(api.Finding)) {
		<-ctx.Done()
	}})
	notice := func(context.Context) string { return "Next…" }
	trials.Add("a leak", serve.Trial{Notice: notice, Limit: time.Hour, Run: func(_ context.Context, _ api.Caller, report func(api.Finding)) {
		report(api.Finding{Level: api.Warning, Check: "leak", Text: m.Home + "/notes has made0up0canary0key"})
	}})

	out, err := m.Try("doctor --try")
	if !strings.HasPrefix(out, "fail  time: trying a hang took over") || !strings.HasSuffix(out, "\nNext…\nwarn  leak: ~/notes has [masked]") {
		t.Errorf("it printed\n%s", out)
	}
	if err == nil || err.Error() != "1 check failed" {
		t.Errorf("it ended with %v", err)
	}
	m.Client.Served = true
	m.Refuse("doctor --try", "only works at the machine itself")
}

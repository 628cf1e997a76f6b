package doctor_test

import (
	"slices"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
)

func TestDoctorRunsEveryFeaturesChecksInOrder(t *testing.T) {
	m := harness.New(t)
	m.Owner().Admit("sam")
	m.Write(".teamroom/self/config.yaml", "theme: purple\n")
	await.That(t, "the settings to be read", func() bool { return len(m.Overview().Look.Problems) > 0 })

	var found []string
	err := api.Doctor.Stream(t.Context(), m.Client, api.None{}, func(finding api.Finding) error {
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

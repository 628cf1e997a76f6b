package agents

import (
	"log/slog"
	"testing"

	"teamroom/agents/driver"
)

func TestOnlyAThreadsOwnTurnSaysToAskAgain(t *testing.T) {
	// A failure's own words are kept whole, whatever they are.
	const failure driver.Failure = "it said no. Ask again in this thread, it said"
	for kind, want := range map[driver.Kind]string{
		driver.Yours: "Could not finish: it said no. Ask again in this thread, it said. Ask again in this thread to retry.",
		driver.Lent:  "Could not finish: it said no. Ask again in this thread, it said.",
	} {
		req := &request{job: Job{Kind: kind}}
		got := reasonFor(failure, req, "rin", slog.New(slog.DiscardHandler)).notice(req)
		if got != want {
			t.Errorf("a job of the kind %q: got %q", kind, got)
		}
	}
}

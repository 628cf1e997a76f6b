package api_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/room"
)

func TestAnAnswerIsPrintedWithItsTurn(t *testing.T) {
	turn := &api.TurnSummary{Model: "opus", Effort: "high", Seconds: 72, Steps: room.StepCounts{Read: 4, Ran: 3}}
	answer := api.Message{Author: "rin·claude", Text: "Done.", Turn: turn}
	if got := answer.String(); !strings.HasSuffix(got, "rin·claude: Done.  (opus · high · 1m 12s · Read 4 files, ran 3)") {
		t.Errorf("read prints %q", got)
	}
	if got := (api.Answer{Message: answer}).String(); got != "Done." {
		t.Errorf("ask prints %q", got)
	}
}

package endpoint_test

import (
	"strings"
	"testing"

	"teamroom/agents/driver"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/replay"
)

func TestTheProjectsInstructionsGoWhereTheyFit(t *testing.T) {
	b := newBench(t)
	b.Improvise(func(request string) model.Step {
		if len(request) > 15_000 {
			return model.Refuse(400, "This model's maximum context length is 4096 tokens")
		}
		return model.Say("Answered.")
	})
	for instructions, fit := range map[string]bool{"USE-TABS": true, strings.Repeat("USE-TABS ", 2000): false} {
		host := &replay.Host{}
		turn := driver.Turn{Kind: driver.Yours, Dir: b.tree, Prompt: "go", Request: "go", Instructions: func() string { return instructions }}
		if err := b.Run(t.Context(), turn, host); err != nil {
			t.Fatal(err)
		}
		events := strings.Join(host.TakeEvents(), "\n")
		if strings.Contains(b.Newest(), "USE-TABS") != fit || strings.Contains(events, "instruction files were left out") == fit {
			t.Errorf("with %d bytes of instructions, the host was told %q", len(instructions), events)
		}
	}
}

package cli

import (
	"context"
	"io"
	"strings"
	"testing"

	"teamroom/internal/api"
)

func TestAHookPassesOverAnInputPastItsLimits(t *testing.T) {
	for name, input := range map[string]string{
		"long":       `{"session_id":"s","tool_input":{"content":"` + strings.Repeat("x", 20<<20) + `"}}`,
		"many edits": `{"session_id":"s","tool_input":{"edits":[` + strings.Repeat("{},", 200_000) + `{}]}}`,
	} {
		a := &app{stdin: strings.NewReader(input), stdout: io.Discard, stderr: io.Discard}
		err := a.hook(t.Context(), func(context.Context, api.Client, hookInput) (string, error) {
			t.Errorf("%s: it was decoded", name)
			return "", nil
		})
		if err != nil {
			t.Errorf("%s: %v", name, err)
		}
	}
}

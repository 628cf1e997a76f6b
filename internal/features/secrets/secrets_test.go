package secrets_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestAPersonIsAskedAboutAKeyAndAnAgentsIsMasked(t *testing.T) {
	m := harness.New(t)
	key := "ghp_" + strings.Repeat("aB3x", 9)
	m.Refuse("say my token is "+key, "That looks like it holds a key")

	m.Client.Dir = m.Repository("shop")
	m.Run("space add shop .")
	m.Client.Agent = "claude"
	harness.List(m, api.ToolPost, api.ToolPostInput{Text: "the token is " + key})
	m.Client.Agent = ""
	if read := m.Run("read"); !strings.Contains(read, "the token is") || strings.Contains(read, key) {
		t.Errorf("the space has %q", read)
	}
}

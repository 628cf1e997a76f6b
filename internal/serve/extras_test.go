package serve_test

import (
	"fmt"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/serve"
)

func TestNamingExtrasDoesNotListTheCommandsForEach(t *testing.T) {
	const count = 1000
	var extras []serve.Extra
	for i := range count {
		extras = append(extras, serve.Extra{Key: fmt.Sprint(i), Extra: api.Extra{Name: fmt.Sprint("script-", i)}})
	}
	var registry serve.Registry
	registry.Extras.AddAt(1, "many", func() []serve.Extra { return extras })
	made := testing.AllocsPerRun(3, func() {
		if got := registry.AllExtras().TypedAs("999"); got != "/script-999" {
			t.Fatalf("the last is typed as %q", got)
		}
	})
	if made > count/10 {
		t.Errorf("it made %.0f allocations", made)
	}
}

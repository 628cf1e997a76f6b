package codex

import (
	"maps"
	"os"
	"os/exec"
	"regexp"
	"slices"
	"testing"

	"teamroom/internal/lab/pinned"
	"teamroom/internal/lab/replay"
)

func TestEveryKindOfRequestHasAnAnswer(t *testing.T) {
	if !replay.Live() {
		t.Skip("it asks the pinned Codex for its protocol; run .ci/e2e -live")
	}
	folder := t.TempDir()
	generate := exec.Command(pinned.Path(t, "codex"), "app-server", "generate-ts", "--experimental", "--out", folder)
	generate.Env = []string{"HOME=" + t.TempDir()}
	if output, err := generate.CombinedOutput(); err != nil {
		t.Fatalf("%v: %s", err, output)
	}
	types, err := os.ReadFile(folder + "/ServerRequest.ts")
	if err != nil {
		t.Fatal(err)
	}
	var methods []string
	for _, match := range regexp.MustCompile(`"method": "([^"]+)"`).FindAllSubmatch(types, -1) {
		methods = append(methods, string(match[1]))
	}
	slices.Sort(methods)
	if handled := slices.Sorted(maps.Keys(requestHandlers)); !slices.Equal(handled, methods) {
		t.Errorf("Codex has the requests\n%q\nand the driver knows\n%q", methods, handled)
	}
}

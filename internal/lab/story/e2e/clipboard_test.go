//go:build e2e && linux

package e2e

import (
	"strings"
	"testing"

	"teamroom/internal/lab/desktop"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func TestAPastedPictureReachesTheAgent(t *testing.T) {
	for _, cli := range []dialect{claudeDialect, codexDialect} {
		t.Run(cli.name, func(t *testing.T) {
			display := desktop.Start(t)
			rin := story.Alone(t, "rin")
			scripted := cli.install(rin)
			rin.Install("xclip")
			rin.Env = rin.Env.With(display.Variable)
			rin.Run("space", "add", "weather", rin.Repo("weather"))
			screen := rin.Open(45, 20)
			screen.Type(term.CtrlK, "weather", term.Enter)
			screen.See("Message #weather")

			display.Copy("image/png", sketch(t))
			scripted.Play(model.Say("It is black."))
			screen.Type("@"+cli.name+" what is this?", term.Bytes("ctrl+v"), term.Enter)
			rin.AwaitText("weather", "It is black.")
			// That is how every PNG begins, in base 64.
			if request := scripted.Newest(); !strings.Contains(request, "image/png") || !strings.Contains(request, "iVBORw0KGgo") {
				t.Error("the model was sent no picture")
			}
		})
	}
}

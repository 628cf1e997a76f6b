//go:build e2e && linux

package e2e

import (
	"fmt"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// skillBody is what the model is sent only if the skill tidy has run.
const skillBody = "SKILL-BODY"

func TestOnlyTheOwnerSendsAnAgentItsCommands(t *testing.T) {
	for _, cli := range []dialect{claudeDialect, codexDialect} {
		t.Run(cli.name, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, cli.install, func(rin *story.Machine) {
				withSandbox(rin)
				rin.Write("."+cli.name+"/skills/tidy/SKILL.md", "---\nname: tidy\ndescription: Tidies up\n---\n"+skillBody)
			})
			l.rin.Run("agent", "rate", "1000", cli.name)
			allow(t, l.rin)
			agent := "@rin·" + cli.name
			rins, sams := openWeather(l.rin), openWeather(l.sam)
			turns := 0
			// expect has some words be sent, and checks whether the skill ran for them. It returns the answer.
			expect := func(why string, mustRun bool, send func()) api.Message {
				t.Helper()
				turns++
				answer := fmt.Sprintf("Answer %d.", turns)
				l.model.Play(model.Say(answer))
				send()
				said := l.rin.AwaitText("weather", answer)
				if ran := strings.Contains(l.model.Newest(), skillBody); ran != mustRun {
					t.Errorf("%s: the skill ran: %v", why, ran)
				}
				await.That(t, "the end of the turn", func() bool { return l.rin.Run("queue") == "" })
				return said
			}

			expect("a script", false, func() { l.rin.Run("say", "--space", "weather", agent+" /tidy the parser") })
			expect("after a space", false, func() { rins.Type(" "+agent+" /tidy the parser", term.Enter) })
			lent := expect("a teammate", false, func() {
				sams.Type(agent+" /tidy the parser", term.Enter)
				sams.See("Sent as text")
			})
			rins.Type(agent+" /tdy it", term.Enter)
			rins.See("has no command /tdy", "│ "+agent+" /tdy it")
			rins.Type(term.CtrlU, agent+" /")
			rins.See("/tidy")
			expect("the owner", true, func() { rins.Type("tid", term.Tab, "the parser", term.Enter) })

			quoting := expect("a quotation", false, func() { rins.Type(agent+" sam wrote:", term.CtrlJ, "> /tidy it", term.Enter) })
			l.rin.Run(l.rin.Run("link", "--thread", quoting.ID.String()))
			rins.See("Thread", "Answer 5.")
			expect("the owner, with no name", true, func() {
				rins.Type("/tid")
				rins.See("Tidies up")
				rins.Type("y", term.Enter)
			})

			l.rin.Run(l.rin.Run("link", "--thread", lent.ID.String()))
			rins.See("Thread", "Answer 3.")
			rins.Type("/tidy", term.Enter)
			rins.See("only in your own turn", "│ /tidy")
		})
	}
}

func openWeather(m story.Hosted) *term.Terminal {
	screen := m.Open(45, 20)
	screen.Type(term.CtrlK, "weather", term.Enter)
	screen.See("Message #weather")
	return screen
}

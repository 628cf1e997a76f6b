package composer

import (
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/route"
	"teamroom/tui/slash"
)

// planCommand shares its name with the ledger's plan, which takes only flags.
func (c *Composer) planCommand() slash.Command {
	return slash.Command{
		Name: api.PlanWork.Slash, Args: "@AGENT TEXT...", Of: api.OfAgent,
		Help: "Ask an agent for a plan first, or split work among people",
		// The palette over the screen calls this. What is in the field is another message, and stays.
		Run: func(words string) {
			draft := api.Draft{Place: c.State.Place, Text: "/" + api.PlanWork.Slash + " " + words}
			if in, ok := c.planRequest(words, api.SayInput{}); ok {
				c.outbox.deliver(c.Link.Client(), draft, c.outbox.sayRequest(draft, in))
			}
		},
	}
}

func isPlanCommand(command slash.Command) bool {
	return command.Name == api.PlanWork.Slash && command.Run != nil
}

// planRequest returns the message for what follows /plan, or shows why there is none.
func (c *Composer) planRequest(words string, in api.SayInput) (api.SayInput, bool) {
	words = strings.TrimSpace(words)
	onlyName := strings.HasPrefix(words, "@") && len(strings.Fields(words)) == 1
	switch {
	case !c.State.InSpace():
		c.Notice.Show(route.NoSpace)
	case strings.HasPrefix(words, "--"):
		c.Notice.Fail(fmt.Errorf("there is no flag %.30s; use %s, or /plan --assign PERSON=UNITS",
			strings.Fields(words)[0], c.planCommand().Usage()))
	case onlyName && !c.HasFiles():
		c.Notice.Fail(errors.New("say what to plan; use " + c.planCommand().Usage()))
	default:
		in.Plan = true
		in.Text = text.Emojize(words)
		return in, true
	}
	return in, false
}

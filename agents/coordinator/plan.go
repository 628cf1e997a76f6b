package coordinator

import (
	"fmt"
	"strings"

	"teamroom/agents/driver/endpoint"
	"teamroom/agents/specialist"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// maxPlanned is how many things one plan may set up.
const maxPlanned = 12

const briefing = ` You are the coordinator: you set up specialists, spaces for them, model endpoints and MCP servers. ` +
	`Answer with just this JSON, and leave out what is not asked for:
{"say":"a question if you cannot go on without an answer, or else a short word",
"endpoints":[{"name":"","url":"of an OpenAI-compatible API, mostly ending in /v1","key_variable":"if they named one",` +
	`"models":[{"id":"","good_at":"","reasoning":["low"],"price":[0.5,2]}]}],
"servers":[{"name":"","command":"","args":[""],"url":"in place of a command"}],
"specialists":[{"name":"one short word","duties":"","boundaries":"what it must not do","owns":["docs/**"],"engine":"if they named one"}],
"spaces":[{"name":"","purpose":"","specialists":["name"],"answering":"mentions, route or open-floor","private":false,` +
	`"folder":"only if they named their checkout"}]}
Never ask for a key, and never write one: they give it with /endpoint key NAME. ` +
	`A price is dollars for a million tokens, read and written; give none that you were not told.`

// plan is the engine's answer.
type plan struct {
	Say         string
	Endpoints   []plannedEndpoint
	Servers     []plannedServer
	Specialists []specialist.Soul
	Spaces      []plannedSpace
}

type plannedEndpoint struct {
	Name, URL string
	Variable  string `json:"key_variable"`
	Models    []struct {
		ID string
		endpoint.Notes
	}
}

type plannedServer struct {
	Name, Command, URL string
	Args               []string
}

type plannedSpace struct {
	Name, Purpose, Answering, Folder string
	Specialists                      []string
	Private                          bool
}

// readPlan takes a plan from an answer. An answer with no JSON is a plan that only says that.
func readPlan(answer string, checkAnswering func(string) error) (plan, error) {
	if !strings.Contains(answer, "{") {
		return plan{Say: answer}, nil
	}
	return text.ReadJSON(answer, func(found plan) error { return found.Validate(checkAnswering) })
}

// Validate says why a plan cannot be carried out, if it cannot. Endpoints and servers are checked as they are added.
func (p plan) Validate(checkAnswering func(string) error) error {
	steps := len(p.Endpoints) + len(p.Servers) + len(p.Specialists) + len(p.Spaces)
	if steps == 0 && p.Say == "" || steps > maxPlanned {
		return fmt.Errorf("it must say something, and set up at most %d things", maxPlanned)
	}
	for _, soul := range p.Specialists {
		if err := soul.Validate(); err != nil {
			return err
		}
	}
	for _, space := range p.Spaces {
		if _, err := room.ParseName(space.Name); err != nil {
			return err
		}
		if err := checkAnswering(space.Answering); err != nil {
			return err
		}
	}
	return nil
}

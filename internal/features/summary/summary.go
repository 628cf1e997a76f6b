// Package summary has the owner's own agent sum up what they have not read.
//
// It gathers the messages (gather.go), keeps those that fit (fit.go), quotes them (prompt.go) in a private answers-only turn, and
// checks the answer's links against them (answer.go). It writes nothing to the store, so nothing is marked read, and no other machine
// learns of it.
package summary

import (
	"context"
	"errors"
	"fmt"
	"strings"
	"sync/atomic"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// answerTime is how long an agent gets.
const answerTime = 5 * time.Minute

// Deps is what the feature uses.
type Deps struct {
	Store   *store.Store
	Places  caller.Places
	Machine *agents.Machine
	// FindEngine returns the driver for the name of an agent or a model, or says why it cannot work.
	FindEngine func(name string) (driver.Driver, error)
}

type feature struct {
	Deps
	// running counts the summaries that are being written.
	running atomic.Int32
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	f := &feature{Deps: d}
	serve.One(r, api.Summarise, f.summarise)
	r.Busy.Add("summaries", func() bool { return f.running.Load() > 0 })
	r.Menu(api.SpaceSheet).AddAt(22, "summary", rows.OfSpace(addSummaryRow))
	r.Menu(api.OneToOneMenu).AddAt(17, "summary", rows.OfSpace(addSummaryRow))
}

func addSummaryRow(sheet *serve.Sheet, _ *store.Tx, space rules.Space) {
	sheet.Row("Sum up what I missed", "", api.ShowSummary("--space="+space.ID.String()))
}

func (f *feature) summarise(req *serve.Request, in api.SummaryInput) (api.Summary, error) {
	// A turn's processes are refused before they come here. This is an agent that was started by hand.
	if caller.Agent(req) != "" {
		return api.Summary{}, errors.New("a summary is for this machine's owner, and not for an agent")
	}
	var read digest
	err := f.Store.View(func(tx *store.Tx) error {
		where, err := f.scope(req, tx, in)
		if err != nil {
			return err
		}
		read = digestOf(tx, where)
		return nil
	})
	if err != nil {
		return api.Summary{}, err
	}
	summary := api.Summary{Covers: read.covers, LeftOut: read.leftOut, Asks: []api.Point{}, Points: []api.Point{}, Unmentioned: []api.Source{}}
	if len(read.messages) == 0 {
		return summary, nil
	}

	engine, err := f.chooseEngine(req.Context, in.Agent)
	if err != nil {
		return api.Summary{}, err
	}
	summary.Agent = labelOf(engine, in.Agent)
	req.Hintf("Reading %s with %s…", text.Count(len(read.messages), "message", "messages"), summary.Agent)
	if err := req.Flush(); err != nil {
		return api.Summary{}, err
	}
	answer, err := f.ask(req.Context, engine, read)
	if err != nil {
		return api.Summary{}, explain(summary.Agent, engine, err)
	}
	answer.fill(&summary, read)
	return summary, nil
}

// scope returns the space or the thread that is meant, or zero for everywhere.
func (f *feature) scope(req *serve.Request, tx *store.Tx, in api.SummaryInput) (talk.Where, error) {
	hasFlag := in.Where != api.Where{}
	switch {
	case hasFlag && in.Of != "":
		return talk.Where{}, api.UsageError("give either WHERE or one of --space, --to and --thread")
	case hasFlag:
	case strings.EqualFold(in.Of, api.Everywhere):
		return talk.Where{}, nil
	case in.Of == "":
		return talk.Where(req.Here), nil
	default:
		in.Where = flagsFor(tx, in.Of)
	}
	return f.Places.Where(req, tx, in.Where)
}

// flagsFor reads "#SPACE", "@PERSON" or a message's id. A word with no mark is a space, else an id if a message has it.
func flagsFor(tx *store.Tx, typed string) api.Where {
	if strings.HasPrefix(typed, "@") {
		return api.Where{To: typed}
	}
	_, notSpace := spaces.Find(tx.Rules(), typed)
	_, notMessage := talk.Find(tx, typed)
	if notSpace != nil && notMessage == nil {
		return api.Where{Thread: typed}
	}
	return api.Where{Space: typed}
}

// ask has an agent answer, and asks once more if the answer cannot be used.
func (f *feature) ask(ctx context.Context, engine driver.Driver, read digest) (form, error) {
	f.running.Add(1)
	defer f.running.Add(-1)
	ctx, cancel := context.WithTimeout(ctx, answerTime)
	defer cancel()

	var wrong error
	for range 2 {
		prompt := read.prompt()
		if wrong != nil {
			prompt += fmt.Sprintf("\nAn earlier answer could not be used: %v. Answer with only the JSON object.", wrong)
		}
		said, err := f.Machine.AskPrivately(ctx, engine, briefing(f.Store.Me().Handle), request, prompt)
		if ctx.Err() != nil {
			return form{}, ctx.Err()
		}
		if err != nil {
			return form{}, err
		}
		var answer form
		answer, wrong = text.ReadForm[form](said)
		if wrong == nil {
			return answer, nil
		}
	}
	return form{}, fmt.Errorf("its answer could not be used, twice (%w)", wrong)
}

package summary

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/driver/endpoint"
	"teamroom/agents/roster"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// This file chooses who writes a summary, and words their failures.

// maxFailure is the most columns of an agent's failure that are shown.
const maxFailure = 300

// chooseEngine returns the agent or the model with a name, or else the first that can work.
func (f *feature) chooseEngine(ctx context.Context, name string) (driver.Driver, error) {
	drivers := f.Machine.Drivers
	if name != "" {
		engine, err := f.FindEngine(room.Bare(name))
		if err != nil {
			return nil, fmt.Errorf("you have no agent or model %.40q; `teamroom agents` and `teamroom models` list them", name)
		}
		return engine, f.checkNotPaused(engine)
	}
	// One that was signed out at the last look may be signed in by now.
	if len(drivers.Working()) == 0 {
		drivers.Check(ctx)
	}
	candidates, err := store.Read(f.Store, func(tx *store.Tx) []string { return limitedLast(tx, drivers.Working()) })
	if err != nil {
		return nil, err
	}
	problems := drivers.Problems()
	for _, candidate := range append(candidates, endpoint.Name) {
		engine, err := f.FindEngine(candidate)
		if err != nil {
			continue
		}
		paused := f.checkNotPaused(engine)
		if paused == nil {
			return engine, nil
		}
		problems = append(problems, paused)
	}
	if len(problems) > 0 {
		return nil, fmt.Errorf("no agent can write the summary: %w", problems[0])
	}
	return nil, errors.New("a summary needs an agent of your own on this machine; install Claude Code, Codex, OpenCode or Gemini CLI, " +
		"or add a model with `teamroom endpoint add`")
}

// limitedLast moves those of the owner's agents that are at their usage limit to the end.
func limitedLast(tx *store.Tx, names []string) []string {
	var free, limited []string
	for _, name := range names {
		if roster.AtLimit(tx, room.Mention{Person: tx.Me().ID, Agent: name}) {
			limited = append(limited, name)
		} else {
			free = append(free, name)
		}
	}
	return slices.Concat(free, limited)
}

func (f *feature) checkNotPaused(engine driver.Driver) error {
	if f.Store.Rules().Restraint(f.Store.Me().ID, engine.Name()).Paused() {
		return fmt.Errorf("your %s is paused; `teamroom agent resume %[1]s` undoes that", engine.Name())
	}
	return nil
}

// labelOf names an engine for its owner. asked is the name that they gave, if any.
func labelOf(engine driver.Driver, asked string) string {
	switch {
	case engine.Name() != endpoint.Name:
		return engine.Name()
	case asked != "":
		return text.Line(asked)
	}
	return "your model"
}

// explain words a failure for the owner, who may see all of it.
func explain(label string, engine driver.Driver, err error) error {
	switch {
	case errors.Is(err, driver.ErrSignedOut):
		return roster.SignedOutError{Agent: engine.Name(), SignIn: engine.SignIn()}
	case errors.Is(err, driver.ErrNotInstalled):
		return fmt.Errorf("%s is not on the daemon's PATH; install it, then run `teamroom daemon stop`", label)
	case errors.Is(err, context.DeadlineExceeded):
		err = fmt.Errorf("it gave no answer within %s", room.Duration(answerTime))
	}
	// A driver words its failures for the whole room.
	why := strings.NewReplacer("its owner's", "your", "its owner has", "you have").Replace(err.Error())
	return fmt.Errorf("%s could not write the summary: %s; try again, with fewer messages or with --agent", label, text.Clip(why, maxFailure))
}

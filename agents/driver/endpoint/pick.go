package endpoint

import (
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/text"
)

type choice struct{ Model, Thinking, Why string }

func (c choice) Validate() error {
	if c.Model == "" || strings.TrimSpace(c.Why) == "" {
		return errors.New("it lacks a model or a reason")
	}
	return nil
}

const picking = "You pick the model for an agent's next turn: the cheapest that will do the request well, and one of its reasoning levels if it has any. " +
	`Prices are dollars for a million tokens, read and written. Answer with just this JSON: {"model":"its name","thinking":"a level","why":"one short line"}`

// pick settles the turn's model and its thinking level, from among some candidates.
func (r *run) pick(ctx context.Context, candidates []Model) (model Model, why string) {
	if last, found := r.Enabled.Find(r.history.Model); found && r.Request == "" && r.Model == "" {
		return last, ""
	}
	model, effort := candidates[0], r.Effort
	switch {
	case r.Model != "" || len(candidates) == 1 && effort != "":
		// A person has chosen, so the server's own level holds where they named none.
	case len(candidates) > 1 || len(model.Reasoning) > 1:
		model, effort, why = r.askForPick(ctx, candidates)
	case r.Only != "":
		why = "its soul names this model"
	default:
		why = "the only model"
	}
	if len(model.Reasoning) == 1 {
		effort = model.Reasoning[0]
	}
	r.history.Model = model.Name
	r.history.Effort = cmp.Or(r.Effort, effort)
	return model, why
}

// askForPick has the first of some models choose among them.
func (r *run) askForPick(ctx context.Context, candidates []Model) (model Model, effort, why string) {
	r.host.Step("Picking a model")
	list, _ := json.Marshal(candidates) // it has only texts and numbers
	words := fmt.Sprintf("The models: %s\nHow they have failed this agent before, quoted: %q\nThe request, quoted: %q",
		list, r.Experience, text.Head(r.Request, 4<<10))
	got, err := r.ask(ctx, candidates[0], request{system: picking, messages: []message{{Role: "user", Content: words}}}, func(string) {})
	c, unread := text.ReadForm[choice](got.words())
	picked, _ := r.Enabled.Find(c.Model)
	if err != nil || unread != nil || !slices.ContainsFunc(candidates, func(one Model) bool { return one.Name == picked.Name }) {
		return candidates[0], "", "the default, as no pick could be made"
	}
	if slices.Contains(picked.Reasoning, c.Thinking) {
		effort = c.Thinking
	}
	return picked, effort, text.Clip(c.Why, 200)
}

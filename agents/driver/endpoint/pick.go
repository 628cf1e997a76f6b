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

// pick has the default model choose that of the turn, and its thinking level.
func (r *run) pick(ctx context.Context) (model Model, why string) {
	all := r.Models.All()
	if only, found := r.Models.Find(r.Only); found {
		all, why = []Model{only}, "its soul names this model"
	}
	if last, found := r.Models.Find(r.conversation.Model); found && r.Request == "" {
		return last, ""
	}
	model, r.conversation.Effort = all[0], ""
	defer func() { r.conversation.Model = model.Name }()
	if len(all) == 1 && len(model.Reasoning) < 2 {
		r.conversation.Effort = strings.Join(model.Reasoning, "")
		return model, cmp.Or(why, "the only model")
	}
	r.host.Step("Picking a model")
	list, _ := json.Marshal(all) // it has only texts and numbers
	words := fmt.Sprintf("The models: %s\nHow they have failed this agent before, quoted: %q\nThe request, quoted: %q", list, r.Experience, text.Head(r.Request, 4<<10))
	got, err := r.ask(ctx, model, request{system: picking, messages: []message{{Role: "user", Content: words}}}, func(string) {})
	c, unread := text.ReadForm[choice](got.words())
	picked, found := r.Models.Find(c.Model)
	if err != nil || unread != nil || !found || len(all) == 1 && picked.Name != model.Name {
		return model, "the default, as no pick could be made"
	}
	if slices.Contains(picked.Reasoning, c.Thinking) {
		r.conversation.Effort = c.Thinking
	}
	return picked, text.Clip(c.Why, 200)
}

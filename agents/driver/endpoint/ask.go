package endpoint

import (
	"context"
	"errors"
	"slices"

	"teamroom/agents/driver"
)

// next gets the model's next reply, with as much of the conversation as it can take.
func (r *run) next(ctx context.Context) (reply, error) {
	r.fitContext()
	for {
		q := request{effort: r.history.Effort, system: r.Briefing + r.instructions, messages: r.history.Messages, tools: r.tools}
		got, err := r.ask(ctx, r.model, q, r.host.Writing)
		switch {
		case err == nil && r.wasCut(ctx, got):
			r.host.Step("Making room in the model's context")
		case err == nil:
			if tokens := got.read + got.written; tokens > 0 {
				r.host.ContextUsed(tokens, r.model.Context)
			}
			return got, nil
		case !r.mend(err):
			return got, err
		}
	}
}

// mend changes the next request so that it may avoid a refusal, and reports whether it could.
func (r *run) mend(refused error) bool {
	switch {
	case errors.Is(refused, errTooLong) && r.makeRoom(r.history.size()/2):
		r.host.Step("Making room in the model's context")
	case errors.Is(refused, errTooLong) && r.instructions != "":
		r.dropInstructions()
	case errors.Is(refused, errOldReasoning) && r.history.dropReasoning():
	case errors.Is(refused, errNoPictures) && r.history.dropPictures():
		r.host.Note("The model takes no pictures, so it did not see those of the request.")
	case errors.Is(refused, errNoTools) && r.tools != nil:
		r.tools = nil
		r.Briefing += " But this model cannot call tools, so say that if the request needs any."
		r.host.Note("The model cannot call tools, so it could neither read nor change anything.")
	default:
		return false
	}
	return true
}

// ask sends one request over the API that the model needs, and counts what it cost.
func (r *run) ask(ctx context.Context, model Model, q request, show func(string)) (reply, error) {
	server, err := r.connectTo(ctx, model)
	if err != nil {
		return reply{}, err
	}
	q.model = model.ID
	over := r.apiFor(model)
	got, err := server.complete(ctx, over, q, show)
	if errors.Is(err, errNeedsResponses) && over == (chatAPI{}) {
		got, err = server.complete(ctx, responsesAPI{}, q, show)
		if err == nil {
			r.history.NeedResponses = append(r.history.NeedResponses, model.address())
		}
	}
	r.tokens += got.read + got.written
	if len(model.Price) > 0 {
		r.history.Cost += (float64(got.read)*model.Price[0] + float64(got.written)*model.Price[1]) / 1e6
	}
	if hidden := hide(got.Content, server.key); hidden != got.Content {
		got.Content, got.Output = hidden, nil
	}
	return got, err
}

// apiFor returns the Responses API for OpenAI, and for a model that has asked for it, as one behind a gateway may.
func (r *run) apiFor(model Model) api {
	if isOpenAI(model.URL) || slices.Contains(r.history.NeedResponses, model.address()) {
		return responsesAPI{}
	}
	return chatAPI{}
}

// connectTo returns the way to a model's endpoint. From then on its key is struck from what tools return.
func (r *run) connectTo(ctx context.Context, model Model) (connection, error) {
	key, err := model.Secret(ctx, r.Driver.Env)
	if ctx.Err() != nil {
		return connection{}, context.Cause(ctx)
	}
	if err != nil {
		return connection{}, driver.DetailedFailure{Cause: "its owner's key for the endpoint is not to be had", Details: err.Error()}
	}
	if !slices.Contains(r.keys, key) {
		r.keys = append(r.keys, key)
	}
	return connection{model.URL, key, r.host}, nil
}

package endpoint

import (
	"context"
	"fmt"
	"strings"
)

const (
	// bytesPerToken errs on the side of a request that fits.
	bytesPerToken = 3
	// LeastContext is the tokens that leave a model room to work, beside teamroom's tools and briefing.
	LeastContext = 16384
	// ollamaFingerprint is in each chunk of Ollama's replies.
	ollamaFingerprint = "fp_ollama"
)

// overhead is the bytes of each request that cannot be left out.
func (r *run) overhead() int {
	size := len(r.Briefing) + len(r.instructions)
	for _, t := range r.tools {
		size += len(`{"type":"function","function":{"name":"","description":"","parameters":}},`)
		size += len(t.Function.Name) + len(t.Function.Description) + len(t.Function.Parameters)
	}
	return size
}

// fitContext shrinks the conversation to the model's context, if that is known, and leaves a quarter of it for the reply.
func (r *run) fitContext() {
	if r.model.Context == 0 {
		return
	}
	if len(r.instructions) > r.model.Context*bytesPerToken/3 {
		r.dropInstructions()
	}
	overhead := r.overhead()
	taken := overhead / bytesPerToken
	if r.model.Context < 3*taken {
		warning := fmt.Sprintf("The model's context of %d tokens is too small: its tools and instructions alone take about %d.", r.model.Context, taken)
		if r.onOllama {
			warning += fmt.Sprintf(" Its owner can start Ollama with `OLLAMA_CONTEXT_LENGTH` set to %d or more.", max(LeastContext, 3*taken))
		}
		r.host.Note(warning)
	}
	r.makeRoom(r.model.Context*bytesPerToken*3/4 - overhead)
}

func (r *run) dropInstructions() {
	r.instructions = ""
	r.host.Note("The project's instruction files were left out, as they do not fit the model's context.")
}

// makeRoom shrinks the conversation to some bytes, and reports whether it is any shorter.
func (r *run) makeRoom(size int) bool {
	// An old result costs the model only another call, so the thread is not told of that.
	droppedResults := r.history.dropOldResults(size)
	if !r.history.dropMessages(size) {
		return droppedResults
	}
	r.host.Note("Parts of the conversation were left out, to fit the model's context.")
	return true
}

// wasCut reports whether a reply was made from only a part of its request. Ollama drops what
// does not fit and tells nobody, so after its first reply it is asked what context it runs with.
func (r *run) wasCut(ctx context.Context, got reply) bool {
	if !got.fromOllama || r.onOllama {
		return false
	}
	r.onOllama = true
	served, err := r.ollamaContext(ctx)
	if err != nil {
		fmt.Fprintln(r.host, "Ollama did not tell the model's context:", err)
		return false
	}
	if served == 0 || r.model.Context != 0 && r.model.Context <= served {
		return false
	}
	r.model.Context = served
	sent := r.history.size()
	overflowed := sent+r.overhead() > served*bytesPerToken
	r.fitContext()
	return overflowed && r.history.size() < sent
}

// ollamaContext returns the context that Ollama has loaded the model with, or 0 for a model that runs elsewhere.
func (r *run) ollamaContext(ctx context.Context) (int, error) {
	type loaded struct {
		Models []struct {
			Name    string
			Context int `json:"context_length"`
		}
	}
	server, err := r.connectTo(ctx, r.model)
	if err != nil {
		return 0, err
	}
	server.url = strings.TrimSuffix(strings.TrimRight(server.url, "/"), "/v1")
	list, err := getList[loaded](ctx, server, "/api/ps")
	if err != nil {
		return 0, err
	}
	for _, model := range list.Models {
		if strings.EqualFold(model.Name, r.model.ID) || strings.EqualFold(model.Name, r.model.ID+":latest") {
			return model.Context, nil
		}
	}
	return 0, nil
}

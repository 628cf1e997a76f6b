package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"regexp"
	"slices"
	"strconv"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"teamroom/agents/driver"
	"teamroom/internal/text"
	"teamroom/internal/wake"
)

const (
	maxTries  = 5
	firstWait = 500 * time.Millisecond
	// maxWait is the longest Retry-After that is waited out.
	maxWait = 2 * time.Minute
	// stallTime allows for a local model that has yet to be loaded.
	stallTime = 5 * time.Minute
	maxReply  = 8 << 20
)

type message struct {
	Role    string     `json:"role"`
	Content string     `json:"content"`
	Calls   []toolCall `json:"tool_calls,omitempty"`
	Answers string     `json:"tool_call_id,omitempty"`
	// Thought, like a call's Extra, is what some servers must be sent back.
	Thought  string `json:"reasoning_content,omitempty"`
	pictures [][]byte
}

type toolCall struct {
	ID       string `json:"id"`
	Type     string `json:"type"`
	Function struct {
		Name      string `json:"name"`
		Arguments string `json:"arguments"`
	} `json:"function"`
	Extra json.RawMessage `json:"extra_content,omitempty"`
}

// MarshalJSON gives a message that has pictures as a list of parts.
func (m message) MarshalJSON() ([]byte, error) {
	type plain message
	type part struct {
		Type    string            `json:"type"`
		Text    string            `json:"text,omitempty"`
		Picture map[string]string `json:"image_url,omitempty"`
	}
	if len(m.pictures) == 0 {
		return json.Marshal(plain(m))
	}
	parts := []part{{Type: "text", Text: m.Content}}
	for _, png := range m.pictures {
		parts = append(parts, part{Type: "image_url", Picture: map[string]string{"url": "data:image/png;base64," + base64.StdEncoding.EncodeToString(png)}})
	}
	return json.Marshal(struct {
		Role    string `json:"role"`
		Content []part `json:"content"`
	}{m.Role, parts})
}

type request struct {
	Model    string          `json:"model"`
	Messages []message       `json:"messages"`
	Tools    []tool          `json:"tools,omitempty"`
	Effort   string          `json:"reasoning_effort,omitempty"`
	Stream   bool            `json:"stream"`
	Options  map[string]bool `json:"stream_options"`
}

type usage struct {
	Read    int `json:"prompt_tokens"`
	Written int `json:"completion_tokens"`
}

type chunk struct {
	Choices []struct {
		Delta struct {
			Content words
			Thought string `json:"reasoning_content"`
			Calls   []struct {
				toolCall
				Index int
			} `json:"tool_calls"`
		}
		Finish string `json:"finish_reason"`
	}
	Usage *usage
	Error json.RawMessage
}

// words is a text, which some servers send as a list of parts.
type words string

func (w *words) UnmarshalJSON(raw []byte) error {
	var parts []struct{ Text string }
	if raw[0] != '[' {
		return json.Unmarshal(raw, (*string)(w))
	}
	err := json.Unmarshal(raw, &parts)
	for _, part := range parts {
		*w += words(part.Text)
	}
	return err
}

type reply struct {
	message
	usage
	finish string
}

// setback is a failure that may pass, after a wait if the server has named one.
type setback struct {
	words string
	wait  time.Duration
}

func (s setback) Error() string { return s.words }

var (
	errTooLong    = errors.New("the conversation is past the model's context")
	errNoPictures = errors.New("the model takes no pictures")
	errNoTools    = errors.New("the model takes no tools")

	tooLong   = regexp.MustCompile(`(?i)context[ _](length|size|window)|maximum context|too many tokens|prompt is too long`)
	noTools   = regexp.MustCompile(`(?i)not support (tools|tool.call|function)|enable-auto-tool-choice|requires --jinja`)
	noPicture = regexp.MustCompile(`(?i)image|vision|multimodal`)
)

// line is the way to one endpoint.
type line struct {
	url, key string
	host     driver.Host
}

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (l line) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(l.url, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	if r.Header.Set("Content-Type", "application/json"); l.key != "" {
		r.Header.Set("Authorization", "Bearer "+l.key)
	}
	return client.Do(r)
}

// Offered lists the ids of the models that the endpoint has.
func (e Endpoint) Offered(ctx context.Context, key string) (ids []string, err error) {
	ctx, cancel := context.WithTimeout(ctx, 15*time.Second)
	defer cancel()
	answer, err := line{url: e.URL, key: key}.send(ctx, http.MethodGet, "/models", nil)
	if err != nil {
		return nil, err
	}
	defer answer.Body.Close()
	var list struct{ Data []struct{ ID string } }
	if json.NewDecoder(io.LimitReader(answer.Body, maxReply)).Decode(&list) != nil || answer.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s/models gave no list (%s); most addresses end in /v1", e.URL, answer.Status)
	}
	for _, m := range list.Data {
		ids = append(ids, m.ID)
	}
	return ids, nil
}

// complete gets one reply, and tries again after what may pass.
func (l line) complete(ctx context.Context, r request, show func(string)) (reply, error) {
	r.Stream, r.Options = true, map[string]bool{"include_usage": true}
	body, err := json.Marshal(r)
	for try := 1; err == nil; try++ {
		got, err := l.once(ctx, body, show)
		passing, retry := errors.AsType[setback](err)
		switch {
		case ctx.Err() != nil:
			return got, context.Cause(ctx)
		case !retry:
			return got, err
		case try == maxTries || passing.wait > maxWait:
			return got, driver.Failure(passing.words)
		}
		l.host.Step(text.Capital(passing.words) + ", so trying again")
		wake.Sleep(ctx, cmp.Or(passing.wait, firstWait<<(try-1)))
	}
	return reply{}, err
}

func (l line) once(ctx context.Context, body []byte, show func(string)) (got reply, err error) {
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := time.AfterFunc(stallTime, cancel)
	defer stall.Stop()
	answer, err := l.send(ctx, http.MethodPost, "/chat/completions", body)
	if err != nil {
		fmt.Fprintln(l.host, err)
		return got, setback{words: "the endpoint cannot be reached"}
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		said, _ := io.ReadAll(io.LimitReader(answer.Body, 4<<10))
		return got, l.refusal(answer.StatusCode, answer.Header.Get("Retry-After"), string(said))
	}
	if strings.HasPrefix(answer.Header.Get("Content-Type"), "application/json") {
		return got, driver.Failure("the endpoint does not stream its replies")
	}
	got.Role = "assistant"
	var places []int // the index that the server gave each call
	for events, size := ssestream.NewDecoder(answer), 0; events.Next(); stall.Reset(stallTime) {
		var c chunk
		data := bytes.TrimSpace(events.Event().Data)
		switch size += len(data); {
		case string(data) == "[DONE]":
			got.finish = cmp.Or(got.finish, "stop")
			return got, nil
		case size > 8*maxReply:
			return got, driver.Failure("the model's reply has no end")
		case json.Unmarshal(data, &c) != nil:
			return got, setback{words: "the endpoint's stream cannot be read"}
		case len(c.Error) > len("null"):
			return got, l.refusal(http.StatusInternalServerError, "", string(c.Error))
		}
		places = got.take(c, places, show)
	}
	if got.finish == "" {
		return got, setback{words: "the endpoint's stream broke off"}
	}
	return got, nil
}

func (r *reply) take(c chunk, places []int, show func(string)) []int {
	r.usage = *cmp.Or(c.Usage, &r.usage)
	for _, choice := range c.Choices[:min(1, len(c.Choices))] {
		r.Content, r.Thought, r.finish = r.Content+string(choice.Delta.Content), r.Thought+choice.Delta.Thought, cmp.Or(choice.Finish, r.finish)
		show(string(choice.Delta.Content))
		for _, more := range choice.Delta.Calls {
			// Some servers give every call the index 0, and tell them apart by id.
			at := slices.Index(places, more.Index)
			if at >= 0 && more.ID != "" && more.ID != r.Calls[at].ID {
				places[at], at = -1, -1
			}
			if at < 0 {
				at, places = len(places), append(places, more.Index)
				r.Calls = append(r.Calls, toolCall{ID: cmp.Or(more.ID, "call_"+rand.Text()), Type: "function", Extra: more.Extra})
			}
			f := &r.Calls[at].Function
			f.Name, f.Arguments = cmp.Or(f.Name, more.Function.Name), f.Arguments+more.Function.Arguments
		}
	}
	return places
}

// refusal words an error for the room. What the server said may name its owner's account, and goes only to their log.
func (l line) refusal(status int, retryAfter, said string) error {
	words := fmt.Sprintf("the endpoint answered %d", status)
	if status != http.StatusUnauthorized { // which may quote a part of the key
		fmt.Fprintf(l.host, "%s: %s\n", words, hide(said, l.key))
	}
	seconds, _ := strconv.ParseFloat(retryAfter, 64)
	switch {
	case status == http.StatusUnauthorized:
		return driver.Failure("the endpoint refused its owner's key; they can give another with `teamroom endpoint key`")
	case strings.Contains(said, "insufficient_quota") || status == http.StatusPaymentRequired:
		return driver.Failure("its owner's account at the endpoint is out of credit")
	case status == http.StatusRequestEntityTooLarge || status != http.StatusTooManyRequests && tooLong.MatchString(said):
		return errTooLong
	case status == http.StatusTooManyRequests || status == http.StatusRequestTimeout || status >= http.StatusInternalServerError:
		return setback{words, time.Duration(max(0, min(seconds, 1e6)) * float64(time.Second))}
	}
	failure := driver.Failure(words + "; its owner sees why with `teamroom debug`")
	if noTools.MatchString(said) {
		return errors.Join(failure, errNoTools)
	} else if noPicture.MatchString(said) {
		return errors.Join(failure, errNoPictures)
	}
	return failure
}

// hide takes keys out of a text. One of a few letters is a local server's placeholder.
func hide(s string, keys ...string) string {
	for _, key := range keys {
		if len(key) >= 8 {
			s = strings.ReplaceAll(s, key, "[a key]")
		}
	}
	return s
}

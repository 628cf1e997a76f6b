package endpoint

import (
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"strings"
	"time"

	"github.com/openai/openai-go/v3/packages/ssestream"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

const (
	maxTries  = 5
	firstWait = 500 * time.Millisecond
	// maxWait is the longest Retry-After that is waited out.
	maxWait = 2 * time.Minute
	// stallTime allows for a local model that has yet to be loaded.
	stallTime = 5 * time.Minute
	listTime  = 15 * time.Second
	maxList   = 8 << 20
	maxStream = 64 << 20
)

// api is one of the two ways to ask a model.
type api interface {
	path() string
	encode(request) ([]byte, error)
	// decoder returns one that builds a reply, and shows its words as they come.
	decoder(into *reply, show func(string)) decoder
}

// decoder reads the events of one reply's stream.
type decoder interface {
	take(data []byte) (last bool, err error)
}

// connection is the way to one endpoint.
type connection struct {
	url, key string
	host     driver.Host
}

var client = &http.Client{CheckRedirect: func(*http.Request, []*http.Request) error { return http.ErrUseLastResponse }}

func (c connection) send(ctx context.Context, method, path string, body []byte) (*http.Response, error) {
	r, err := http.NewRequestWithContext(ctx, method, strings.TrimRight(c.url, "/")+path, bytes.NewReader(body))
	if err != nil {
		return nil, err
	}
	r.Header.Set("Content-Type", "application/json")
	if c.key != "" {
		r.Header.Set("Authorization", "Bearer "+c.key)
	}
	return client.Do(r)
}

// getList reads a list that an endpoint gives as JSON.
func getList[List any](ctx context.Context, c connection, path string) (List, error) {
	var list List
	ctx, cancel := context.WithTimeout(ctx, listTime)
	defer cancel()
	answer, err := c.send(ctx, http.MethodGet, path, nil)
	if err != nil {
		return list, err
	}
	defer answer.Body.Close()
	err = json.NewDecoder(io.LimitReader(answer.Body, maxList)).Decode(&list)
	if err != nil || answer.StatusCode != http.StatusOK {
		return list, fmt.Errorf("%s%s gave no list (%s); most addresses end in /v1", c.url, path, answer.Status)
	}
	return list, nil
}

// Offered lists the ids of the models that the endpoint has.
func (e Endpoint) Offered(ctx context.Context, key string) ([]string, error) {
	list, err := getList[struct{ Data []struct{ ID string } }](ctx, connection{url: e.URL, key: key}, "/models")
	if err != nil {
		return nil, err
	}
	var ids []string
	for _, model := range list.Data {
		ids = append(ids, model.ID)
	}
	return ids, nil
}

// complete gets one reply, and tries again after what may pass. With an error it returns as much as came.
func (c connection) complete(ctx context.Context, over api, q request, show func(string)) (reply, error) {
	body, err := over.encode(q)
	if err != nil {
		return reply{}, err
	}
	for try := 1; ; try++ {
		got, err := c.stream(ctx, over, body, show)
		if ctx.Err() != nil {
			return got, context.Cause(ctx)
		}
		if refused, ok := errors.AsType[refusal](err); ok {
			refused.said = hide(refused.said, c.key)
			err = refused.explain()
		}
		passing, retry := errors.AsType[setback](err)
		if !retry {
			return got, err
		}
		if try == maxTries || passing.wait > maxWait {
			return got, passing.DetailedFailure
		}
		fmt.Fprintln(c.host, passing)
		c.host.Step(text.Capital(string(passing.Cause)) + ", so trying again")
		wake.Sleep(ctx, cmp.Or(passing.wait, firstWait<<(try-1)))
	}
}

// stream sends a request once, and reads its reply.
func (c connection) stream(ctx context.Context, over api, body []byte, show func(string)) (reply, error) {
	got := reply{message: message{Role: "assistant"}}
	ctx, cancel := context.WithCancel(ctx)
	defer cancel()
	stall := time.AfterFunc(stallTime, cancel)
	defer stall.Stop()
	answer, err := c.send(ctx, http.MethodPost, over.path(), body)
	if err != nil {
		return got, setbackOf("the endpoint cannot be reached", err)
	}
	defer answer.Body.Close()
	if answer.StatusCode != http.StatusOK {
		return got, refusalOf(answer)
	}
	if strings.HasPrefix(answer.Header.Get("Content-Type"), "application/json") {
		return got, driver.Failure("the endpoint does not stream its replies")
	}

	events := ssestream.NewDecoder(answer)
	decode := over.decoder(&got, show)
	size := 0
	for events.Next() {
		stall.Reset(stallTime)
		data := bytes.TrimSpace(events.Event().Data)
		size += len(data)
		if size > maxStream {
			return got, driver.Failure("the model's reply has no end")
		}
		if len(data) == 0 {
			continue // a comment, which keeps the connection open
		}
		last, err := decode.take(data)
		if last || err != nil {
			return got, err
		}
	}
	if got.finish == "" {
		return got, setbackOf("the endpoint's stream broke off", cmp.Or(events.Err(), io.ErrUnexpectedEOF))
	}
	return got, nil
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

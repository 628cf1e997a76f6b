package endpoint

import (
	"errors"
	"fmt"
	"io"
	"net/http"
	"strconv"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

// What a refusal can mean that the turn may be able to mend. Servers say these only in words.
var (
	errTooLong        = errors.New("the conversation is past the model's context")
	errNeedsResponses = errors.New("the model needs the Responses API")
	errNoTools        = errors.New("the model takes no tools")
	errOldReasoning   = errors.New("the model does not take its reasoning back")
	errNoPictures     = errors.New("the model takes no pictures")

	tooLong  = lazyregexp.New(`(?i)context[ _](length|size|window)|maximum context|too many tokens|prompt is too long`)
	meanings = []struct {
		said *lazyregexp.Regexp
		err  error
	}{
		{lazyregexp.New(`v1/responses`), errNeedsResponses},
		{lazyregexp.New(`(?i)not support (tools|tool.call|function)|enable-auto-tool-choice|requires --jinja`), errNoTools},
		{lazyregexp.New(`(?i)reasoning(\b|_content|_details)|encrypted.content|signature`), errOldReasoning},
		{lazyregexp.New(`(?i)image|vision|multimodal`), errNoPictures},
	}
)

// maxRetryAfter bounds the wait that a server can name. No usage limit has a longer period.
const maxRetryAfter = 31 * 24 * time.Hour

// refusal is an endpoint's error, as it gave it.
type refusal struct {
	status int
	said   string
	// wait is how long it asked to be left alone.
	wait time.Duration
}

func (r refusal) Error() string { return fmt.Sprintf("the endpoint answered %d", r.status) }

func refusalOf(answer *http.Response) refusal {
	refused := refusal{status: answer.StatusCode}
	said, err := io.ReadAll(io.LimitReader(answer.Body, 4<<10))
	refused.said = string(said)
	if err != nil {
		refused.said += fmt.Sprintf(" (%v)", err)
	}
	refused.wait = waitOf(answer.Header.Get("Retry-After"))
	return refused
}

// waitOf reads a Retry-After, which is seconds or a date. It returns 0 for anything else.
func waitOf(retryAfter string) time.Duration {
	if seconds, err := strconv.ParseFloat(retryAfter, 64); err == nil && seconds > 0 {
		return time.Duration(min(seconds, maxRetryAfter.Seconds()) * float64(time.Second))
	}
	if date, err := http.ParseTime(retryAfter); err == nil {
		return min(max(time.Until(date), 0), maxRetryAfter)
	}
	return 0
}

// explain words a refusal for the room. What the server said may name its owner's account, and is only in the details.
func (r refusal) explain() error {
	if r.status == http.StatusUnauthorized { // whose words may quote a part of the key
		return driver.Failure("the endpoint refused its owner's key; they can give another with `teamroom endpoint key`")
	}
	failure := driver.ProviderError(r.status, r.said)
	limited := r.status == http.StatusTooManyRequests
	switch {
	case strings.Contains(r.said, "insufficient_quota"):
		return failure
	case r.status == http.StatusRequestEntityTooLarge || !limited && tooLong.MatchString(r.said):
		return errors.Join(failure, errTooLong)
	case limited && r.wait > maxWait:
		return driver.LimitReached{Resets: time.Now().Add(r.wait), Details: r.said}
	case limited || r.status == http.StatusRequestTimeout || r.status >= http.StatusInternalServerError:
		return setback{driver.DetailedFailure{Cause: driver.Failure(r.Error()), Details: r.said}, r.wait}
	}
	for _, meaning := range meanings {
		if meaning.said.MatchString(r.said) {
			return errors.Join(failure, meaning.err)
		}
	}
	return failure
}

// setback is a failure that may pass, after a wait if the server has named one.
type setback struct {
	driver.DetailedFailure
	wait time.Duration
}

func setbackOf(cause driver.Failure, err error) setback {
	return setback{DetailedFailure: driver.DetailedFailure{Cause: cause, Details: err.Error()}}
}

func unreadable(err error) setback { return setbackOf("the endpoint's stream cannot be read", err) }

package codex

import (
	"errors"
	"net/http"
	"strconv"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
)

// errPlanProfile is why a thread is not resumed whose last turn was stopped while it planned.
var errPlanProfile = errors.New("the thread has the permissions of a plan")

var httpStatus = lazyregexp.New(`"httpStatusCode":(\d+)`)

// statusOfKind is the HTTP status that stands behind each of the errors that Codex names in a word.
var statusOfKind = map[string]int{
	"unauthorized": http.StatusUnauthorized, "badRequest": http.StatusBadRequest, "modelNotFound": http.StatusNotFound,
	"rateLimitExceeded": http.StatusTooManyRequests, "internalServerError": http.StatusInternalServerError, "serverOverloaded": http.StatusServiceUnavailable,
}

// status returns the provider's HTTP status, or 0.
func (f fault) status() int {
	if match := httpStatus.FindSubmatch(f.Info); match != nil {
		status, _ := strconv.Atoi(string(match[1])) // it has only digits
		return status
	}
	return statusOfKind[f.kind()]
}

// kind is the word by which Codex names the error, if it has one.
func (f fault) kind() string { return strings.Trim(string(f.Info), `"`) }

func (f fault) unauthorized() bool { return f.status() == http.StatusUnauthorized }

// cutOff reports whether the turn ended because the model had reached its limit of tokens.
func (t turnEnd) cutOff() bool {
	return t.Error != nil && strings.Contains(t.Error.Message, "max_output_tokens")
}

// turnFailure takes the time at which the account's spent limits reset, if that is known.
func turnFailure(turn turnEnd, limitResets time.Time) error {
	switch {
	case turn.Error == nil:
		return driver.DetailedFailure{Cause: "Codex stopped before its answer", Details: turn.Status}
	case turn.cutOff():
		return driver.Failure("the model's answer reached its limit of tokens again and again")
	case turn.Error.unauthorized():
		return driver.ErrSignedOut
	case turn.Error.kind() == "usageLimitExceeded":
		return driver.LimitReached{Resets: limitResets, Details: turn.Error.Message}
	}
	return driver.ProviderError(turn.Error.status(), turn.Error.Message+" "+string(turn.Error.Info))
}

// requestFailure is what it means for the turn that Codex refused one of our requests.
func requestFailure(method string, f fault) error {
	cause := driver.Failure("Codex did not start")
	switch {
	case f.lacksPlanProfile():
		return errPlanProfile
	case strings.Contains(f.Message, "failed to load configuration"):
		cause += ", as it cannot use its owner's config.toml"
	case method == "thread/resume":
		return driver.ErrNoSession
	}
	return driver.DetailedFailure{Cause: cause, Details: method + ": " + f.Message}
}

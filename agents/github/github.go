// Package github talks to GitHub through the owner's gh, which has their login. teamroom never sees its token.
//
// remotes.go finds where a project's pull requests go, pull.go opens and edits one, status.go asks how many stand in one
// request, and feedback.go reads reviews and logs. All text that comes back is strangers', and is returned as it came.
package github

import (
	"bufio"
	"bytes"
	"cmp"
	"context"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/textproto"
	"os/exec"
	"strconv"
	"strings"
	"time"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	// timeout is how long one run of gh may take.
	timeout = time.Minute
	// maxError is how many columns of gh's or GitHub's error are shown.
	maxError = 300
	// exitSignedOut is the code with which gh ends if it has no login.
	exitSignedOut = 4
	// shortestLimit and longestLimit bound the wait after a rate limit. GitHub asks for a minute if it names no time.
	shortestLimit, longestLimit = time.Minute, time.Hour
)

// Why GitHub cannot be asked. Each is fit for the room.
var (
	ErrMissing   = errors.New("gh is not on the daemon's PATH; install it and run `teamroom daemon stop`")
	ErrSignedOut = errors.New("gh is signed out; run `gh auth login`")
	ErrNotFound  = errors.New("GitHub does not show it to gh's account; `gh auth status` says which that is")
)

// RateLimit says that GitHub takes no more requests for a time.
type RateLimit struct{ Wait time.Duration }

func (r RateLimit) Error() string {
	return "gh has reached GitHub's rate limit, which ends in " + text.Count(int(r.Wait.Round(time.Minute).Minutes()), "minute", "minutes")
}

// Client runs the gh that an environment has.
type Client struct{ Env proc.Env }

// Check fails with ErrMissing if there is no gh.
func (c Client) Check() error {
	if _, found := c.Env.Find("gh"); !found {
		return ErrMissing
	}
	return nil
}

// run runs gh in a folder, with some input.
func (c Client) run(ctx context.Context, dir, input string, output io.Writer, args ...string) error {
	program, found := c.Env.Find("gh")
	if !found {
		return ErrMissing
	}
	ctx, cancel := context.WithTimeout(ctx, timeout)
	defer cancel()
	var stderr bytes.Buffer
	cmd := proc.Command(ctx, program, args...)
	cmd.Dir = dir
	cmd.Env = c.Env.Without("GIT_DIR", "GIT_WORK_TREE", "GH_FORCE_TTY", "CLICOLOR_FORCE", "GH_DEBUG", "DEBUG").
		With("GH_PROMPT_DISABLED=1", "GH_NO_UPDATE_NOTIFIER=1", "NO_COLOR=1")
	cmd.Stdin, cmd.Stdout, cmd.Stderr = strings.NewReader(input), output, &stderr
	err := cmd.Run()
	exit, hasExited := errors.AsType[*exec.ExitError](err)
	switch {
	case ctx.Err() != nil:
		return fmt.Errorf("gh did not answer: %w", ctx.Err())
	case !hasExited:
		return err
	case exit.ExitCode() == exitSignedOut:
		return ErrSignedOut
	}
	return errors.New("gh says: " + text.Clip(cmp.Or(stderr.String(), exit.Error()), maxError))
}

// call makes one request of a host's API, with a body unless that is nil, and decodes the answer.
// GraphQL's errors are left to the caller, as they come beside its data.
func (c Client) call(ctx context.Context, host, method, path string, body, answer any) error {
	args := []string{"api", "--include", "--hostname=" + host, "--method=" + method, path}
	var input []byte
	if body != nil {
		input, _ = json.Marshal(body) // it has only texts
		args = append(args, "--input=-")
	}
	var output bytes.Buffer
	failure := c.run(ctx, "/", string(input), &output, args...)
	got, isAnswer := readResponse(&output)
	if !isAnswer {
		return cmp.Or(failure, errors.New("gh gave no answer of GitHub's"))
	}
	if failure != nil {
		if known := got.knownFailure(time.Now()); known != nil {
			return known
		}
		if got.status != http.StatusOK {
			return failure
		}
	}
	return json.Unmarshal(got.body, answer)
}

// response is what `gh api --include` prints.
type response struct {
	status int
	header textproto.MIMEHeader
	body   []byte
}

func readResponse(output io.Reader) (got response, ok bool) {
	reader := textproto.NewReader(bufio.NewReader(output))
	line, err := reader.ReadLine()
	if err != nil {
		return got, false
	}
	var protocol string
	if _, err := fmt.Sscan(line, &protocol, &got.status); err != nil {
		return got, false
	}
	got.header, err = reader.ReadMIMEHeader()
	if err != nil {
		return got, false
	}
	got.body, err = io.ReadAll(reader.R)
	return got, err == nil
}

// knownFailure says why a request failed, if that is one of this package's errors.
func (r response) knownFailure(now time.Time) error {
	limit := func(wait time.Duration) error { return RateLimit{Wait: min(max(wait, shortestLimit), longestLimit)} }
	if seconds, err := strconv.Atoi(r.header.Get("Retry-After")); err == nil && r.status < http.StatusInternalServerError {
		return limit(time.Duration(seconds) * time.Second)
	}
	// A secondary limit may have no header, and is then known only by its words.
	saysLimit := r.status == http.StatusForbidden && bytes.Contains(r.body, []byte("rate limit"))
	switch {
	case r.status == http.StatusUnauthorized:
		return ErrSignedOut
	case r.header.Get("X-Ratelimit-Remaining") == "0":
		reset, _ := strconv.ParseInt(r.header.Get("X-Ratelimit-Reset"), 10, 64) // with none, the wait is the shortest
		return limit(time.Unix(reset, 0).Sub(now))
	case r.status == http.StatusTooManyRequests || saysLimit:
		return limit(0)
	case r.status == http.StatusNotFound:
		return ErrNotFound
	}
	return nil
}

package api

import (
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"os"
	"strconv"
	"time"

	"teamroom/room"
)

// ErrStopped says that the daemon was stopped on purpose, or is not running and
// was not to be started.
var ErrStopped = errors.New("the daemon is stopped; any other teamroom command starts it")

// ErrOutcomeUnknown goes with ErrNoAnswer if the daemon had been given the request.
var ErrOutcomeUnknown = errors.New("the command may or may not have been carried out")

var (
	// errNotSent is a daemon that ended, or left for a newer one, before it was given the request.
	errNotSent = errors.New("the daemon keeps exiting, so nothing was done; see daemon.log and crash.log in teamroom's folder")
	// errLost is a daemon that ended with the request in hand.
	errLost = errors.New("the daemon ended before it had answered, so the command may or may not have been carried out; check before you run it again, and see daemon.log and crash.log in teamroom's folder")
)

// maxTries bounds how often a request is sent to a daemon that keeps ending.
const maxTries = 4

// Client runs commands. A copy with other fields is a client too.
type Client struct {
	Caller
	// Dial connects to the daemon, starting it if need be and if start is set.
	Dial func(ctx context.Context, start bool) (net.Conn, error)
	// NoStart leaves a stopped daemon stopped.
	NoStart bool
	// Hint, if set, gets progress and advice.
	Hint func(string)
}

// do sends a request. It sends it again if no daemon had begun on it, or if the
// daemon died and the command is Repeatable. The request's key and resume point
// then see to it that nothing is written or given twice.
func (c Client) do(ctx context.Context, spec Spec, input json.RawMessage, row func(json.RawMessage) error) (err error) {
	// Keys that rise with time are cheap to store.
	key := strconv.FormatInt(time.Now().UnixMilli(), 36) + rand.Text()[:12]
	x := exchange{Client: c, spec: spec, request: Request{Caller: c.Caller, Command: spec.Name, Input: input, Key: key}, row: row}
	var lost bool
	for tries := 0; tries < maxTries; tries++ {
		before, began := x.rows, time.Now()
		err = x.attempt(ctx)
		if !x.maySendAgain(err) {
			return err
		}
		lost = lost || errors.Is(err, errLost)
		if x.rows > before || time.Since(began) > time.Minute {
			tries = 0
		}
		time.Sleep(time.Duration(tries+1) * 10 * time.Millisecond) // for the old daemon's socket to close
	}
	if lost {
		return errLost
	}
	return err
}

// ping fails unless a daemon answers. Even a refusal shows that it does.
func (c Client) ping(ctx context.Context) error {
	x := exchange{
		Client:  Client{Dial: c.Dial, NoStart: c.NoStart},
		spec:    Ping.Spec,
		request: Request{Command: Ping.Name, Input: json.RawMessage("{}")},
		row:     func(json.RawMessage) error { return nil },
	}
	err := x.send(ctx)
	if _, refused := errors.AsType[Error](err); refused {
		return nil
	}
	if errors.Is(err, errLost) {
		return errNotSent
	}
	return err
}

// exchange is one request, over all the times that it is sent.
type exchange struct {
	Client
	spec    Spec
	request Request
	row     func(json.RawMessage) error
	rows    int
}

func (x *exchange) maySendAgain(err error) bool {
	if errors.Is(err, errLost) {
		return x.spec.Repeatable && (x.rows == 0 || x.request.Resume > 0)
	}
	return errors.Is(err, errNotSent)
}

// attempt sends the request to a daemon that has just answered a ping. Without that, a
// suspended daemon would carry it out on waking, long after this client had given up,
// and one that was already dying would leave it unknown whether the command had run.
func (x *exchange) attempt(ctx context.Context) error {
	if x.spec.Name == Ping.Name {
		return x.send(ctx)
	}
	if err := x.ping(ctx); err != nil {
		return err
	}
	err := x.send(ctx)
	if errors.Is(err, ErrNoAnswer) {
		return fmt.Errorf("%w; %w", err, ErrOutcomeUnknown)
	}
	return err
}

func (x *exchange) send(ctx context.Context) error {
	conn, err := x.Dial(ctx, !x.NoStart)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	if err := conn.SetWriteDeadline(time.Now().Add(pingTime)); err != nil {
		return broken(ctx, err)
	}
	if err := json.NewEncoder(conn).Encode(x.request); errors.Is(err, os.ErrDeadlineExceeded) {
		return ErrNoAnswer
	}
	// After any other failure to write, the daemon's reply may still be there to read.
	replies := json.NewDecoder(checkedReader{conn, func(silent time.Duration) error { return x.checkSilence(ctx, silent) }})
	for {
		var r Reply
		if err := replies.Decode(&r); err != nil {
			return broken(ctx, err)
		}
		if r.Hint != "" && x.Hint != nil {
			x.Hint(r.Hint)
		}
		if r.Row != nil {
			x.rows++
			if err := x.row(r.Row); err != nil {
				return err
			}
		}
		x.request.Resume = max(x.request.Resume, r.Resume)
		if r.End != "" {
			return x.outcome(r)
		}
	}
}

// checkSilence fails if the daemon has been silent for longer than the command
// can take, or no longer answers a ping.
func (x *exchange) checkSilence(ctx context.Context, silent time.Duration) error {
	switch {
	case x.spec.Name == Ping.Name && silent >= pingTime:
		return ErrNoAnswer
	case x.spec.Name == Ping.Name:
		return nil
	case !x.spec.Slow && silent >= silenceTime:
		return ErrNoAnswer
	}
	// If the daemon has ended, the request's own connection says how.
	if err := (Client{Dial: x.Dial, NoStart: true}).ping(ctx); errors.Is(err, ErrNoAnswer) {
		return err
	}
	return nil
}

// broken says why a connection failed.
func broken(ctx context.Context, err error) error {
	if ctx.Err() != nil {
		return context.Cause(ctx)
	}
	if errors.Is(err, ErrNoAnswer) {
		return err
	}
	return errLost
}

// outcome turns the last reply into an error.
func (x *exchange) outcome(r Reply) error {
	switch r.End {
	case Done:
		return nil
	case Misused:
		return UsageError(r.Error)
	case Asking:
		return Question{ID: r.Question, Text: r.Error, Choices: r.Choices, Agreeing: x.withYesTo(r.Question)}
	case Stopping:
		return ErrStopped
	case Yielding:
		return errNotSent
	default:
		return Error{Code: r.Code, Err: errors.New(r.Error)}
	}
}

// Stream runs a command and hands over each row as it comes.
func (c Command[In, Out]) Stream(ctx context.Context, client Client, in In, each func(Out) error) error {
	return c.stream(ctx, client, in, func(out Out, _ json.RawMessage) error { return each(out) })
}

func (c Command[In, Out]) stream(ctx context.Context, client Client, in In, each func(Out, json.RawMessage) error) error {
	input, err := json.Marshal(in)
	if err != nil {
		return err
	}
	if len(input) > MaxRequest/2 {
		return room.ErrTooLong
	}
	return client.do(ctx, c.Spec, input, func(raw json.RawMessage) error {
		var out Out
		if err := json.Unmarshal(raw, &out); err != nil {
			return fmt.Errorf("cannot read the daemon's answer (%w); run `teamroom daemon stop` and try again", err)
		}
		return each(out, raw)
	})
}

// List runs a command and returns all its rows.
func (c Command[In, Out]) List(ctx context.Context, client Client, in In) (rows []Out, err error) {
	err = c.Stream(ctx, client, in, func(out Out) error {
		rows = append(rows, out)
		return nil
	})
	return rows, err
}

// Call runs a command that gives at most one row.
func (c Command[In, Out]) Call(ctx context.Context, client Client, in In) (row Out, err error) {
	err = c.Stream(ctx, client, in, func(out Out) error {
		row = out
		return nil
	})
	return row, err
}

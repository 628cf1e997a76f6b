package api

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/json"
	"errors"
	"fmt"
	"net"
	"strconv"
	"time"

	"teamroom/room"
)

// ErrStopped says that the daemon was stopped on purpose, or is not running and
// was not to be started.
var ErrStopped = errors.New("the daemon is stopped; any other teamroom command starts it")

var errLost = errors.New("the daemon ended before it had answered; see daemon.log and crash.log in teamroom's folder")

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

// do sends a request, and again if the daemon dies or yields. The request's key
// and resume point see to it that nothing is written or given twice.
func (c Client) do(ctx context.Context, command string, input json.RawMessage, row func(json.RawMessage) error) (err error) {
	// Keys that rise with time are cheap to store.
	key := strconv.FormatInt(time.Now().UnixMilli(), 36) + rand.Text()[:12]
	x := exchange{Client: c, request: Request{Caller: c.Caller, Command: command, Input: input, Key: key}, row: row}
	for tries := 0; tries < maxTries; tries++ {
		before, began := x.rows, time.Now()
		if err = x.once(ctx); !errors.Is(err, errLost) || x.rows > 0 && x.request.Resume == 0 {
			return err
		}
		if x.rows > before || time.Since(began) > time.Minute {
			tries = 0
		}
		time.Sleep(time.Duration(tries+1) * 10 * time.Millisecond) // for the old daemon's socket to close
	}
	return err
}

type exchange struct {
	Client
	request Request
	row     func(json.RawMessage) error
	rows    int
}

func (x *exchange) once(ctx context.Context) error {
	conn, err := x.Dial(ctx, !x.NoStart)
	if err != nil {
		return err
	}
	defer conn.Close()
	defer context.AfterFunc(ctx, func() { _ = conn.Close() })()
	_ = json.NewEncoder(conn).Encode(x.request) // a failure shows as a missing reply
	for replies := json.NewDecoder(conn); ; {
		var r Reply
		if replies.Decode(&r) != nil {
			return cmp.Or(context.Cause(ctx), errLost)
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
		switch r.End {
		case "":
		case Done:
			return nil
		case Misused:
			return UsageError(r.Error)
		case Asking:
			return Question{ID: r.Question, Text: r.Error, Agreeing: x.withYesTo(r.Question)}
		case Stopping:
			return ErrStopped
		case Yielding:
			return errLost
		default:
			return errors.New(r.Error)
		}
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
	return client.do(ctx, c.Name, input, func(raw json.RawMessage) error {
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

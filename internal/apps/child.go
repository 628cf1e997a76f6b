package apps

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/modelcontextprotocol/go-sdk/mcp"

	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

const (
	maxAnswer = 1 << 20
	// An app that writes more than floodBytes within floodTime is ended.
	floodBytes, floodTime = 4 << 20, 10 * time.Second
)

// child is an app's program, from its first use until it fails or is stopped.
type child struct {
	session *mcp.ClientSession
	ctx     context.Context
	end     context.CancelCauseFunc
	gone    chan struct{}
	said    proc.Ending
}

// meter ends a child that floods one of its outputs.
type meter struct {
	*child
	count int
	since time.Time
}

func (m *meter) Write(p []byte) (int, error) {
	if time.Since(m.since) > floodTime {
		m.count, m.since = 0, time.Now()
	}
	if m.count += len(p); m.count > floodBytes {
		m.end(errors.New("it wrote too much"))
		return 0, io.ErrShortWrite
	}
	return len(p), nil
}

func (all *Apps) start(ctx context.Context, app App) (*child, error) {
	program := app.Command[0]
	if strings.Contains(program, "/") && !filepath.IsAbs(program) {
		program = filepath.Join(app.Folder, program)
	}
	program, found := all.env.Find(program)
	data := filepath.Join(all.data, app.ID)
	if !found {
		return nil, fmt.Errorf("%s needs %s, which is not on the daemon's PATH or may not be run", app.ID, app.Command[0])
	} else if err := os.MkdirAll(data, 0o700); err != nil {
		return nil, err
	}
	c := &child{gone: make(chan struct{}), said: proc.Ending{Most: 4 << 10}}
	c.ctx, c.end = context.WithCancelCause(context.Background())
	// With the token of no turn, it cannot use teamroom as its owner. Python must leave no cache in its folder.
	token := proc.TurnVariable + "=app-" + rand.Text()
	cmd := proc.Command(c.ctx, program, app.Command[1:]...)
	cmd.Dir, cmd.Env, cmd.Stderr = app.Folder, all.env.With(token, "TEAMROOM_APP_DATA="+data, "PYTHONDONTWRITEBYTECODE=1"), io.MultiWriter(&meter{child: c}, &c.said)
	answers, out := io.Pipe()
	cmd.Stdout = io.MultiWriter(&meter{child: c}, out)
	in, err := cmd.StdinPipe()
	if err = cmp.Or(err, cmd.Start()); err != nil {
		c.end(err)
		return nil, fmt.Errorf("%s did not start: %w", app.ID, err)
	}
	context.AfterFunc(c.ctx, func() { _ = out.Close() })
	go func() {
		defer close(c.gone)
		_ = cmd.Wait()                  // its state tells
		if cmd.ProcessState.Success() { // its input is closed once it writes what cannot be read
			c.end(errors.New("it ended, or printed something other than MCP; an app must log to standard error"))
		}
		c.end(fmt.Errorf("it ended (%s)", cmd.ProcessState))
		proc.Kill(proc.Marked(token)...)
	}()
	return c, c.within(ctx, app, func(ctx context.Context) (err error) {
		c.session, err = mcp.NewClient(&mcp.Implementation{Name: "teamroom"}, nil).Connect(ctx, &mcp.IOTransport{Reader: answers, Writer: in, MaxLineLength: maxAnswer}, nil)
		return err
	})
}

// within gives an exchange the app's time. After any failure of one the child is ended, and the next use starts another.
func (c *child) within(ctx context.Context, app App, exchange func(context.Context) error) error {
	limit := cmp.Or(app.Timeout, usualTime)
	slow := time.AfterFunc(limit, func() { c.end(fmt.Errorf("it gave no answer in %s", limit)) })
	defer slow.Stop()
	defer context.AfterFunc(ctx, func() { c.end(context.Cause(ctx)) })()
	err := exchange(c.ctx)
	if err == nil {
		return nil
	}
	// One that has crashed says more by its end than by its closed pipe.
	select {
	case <-c.ctx.Done():
	case <-time.After(100 * time.Millisecond):
	}
	c.end(err)
	<-c.gone
	lines := strings.Split(strings.TrimSpace(c.said.String()), "\n")
	return errors.New(strings.TrimSpace(fmt.Sprintf("the app %s failed: %s. %s", app.ID, text.Clip(context.Cause(c.ctx).Error(), 200), text.Clip(lines[len(lines)-1], 200))))
}

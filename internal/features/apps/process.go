package apps

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"fmt"
	"io"
	"os"
	"os/exec"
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
	// maxStderr is how much of the end of an app's log is kept, and maxReason how much of a failure's cause is shown.
	maxStderr, maxReason = 4 << 10, 200
	// exitTime is how long an app whose pipe has failed is given to end by itself.
	exitTime = 100 * time.Millisecond
)

// process is an app's program, from its first use until it fails or is stopped.
type process struct {
	app     App
	session *mcp.ClientSession
	// end kills the program, and gives ctx the reason. gone is closed once nothing of the program is left.
	ctx    context.Context
	end    context.CancelCauseFunc
	gone   chan struct{}
	stderr proc.Ending
}

// floodGuard ends a process that floods one of its outputs.
type floodGuard struct {
	end   context.CancelCauseFunc
	count int
	since time.Time
}

func (g *floodGuard) Write(output []byte) (int, error) {
	if time.Since(g.since) > floodTime {
		g.count = 0
		g.since = time.Now()
	}
	g.count += len(output)
	if g.count > floodBytes {
		g.end(errors.New("it wrote too much"))
		return 0, io.ErrShortWrite
	}
	return len(output), nil
}

// startProcess starts an app's program, which may write in the folder data, and greets it.
func startProcess(ctx context.Context, app App, env proc.Env, data string) (*process, error) {
	program, err := findProgram(app, env)
	if err != nil {
		return nil, err
	}
	if err := os.MkdirAll(data, 0o700); err != nil {
		return nil, err
	}
	p := &process{app: app, gone: make(chan struct{}), stderr: proc.Ending{Most: maxStderr}}
	p.ctx, p.end = context.WithCancelCause(context.Background())

	// With the token of no turn, the app cannot use teamroom as its owner. Python must leave no cache in its folder.
	token := proc.TurnVariable + "=app-" + rand.Text()
	answers, stdout := io.Pipe()
	cmd := proc.Command(p.ctx, program, app.Command[1:]...)
	cmd.Dir = app.Folder
	cmd.Env = env.With(token, "TEAMROOM_APP_DATA="+data, "PYTHONDONTWRITEBYTECODE=1")
	cmd.Stdout = io.MultiWriter(&floodGuard{end: p.end}, stdout)
	cmd.Stderr = io.MultiWriter(&floodGuard{end: p.end}, &p.stderr)
	stdin, err := cmd.StdinPipe()
	if err == nil {
		err = proc.Start(cmd)
	}
	if err != nil {
		p.end(err)
		return nil, fmt.Errorf("%s did not start: %w", app.ID, err)
	}
	context.AfterFunc(p.ctx, func() { _ = stdout.Close() })
	go p.awaitExit(cmd, token)

	return p, p.exchange(ctx, func(ctx context.Context) (err error) {
		transport := &mcp.IOTransport{Reader: answers, Writer: stdin, MaxLineLength: maxAnswer}
		p.session, err = mcp.NewClient(&mcp.Implementation{Name: "teamroom"}, nil).Connect(ctx, transport, nil)
		return err
	})
}

func findProgram(app App, env proc.Env) (string, error) {
	name := app.Command[0]
	if strings.Contains(name, "/") && !filepath.IsAbs(name) {
		name = filepath.Join(app.Folder, name)
	}
	program, found := env.Find(name)
	if !found {
		return "", fmt.Errorf("%s needs %s, which is not on the daemon's PATH or may not be run", app.ID, app.Command[0])
	}
	return program, nil
}

// awaitExit records how the program ended, and kills all that it left running with its token.
func (p *process) awaitExit(cmd *exec.Cmd, token string) {
	defer close(p.gone)
	_ = cmd.Wait() // ProcessState says how it ended
	if cmd.ProcessState.Success() {
		// An app's input is closed once it writes what cannot be read, and most then end well.
		p.end(errors.New("it ended, or printed something other than MCP; an app must log to standard error"))
	} else {
		p.end(fmt.Errorf("it ended (%s)", cmd.ProcessState))
	}
	proc.Kill(proc.Marked(token)...)
}

// exchange runs ask within the app's time limit. After any failure the process is ended, and the next use starts another.
func (p *process) exchange(ctx context.Context, ask func(context.Context) error) error {
	limit := cmp.Or(p.app.Timeout, defaultTimeout)
	tooSlow := time.AfterFunc(limit, func() { p.end(fmt.Errorf("it gave no answer in %s", limit)) })
	defer tooSlow.Stop()
	stopWatching := context.AfterFunc(ctx, func() { p.end(context.Cause(ctx)) })
	defer stopWatching()
	err := ask(p.ctx)
	if err == nil {
		return nil
	}

	// An app that has crashed says more by its end than by its closed pipe.
	select {
	case <-p.ctx.Done():
	case <-time.After(exitTime):
	}
	p.end(err)
	<-p.gone
	cause := text.Clip(context.Cause(p.ctx).Error(), maxReason)
	logged := strings.Split(strings.TrimSpace(p.stderr.String()), "\n")
	lastLogged := text.Clip(logged[len(logged)-1], maxReason)
	return errors.New(strings.TrimSpace(fmt.Sprintf("the app %s failed: %s. %s", p.app.ID, cause, lastLogged)))
}

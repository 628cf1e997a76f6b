package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"errors"
	"io"
	"log/slog"
	"os"
	"slices"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/agents/driver/tools"
)

// conversation is one turn, and the client that its agent calls.
type conversation struct {
	driver.Turn
	launch
	agent string
	host  driver.Host
	conn  *sdk.Connection
	// stopped ends when the turn is stopped.
	stopped context.Context

	mu      sync.Mutex
	session sdk.SessionId
	// promptEnded is set while a prompt is under way, and closed as that ends. Without
	// one, an agent's updates only tell a resumed conversation again.
	promptEnded chan struct{}
	speech      speech
	calls       map[sdk.ToolCallId]*call
	background  []backgroundCommand
	// refusals counts those of the whole turn, and reasons is for those that the agent has yet to hear of.
	refusals int
	reasons  []string
	cost     float64
}

// lateEnd follows a program's output, and holds back its end for a moment. The library gives up
// on a request as soon as the output ends, even with the agent's last words and answer in its queue.
type lateEnd struct{}

func (lateEnd) Read([]byte) (int, error) {
	time.Sleep(500 * time.Millisecond)
	return 0, io.EOF
}

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	path, found := d.locate()
	if !found {
		return driver.ErrNotInstalled
	}
	how, scratch, err := d.prepare(t)
	defer os.RemoveAll(scratch)
	if err != nil {
		return err
	}
	if t.Kind == driver.Review && how.workdir != "" {
		t.Briefing += " The project is the folder `tree` of your working directory: begin every path with that, in searches too."
	}
	if t.Kind == driver.Lent {
		options := tools.Options{Prefix: "project_", Alias: how.workdir, Shell: bashOf(d.env), Env: driver.Plain(d.env).With(t.Env...)}
		ours, err := tools.Open(ctx, t, host, options)
		if err != nil {
			return err
		}
		defer ours.Close()
		host.Offer(ours.All())
		t.Briefing += " The project is in " + t.Dir + ", and not in your working directory. " +
			"Work on it with teamroom's tools whose names have project_, by paths relative to it."
	}
	// The protocol has no system prompt. They go with each request, as a compaction may have dropped them since the last.
	if t.Kind != driver.Yours && !how.instructed {
		t.Briefing = t.BriefingWithInstructions()
	}
	c := &conversation{
		Turn: t, launch: how, agent: d.name, host: host, stopped: ctx,
		speech: speech{host: host}, calls: map[sdk.ToolCallId]*call{},
	}

	// OpenCode also listens on loopback, where any local user could drive it.
	env := how.env.With(t.Env...).With("OPENCODE_SERVER_PASSWORD=" + rand.Text())
	if how.workdir != "" {
		// Its git must work there, or it would not see where its repository ends, and run the plugins of the folders above.
		env = env.Without("GIT_CONFIG_*")
	}
	child, err := driver.Spawn(path, slices.Concat(d.command[1:], how.args), c.cwd(), env, host)
	if err != nil {
		return c.didNotStart(err)
	}
	in, out := child.Pipes()
	c.conn = sdk.NewConnection(c.handle, in, io.MultiReader(out, lateEnd{}))
	c.conn.SetLogger(slog.New(slog.NewTextHandler(host, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return child.Converse(ctx, d.name, func() error { return c.talk(ctx) }, c.interrupt)
}

// cwd is the folder that the agent runs in.
func (c *conversation) cwd() string { return cmp.Or(c.workdir, c.Dir) }

// talk takes the turn. It returns io.EOF if the program ends in the middle of it.
func (c *conversation) talk(ctx context.Context) error {
	opened, err := c.open(ctx)
	if errors.Is(err, io.EOF) {
		return c.didNotStart(errors.New("the program ended, and what it printed is above"))
	}
	if err != nil {
		return err
	}
	defer c.endPassage()
	return c.answer(ctx, opened)
}

// request calls one of the agent's methods. It returns io.EOF if the program ends instead.
func request[Result, Params any](ctx context.Context, conn *sdk.Connection, method string, params Params) (Result, error) {
	result, err := sdk.SendRequest[Result](conn, ctx, method, params)
	refused, ok := errors.AsType[*sdk.RequestError](err)
	// The library gives its own failures as a bare internal error.
	if !ok || refused.Message != sdk.NewInternalError(nil).Message {
		return result, err
	}
	select {
	case <-conn.Done():
		return result, io.EOF
	default:
		return result, err
	}
}

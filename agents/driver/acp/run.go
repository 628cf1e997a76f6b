package acp

import (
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
	tree tree
	// folder is where the driver keeps its files.
	agent, folder string
	// host is nil if the session is never prompted. supervisor is the host, or else stands in for it.
	host       driver.Host
	supervisor driver.Supervisor
	conn       *sdk.Connection
	// stopped ends when the turn is stopped.
	stopped context.Context

	background  background
	commandList commandList

	mu      sync.Mutex
	session sdk.SessionId
	// promptEnded is set while a prompt is under way, and closed as that ends. Without
	// one, an agent's updates only tell a resumed conversation again.
	promptEnded chan struct{}
	speech      speech
	calls       callLog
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

// Run implements driver.Driver. It takes no replies in mid-turn: the protocol has
// no word for a prompt that is taken while another runs, and Gemini CLI would abort the first.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	return d.converse(ctx, t, host, func(c *conversation, opened session) error {
		host.Session(string(opened.state.ID))
		defer c.endPassage()
		return c.answer(ctx, opened)
	})
}

// offerTools gives the turn those of teamroom's that stand in for the agent's own. It returns what closes them.
func (d Driver) offerTools(ctx context.Context, c *conversation) (closeTools func(), err error) {
	var offered []driver.Tool
	if c.Attended && c.Self.Program != "" {
		offered = append(offered, driver.QuestionTool(c.host))
	}
	if c.Kind != driver.Lent {
		if len(offered) > 0 {
			c.host.Offer(offered)
		}
		return func() {}, nil
	}
	turn := c.Turn
	// With no sandbox, nothing would keep a planning turn's commands from writing.
	turn.NoCommands = turn.NoCommands || turn.Plan && turn.Sandbox == nil
	options := tools.Options{Prefix: "project_", Alias: c.workdir, Shell: bashOf(d.env), Env: driver.Plain(d.env).With(c.Env...)}
	ours, err := tools.Open(ctx, turn, c.host, options)
	if err != nil {
		return nil, err
	}
	c.host.Offer(append(offered, ours.All()...))
	return ours.Close, nil
}

// briefingOf returns a turn's briefing, with what the agent must know of how it is run.
func briefingOf(t driver.Turn, how launch) string {
	if t.Kind == driver.Review && how.workdir != "" {
		t.Briefing += " The project is the folder `tree` of your working directory: begin every path with that, in searches too."
	}
	if t.Kind == driver.Lent {
		t.Briefing += " The project is in " + t.Dir + ", and not in your working directory. " +
			"Work on it with teamroom's tools whose names have project_, by paths relative to it."
	}
	// The protocol has no system prompt. They go with each request, as a compaction may have dropped them since the last.
	if t.Kind != driver.Yours && !how.instructed {
		return t.BriefingWithInstructions()
	}
	return t.Briefing
}

func (d Driver) newConversation(ctx context.Context, t driver.Turn, how launch, host driver.Host) *conversation {
	c := &conversation{
		Turn: t, launch: how, agent: d.name, folder: d.folder, host: host, supervisor: driver.Unwatched{}, stopped: ctx,
		tree:        tree{dir: t.Dir, workdir: how.workdir},
		background:  background{host: host},
		commandList: commandList{listed: make(chan struct{})},
		speech:      speech{host: host},
	}
	c.calls = callLog{host: host, turnKind: t.Kind, tree: c.tree, background: &c.background, stopped: ctx, calls: map[sdk.ToolCallId]*call{}}
	if host != nil {
		c.supervisor = host
	}
	return c
}

// converse starts the program, and uses the session that it opens. The host is nil for a session that is never prompted.
func (d Driver) converse(ctx context.Context, t driver.Turn, host driver.Host, use func(*conversation, session) error) error {
	path, found := d.locate()
	if !found {
		return driver.ErrNotInstalled
	}
	how, scratch, err := d.prepare(t)
	defer os.RemoveAll(scratch)
	if err != nil {
		return err
	}
	t.Briefing = briefingOf(t, how)
	c := d.newConversation(ctx, t, how, host)
	closeTools, err := d.offerTools(ctx, c)
	if err != nil {
		return err
	}
	defer closeTools()

	// OpenCode also listens on loopback, where any local user could drive it.
	env := how.env.With(t.Env...).With("OPENCODE_SERVER_PASSWORD=" + rand.Text())
	if how.workdir != "" {
		// Its git must work there, or it would not see where its repository ends, and run the plugins of the folders above.
		env = env.Without("GIT_CONFIG_*")
	}
	child, err := driver.Spawn(path, slices.Concat(d.command[1:], how.args), c.tree.cwd(), env, c.supervisor)
	if err != nil {
		return c.didNotStart(err)
	}
	in, out := child.Pipes()
	c.conn = sdk.NewConnection(c.handle, in, io.MultiReader(out, lateEnd{}))
	c.conn.SetLogger(slog.New(slog.NewTextHandler(c.supervisor, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return child.Converse(ctx, d.name, func() error { return c.talk(ctx, use) }, c.interrupt)
}

// talk opens the session and uses it. It returns io.EOF if the program ends meanwhile.
func (c *conversation) talk(ctx context.Context, use func(*conversation, session) error) error {
	opened, err := c.open(ctx)
	if errors.Is(err, io.EOF) {
		return c.didNotStart(errors.New("the program ended, and what it printed is above"))
	}
	if err != nil {
		return err
	}
	return use(c, opened)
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

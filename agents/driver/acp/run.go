package acp

import (
	"cmp"
	"context"
	"crypto/rand"
	"encoding/base64"
	"errors"
	"fmt"
	"io"
	"log/slog"
	"os"
	"regexp"
	"strings"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/text"
)

// Run implements driver.Driver.
func (d Driver) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	path, ok := d.env.Find(d.command[0])
	if !ok {
		return driver.ErrNotInstalled
	}
	cell, err := d.cellFor(t)
	defer os.RemoveAll(cell.gate)
	if err != nil {
		return err
	}
	// OpenCode also listens on loopback, where any local user could drive it.
	child, err := driver.Spawn(path, d.command[1:], cmp.Or(cell.seat, t.Dir), cell.env.With(t.Env...).With("OPENCODE_SERVER_PASSWORD="+rand.Text()), host)
	if err != nil {
		return err
	}
	if cell.seat != "" && t.Kind != driver.AnswersOnly {
		t.Briefing += " The project is the folder `tree` of your working directory: begin every path with that, in searches too. Commands start within it."
	}
	c := &conversation{Turn: t, host: host, cell: cell, calls: map[sdk.ToolCallId]*call{}}
	in, out := child.Pipes()
	conn := sdk.NewConnection(c.handle, in, out)
	conn.SetLogger(slog.New(slog.NewTextHandler(host, &slog.HandlerOptions{Level: slog.LevelWarn})))
	return child.Converse(ctx, d.name, func() error {
		answer, err := c.follow(ctx, conn)
		select {
		case <-conn.Done():
			return io.EOF
		default:
			host.Said(answer)
			return d.failure(err)
		}
	}, func() {})
}

const authRequired = -32000

var refusedLogin = regexp.MustCompile(`(?i)\b401\b|unauthori[sz]ed|unauthenticated|authentication|api key not valid`)

func (d Driver) failure(err error) error {
	refused, ok := errors.AsType[*sdk.RequestError](err)
	switch {
	case !ok:
		return err
	case refused.Code == authRequired || refused.Code == 401 || refusedLogin.MatchString(refused.Message+string(refused.Data)):
		return driver.ErrSignedOut
	}
	return fmt.Errorf("%w: %w", driver.Failure(d.name+" failed: "+text.Clip(strings.TrimRight(refused.Message, "."), 200)), err)
}

// open begins or resumes the conversation.
func (c *conversation) open(ctx context.Context, conn *sdk.Connection, can sdk.AgentCapabilities) (s sdk.NewSessionResponse, err error) {
	servers := []sdk.McpServer{}
	if own := c.Self.Server(); own.Command != "" {
		server := &sdk.McpServerStdio{Name: driver.ServerName, Command: own.Command, Args: own.Args}
		for name, value := range own.Env {
			server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: value})
		}
		servers = append(servers, sdk.McpServer{Stdio: server})
	}
	if c.Session == "" {
		return sdk.SendRequest[sdk.NewSessionResponse](conn, ctx, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: cmp.Or(c.seat, c.Dir), McpServers: servers})
	}
	method := sdk.AgentMethodSessionLoad
	if can.SessionCapabilities.Resume != nil {
		method = sdk.AgentMethodSessionResume
	}
	again, err := sdk.SendRequest[sdk.LoadSessionResponse](conn, ctx, method, sdk.LoadSessionRequest{SessionId: sdk.SessionId(c.Session), Cwd: cmp.Or(c.seat, c.Dir), McpServers: servers})
	if err != nil {
		return s, driver.ErrNoSession
	}
	return sdk.NewSessionResponse{SessionId: sdk.SessionId(c.Session), ConfigOptions: again.ConfigOptions}, nil
}

func (c *conversation) follow(ctx context.Context, conn *sdk.Connection) (string, error) {
	agent, err := sdk.SendRequest[sdk.InitializeResponse](conn, ctx, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return "", err
	}
	session, err := c.open(ctx, conn, agent.AgentCapabilities)
	if err != nil {
		return "", err
	}
	c.host.Session(string(session.SessionId))
	// With the briefing first, no prompt begins with a /command.
	prompt := []sdk.ContentBlock{sdk.TextBlock(c.Briefing + "\n\n" + c.Prompt)}
	for _, picture := range c.Pictures {
		if agent.AgentCapabilities.PromptCapabilities.Image {
			prompt = append(prompt, sdk.ImageBlock(base64.StdEncoding.EncodeToString(picture), "image/png"))
		}
	}
	var usage driver.Usage
	for _, option := range session.ConfigOptions {
		if option.Select != nil && option.Select.Id == "model" {
			usage.Model = string(option.Select.CurrentValue)
		}
	}
	for {
		c.listen()
		ended, err := sdk.SendRequest[sdk.PromptResponse](conn, ctx, sdk.AgentMethodSessionPrompt, sdk.PromptRequest{SessionId: session.SessionId, Prompt: prompt})
		answer, denials, cost := c.heard()
		usage.Tokens, usage.SessionCost = int(cmp.Or(ended.Usage, &sdk.Usage{}).TotalTokens), cost
		switch c.host.Used(usage); {
		case err != nil:
			return "", err
		case len(denials) > 0:
			// A refusal has no place for its reason, and may end the agent's turn.
			prompt = []sdk.ContentBlock{sdk.TextBlock("Of what was refused:\n" + strings.Join(denials, "\n") + "\nGo on without it, and then answer the request.")}
		case ended.StopReason != sdk.StopReasonEndTurn && answer == "":
			return "", driver.Failure("it stopped with no answer, for the reason " + text.Clip(string(ended.StopReason), 40))
		default:
			return answer, nil
		}
	}
}

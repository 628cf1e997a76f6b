package acp

import (
	"context"
	"fmt"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
)

// startTime is how long an agent has to open a conversation. It may first install its plugins.
const startTime = 5 * time.Minute

// session is an open conversation.
type session struct {
	state         sessionState
	takesPictures bool
}

// open begins or resumes the conversation, with the turn's model, effort and mode.
func (c *conversation) open(ctx context.Context) (session, error) {
	ctx, cancel := context.WithTimeout(ctx, startTime)
	defer cancel()
	agent, err := request[sdk.InitializeResponse](ctx, c.conn, sdk.AgentMethodInitialize, sdk.InitializeRequest{ProtocolVersion: sdk.ProtocolVersionNumber})
	if err != nil {
		return session{}, c.startFailure(err)
	}
	if agent.ProtocolVersion != sdk.ProtocolVersionNumber {
		return session{}, driver.Failure(fmt.Sprintf("%s speaks version %d of ACP, and teamroom version %d", c.agent, agent.ProtocolVersion, sdk.ProtocolVersionNumber))
	}
	var state sessionState
	if c.Session == "" {
		state, err = c.begin(ctx)
	} else {
		state, err = c.resume(ctx, agent.AgentCapabilities)
	}
	if err != nil {
		return session{}, err
	}
	if err := c.configure(ctx, &state); err != nil {
		return session{}, err
	}
	return session{state: state, takesPictures: agent.AgentCapabilities.PromptCapabilities.Image}, nil
}

func (c *conversation) begin(ctx context.Context) (sessionState, error) {
	asked := sdk.NewSessionRequest{Cwd: c.tree.cwd(), McpServers: c.servers()}
	state, err := request[sessionState](ctx, c.conn, sdk.AgentMethodSessionNew, asked)
	if err != nil {
		return state, c.startFailure(err)
	}
	return state, nil
}

// resume takes up the conversation in a way that the agent offers. Where that cannot
// be done it returns driver.ErrNoSession, and the turn starts again from its thread.
func (c *conversation) resume(ctx context.Context, can sdk.AgentCapabilities) (sessionState, error) {
	var method string
	switch {
	case can.SessionCapabilities.Resume != nil:
		method = sdk.AgentMethodSessionResume
	case can.LoadSession:
		method = sdk.AgentMethodSessionLoad
	default:
		return sessionState{}, driver.ErrNoSession
	}
	id := sdk.SessionId(c.Session)
	state, err := request[sessionState](ctx, c.conn, method, sdk.LoadSessionRequest{SessionId: id, Cwd: c.tree.cwd(), McpServers: c.servers()})
	if err != nil {
		fmt.Fprintln(c.host, "The conversation was not resumed:", err)
		return state, driver.ErrNoSession
	}
	state.ID = id
	return state, nil
}

// servers lists teamroom's MCP server, if the turn has it.
func (c *conversation) servers() []sdk.McpServer {
	own := c.Self.Server()
	if own.Command == "" || c.hasServer {
		return []sdk.McpServer{}
	}
	server := &sdk.McpServerStdio{Name: driver.ServerName, Command: own.Command, Args: own.Args}
	for name, value := range own.Env {
		server.Env = append(server.Env, sdk.EnvVariable{Name: name, Value: value})
	}
	return []sdk.McpServer{{Stdio: server}}
}

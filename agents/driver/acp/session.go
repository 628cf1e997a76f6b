package acp

import (
	"context"
	"errors"
	"fmt"
	"io"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
)

// startTime is how long an agent has to open a conversation. It may first install its plugins.
const startTime = 5 * time.Minute

// modelOption is the id of the session's option that names its model.
const modelOption = "model"

// session is an open conversation.
type session struct {
	id            sdk.SessionId
	model         string
	takesPictures bool
}

// sessionState is an agent's answer when a session is begun, resumed or changed.
type sessionState struct {
	ID            sdk.SessionId `json:"sessionId"`
	ConfigOptions []sdk.SessionConfigOption
	// Models is where Gemini CLI names the model.
	Models struct{ CurrentModelID string }
}

func (s sessionState) model() string {
	for _, option := range s.ConfigOptions {
		if option.Select != nil && option.Select.Id == modelOption {
			return string(option.Select.CurrentValue)
		}
	}
	return s.Models.CurrentModelID
}

// open begins or resumes the conversation, on the owner's model.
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
	opened := session{id: state.ID, model: state.model(), takesPictures: agent.AgentCapabilities.PromptCapabilities.Image}
	if err := c.useOwnersModel(ctx, &opened); err != nil {
		return session{}, err
	}
	c.host.Session(string(opened.id))
	return opened, nil
}

func (c *conversation) begin(ctx context.Context) (sessionState, error) {
	state, err := request[sessionState](ctx, c.conn, sdk.AgentMethodSessionNew, sdk.NewSessionRequest{Cwd: c.cwd(), McpServers: c.servers()})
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
	state, err := request[sessionState](ctx, c.conn, method, sdk.LoadSessionRequest{SessionId: id, Cwd: c.cwd(), McpServers: c.servers()})
	if err != nil {
		fmt.Fprintln(c.host, "The conversation was not resumed:", err)
		return state, driver.ErrNoSession
	}
	state.ID = id
	return state, nil
}

// useOwnersModel moves the session to the owner's model. OpenCode silently
// takes another provider's when it cannot reach that one.
func (c *conversation) useOwnersModel(ctx context.Context, opened *session) error {
	if c.model == "" || c.model == opened.model {
		return nil
	}
	change := struct {
		Session sdk.SessionId `json:"sessionId"`
		Option  string        `json:"configId"`
		Value   string        `json:"value"`
	}{opened.id, modelOption, c.model}
	_, err := request[sessionState](ctx, c.conn, sdk.AgentMethodSessionSetConfigOption, change)
	if errors.Is(err, io.EOF) {
		return err
	}
	if err != nil {
		cause := driver.Failure(c.agent + " cannot reach the model that its owner has set")
		return driver.DetailedFailure{Cause: cause, Details: fmt.Sprintf("%s: %v", c.model, err)}
	}
	opened.model = c.model
	return nil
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

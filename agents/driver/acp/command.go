package acp

import (
	"context"
	"encoding/json"
	"slices"
	"strings"
	"sync"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

const (
	// commandListTime is how long an agent has to list its commands. It does so unasked once a session is open, or never.
	commandListTime = 10 * time.Second

	commandFollows = "\n\nThat is the context for a command, which comes in the next message. Do nothing yet, and answer only OK."
)

// commandList is the agent's slash commands.
type commandList struct {
	mu       sync.Mutex
	commands []driver.Command
	// listed is closed once the agent has first listed them.
	listed chan struct{}
}

// update takes the agent's list.
func (l *commandList) update(update json.RawMessage) error {
	var list struct{ AvailableCommands []driver.Command }
	if err := json.Unmarshal(update, &list); err != nil {
		return err
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	l.commands = list.AvailableCommands
	select {
	case <-l.listed:
	default:
		close(l.listed)
	}
	return nil
}

func (l *commandList) await(ctx context.Context) []driver.Command {
	select {
	case <-l.listed:
	case <-time.After(commandListTime):
	case <-ctx.Done():
	}
	l.mu.Lock()
	defer l.mu.Unlock()
	return slices.Clone(l.commands)
}

// commandPrompt gives the agent the turn's context, and returns the prompt that runs the owner's command.
// The two cannot be one prompt: all of its text would be the command's arguments, in which OpenCode runs !`commands`.
func (c *conversation) commandPrompt(ctx context.Context, s session) ([]sdk.ContentBlock, error) {
	isNamed := func(command driver.Command) bool { return command.Name == c.Command.Name }
	if !slices.ContainsFunc(c.commandList.await(ctx), isNamed) {
		return nil, driver.Failure(c.agent + " has no command named " + text.Clip(c.Command.Name, maxValueWidth))
	}
	c.mute(true)
	defer c.mute(false)
	if _, err := c.prompt(s, c.firstPrompt(s, commandFollows)); err != nil {
		return nil, err
	}
	return []sdk.ContentBlock{sdk.TextBlock(strings.TrimSpace("/" + c.Command.Name + " " + c.Command.Arguments))}, nil
}

func (c *conversation) mute(muted bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	c.speech.muted = muted
}

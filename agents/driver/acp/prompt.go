package acp

import (
	"context"
	"encoding/base64"
	"errors"
	"fmt"
	"strings"
	"time"

	sdk "github.com/coder/acp-go-sdk"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

const (
	// maxRefusals ends a turn whose agent keeps asking for what it cannot have.
	maxRefusals = 20
	// maxContinuations is how often an answer that the model's limit cut off is asked to go on.
	maxContinuations = 3
	// cancelTime is how long a stopped agent has to end its commands and save its conversation.
	cancelTime = 2 * time.Second
)

const continueAnswer = "Your answer was cut off at the limit of tokens. Go on from exactly where it stopped, and repeat nothing."

// outcome is how one prompt ended.
type outcome struct {
	stop sdk.StopReason
	// spoke says that the prompt ended in words, and not in a tool's call.
	spoke bool
	// reasons is why each of its requests for permission was refused.
	reasons         []string
	tooManyRefusals bool
}

// answer prompts the agent until it has answered the request, or cannot.
func (c *conversation) answer(ctx context.Context, s session) error {
	prompt, err := c.requestPrompt(ctx, s)
	if err != nil {
		return err
	}
	continuations := 0
	for {
		ended, err := c.prompt(s, prompt)
		if err != nil {
			return err
		}
		var next string
		switch {
		case ended.tooManyRefusals:
			return driver.Failure(fmt.Sprintf("the agent was refused %d times, and kept asking", maxRefusals))
		case ended.stop == sdk.StopReasonMaxTokens && ended.spoke && continuations < maxContinuations:
			// The passage stays open, so that the pieces are joined.
			continuations++
			next = continueAnswer
		case len(ended.reasons) > 0:
			// A refusal has no place for its reason, and may end the agent's turn.
			c.endPassage()
			next = "Of what was refused:\n" + strings.Join(ended.reasons, "\n") + "\nGo on without it, and then answer the request. Do not repeat what you have already said."
		case ended.stop != sdk.StopReasonEndTurn:
			return c.stoppedEarly(ended)
		default:
			c.endPassage()
			next = c.background.await(ctx)
		}
		if next == "" {
			return nil
		}
		prompt = []sdk.ContentBlock{sdk.TextBlock(next)}
	}
}

func (c *conversation) requestPrompt(ctx context.Context, s session) ([]sdk.ContentBlock, error) {
	if c.Command.Name != "" {
		return c.commandPrompt(ctx, s)
	}
	return c.firstPrompt(s, ""), nil
}

// firstPrompt is the briefing, the turn's prompt, some last words and the pictures.
func (c *conversation) firstPrompt(s session, lastWords string) []sdk.ContentBlock {
	// With the briefing first, no prompt begins with a /command.
	prompt := []sdk.ContentBlock{sdk.TextBlock(c.Briefing + "\n\n" + c.Prompt + lastWords)}
	if len(c.Pictures) > 0 && !s.takesPictures {
		c.host.Note("This agent takes no pictures, so it did not see those of the request.")
		return prompt
	}
	for _, picture := range c.Pictures {
		prompt = append(prompt, sdk.ImageBlock(base64.StdEncoding.EncodeToString(picture), "image/png"))
	}
	return prompt
}

// prompt sends one prompt, and waits for the agent to end it.
func (c *conversation) prompt(s session, prompt []sdk.ContentBlock) (outcome, error) {
	promptEnded := make(chan struct{})
	defer close(promptEnded)
	c.mu.Lock()
	c.session, c.promptEnded, c.reasons = s.state.ID, promptEnded, nil
	c.speech.beginPrompt()
	c.mu.Unlock()
	if err := c.stopped.Err(); err != nil {
		return outcome{}, err
	}

	// A stop does not abandon the prompt: interrupt has the agent end it.
	asked := sdk.PromptRequest{SessionId: s.state.ID, Prompt: prompt}
	response, err := request[sdk.PromptResponse](context.WithoutCancel(c.stopped), c.conn, sdk.AgentMethodSessionPrompt, asked)

	c.mu.Lock()
	defer c.mu.Unlock()
	c.promptEnded = nil
	usage := driver.Usage{Model: s.state.value(modelCategory), SessionCost: c.cost}
	if response.Usage != nil {
		usage.Tokens = int(response.Usage.TotalTokens)
	}
	c.host.Used(usage)
	if refused, ok := errors.AsType[*sdk.RequestError](err); ok {
		c.speech.withholdEcho(refused.Message)
	}
	if err != nil {
		return outcome{}, c.promptFailure(err)
	}
	if said := c.speech.providerError; said != "" {
		return outcome{}, c.providerFailure(statusIn(said), said)
	}
	return outcome{stop: response.StopReason, spoke: c.speech.spoke, reasons: c.reasons, tooManyRefusals: c.refusals >= maxRefusals}, nil
}

// stoppedEarly says why an agent did not finish: under its last words, or as the failure if it has none.
func (c *conversation) stoppedEarly(ended outcome) error {
	var why string
	switch ended.stop {
	case sdk.StopReasonMaxTokens:
		why = "the model reached its limit of tokens"
	case sdk.StopReasonMaxTurnRequests:
		why = "the agent reached its limit of steps"
	case sdk.StopReasonRefusal:
		why = "the model refused to go on"
	case sdk.StopReasonCancelled:
		why = "the agent cancelled its own turn"
	default:
		why = fmt.Sprintf("the agent stopped for the reason %q", text.Clip(string(ended.stop), 40))
	}
	if !ended.spoke {
		return driver.Failure(why)
	}
	c.host.Note("The answer is unfinished, as " + why + ".")
	return nil
}

// interrupt has the agent end the prompt that is under way, if one is, and gives it a moment for that.
func (c *conversation) interrupt() {
	promptEnded := c.cancelPrompt()
	if promptEnded == nil {
		return
	}
	select {
	case <-promptEnded:
	case <-time.After(cancelTime):
	}
}

// cancelPrompt returns a channel that is closed when the prompt has ended, or nil if none is under way.
func (c *conversation) cancelPrompt() <-chan struct{} {
	c.mu.Lock()
	id, promptEnded := c.session, c.promptEnded
	c.mu.Unlock()
	if promptEnded == nil {
		return nil
	}
	if err := c.conn.SendNotification(context.WithoutCancel(c.stopped), sdk.AgentMethodSessionCancel, sdk.CancelNotification{SessionId: id}); err != nil {
		c.logf("The agent could not be told to stop: %v", err)
	}
	return promptEnded
}

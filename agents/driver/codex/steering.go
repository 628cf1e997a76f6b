package codex

import (
	"slices"
	"time"

	"teamroom/agents/driver"
)

// Codex accepts a steered message at once, and keeps it in memory until its model's next request. Only then does it add
// the message to the thread, and say so with an item that has our id. What it still keeps when its turn is interrupted, or
// its process ends, is dropped. So that item, and not the response to turn/steer, is what makes a reply taken.

const (
	// steerMessage is the id of a turn/steer that carries a message of the inbox.
	steerMessage = "steer/message"
	// lateMessage is the prompt for a message that Codex has added to the thread as its turn ended, without asking its model.
	lateMessage = "A message reached you as your turn ended. Take it up now."
	// interruptTime is how long Codex gets to end a turn that it is told to interrupt.
	interruptTime = 2 * time.Second
)

// message is something for the model that comes after the prompt.
type message struct {
	driver.Reply
	// isAnswer marks the answer to a question. The host does not keep one for the next turn, as it does a reply.
	isAnswer bool
}

// inbox is the messages that are not yet in the thread, in order.
type inbox struct {
	messages []message
	// sent counts those at the front that Codex's running turn has been given.
	sent int
	// steering says that a turn/steer awaits its response. The next waits for it, so that none overtakes one that is refused.
	steering bool
	// steered is the turn that was steered last, and refusing one that takes no more.
	steered, refusing string
	// opener is the message that the newest turn was started for, if any.
	opener string
	// closed says that no further message is sent.
	closed bool
	// unanswered says that the model has done nothing since a message was added to the thread.
	unanswered bool
}

func (b *inbox) hasAnswer() bool {
	return !b.closed && slices.ContainsFunc(b.messages, func(m message) bool { return m.isAnswer })
}

// steerAnswered takes the response to a turn/steer. A refused message stays for the next turn.
func (b *inbox) steerAnswered(refused bool) {
	b.steering = false
	if refused {
		b.refusing = b.steered
	}
}

// turnEnded makes unsent all that the turn has not taken.
func (b *inbox) turnEnded() {
	b.sent = 0
	// A hook of the owner's can keep a message out of the thread, and would do so again and again.
	if len(b.messages) > 0 && b.messages[0].ID == b.opener {
		b.closed = true
	}
}

func (c *conversation) replyCame(reply driver.Reply) {
	c.inbox.messages = append(c.inbox.messages, message{Reply: reply})
	c.deliver()
}

// deliver gives Codex the next message, if it can take one. Once Codex is done, replies are left for the host's next turn.
func (c *conversation) deliver() {
	box := &c.inbox
	if box.closed || box.steering || box.sent == len(box.messages) {
		return
	}
	next := box.messages[box.sent]
	switch {
	case c.turnID != "" && c.turnID != box.refusing:
		box.sent++
		box.steering = true
		box.steered = c.turnID
		in := c.skills.inputOf(next.Text, next.Pictures...)
		c.server.callAs(steerMessage, "turn/steer", params{Thread: c.thread.Thread, Expected: c.turnID, MessageID: next.ID, Input: in})
	case c.replied && (c.subagents.atWork() || box.hasAnswer()):
		box.sent++
		box.opener = next.ID
		c.startTurn(next.ID, c.skills.inputOf(next.Text, next.Pictures...))
	}
}

// messageAdded takes Codex's word that a message is in the thread.
func (c *conversation) messageAdded(id string) {
	box := &c.inbox
	at := slices.IndexFunc(box.messages, func(m message) bool { return m.ID == id })
	if at < 0 {
		return
	}
	if !box.messages[at].isAnswer {
		c.host.Taken(id)
	}
	box.messages = slices.Delete(box.messages, at, at+1)
	box.sent = max(0, box.sent-1)
	box.unanswered = true
}

// settleMessages interrupts a turn that is left while it holds messages, and reads to its end to learn which it has taken.
func (c *conversation) settleMessages() {
	if c.inbox.sent == 0 {
		return
	}
	c.interrupt()
	deadline := time.After(interruptTime)
	for {
		select {
		case <-deadline:
			return
		case raw, open := <-c.server.lines:
			if !open || c.readWhileInterrupting(decode(raw)) {
				return
			}
		}
	}
}

func (c *conversation) interrupt() {
	if c.turnID != "" {
		c.server.call("turn/interrupt", params{Thread: c.thread.Thread, Turn: c.turnID})
	}
}

func (c *conversation) readWhileInterrupting(line received) (turnEnded bool) {
	if line.Params.ThreadID != c.thread.Thread {
		return false
	}
	switch line.Method {
	case "turn/started":
		c.turnID = line.Params.Turn.ID
		c.interrupt()
	case "item/completed":
		c.messageAdded(line.Params.Item.ClientID)
	}
	return line.Method == "turn/completed"
}

package claude

import (
	"slices"
	"time"

	"github.com/google/uuid"

	"teamroom/agents/driver"
)

// Claude Code queues a message that comes while it works. It adds it to the conversation after the
// next tool's result, or else as a turn of its own, and at that moment reports it as started.

// settleTime is how long Claude Code gets to answer an interrupt.
const settleTime = 3 * time.Second

// steering is the replies of a turn.
type steering struct {
	// replies is nil until Claude Code can take them.
	replies <-chan driver.Reply
	// queued has the id of each reply that is sent and not yet in the conversation, by the UUID of its line.
	queued map[string]string
}

// beginSteering takes replies from here on, if this Claude Code tells when a message starts and can drop one that has not.
func (c *conversation) beginSteering(capabilities []string) {
	able := slices.Contains(capabilities, "msg_lifecycle_v1") && slices.Contains(capabilities, "interrupt_cancel_queued_v1")
	if able && c.turn.Attended && c.begun && c.steering.replies == nil {
		c.steering.replies = c.host.Replies()
	}
}

func (c *conversation) steer(reply driver.Reply) {
	id := uuid.NewString()
	c.steering.queued[id] = reply.ID
	c.outbox.post(textLine(id, reply.Text, reply.Pictures))
}

// steerIfReplied passes on a reply that waits, so that the turn does not end before it.
func (c *conversation) steerIfReplied() {
	select {
	case reply := <-c.steering.replies:
		c.steer(reply)
	default:
	}
}

// handleLifecycle follows a message through Claude Code's queue.
func (c *conversation) handleLifecycle(line received) {
	if line.State == "queued" {
		return
	}
	c.begun = c.begun || line.MessageID == c.requestID
	reply, isReply := c.steering.queued[line.MessageID]
	delete(c.steering.queued, line.MessageID)
	if !isReply || line.State != "started" {
		return
	}
	if c.answered && !c.replying {
		// The reply gets an answer of its own, which must not take the place of the one before it.
		c.host.PostSaid()
		c.replying = true
	}
	c.host.Taken(reply)
}

// settle interrupts a turn that ends with a plan or with replies queued, and reads what is still to be known. Claude Code
// may start a reply until it has answered the interrupt, and it tells what the plan took in the result that follows.
func (c *conversation) settle(lines <-chan []byte) {
	awaitsAnswer := len(c.steering.queued) > 0
	awaitsResult := c.planned
	if !awaitsAnswer && !awaitsResult {
		return
	}
	go c.outbox.interrupt()
	timeout := time.After(settleTime)
	for awaitsAnswer || awaitsResult {
		select {
		case raw, open := <-lines:
			if !open {
				return
			}
			switch line := decode(raw); {
			case line.Type == "command_lifecycle":
				c.handleLifecycle(line)
			case line.Type == "result":
				c.meter.handleResult(line)
				awaitsResult = false
			case line.Response.RequestID == stopRequest:
				awaitsAnswer = false
			}
		case <-timeout:
			return
		}
	}
}

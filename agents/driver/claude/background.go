package claude

import (
	"context"
	"slices"
	"strconv"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

// Claude Code runs subagents in the background, and moves a slow command there. Its
// first result then only says that it will report. When a task ends, it replies again.

// reportTime is how long Claude Code gets to begin its reply to a task that has
// ended. It begins none if the model has already heard of it between two tool calls.
const reportTime = 2 * time.Second

// The types of task that matter here.
const (
	shellTask    = "local_bash"
	subagentTask = "local_agent"
	workflowTask = "local_workflow"
)

// task is one that runs in the background.
type task struct {
	ID          string `json:"task_id"`
	Type        string `json:"task_type"`
	Description string `json:"description"`
	// Ambient marks Claude Code's own housekeeping, which nobody waits for.
	Ambient bool `json:"ambient"`
}

// awaited is what a turn that has its result still waits for, besides Claude Code's next line.
type awaited int

const (
	awaitNothing awaited = iota
	awaitReport
	awaitCommands
)

// background is the tasks that run, and the wait for them.
type background struct {
	tasks []task
	// commands has the id of each command's task, by that of its tool's call.
	commands map[string]string
	// unreported says that a task has ended since Claude Code last began a reply.
	unreported bool

	awaiting awaited
	stopWait context.CancelFunc
	// waitOver is closed if the wait runs out. It is nil while there is none.
	waitOver chan struct{}
}

func (b *background) replace(tasks []task) {
	tasks = slices.DeleteFunc(tasks, func(t task) bool { return t.Ambient })
	b.unreported = b.unreported || len(tasks) < len(b.tasks)
	b.tasks = tasks
}

// runs reports whether the command of a tool's call goes on in the background.
func (b *background) runs(call string) bool {
	return slices.ContainsFunc(b.tasks, func(t task) bool { return t.ID == b.commands[call] })
}

func (b *background) has(types ...string) bool {
	return slices.ContainsFunc(b.tasks, func(t task) bool { return slices.Contains(types, t.Type) })
}

// finished reports whether the request has all of its answer. If not, it sets what the turn waits for.
func (c *conversation) finished(ctx context.Context) bool {
	switch {
	case !c.answered || c.replying || c.busy || len(c.steering.queued) > 0 || c.background.has(subagentTask, workflowTask):
		c.await(ctx, awaitNothing)
	case len(c.background.tasks) > 0:
		c.await(ctx, awaitCommands)
	case c.background.unreported:
		c.await(ctx, awaitReport)
	default:
		return true
	}
	return false
}

func (c *conversation) await(ctx context.Context, what awaited) {
	b := &c.background
	if b.awaiting == what {
		return
	}
	if b.stopWait != nil {
		b.stopWait()
		<-b.waitOver
	}
	b.awaiting, b.stopWait, b.waitOver = what, nil, nil
	if what == awaitNothing {
		return
	}
	over := make(chan struct{})
	ctx, b.stopWait = context.WithCancel(ctx)
	b.waitOver = over
	c.goroutines.Go(func() {
		defer close(over)
		if what == awaitCommands {
			c.host.AwaitCommands(ctx)
		} else {
			wake.Sleep(ctx, reportTime)
		}
	})
}

// noteUnfinished names the tasks that end with the turn. The host names the commands among them.
func (c *conversation) noteUnfinished() {
	for _, t := range c.background.tasks {
		if t.Type != shellTask {
			c.host.Note("Ended a background task that had not finished: " + text.Clip(t.Description, 80) + ".")
		}
	}
}

// summaryExit is how the summary of a command ends: "failed with exit code 3", or "completed (exit code 0)".
var summaryExit = lazyregexp.New(`exit code (\d+)\)?$`)

// taskEnded tells how a command in the background ended. One in the foreground has its tool's result for that.
func (c *conversation) taskEnded(line received) {
	if !slices.ContainsFunc(c.background.tasks, func(t task) bool { return t.ID == line.Task && t.Type == shellTask }) {
		return
	}
	exit := driver.UnknownExit
	if match := summaryExit.FindStringSubmatch(line.Summary); match != nil {
		exit, _ = strconv.Atoi(match[1]) // it has only digits
	} else if line.TaskStatus == "stopped" {
		exit = driver.Killed
	}
	c.cancel(line.Call)
	c.printOutput(line, wholeOutput)
	c.host.Ended(line.Call, exit)
}

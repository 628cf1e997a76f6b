package conversation

import (
	"fmt"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/tui/render"
)

// This file draws an agent at work, and what its answer says of its turn.

const (
	// outputLines is how many lines show of a command's output as it comes.
	outputLines = 8
	// linesPerToDo is how many lines of a pane there are for each item of a to-do list that shows in it.
	linesPerToDo = 4
)

// agentQuota is what one of your agents has left.
type agentQuota struct {
	agent string
	quota *api.Quota
}

// releaseDate matches the end of a model's name such as "haiku-4-5-20251001".
var releaseDate = lazyregexp.New(`-20\d{6}$`)

// describeTurn is the model, the effort and the time of an answer. The model does not repeat the agent's name.
func describeTurn(message api.Message) string {
	_, agent, _ := strings.Cut(message.Author, room.AgentMark)
	turn := *message.Turn
	turn.Model = releaseDate.ReplaceAllString(strings.TrimPrefix(turn.Model, agent+"-"), "")
	return turn.String()
}

// foldedLog is the line that sums up what an agent did for a message. One from an older teamroom has its last commands instead.
func (p *painter) foldedLog(message api.Message, width int) []string {
	if message.HasLog() {
		return []string{p.kit.Theme.Dim.Paint(clipList("▸ "+message.Turn.Steps.String(), width))}
	}
	var lines []string
	for _, line := range message.Log[max(0, len(message.Log)-outputLines):] {
		lines = append(lines, p.kit.Theme.Dim.Paint(squeeze(text.Line(line), width)))
	}
	return lines
}

// clipList fits a list that is parted by commas to a width, by leaving out whole parts from its end.
func clipList(list string, width int) string {
	const separator = ", "
	parts := strings.Split(list, separator)
	for ansi.StringWidth(list) > width && len(parts) > 1 {
		parts = parts[:len(parts)-1]
		list = strings.Join(parts, separator) + "…"
	}
	return list
}

// limitReset gives in the reader's own zone the time that the notice of a usage limit has in UTC.
func (p *painter) limitReset(message api.Message, width int) []string {
	if message.Turn == nil || message.Turn.LimitResets == nil {
		return nil
	}
	words := "Limit resets " + api.Upcoming(*message.Turn.LimitResets, time.Now()) + ", your time."
	var lines []string
	for _, line := range render.Wrap(words, width-2) {
		lines = append(lines, p.kit.Theme.Dim.Paint("┆ ")+line)
	}
	return lines
}

// underThread returns what follows a thread's last message: the agents at work there, and what yours have left.
func (p *painter) underThread(width int) []string {
	lines := p.stepsIn(p.place.Thread, width)
	for _, own := range p.quotas {
		left := own.quota.In(p.place, time.Now())
		if len(left) == 0 {
			continue
		}
		label := "Only you"
		if len(p.quotas) > 1 {
			label += " · " + own.agent
		}
		left[0] = label + ": " + left[0]
		lines = append(lines, render.Painted(p.kit.Theme.Dim, packParts(left, width))...)
	}
	if len(lines) == 0 {
		return nil
	}
	return append([]string{""}, lines...)
}

// packParts joins parts into as few lines as a width allows, and breaks none that fits on a line.
func packParts(parts []string, width int) []string {
	const separator = " · "
	var lines []string
	for _, part := range parts {
		last := len(lines) - 1
		if last >= 0 && ansi.StringWidth(lines[last]+separator+part) <= width {
			lines[last] += separator + part
		} else {
			lines = append(lines, render.Wrap(part, width)...)
		}
	}
	return lines
}

// stepsIn draws the agents at work in a thread. A space shows only each one's step and the last line of what comes.
func (p *painter) stepsIn(thread room.ID, width int) (lines []string) {
	for _, step := range p.steps {
		if step.Thread != thread {
			continue
		}
		if thread != p.place.Thread {
			lines = append(lines, p.stepLine(step, width))
			lines = append(lines, p.coming(step, width, 1)...)
			continue
		}
		for line := range strings.Lines(step.Ran) {
			lines = append(lines, p.kit.Theme.Dim.Paint(squeeze(text.Line(line), width)))
		}
		toDo := p.toDo(step.ToDo)
		lines = append(lines, p.stepLine(step, width))
		lines = append(lines, toDo...)
		// The step stays in sight in a low pane.
		const otherLines = 5
		lines = append(lines, p.coming(step, width, max(1, min(foldTo, p.height-len(toDo)-otherLines)))...)
	}
	return lines
}

// stepLine is the agent and its step, with its time and how much of its list is done. If it is too long, the step gives way.
func (p *painter) stepLine(step Step, width int) string {
	th := p.kit.Theme
	if step.State == api.AgentWaiting && !step.Asks && strings.HasPrefix(step.Agent, p.you+room.AgentMark) {
		return th.Waiting.Paint("◐ " + step.Agent + " is waiting for you")
	}
	name := "◐ " + step.Agent
	progress := step.Progress(time.Now())
	if progress != "" {
		progress = " · " + progress
	}
	doing := text.Clip(step.Step, max(1, width-ansi.StringWidth(name+" "+progress)))
	return th.Accent.Paint(name) + " " + th.Dim.Paint(doing+progress)
}

// toDo draws as much of a to-do list as the pane has room for, from just before the first item that is not done.
func (p *painter) toDo(list api.ToDo) (lines []string) {
	th := p.kit.Theme
	most := max(2, p.height/linesPerToDo)
	items := list.Items
	for len(items) > most && items[0].State == api.ToDoDone && items[1].State == api.ToDoDone {
		items = items[1:]
	}
	items = items[:min(len(items), most)]
	for _, item := range items {
		line := "  " + item.String()
		if item.State != api.ToDoInProgress {
			line = th.Dim.Paint(line)
		}
		lines = append(lines, line)
	}
	if list.Total > len(items) {
		lines = append(lines, th.Dim.Paint(fmt.Sprintf("  … %d more", list.Total-len(items))))
	}
	return lines
}

// coming draws the last lines of the running command's output, or else of what the agent is saying.
func (p *painter) coming(step Step, width, most int) (lines []string) {
	var all []string
	switch {
	case step.Output != "":
		output := strings.TrimRight(ansi.Strip(step.Output), "\r\n")
		all = render.Painted(p.kit.Theme.Dim, render.Exact(output, width-2))
		most = min(most, outputLines)
	case step.Draft != "":
		all = render.Wrap(step.Draft, width-2)
	}
	for _, line := range all[max(0, len(all)-most):] {
		lines = append(lines, p.kit.Theme.Dim.Paint("┆ ")+line)
	}
	return lines
}

// squeeze fits a line to a width by its middle, as a command's ends with how it went.
func squeeze(line string, width int) string {
	const end = 16
	n := ansi.StringWidth(line)
	if n > width && width > 2*end {
		return ansi.Truncate(line, width-end, "…") + ansi.TruncateLeft(line, n-end, "")
	}
	return line
}

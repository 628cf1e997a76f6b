package agents

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

const (
	// maxStep is how many columns of a step or of a command's line are shown.
	maxStep = 80
	// maxDraft is the most of an unfinished answer that others are shown, from its end. maxOutput is the same for a command's output.
	maxDraft  = 1200
	maxOutput = 1200
	// maxRan is how many of a turn's last commands are kept.
	maxRan = 20
	// announceEvery is how often, at most, watchers are told of streamed words and output.
	announceEvery = 80 * time.Millisecond
)

// Ran is a command that has ended.
type Ran struct {
	Command string        `cbor:"1,keyasint"`
	Exit    int           `cbor:"2,keyasint,omitzero"`
	Time    time.Duration `cbor:"3,keyasint,omitzero"`
}

func (r Ran) String() string {
	mark := "✗"
	exit := fmt.Sprint(" · exit ", r.Exit)
	switch r.Exit {
	case 0:
		mark = "✓"
	case driver.UnknownExit:
		mark = "·"
		exit = ""
	case driver.Killed:
		exit = " · ended early"
	}
	return fmt.Sprintf("%s %s%s · %.1fs", mark, text.Clip(r.Command, maxStep), exit, r.Time.Seconds())
}

// command is a command that is running. Its output is not masked yet.
type command struct {
	id string
	// line is the first line of whole.
	line, whole string
	output      string
	since       time.Time
}

// progressState is what a turn is doing at one moment.
type progressState struct {
	began time.Time
	step  string
	// draft is the end of what the agent is saying. It is not yet masked.
	draft   string
	running []command
	ran     []Ran
	// toDo is not masked yet.
	toDo ToDo
	// These are for the owner alone.
	contextTokens, contextSize int
	limits                     []driver.Limit
}

// progress tracks what a turn is doing, and tells those who watch when that changes.
type progress struct {
	changed *wake.Signal

	mu    sync.Mutex
	state progressState
	// announcing is set while a timer is about to tell the watchers.
	announcing bool
}

func newProgress(changed *wake.Signal) *progress {
	return &progress{changed: changed, state: progressState{began: time.Now(), step: "Starting"}}
}

func (p *progress) snapshot() progressState {
	p.mu.Lock()
	defer p.mu.Unlock()
	state := p.state
	state.running = slices.Clone(state.running)
	state.ran = slices.Clone(state.ran)
	return state
}

// update makes a change, and tells the watchers at once.
func (p *progress) update(change func(*progressState)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.state)
	p.changed.Fire()
}

// updateThrottled changes the draft or an output. That comes too often for each change to be announced, or for all watchers to be woken.
func (p *progress) updateThrottled(change func(*progressState)) {
	p.mu.Lock()
	defer p.mu.Unlock()
	change(&p.state)
	if p.announcing {
		return
	}
	p.announcing = true
	time.AfterFunc(announceEvery, func() {
		p.mu.Lock()
		defer p.mu.Unlock()
		p.announcing = false
		p.changed.Streaming().Fire()
	})
}

// setStep shows a step, which is already masked, in place of the draft.
func (p *progress) setStep(step string) {
	p.update(func(state *progressState) {
		state.step = clipLine(step)
		state.draft = ""
	})
}

// addToDraft announces a draft's first words at once, and the rest in batches.
func (p *progress) addToDraft(more string) {
	update := p.updateThrottled
	if strings.TrimSpace(p.snapshot().draft) == "" && strings.TrimSpace(more) != "" {
		update = p.update
	}
	update(func(state *progressState) { state.draft = text.Tail(state.draft+more, maxDraft+text.LookBehind) })
}

func (p *progress) clearDraft() {
	p.update(func(state *progressState) { state.draft = "" })
}

func (p *progress) setToDo(list []driver.ToDoItem) {
	p.update(func(state *progressState) { state.toDo = toDoOf(list) })
}

// setContext keeps the size that was told earlier, if this one is unknown.
func (p *progress) setContext(tokens, size int) {
	p.update(func(state *progressState) {
		state.contextTokens = max(0, tokens)
		if size > 0 {
			state.contextSize = size
		}
	})
}

func (p *progress) setLimits(changed []driver.Limit) {
	p.update(func(state *progressState) { state.limits = withLimits(state.limits, changed) })
}

// begin lists a command as running, in place of any with its id.
func (p *progress) begin(begun command) {
	begun.since = time.Now()
	p.update(func(state *progressState) {
		state.remove(begun.id)
		state.running = append(state.running, begun)
	})
}

func (p *progress) setOutput(id, output string) {
	p.updateThrottled(func(state *progressState) {
		for i := range state.running {
			if state.running[i].id == id {
				state.running[i].output = output
			}
		}
	})
}

// end moves a command to those that ran, and returns it as both.
// It reports false if no such command was listed, or if it never ran.
func (p *progress) end(id string, exit int) (ran Ran, ended command, ok bool) {
	p.update(func(state *progressState) {
		var found bool
		ended, found = state.remove(id)
		ok = found && exit != driver.NotRun
		if !ok {
			return
		}
		ran = Ran{Command: clipLine(ended.line), Exit: exit, Time: time.Since(ended.since)}
		state.ran = append(last(state.ran, maxRan-1), ran)
	})
	return ran, ended, ok
}

// remove takes a command from those that are running.
func (s *progressState) remove(id string) (command, bool) {
	index := slices.IndexFunc(s.running, func(c command) bool { return c.id == id })
	if index < 0 {
		return command{}, false
	}
	removed := s.running[index]
	s.running = slices.Delete(s.running, index, index+1)
	return removed, true
}

// lastRan returns the command that ended last, if any has.
func (p *progress) lastRan() (Ran, bool) {
	ran := p.snapshot().ran
	if len(ran) == 0 {
		return Ran{}, false
	}
	return ran[len(ran)-1], true
}

// last returns a copy of the last n items of a list.
func last[T any](list []T, n int) []T { return slices.Clone(list[max(0, len(list)-n):]) }

// codeSpan returns a line as Markdown code, whatever it holds.
func codeSpan(line string) string {
	return "`" + strings.ReplaceAll(text.Clip(line, maxStep), "`", "'") + "`"
}

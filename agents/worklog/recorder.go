package worklog

import (
	"slices"
	"strings"
	"sync"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/room"
)

const (
	// maxSteps is how many steps a log has: of a longer turn, the first and the last half as many.
	maxSteps = 4000
	// maxText is how many bytes of one output or command are kept. While a log holds more than
	// maxHeld bytes that allowance is halved, for all of its steps, but not below minText.
	maxText, minText = 16 << 10, 256
	maxHeld          = 2 << 20
	// maxBrief is how many columns of a Brief are shown.
	maxBrief = 80
)

// Entry is a step as the turn tells it. Nothing in it is masked yet.
type Entry struct {
	Step
	// Brief stands for the Subject in a log that is Withheld. Only its first line is shown.
	Brief string
	Began time.Time
}

// recorded is an Entry whose texts are held as excerpts.
type recorded struct {
	step                   Step
	began                  time.Time
	subject, brief, output excerpt
}

// record masks the secrets that are known by now, as a cut could leave too little of one to know it by its shape.
func record(entry Entry, secrets text.Secrets) recorded {
	brief, _, _ := strings.Cut(secrets.Mask(entry.Brief), "\n")
	step := entry.Step
	step.Subject = ""
	step.Output = ""
	return recorded{
		step: step, began: entry.Began,
		subject: excerptOf(text.Clean(secrets.Mask(entry.Subject))),
		brief:   excerptOf(strings.Clone(brief)).within(minText),
		output:  excerptOf(secrets.Mask(Plain(entry.Output))),
	}
}

func (r recorded) within(size int) recorded {
	r.subject = r.subject.within(size)
	r.output = r.output.within(size)
	return r
}

func (r recorded) held() int { return r.subject.held() + r.output.held() }

func (r recorded) whole(secrets text.Secrets) Step {
	step := r.step
	step.Subject = r.subject.masked(secrets)
	step.Output = r.output.masked(secrets)
	return step
}

func (r recorded) withheld(secrets text.Secrets) Step {
	step := r.step
	step.Subject = text.Clip(r.brief.masked(secrets), maxBrief)
	return step
}

// Recorder holds a turn's steps. The zero value is empty, and ready to use.
type Recorder struct {
	mu    sync.Mutex
	steps []recorded
	// held is the bytes of the steps' texts, and halvings how often their allowance has been halved.
	held, halvings int
	// leftOut counts the steps that were dropped from the middle.
	leftOut int

	counts       room.StepCounts
	read, edited map[string]bool
}

// Add records a step that has ended.
func (r *Recorder) Add(entry Entry, secrets text.Secrets) {
	added := record(entry, secrets)
	r.mu.Lock()
	defer r.mu.Unlock()
	r.count(entry.Step)
	added = added.within(r.allowance())
	r.held += added.held()
	r.steps = insertByTime(r.steps, added)
	if len(r.steps) > maxSteps {
		r.held -= r.steps[maxSteps/2].held()
		r.steps = slices.Delete(r.steps, maxSteps/2, maxSteps/2+1)
		r.leftOut++
	}
	for r.held > maxHeld && r.allowance() > minText {
		r.halveAllowance()
	}
}

func (r *Recorder) allowance() int { return maxText >> r.halvings }

func (r *Recorder) halveAllowance() {
	r.halvings++
	r.held = 0
	for i, step := range r.steps {
		r.steps[i] = step.within(r.allowance())
		r.held += r.steps[i].held()
	}
}

// insertByTime puts a step after all that did not begin later.
func insertByTime(steps []recorded, added recorded) []recorded {
	at := len(steps)
	for at > 0 && steps[at-1].began.After(added.began) {
		at--
	}
	return slices.Insert(steps, at, added)
}

func (r *Recorder) count(step Step) {
	if r.read == nil {
		r.read = map[string]bool{}
		r.edited = map[string]bool{}
	}
	switch {
	case step.Kind == Ran:
		r.counts.Ran++
		if step.Exit > 0 {
			r.counts.Failed++
		}
	case step.Kind == driver.Denied:
		r.counts.Denied++
	case step.Kind == driver.Searched:
		r.counts.Searched++
	case step.Kind == driver.Subagent:
		r.counts.Subagents++
	case step.Kind == driver.Read && !step.Failed:
		r.read[step.Subject] = true
	case step.Kind == driver.Edited && !step.Failed:
		r.edited[step.Subject] = true
	default:
		r.counts.Tools++
	}
}

// Counts returns how many steps of each kind there were, with those that are left out of the log.
// A read or an edit that failed counts as a tool call.
func (r *Recorder) Counts() room.StepCounts {
	r.mu.Lock()
	defer r.mu.Unlock()
	counts := r.counts
	counts.Read = len(r.read)
	counts.Edited = len(r.edited)
	return counts
}

// Whole returns the log with all that it holds, and with the commands that are still running.
func (r *Recorder) Whole(secrets text.Secrets, running ...Entry) Log {
	steps, leftOut := r.snapshot()
	for _, entry := range running {
		steps = insertByTime(steps, record(entry, secrets).within(maxText))
	}
	return Log{Steps: listSteps(steps, leftOut, func(step recorded) Step { return step.whole(secrets) })}
}

// Withheld returns the log with each step's Brief, and no output.
func (r *Recorder) Withheld(secrets text.Secrets) Log {
	steps, leftOut := r.snapshot()
	return Log{Steps: listSteps(steps, leftOut, func(step recorded) Step { return step.withheld(secrets) }), Withheld: true}
}

func (r *Recorder) snapshot() (steps []recorded, leftOut int) {
	r.mu.Lock()
	defer r.mu.Unlock()
	return slices.Clone(r.steps), r.leftOut
}

func listSteps(steps []recorded, leftOut int, show func(recorded) Step) []Step {
	var shown []Step
	for _, step := range steps {
		shown = append(shown, show(step))
	}
	if leftOut == 0 {
		return shown
	}
	return slices.Insert(shown, maxSteps/2, Step{Kind: Note, Subject: "[… " + text.Count(leftOut, "step", "steps") + " cut …]"})
}

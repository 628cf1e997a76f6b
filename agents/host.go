package agents

import (
	"context"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"teamroom/agents/driver"
	"teamroom/agents/worklog"
	"teamroom/agents/workspace"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// host is a turn's driver.Host. It masks what the driver tells of the turn, and passes it to the part that keeps it.
type host struct {
	driver.Dialogue

	request    *request
	workspace  *workspace.Workspace
	log        *turnLog
	masker     *masker
	progress   *progress
	transcript *transcript
	background *backgroundWait
	placement  *placement
	permits    *permits
	poster     *poster
	meter      *meter
	// steps is the log that the turn's answer opens to.
	steps worklog.Recorder
	// home is the owner's home folder, which is shown as ~.
	home string
	// saveSpawned records the agent's process for a daemon that starts after a crash.
	saveSpawned func(proc.Process)
}

// Write implements driver.Host.
func (h *host) Write(more []byte) (int, error) { return h.log.Write(more) }

// Spawned implements driver.Host.
func (h *host) Spawned(process proc.Process) {
	h.placement.setProcess(process)
	h.Step(driver.Thinking)
	h.saveSpawned(process)
}

// Session implements driver.Host.
func (h *host) Session(id string) { h.workspace.SaveSession(id) }

// Used implements driver.Host.
func (h *host) Used(usage driver.Usage) {
	h.meter.add(usage)
	h.workspace.SaveCost(usage.SessionCost)
}

// Offer implements driver.Host.
func (h *host) Offer(tools []driver.Tool) { h.placement.setTools(tools) }

// Permit implements driver.Host.
func (h *host) Permit(ctx context.Context, step driver.Permission) error {
	err := h.permits.permit(ctx, step)
	if err != nil {
		h.recordRefusal(ctx, step, err)
	}
	return err
}

// Step implements driver.Host.
func (h *host) Step(step string) {
	h.log.printf("%s", step)
	h.transcript.markStep()
	h.progress.setStep(h.masker.known().Mask(step))
}

// Writing implements driver.Host.
func (h *host) Writing(more string) {
	h.transcript.addWords(more)
	if !h.request.quiet() {
		h.progress.addToDraft(more)
	}
}

// Said implements driver.Host.
func (h *host) Said(passage string) {
	passage = strings.TrimSpace(strings.ToValidUTF8(passage, "�"))
	if passage == "" {
		return
	}
	if h.request.answersInForm() {
		// A plan's check must still run, with the weak password of a test's database.
		h.transcript.addPassage(h.masker.known().MaskFile(passage))
		return
	}
	h.masker.learn(passage)
	h.transcript.addPassage(h.masker.mask(passage))
}

// Note implements driver.Host.
func (h *host) Note(sentence string) { h.transcript.addNote(sentence) }

// PostSaid implements driver.Host. Words that cannot be posted now, as when the
// agent has reached its rate, go out as the turn ends.
func (h *host) PostSaid() { h.postSaid(h.request.audience()) }

// postSaid posts the passages so far, and notifies some people of them.
func (h *host) postSaid(audience []room.Mention) {
	said := h.transcript.snapshot()
	if len(said.unposted) == 0 || h.request.answersInForm() {
		return
	}
	message, err := h.poster.postInterim(paragraphs(said.unposted), len(said.interim), audience)
	if err != nil {
		h.log.printf("Its words wait for the end of the turn: %v", err)
		return
	}
	h.transcript.markPosted(len(said.unposted), message)
	h.progress.clearDraft()
}

// Began implements driver.Host. A command that waited to be allowed begins again.
func (h *host) Began(id, line string) {
	h.masker.learn(line)
	whole := h.shortenCommand(h.masker.mask(line))
	shown, _, _ := strings.Cut(whole, "\n")
	h.progress.begin(command{id: id, line: shown, whole: whole})
	h.Step("Running " + shown)
}

// Printed implements driver.Host.
func (h *host) Printed(id, output string) { h.progress.setOutput(id, output) }

// Ended implements driver.Host.
func (h *host) Ended(id string, exit int) {
	ran, ended, ok := h.progress.end(id, exit)
	if !ok {
		return
	}
	entry := ended.entry()
	entry.Exit = exit
	h.record(entry)
	h.log.printf("%s", strings.TrimSpace(ran.String()+"\n"+text.Tail(ended.output, maxOutput)))
}

// AwaitCommands implements driver.Host.
func (h *host) AwaitCommands(ctx context.Context) { h.background.await(ctx, h.explainWaiting) }

// explainWaiting tells the thread, once in a turn, why the turn has not ended and what will end it.
func (h *host) explainWaiting() {
	var lines []string
	for _, c := range h.progress.snapshot().running {
		lines = append(lines, codeSpan(c.line))
	}
	if len(lines) == 0 || h.request.answersInForm() {
		return
	}
	words := "Still running: " + strings.Join(lines, ", ") + ". The agent reports when that ends, and its changes are shown then. " +
		"/stop ends it now."
	if err := h.poster.postWaiting(words); err != nil {
		h.log.printf("The thread was not told what it waits for: %v", err)
	}
}

// keepUnfinished keeps the words that a stop has cut short.
func (h *host) keepUnfinished() {
	words := string(h.transcript.snapshot().unfinished)
	// A key that was cut short is not known for one, so the last word goes.
	end := strings.LastIndexFunc(words, unicode.IsSpace)
	if end > 0 {
		h.Said(words[:end] + " …")
	}
}

// noteSilence keeps words such as "I will run the tests" from passing for the result, if the agent said no more.
func (h *host) noteSilence() {
	said := h.transcript.snapshot()
	if !said.silent || len(said.unposted)+len(said.interim) == 0 || h.request.answersInForm() {
		return
	}
	sentence := "The agent wrote nothing after its last step."
	ran, found := h.progress.lastRan()
	if found && ran.Exit > 0 {
		sentence += fmt.Sprintf(" Its last command, %s, failed with exit code %d.", codeSpan(ran.Command), ran.Exit)
	}
	h.Note(sentence)
}

// endCommands ends all that the turn still has running, and says so under its
// answer. earlier is the agent's process from before a restart of the daemon.
func (h *host) endCommands(earlier proc.Process) {
	detached := proc.Marked(h.request.token())
	// A sandbox's own programs may take a moment to end after its command, and the agent's after a daemon that was killed.
	own := []string{"bwrap", "socat"}
	if earlier.PID != 0 {
		own = append(own, h.request.agent())
	}
	programs := slices.DeleteFunc(proc.Names(detached), func(name string) bool { return slices.Contains(own, name) })
	proc.Kill(append(detached, earlier)...)

	running := h.progress.snapshot().running
	why := h.background.whyGaveUp()
	for _, c := range running {
		h.Ended(c.id, driver.Killed)
		sentence := "Ended " + codeSpan(c.line) + ", which was still running"
		if why != nil {
			sentence += ", as " + why.Error()
		}
		h.Note(sentence + ".")
	}
	if len(running) == 0 && len(programs) > 0 {
		h.Note("Ended what the turn left running: " + codeSpan(strings.Join(programs, ", ")) + ".")
	}
}

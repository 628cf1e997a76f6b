package agents

import (
	"cmp"
	"context"
	"errors"
	"path/filepath"
	"strings"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/worklog"
	"teamroom/internal/base/lazyregexp"
)

// This file is the part of a turn's host that records what the agent does.

// deniedByTeamroom stands in a log, in place of the owner's handle, for a step that one of teamroom's guards refused.
const deniedByTeamroom = "teamroom"

// Did implements driver.Watcher.
func (h *host) Did(action driver.Action) {
	h.log.printf("%s %s %s", action.Kind, action.Subject, action.Failure)
	entry := worklog.Entry{Began: time.Now(), Step: worklog.Step{
		Kind: action.Kind, Subject: h.shorten(action.Subject), Failed: action.Failure != "", Output: h.shorten(action.Failure),
	}}
	switch action.Kind {
	case driver.Read, driver.Edited:
		entry.Subject, entry.Brief = h.showPath(action.Subject)
	case driver.Subagent, driver.UsedTool:
		entry.Brief = withoutFolders(entry.Subject)
	case driver.Searched, driver.Denied:
		// Nobody is shown these subjects as steps, so in an own turn they are for the owner alone.
	}
	h.record(entry)
}

// ToDo implements driver.Watcher.
func (h *host) ToDo(list []driver.ToDoItem) {
	if !h.request.quiet() {
		h.progress.setToDo(list)
	}
}

// ContextUsed implements driver.Watcher.
func (h *host) ContextUsed(tokens, size int) { h.progress.setContext(tokens, size) }

// Limits implements driver.Watcher. Those of a key for lent turns are not the limits of the owner's account.
func (h *host) Limits(limits []driver.Limit) {
	if !h.permits.paidByLentKey() {
		h.progress.setLimits(limits)
	}
}

// record adds a step to the turn's log. The secrets in it are masked from then on, and in all earlier steps.
func (h *host) record(entry worklog.Entry) {
	h.masker.learn(entry.Subject)
	h.masker.learn(worklog.Plain(entry.Output))
	h.steps.Add(entry, h.masker.known())
}

// recordRefusal logs a step that was not permitted, unless that was only because the turn was ending.
func (h *host) recordRefusal(ctx context.Context, step driver.Permission, refused error) {
	entry := worklog.Entry{Began: time.Now(), Brief: step.Title, Step: worklog.Step{
		Kind: driver.Denied, Subject: step.Title, Failed: true, DeniedBy: h.permits.store.Me().Handle,
	}}
	denial, byOwner := errors.AsType[approval.Denial](refused)
	ending := context.Cause(ctx)
	switch {
	case byOwner:
		entry.Output = denial.Reason
	case errors.Is(ending, errTaskDeclined) || errors.Is(ending, errGoalDeclined):
	case ending != nil:
		return
	default:
		entry.DeniedBy = deniedByTeamroom
		entry.Output = h.shorten(refused.Error())
	}
	switch {
	case step.Title == driver.RunCommand:
		entry.Subject = h.shortenCommand(step.Detail)
	case len(step.Writes) > 0:
		path, brief := h.showPath(step.Writes[0])
		entry.Subject = "Edit " + path
		entry.Brief = "Edit " + brief
	case step.Host != "":
		entry.Subject = "Connect to " + step.Host
	}
	h.record(entry)
}

// entry returns a command as a step of the log.
func (c command) entry() worklog.Entry {
	step := worklog.Step{Kind: worklog.Ran, Subject: c.whole, Time: time.Since(c.since), Output: c.output}
	return worklog.Entry{Step: step, Brief: c.whole, Began: c.since}
}

// ownTurn reports whether the turn has the owner's whole machine, so that what it reads and prints is for them alone.
func (h *host) ownTurn() bool { return h.placement.get().kind == driver.Yours }

// shortenCommand writes the worktree as "." and the owner's home as "~".
func (h *host) shortenCommand(line string) string {
	line = strings.ReplaceAll(strings.TrimSpace(line), cmp.Or(h.placement.get().tree, "."), ".")
	return strings.ReplaceAll(line, cmp.Or(h.home, "~")+"/", "~/")
}

// shorten is shortenCommand for any other text. If everyone reads the turn's log, it names no folder outside the worktree.
func (h *host) shorten(words string) string {
	words = h.shortenCommand(words)
	if h.ownTurn() {
		return words
	}
	return withoutFolders(words)
}

// showPath returns a file's path as the turn's log has it, and as others than the owner may see it.
func (h *host) showPath(path string) (logged, public string) {
	inTree := strings.TrimPrefix(path, h.placement.get().tree+"/")
	if h.placement.get().tree != "" && filepath.IsLocal(inTree) && !strings.HasPrefix(inTree, "~") {
		inTree = filepath.Clean(inTree)
		return inTree, inTree
	}
	public = hiddenFolder + filepath.Base(path)
	if h.ownTurn() {
		return h.shortenCommand(path), public
	}
	return public, public
}

// hiddenFolder stands for the folder of a file that is outside the worktree.
const hiddenFolder = "…/"

// outerFolder matches the folder of a path that begins at the root, at the home or above the worktree.
var outerFolder = lazyregexp.New("(^|[\\s\"'`(=])(?:~|\\.\\.)?/(?:[^\\s\"'`]*/)?")

func withoutFolders(words string) string {
	return outerFolder.ReplaceAllString(words, "${1}"+hiddenFolder)
}

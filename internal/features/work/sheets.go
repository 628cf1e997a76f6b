package work

import (
	"fmt"
	"path"
	"slices"
	"strings"

	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxIndent is the deepest that a hand-off is indented in a trace.
const maxIndent = 6

func (d Deps) traceSheet(sheet *serve.Sheet, tx *store.Tx) error {
	sheet.Title = "Trace"
	message, err := caller.InThread(sheet.Request, tx, sheet.Of)
	if err != nil {
		return err
	}
	thread := api.Place{Space: message.Stream.Space, Thread: message.Root()}
	for _, turn := range d.traceRows(tx, message.Event) {
		indent := strings.Repeat("· ", min(turn.Depth, maxIndent))
		sheet.Rows = append(sheet.Rows, api.SheetRow{
			Label: indent + turn.Woke(),
			Value: rows.BriefTime(turn.Time),
			Text:  indent + turn.Took(),
			Do:    api.Go(thread, turn.Answer),
		})
		for _, line := range turn.Details() {
			sheet.Rows = append(sheet.Rows, api.SheetRow{Text: indent + line})
		}
	}
	sheet.NoteIfEmpty("No agent was asked in this thread.")
	return nil
}

func (d Deps) filesSheet(sheet *serve.Sheet) error {
	sheet.Title = "Files that the agent touched"
	work, err := d.findWork(sheet.Request, sheet.Of)
	if err != nil {
		return err
	}
	changes, err := touchedRows(sheet.Request.Context, work.Work)
	if err != nil {
		return err
	}
	thread := api.ThreadInput{ID: work.message.ID.String()}
	for _, change := range changes {
		if change.Held {
			sheet.Row("Release "+change.Path+"…", "held", api.Touched.Action(api.TouchedInput{ThreadInput: thread, Release: change.Path}))
			continue
		}
		sheet.Row(change.Path, fmt.Sprintf("+%d −%d", change.Added, change.Removed), api.Show(api.TouchedFileSheet, thread.ID+" "+change.Path))
	}
	sheet.NoteIfEmpty("The agent has changed no files.")
	return nil
}

// fileSheet offers the ways to see one file of a thread's work. Its Of is a message's id, a space and the file's path.
func fileSheet(sheet *serve.Sheet) error {
	id, name, _ := strings.Cut(sheet.Of, " ")
	thread := api.ThreadInput{ID: id}
	sheet.Title = name
	if strings.EqualFold(path.Ext(name), ".md") {
		sheet.Setter("Read it rendered", "", api.ShowFile.Action(api.ShowInput{ThreadInput: thread, Path: name}))
	}
	sheet.Setter("Read its source", "", api.ShowFile.Action(api.ShowInput{ThreadInput: thread, Path: name, Source: true}))
	sheet.Row("Open it in your editor", "", api.Shell.Action(api.ShellInput{ThreadInput: thread, Edit: name}))
	return nil
}

// addWorkOfMessage adds what can be done with the work to the sheet of an agent's answer that has a diff.
func addWorkOfMessage(sheet *serve.Sheet, tx *store.Tx) error {
	message, err := talk.Find(tx, sheet.Of)
	if err != nil {
		return err
	}
	row := rows.Message(tx, message)
	hasDiff := slices.ContainsFunc(row.Files, func(file api.File) bool { return file.Name == workspace.DiffFile })
	if !hasDiff || !row.ByAgent() {
		return nil
	}
	thread := api.ThreadInput{ID: sheet.Of}
	sheet.Row("See the diff", "", api.OpenReview(message.ID))
	if message.Device != tx.Device() {
		return nil
	}
	sheet.Row("See the files that it touched", "", api.Show(api.TouchedSheet, sheet.Of))
	sheet.Row("Open a shell in its worktree", "", api.Shell.Action(api.ShellInput{ThreadInput: thread}))
	sheet.Row("Open the agent's own screen there", "", api.Shell.Action(api.ShellInput{ThreadInput: thread, Agent: true}))
	sheet.Row("Land it", "", api.Land.Action(api.LandInput{ThreadInput: thread}))
	sheet.Row("Open a pull request", "", api.PullRequest.Action(api.PullRequestInput{ThreadInput: thread}))
	return nil
}

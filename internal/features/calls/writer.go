package calls

import (
	"errors"
	"slices"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/calls"
	"teamroom/calls/notes"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// scribePoll is how often a wait for a call's scribe looks whether that has run out.
const scribePoll = time.Second

// notesWriter reads a call's notes, and has an agent write them when they are due.
type notesWriter struct {
	store      *store.Store
	calls      *calls.Calls
	dispatcher notes.Dispatcher
	online     func() map[room.DeviceID]bool
}

// await waits for notes that are being written, and has them written if more was said than they know of.
func (w notesWriter) await(req *serve.Request, call calls.Call, wait notes.Wait) (api.Notes, error) {
	poll := time.AfterFunc(time.Hour, w.store.Changed().Fire)
	defer poll.Stop()

	var row api.Notes
	var whyOutdated error
	err := req.Watch(func() (done bool, err error) {
		var step notes.Step
		var writer string
		online := w.online()
		err = w.store.View(func(tx *store.Tx) error {
			var progress notes.Progress
			progress, writer = w.progress(tx, call, online)
			step = wait.Next(progress)
			row = w.row(tx, call)
			return nil
		})
		if err != nil {
			return false, err
		}
		switch step {
		case notes.Began:
			req.Hintf("%s is writing the notes…", writer)
		case notes.AwaitScribe:
			poll.Reset(scribePoll)
		case notes.AskForNotes:
			whyOutdated = w.ask(req, call)
		case notes.NotWritten:
			whyOutdated = errors.New("the notes were not written; the call's thread says why")
		case notes.AwaitWriter, notes.Ready:
		}
		return step == notes.Ready || whyOutdated != nil, nil
	})

	isEmpty := row.Summary == "" && len(row.Items) == 0
	switch {
	case err != nil:
		return row, err
	case isEmpty && whyOutdated != nil:
		return row, whyOutdated
	case isEmpty:
		return row, errors.New("that call has no notes, and this machine has no transcript to write them from")
	case whyOutdated != nil:
		req.Hintf("These are not up to date, as %v.", whyOutdated)
	}
	return row, nil
}

// ask has an agent write a call's notes. It leaves the request's own key unused, for what the command writes afterwards.
func (w notesWriter) ask(req *serve.Request, call calls.Call) error {
	key := req.Key + " notes " + call.ID.String()
	return w.store.Update(func(tx *store.Tx) error {
		_, err := w.calls.AskNotes(tx, call, key)
		return err
	})
}

// progress says how the writing of a call's notes stands, and names the agent that was asked last.
func (w notesWriter) progress(tx *store.Tx, call calls.Call, online map[room.DeviceID]bool) (progress notes.Progress, writer string) {
	progress.Settling = w.calls.Settling(tx, call)
	lines := calls.Transcript(tx, call)
	if len(lines) > 0 {
		progress.LastWords = time.UnixMilli(lines[len(lines)-1].Time)
	}
	turns := notesTurns(tx, call)
	if len(turns) == 0 {
		return progress, ""
	}
	newest := turns[len(turns)-1]
	progress.Newest = notes.Attempt{
		Task:     newest.Ask.ID,
		Asked:    newest.Ask.Said(),
		Running:  newest.Open() && (online[newest.Agent.Device] || newest.Agent.Device == tx.Device()),
		Answered: newest.Outcome == agents.Answered,
	}
	return progress, roster.NameOf(tx.Rules(), newest.Agent)
}

// notesTurns returns the turns that were to write a call's notes, oldest first.
func notesTurns(tx *store.Tx, call calls.Call) []agents.Turn {
	turns := agents.Turns(tx, room.Event{Header: call.Header()})
	return slices.DeleteFunc(turns, func(turn agents.Turn) bool { return turn.Task.Job != string(calls.NotesJob) })
}

// row returns a call's notes as they are now.
func (w notesWriter) row(tx *store.Tx, call calls.Call) api.Notes {
	written := notes.Of(tx, call.Space, call.Thread)
	row := api.Notes{Thread: call.Thread, Items: []api.ActionItem{}}
	for _, turn := range notesTurns(tx, call) {
		if turn.Ask.ID == written.Task {
			answer, _ := talk.Get(tx, turn.Said)
			row.Summary = text.Clean(notes.Summary(answer.Text))
		}
	}
	for _, item := range written.Items {
		row.Items = append(row.Items, api.ActionItem{
			Number:   item.Number,
			Text:     item.Text,
			Space:    spaces.Name(tx.Rules(), item.Space, tx.Me().ID),
			Why:      item.Why,
			After:    append([]int{}, written.After(item)...),
			DoneWhen: item.DoneWhen,
			State:    string(w.dispatcher.StateOf(tx, item)),
			To:       item.To,
			Request:  item.Message,
			About:    written.About(tx, item),
		})
	}
	return row
}

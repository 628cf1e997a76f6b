package agents

import (
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/workspace"
	"teamroom/room"
	"teamroom/room/store"
)

// WorkIn returns the work of this machine's agent that was asked last in a message's thread.
func (a *Agents) WorkIn(tx *store.Tx, message room.Event) (workspace.Work, error) {
	missing := errors.New("no agent has a branch in that thread")
	for _, asked := range slices.Backward(Turns(tx, message)) {
		req := &request{Turn: asked, job: a.jobs[asked.Task.Job]}
		if req.isolated() {
			continue
		}
		if asked.Agent.Device != tx.Device() {
			missing = fmt.Errorf("that work is on %s's machine; here, `diff` shows what it changes", tx.Rules().Handle(asked.Agent.Person))
			continue
		}
		if work, found := a.workspaces.Work(tx, req.workspaceSpec(), workThread{store: a.store, request: req}); found {
			return work, nil
		}
	}
	return workspace.Work{}, missing
}

// workThread is the workspace.Thread of the last request to some work.
type workThread struct {
	store   *store.Store
	request *request
}

// Notice implements workspace.Thread.
func (w workThread) Notice(key, words string) error {
	return w.store.Update(func(tx *store.Tx) error {
		_, err := Notice(tx, w.request.Ask.Event, w.request.writeKey(key), room.Message{Text: words})
		return err
	})
}

// RecordLanding implements workspace.Thread.
func (w workThread) RecordLanding() error {
	_, err := w.store.Write(landed.Draft(w.request.Header(), struct{}{}))
	return err
}

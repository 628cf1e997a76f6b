package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"

	"teamroom/agents/workspace"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

func (h Hooks) newestIn(tx *store.Tx, thread talk.Where) workspace.Newest {
	if h.Newest == nil {
		return workspace.Newest{}
	}
	return h.Newest(tx, thread)
}

// WorkIn returns the work of this machine's agent that was asked last in a message's thread, or else the owner's checkout there.
func (a *Agents) WorkIn(tx *store.Tx, message room.Event) (workspace.Work, error) {
	if all := a.AllWorkIn(tx, message); len(all) > 0 {
		return all[0], nil
	}
	for _, asked := range Turns(tx, message) {
		if asked.Agent.Device != tx.Device() && a.inConversation(asked) {
			return workspace.Work{}, fmt.Errorf("that work is on %s's machine; here, `diff` shows what it changes, and `checkout` gives you a copy",
				tx.Rules().Handle(asked.Agent.Person))
		}
	}
	return workspace.Work{}, errors.New("no agent has a branch in that thread")
}

// AllWorkIn returns this machine's trees of a message's thread: its agents', the last asked first, and then the owner's checkout.
func (a *Agents) AllWorkIn(tx *store.Tx, message room.Event) []workspace.Work {
	var all []workspace.Work
	seen := map[string]bool{}
	for _, asked := range slices.Backward(Turns(tx, message)) {
		req := &request{Turn: asked, job: a.jobs[asked.Task.Job]}
		if req.isolated() || asked.Agent.Device != tx.Device() || seen[req.agent()] {
			continue
		}
		seen[req.agent()] = true
		if work, found := a.workspaces.Work(tx, req.workspaceSpec(), workThread{store: a.store, request: req}); found {
			all = append(all, work)
		}
	}
	if work, found := a.workspaces.Work(tx, workspace.Spec{Ask: message}, checkoutThread{}); found {
		all = append(all, work)
	}
	return all
}

// Checkout makes the owner's own tree of the newest work in a message's thread, or brings that up to date.
// Its branch is named after a title.
func (a *Agents) Checkout(ctx context.Context, message room.Event, title string) (workspace.Work, error) {
	need, err := store.Read(a.store, func(tx *store.Tx) workspace.Need {
		return workspace.Need{Folder: workspace.Folder(tx, message.Stream.Space), Title: title, Newest: a.newestIn(tx, threadOf(message))}
	})
	switch {
	case err != nil:
		return workspace.Work{}, err
	case need.Newest.Work == "":
		return workspace.Work{}, ErrNoChange
	case need.Folder == "":
		return workspace.Work{}, errors.New("this machine does not have the project; link your checkout of it with `teamroom space add`")
	}
	return a.workspaces.Checkout(ctx, message, need, checkoutThread{})
}

// checkoutThread is the workspace.Thread of a checkout. It has had no turn, so there is nothing to tell about one.
type checkoutThread struct{}

func (checkoutThread) Notice(string, string) error { return nil }
func (checkoutThread) RecordLanding() error        { return nil }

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

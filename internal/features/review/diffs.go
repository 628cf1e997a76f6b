package review

import (
	"errors"
	"slices"

	"teamroom/agents"
	"teamroom/agents/work"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

var errNoDiff = errors.New("the message that had that diff is deleted, has not arrived, or the diff was too large to attach")

// subject is the work that a caller means by an id.
type subject struct {
	thread talk.Where
	review work.Review
	// shown has the diff that the id stands for: its own message's, or else the newest. newest has that.
	shown, newest room.ID
	atWork        bool
}

func (d Deps) findSubject(req *serve.Request, id string) (found subject, err error) {
	err = d.Store.View(func(tx *store.Tx) error {
		message, err := caller.InThread(req, tx, id)
		if err != nil {
			return err
		}
		found = subjectOf(tx, message)
		return nil
	})
	switch {
	case err == nil && found.shown.IsZero() && found.atWork:
		err = errors.New("an agent is still at work in that thread; its changes are shown once its turn ends, or you stop it")
	case err == nil && found.shown.IsZero():
		err = agents.ErrNoChange
	}
	return found, err
}

func subjectOf(tx *store.Tx, message talk.Message) subject {
	found := subject{thread: threadOf(message), atWork: len(agents.Unfinished(tx, message.Event)) > 0}
	found.review = work.ReviewOf(tx, found.thread)
	revision, _ := found.review.Newest()
	carrier, _ := talk.Get(tx, revision.Message)
	nearest, _ := agents.FindDiff(tx, message)
	found.newest = revision.Message
	if diffIndex(carrier) < 0 {
		// A goal that is under way has only the diffs of its steps.
		found.newest = nearest.Message.ID
	}
	found.shown = found.newest
	if nearest.Message.ID == message.ID {
		found.shown = message.ID
	}
	return found
}

func diffIndex(message talk.Message) int {
	return slices.IndexFunc(message.Files, func(file room.File) bool { return file.Name == workspace.DiffFile })
}

// lastTurn returns what the newest turn that changed something did.
func (s subject) lastTurn() (api.Scope, error) {
	revision, found := s.review.LastTurn()
	if !found {
		return api.Scope{}, errors.New("no turn's changes are on that branch")
	}
	return api.Scope{From: s.review.Preceding(revision), To: revision.Message}, nil
}

// diffs reads those of one thread for one request, each once.
type diffs struct {
	Deps
	req    *serve.Request
	thread talk.Where
	parsed map[room.ID][]diff.File
}

func (d Deps) diffsOf(req *serve.Request, thread talk.Where) diffs {
	return diffs{Deps: d, req: req, thread: thread, parsed: map[room.ID][]diff.File{}}
}

// text fetches the diff that one of the thread's messages has.
func (d diffs) text(id room.ID) (string, error) {
	message, err := store.Read(d.Store, func(tx *store.Tx) talk.Message {
		message, _ := talk.Get(tx, id)
		return message
	})
	if err != nil {
		return "", err
	}
	index := diffIndex(message)
	if index < 0 || threadOf(message) != d.thread || message.Files[index].Size > 2*workspace.MaxAttachedSize {
		return "", errNoDiff
	}
	return d.Attachments.ReadText(d.req, message, index)
}

func (d diffs) files(id room.ID) ([]diff.File, error) {
	if files, known := d.parsed[id]; known {
		return files, nil
	}
	text, err := d.text(id)
	if err != nil {
		return nil, err
	}
	files, err := diff.Parse(text)
	if err == nil {
		d.parsed[id] = files
	}
	return files, err
}

// patch returns what changed in a scope.
func (d diffs) patch(scope api.Scope) (string, error) {
	if scope.From.IsZero() {
		return d.text(scope.To)
	}
	earlier, err := d.files(scope.From)
	if err != nil {
		return "", err
	}
	later, err := d.files(scope.To)
	if err != nil {
		return "", err
	}
	return diff.Format(diff.Between(earlier, later)), nil
}

func (d Deps) diff(req *serve.Request, in api.DiffInput) (api.Patch, error) {
	found, err := d.findSubject(req, in.ID)
	if err != nil {
		return api.Patch{}, err
	}
	scope := api.Scope{To: found.shown}
	if in.Last {
		scope, err = found.lastTurn()
	}
	if err != nil {
		return api.Patch{}, err
	}
	if found.atWork {
		req.Hint("An agent is at work in that thread. This lacks what it has changed since this answer.")
	}
	text, err := d.diffsOf(req, found.thread).patch(scope)
	return api.Patch{Text: text, Message: scope.To, Last: in.Last}, err
}

package agents

import (
	"context"
	"errors"
	"io/fs"
	"os"

	"teamroom/agents/worklog"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// ownersLogs holds the file of each own turn's whole log, by the id of the turn's last message.
var ownersLogs = store.NewTable[room.File]("agents.logs")

// ownersLogFollower removes an own turn's whole log when its message is deleted.
func (a *Agents) ownersLogFollower() store.Follower {
	return store.Follower{
		Name:  "agents.logs",
		Wants: func(c store.Change) bool { return c.Op == store.Erased && c.Kind == room.Said.Kind() && c.Agent != "" },
		Act: func(tx *store.Tx, c store.Change) error {
			file, found := ownersLogs.Get(tx, c.ID[:])
			if found {
				// The file goes before the commit, as removing it twice is harmless.
				a.files.Remove(tx.Device(), file)
				ownersLogs.Delete(tx, c.ID[:])
			}
			return nil
		},
	}
}

// StepsSoFar returns the log of a turn that runs on this machine. It reports false for any other turn.
func (a *Agents) StepsSoFar(turn Turn) (worklog.Log, bool) {
	for _, t := range a.running() {
		if t.request.Ask.ID != turn.Ask.ID || t.request.Agent != turn.Agent {
			continue
		}
		var running []worklog.Entry
		for _, command := range t.progress.snapshot().running {
			entry := command.entry()
			entry.Running = true
			running = append(running, entry)
		}
		return t.host.steps.Whole(t.masker.known(), running...), true
	}
	return worklog.Log{}, false
}

// Steps returns as much of the log of a turn's last message as this machine may have, and fetches that if it must.
// The log is empty if the message has none.
func (a *Agents) Steps(ctx context.Context, message talk.Message) (worklog.Log, error) {
	whole, err := a.readOwnersLog(message)
	if err == nil {
		return worklog.Decode(whole)
	}
	if !errors.Is(err, fs.ErrNotExist) {
		return worklog.Log{}, err
	}
	if message.LogFile == nil {
		return worklog.Log{}, nil
	}
	if message.LogFile.Size > worklog.MaxFileSize {
		return worklog.Log{}, errors.New("it is larger than any turn's log")
	}
	path, err := a.files.Fetch(ctx, message.WithLogFile(), len(message.Files), func(int64) {})
	if err != nil {
		return worklog.Log{}, err
	}
	shared, err := os.ReadFile(path)
	if err != nil {
		return worklog.Log{}, err
	}
	return worklog.Decode(shared)
}

// readOwnersLog fails with fs.ErrNotExist unless the message ends an own turn of this machine. No backup has such a log.
func (a *Agents) readOwnersLog(message talk.Message) ([]byte, error) {
	var file room.File
	err := a.store.View(func(tx *store.Tx) error {
		var found bool
		file, found = ownersLogs.Get(tx, message.ID[:])
		if !found {
			return fs.ErrNotExist
		}
		return nil
	})
	if err != nil {
		return nil, err
	}
	return os.ReadFile(a.files.Path(a.store.Device(), file))
}

package agents

import (
	"bytes"
	"cmp"
	"errors"
	"slices"
	"time"

	"teamroom/agents/worklog"
	"teamroom/room"
	"teamroom/room/store"
)

// conclusion is what a turn that has ended leaves for its last message: its summary and its log.
type conclusion struct {
	// summary is nil if the turn never began.
	summary *room.TurnSummary
	// sharedLog is a file of the message. ownersLog is the whole log of an own turn, which no
	// event names, so that no other machine can ask for it. Each is nil if there is none.
	sharedLog, ownersLog *room.File
}

// conclude sums the turn up and writes its log. It is called once nothing of the turn runs, and all of its secrets are known.
func (t *turn) conclude(end Ending) conclusion {
	if !t.begun {
		return conclusion{}
	}
	summary := &room.TurnSummary{
		Model: cmp.Or(end.Model, t.request.chosen.Model), Effort: end.Effort, Time: time.Since(t.progress.snapshot().began),
		Steps: t.host.steps.Counts(), LimitResets: end.LimitResets,
	}
	concluded := conclusion{summary: summary}
	if summary.Steps == (room.StepCounts{}) {
		return concluded
	}
	secrets := t.masker.known()
	shared := t.host.steps.Whole(secrets)
	var ownersErr, sharedErr error
	if t.host.ownTurn() {
		concluded.ownersLog, ownersErr = t.writeLog(shared)
		shared = t.host.steps.Withheld(secrets)
	}
	concluded.sharedLog, sharedErr = t.writeLog(shared)
	if err := errors.Join(ownersErr, sharedErr); err != nil {
		t.daemonLog.Warn("cannot save a turn's log", "why", err)
	}
	summary.HasLog = concluded.sharedLog != nil
	return concluded
}

func (t *turn) writeLog(log worklog.Log) (*room.File, error) {
	content, err := worklog.Encode(log)
	if err != nil {
		return nil, err
	}
	file, err := t.poster.files.Add(t.store.Device(), worklog.FileName, bytes.NewReader(content))
	if err != nil {
		return nil, err
	}
	return &file, nil
}

// addTo returns the turn's last message with the summary, and with the log as its last file.
func (c conclusion) addTo(message room.Message) room.Message {
	message.Summary = c.summary
	if c.sharedLog != nil {
		message.Files = append(slices.Clip(message.Files), *c.sharedLog)
	}
	return message
}

// saveConclusion ties the owner's log to the turn's last message. If the turn has none, its logs are removed.
func (t *turn) saveConclusion(tx *store.Tx, said room.ID) {
	if !said.IsZero() {
		if t.conclusion.ownersLog != nil {
			ownersLogs.Put(tx, said[:], *t.conclusion.ownersLog)
		}
		return
	}
	for _, file := range []*room.File{t.conclusion.sharedLog, t.conclusion.ownersLog} {
		if file != nil {
			tx.After(func() { t.poster.files.Remove(t.store.Device(), *file) })
		}
	}
}

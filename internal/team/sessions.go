package team

import (
	"context"
	"fmt"
	"path/filepath"
	"sync"

	"teamroom/agents"
	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/agents/jobs"
	"teamroom/agents/ledger"
	"teamroom/agents/sessions"
	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// wokenJob takes up a turn's conversation again when a command that it asked for has ended.
const wokenJob = "run.ended"

// wireSessions gives a team its ledger, its shared sessions and its long commands.
func (t *Team) wireSessions(s Shared) {
	t.Ledger = &ledger.Ledger{Store: t.Store, Net: t.Mesh, Folder: workspace.Folder}
	t.Agents.BeforeEdit.Add("ledger", func(in *agents.RunningTurn, paths []string, change string) string {
		news, err := ReaderIn(in).Before(t.Store, EditOf(in.Tree, paths, change))
		if err != nil {
			t.log.Warn("an edit goes ahead without the ledger's news", "why", err)
		}
		return news
	})
	t.Sharing = &sessions.Sharing{Local: s.Sessions, Store: t.Store, Net: t.Mesh, SpacesAt: t.SpacesAt, Consent: func(ctx context.Context, by room.PersonID, to sessions.Session, words string) error {
		where, err := t.Access.CardPlace(to.Dir)
		if err != nil {
			return err
		}
		return t.Agents.Approvals.Ask(ctx, approval.Approval{
			Permission: driver.Permission{Tool: "your session " + sessions.Short(to.ID), Title: "Steer your coding session", Detail: words},
			Agent:      to.Agent, Where: where, Asker: by,
			Note: fmt.Sprintf("It goes into %q, in %s, marked as theirs. That agent has all your rights. This lapses after 15 minutes.", text.Clip(to.Title, 40), to.Folder),
		})
	}}
	t.Jobs = &jobs.Jobs{Log: t.log, Store: t.Store, Folder: filepath.Join(s.Home, "runs"), Tell: func(ctx context.Context, j jobs.Job) { t.tellEnded(ctx, s, j) }}
	t.Agents.RegisterJob(wokenJob, agents.Job{Kind: driver.Yours, Aimed: true, Brief: func(tx *store.Tx, turn agents.Turn) string {
		j, _ := jobs.Get(tx, turn.Task.Why)
		if j.Turn.Message != turn.Origin() || turn.Ask.Device != tx.Device() {
			return "There is nothing more to do."
		}
		return fmt.Sprintf("You have begun on that. %s\nThe end of its output, quoted: %q", j.Report(), j.Tail())
	}})
}

// ReaderIn is a turn as the ledger's reader.
func ReaderIn(in *agents.RunningTurn) ledger.Reader {
	return ledger.Reader{Space: in.Ask.Stream.Space, Person: in.Asker, Session: in.Session}
}

// EditOf names those of some files that are in a work tree from its root.
func EditOf(root string, paths []string, change string) ledger.Edit {
	edit := ledger.Edit{Text: change}
	for _, path := range paths {
		if file, err := filepath.Rel(root, path); err == nil && filepath.IsLocal(file) {
			edit.Files = append(edit.Files, file)
		}
	}
	return edit
}

// SpacesAt returns the spaces whose checkout or worktree holds a directory. If the store cannot be read, none does.
func (t *Team) SpacesAt(dir string) []room.SpaceID {
	spaces, err := store.Read(t.Store, func(tx *store.Tx) []room.SpaceID { return t.Agents.Projects.SpacesAt(tx, dir) })
	if err != nil {
		t.log.Warn("cannot read the spaces' folders", "why", err)
	}
	return spaces
}

// tellEnded tells a job's agent, or the owner if it has none or that cannot be told.
func (t *Team) tellEnded(ctx context.Context, s Shared, j jobs.Job) {
	var once sync.Once
	notifyOwner := func(why error) {
		once.Do(func() {
			words := fmt.Sprintf("%s %s. %s", text.Clip(j.Line(), 60), j.Outcome(), j.Wake)
			if why != nil {
				words += fmt.Sprintf(" Its agent has not been told: %v.", why)
			}
			if err := t.Tell(words, "ended "+j.ID); err != nil {
				t.log.Error("cannot tell that a command has ended", "why", err)
			}
		})
	}
	var err error
	switch {
	case j.Turn.Agent != "":
		err = t.Store.Update(func(tx *store.Tx) error {
			message, _ := tx.Event(j.Turn.Message)
			task := agents.Task{To: room.Mention{Person: tx.Me().ID, Agent: j.Turn.Agent, Device: tx.Device()}, Job: wokenJob, Why: j.ID}
			_, err := agents.Assign(tx, message.Event, task, "woken "+j.ID)
			return err
		})
	case j.Session != "":
		err = s.Sessions.Deliver(ctx, j.Session, j.Report(), true, func(why error) {
			if why != nil {
				notifyOwner(fmt.Errorf("%w; it will be with your next prompt", why))
			}
		})
	default:
		notifyOwner(nil)
	}
	if err != nil && ctx.Err() == nil {
		notifyOwner(err)
	}
}

// Package ledger has the commands by which a team settles things about its code: pieces of work with their plans and
// contracts (work.go), announcements (announce.go), and the brief that agents read (read.go). Before an agent's edit it gives
// the news that concerns those files (edits.go). The rules are in agents/ledger.
package ledger

import (
	"cmp"
	"log/slog"
	"os"
	"path/filepath"
	"slices"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/agents/sessions"
	"teamroom/agents/workspace"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

// Deps is what the feature uses.
type Deps struct {
	Store    *store.Store
	Ledger   *ledger.Ledger
	Agents   *agents.Agents
	Places   caller.Places
	Access   caller.Access
	Sessions *sessions.Local
	// AllTeams lists the teams on this machine, as a file that is edited by hand may be in a space of any.
	AllTeams func() []Team
	// CheckEdit says why no agent may change one of some files, if that is so.
	CheckEdit func(paths []string) error
	Log       *slog.Logger
}

// Team is what the feature needs of each team on this machine.
type Team struct {
	Store    *store.Store
	Projects *workspace.Projects
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.StartWork, d.startWork)
	serve.Do(r, api.PlanWork, d.planWork)
	serve.Do(r, api.Ratify, d.ratify)
	serve.Do(r, api.FinishWork, d.finishWork)
	serve.One(r, api.Announce, d.announce)
	serve.One(r, api.Heartbeat, d.heartbeat)
	serve.One(r, api.Brief, d.brief)
	serve.One(r, api.Assignment, d.assignment)
	serve.List(r, api.CatchUp, d.catchUp)
	serve.List(r, api.Ledger, d.listOrMirror)
	serve.One(r, api.PreEdit, d.beforeEdit)
	d.Agents.BeforeEdit.Add("ledger", d.beforeTurnsEdit)

	r.Menu(api.SpaceSheet).AddAt(90, "brief", func(sheet *serve.Sheet) error {
		sheet.Row("Brief", "open work and decisions", api.Brief.Action(api.InSpace{Space: sheet.Of}))
		return nil
	})
	r.Status.AddAt(40, "decisions", d.reportDecisions)
	r.OnlineWorkers.Add("the ledger's mirrors", d.Ledger.KeepMirrors)
	r.AddOnlineFollower(ledger.Follower(agents.Speaker))
}

// reader returns the caller as a reader of the space with a name, or with the empty name of its own.
func (d Deps) reader(req *serve.Request, tx *store.Tx, space string) (ledger.Reader, error) {
	where, err := d.Access.Where(req, tx, api.Where{Space: space})
	if err != nil {
		return ledger.Reader{}, err
	}
	if turn := caller.Turn(req); turn != nil {
		reader := turnReader(turn)
		reader.Space = where.Space
		return reader, nil
	}
	session := cmp.Or(caller.Session(req, d.Sessions), caller.Agent(req))
	return ledger.Reader{Space: where.Space, Person: tx.Me().ID, Session: session}, nil
}

// turnReader returns a turn as a reader of its own space. It works for whoever asked.
func turnReader(turn *agents.RunningTurn) ledger.Reader {
	return ledger.Reader{Space: turn.Ask.Stream.Space, Person: turn.Asker, Session: turn.Session}
}

// readGlobs reads globs for the repository that the caller is in. One that is found only from their folder is taken from there.
func readGlobs(req *serve.Request, typed ...string) ([]string, error) {
	root, _ := git.Checkout(req.Dir)
	globs := slices.Clone(typed)
	for i, glob := range typed {
		folder := ledger.FolderOf(glob)
		if root != "" && !exists(filepath.Join(root, folder)) && exists(req.Path(folder)) {
			globs[i] = req.Path(glob)
		}
	}
	return ledger.Globs(root, globs...)
}

func exists(path string) bool {
	_, err := os.Lstat(path)
	return err == nil
}

package ledger

import (
	"strings"

	"teamroom/agents"
	"teamroom/agents/ledger"
	"teamroom/internal/api"
	"teamroom/internal/base/git"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/store"
)

// maxPlacedFiles is for how many of an edit's files the spaces are looked up.
const maxPlacedFiles = 200

// beforeEdit answers an agent's pre-edit hook with why the edit is denied, or with "" to let it pass.
func (d Deps) beforeEdit(req *serve.Request, edit api.EditHook) (string, error) {
	if len(edit.Paths) == 0 {
		return "", nil
	}
	if refusal := d.CheckEdit(edit.Paths); refusal != nil {
		return refusal.Error(), nil //nolint:nilerr // the refusal is the hook's answer
	}
	for i, path := range edit.Paths {
		edit.Paths[i] = git.Real(path)
	}
	if turn := caller.Turn(req); turn != nil {
		return turnReader(turn).Before(d.Store, ledger.EditIn(turn.Tree, edit.Paths, edit.Text))
	}

	// The news of every team goes together, so that one denial has it all.
	var news []string
	for _, team := range d.AllTeams() {
		news = append(news, d.newsInTeam(team, req.Session, edit)...)
	}
	return strings.Join(news, "\n\n"), nil
}

// beforeTurnsEdit gives the news to a turn that asks before each edit, and so runs no hook.
func (d Deps) beforeTurnsEdit(turn *agents.RunningTurn, paths []string, change string) string {
	return d.newsOrNothing(d.Store, turnReader(turn), ledger.EditIn(turn.Tree, paths, change))
}

// newsInTeam returns a coding session's news from each of a team's spaces that holds a file of an edit.
func (d Deps) newsInTeam(team Team, session string, edit api.EditHook) []string {
	var news []string
	asked := map[room.SpaceID]bool{}
	for _, path := range edit.Paths[:min(len(edit.Paths), maxPlacedFiles)] {
		// One team that cannot be read must not hide the news of the others.
		holding := store.ReadOr(team.Store, nil, func(tx *store.Tx) []room.SpaceID { return team.Projects.SpacesAt(tx, path) })
		for _, space := range holding {
			if asked[space] {
				continue
			}
			asked[space] = true
			root, _ := git.Checkout(path)
			reader := ledger.Reader{Space: space, Person: team.Store.Me().ID, Session: session}
			if more := d.newsOrNothing(team.Store, reader, ledger.EditIn(root, edit.Paths, edit.Text)); more != "" {
				news = append(news, more)
			}
		}
	}
	return news
}

// newsOrNothing returns a reader's news about an edit. If the store fails it logs that, and the edit goes ahead.
func (d Deps) newsOrNothing(st *store.Store, reader ledger.Reader, edit ledger.Edit) string {
	news, err := reader.Before(st, edit)
	if err != nil {
		d.Log.Warn("an edit goes ahead without the ledger's news", "why", err)
	}
	return news
}

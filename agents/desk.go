package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/git"
	"teamroom/room"
	"teamroom/room/store"
)

// desk is what one agent keeps for one thread, so that a follow-up goes on
// where the last turn left off.
type desk struct {
	Tree worktree.Tree // zero until the agent has worked in the project
	// Shared says that the tree holds work that someone else asked for. It
	// makes the owner's own turns there lent ones too.
	Shared bool

	// Session was begun under Kind, and has been told the thread up to the
	// request Told.
	Session string
	Kind    driver.Kind
	Told    store.Seq
	Cost    float64 // of the session so far

	// Furnished is the folder of the tree that has had its files and set-up.
	Furnished string
}

const (
	desks store.Table[desk] = store.Bound + "agents.desks"
	// folders holds this machine's checkout for each space. Paths are never sent.
	folders store.Table[string] = "agents.folders"
)

// Folder returns this machine's checkout for a space, or "".
func Folder(tx *store.Tx, space room.SpaceID) string {
	folder, _ := folders.Get(tx, space[:])
	return folder
}

// SetFolder names this machine's checkout for a space.
func SetFolder(tx *store.Tx, space room.SpaceID, folder string) { folders.Put(tx, space[:], folder) }

// trees returns where the worktrees of a space are made.
func (a *Agents) trees(space room.SpaceID) string { return filepath.Join(a.dir, space.Short()) }

// SpaceAt returns the space whose folder or worktree holds a directory. Of
// nested folders, the innermost wins.
func (a *Agents) SpaceAt(tx *store.Tx, dir string) (found room.SpaceID) {
	longest := 0
	for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
		for _, folder := range []string{Folder(tx, space.ID), a.trees(space.ID)} {
			if len(folder) > longest && within(folder, dir) {
				found, longest = space.ID, len(folder)
			}
		}
	}
	return found
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// desk is the key of the turn's desk.
func (t *turn) desk() string {
	return t.ask.Stream.Space.String() + t.ask.Root().String() + t.request.Agent
}

// dir is where the agent runs: its tree, or else a folder that stays empty.
func (t *turn) dir(at desk) string {
	if at.Kind == driver.AnswersOnly {
		return filepath.Join(t.agents.dir, "empty")
	}
	return at.Tree.Dir
}

// prepare decides the kind of the turn, and gets its tree ready.
func (t *turn) prepare(ctx context.Context) (at desk, err error) {
	var folder string
	var mine bool
	if err := t.agents.store.View(func(tx *store.Tx) error {
		at, _ = desks.Get(tx, []byte(t.desk()))
		// What an agent handed over was not typed by the owner, whoever approved it.
		mine = t.ask.Person == tx.Me().ID && t.ask.Target.IsZero()
		if !tx.Rules().Restraint(tx.Me().ID, t.request.Agent).AnswersOnly() {
			folder = Folder(tx, t.ask.Stream.Space)
		}
		return nil
	}); err != nil {
		return desk{}, err
	}
	was := at
	at.Kind = driver.AnswersOnly
	if folder == "" {
		err = os.MkdirAll(t.dir(at), 0o700)
	} else {
		// Half a checkout would be taken for the agent's work, so a stop waits.
		at, err = t.openTree(context.WithoutCancel(ctx), at, folder, mine)
	}
	if err != nil {
		return desk{}, err
	}
	if at.Kind != was.Kind || at.Tree != was.Tree {
		at.Session = ""
	}
	return at, t.agents.store.Update(func(tx *store.Tx) error {
		desks.Put(tx, []byte(t.desk()), at)
		return nil
	})
}

func (t *turn) openTree(ctx context.Context, at desk, folder string, mine bool) (desk, error) {
	g := t.agents.machine.git
	project, err := g.Discover(ctx, folder)
	switch {
	case errors.Is(err, git.ErrMissing):
		return desk{}, driver.Failure("its owner's machine has no git")
	case err != nil:
		return desk{}, driver.Failure("its owner's folder for this space is no longer a git repository with a commit; they can name another with `teamroom space add`")
	case at.Tree.Project != project:
		at.Shared = false
		at.Tree, err = worktree.Create(ctx, g, project, t.agents.trees(t.ask.Stream.Space), t.branch())
	default:
		if _, gone := os.Stat(at.Tree.Dir); gone != nil {
			at.Furnished = ""
		}
		at.Tree, err = at.Tree.Reopen(ctx, g)
		// The owner's turns may have left secrets in the tree's ignored files.
		if err == nil && !mine && !at.Shared {
			at.Tree, err = at.Tree.Afresh(ctx, g)
		}
	}
	if err != nil {
		return desk{}, fmt.Errorf("%w: %w", driver.Failure("git could not make its worktree; its owner's daemon.log says why"), err)
	}
	at.Shared, at.Kind = at.Shared || !mine, driver.Yours
	if at.Shared {
		at.Kind = driver.Lent
	}
	return at, nil
}

var notWords = regexp.MustCompile(`@\S+|[^a-z0-9@]+|@`)

// branch names the thread's branch after the first words of the request.
func (t *turn) branch() string {
	message, _ := room.Said.Read(t.ask)
	name := ""
	for word := range strings.FieldsSeq(notWords.ReplaceAllString(strings.ToLower(message.Text), " ")) {
		if len(name)+len(word) > 28 {
			break
		}
		name += word + "-"
	}
	return "teamroom/" + t.request.Agent + "/" + name + t.ask.Root().Short()[:6]
}

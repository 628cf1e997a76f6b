package agents

import (
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/worktree"
	"teamroom/internal/base/git"
	"teamroom/room"
	"teamroom/room/store"
)

// desk is what one agent keeps for one thread, so that a follow-up goes on
// where the last turn left off.
type desk struct {
	Tree worktree.Tree // zero until the agent has worked in the project
	// Making is set from just before a tree is made until it is saved as Tree.
	Making worktree.Planned
	// Shared says that the tree holds work that someone else asked for. It
	// makes the owner's own turns there lent ones too.
	Shared bool

	// Session was begun under Kind, and has been told the thread up to the
	// request Told.
	Session string
	Kind    driver.Kind
	// Engine is the driver that has the session, and Own what it was told of the owner's own files.
	Engine, Own string
	Told        store.Seq
	Cost        float64 // of the session so far

	// Furnished is the folder of the tree that has had its files and set-up.
	Furnished string
	// Given is what that left in the tree, and Before what was loose there as the last turn began.
	Given, Before worktree.Loose
	// Since is the branch's commit as the last turn began.
	Since string
	// Uncommitted is the entries of Loose for new files that a turn made and could not commit.
	// The next commit takes them for work, and not for the owner's own files.
	Uncommitted []string
	// Checked is the newest commit that is known to bring no secret, and Held the files that were kept out of it for theirs.
	Checked string
	Held    []string
	// Part is the space's folder within the project, if it is not all of it.
	Part string
	// Used is when a turn last began, and Key where the desk is kept.
	Used time.Time
	Key  string
}

var (
	desks = store.NewTable[desk](store.Bound + "agents.desks")
	// folders holds this machine's checkout for each space. Paths are never sent.
	folders = store.NewTable[string]("agents.folders")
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

// SpaceAt returns the first of SpacesAt, if there is one.
func (a *Agents) SpaceAt(tx *store.Tx, dir string) room.SpaceID {
	return append(a.SpacesAt(tx, dir), room.SpaceID{})[0]
}

// SpacesAt returns the spaces whose folder or worktree holds a directory, the innermost first.
func (a *Agents) SpacesAt(tx *store.Tx, dir string) (found []room.SpaceID) {
	root, common := git.Checkout(dir)
	length, inTree := map[room.SpaceID]int{}, within(a.dir, dir)
	for _, space := range tx.Rules().SpacesOf(tx.Me().ID) {
		folder := Folder(tx, space.ID)
		if inTree && within(a.trees(space.ID), dir) {
			return []room.SpaceID{space.ID}
		} else if folder == "" {
			continue
		}
		// In a worktree of the owner's own making, the folder is at the same place.
		if top, shared := git.Checkout(folder); shared == common && common != "" {
			folder = root + folder[len(top):]
		}
		if within(folder, dir) {
			found, length[space.ID] = append(found, space.ID), len(folder)
		}
	}
	slices.SortStableFunc(found, func(x, y room.SpaceID) int { return length[y] - length[x] })
	return found
}

func within(folder, path string) bool {
	rel, err := filepath.Rel(folder, path)
	return err == nil && filepath.IsLocal(rel)
}

// apart reports whether the turn has a conversation and a tree for itself alone.
func (t *turn) apart() bool { return t.job.Kind != driver.Yours }

// desk is the key of the turn's desk.
func (t *turn) desk() string {
	if t.apart() {
		return t.Ask.ID.String()
	}
	return t.Ask.Stream.Space.String() + t.Ask.Root().String() + t.request.Agent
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
	var folder, branch string
	if err := t.agents.store.View(func(tx *store.Tx) error {
		at, _ = desks.Get(tx, []byte(t.desk()))
		held := func(agent string) bool { return tx.Rules().Restraint(tx.Me().ID, agent).AnswersOnly() }
		if branch = t.branch(t.Words(tx)); t.job.Kind != driver.AnswersOnly && t.part.Job.Kind != driver.AnswersOnly && !held(t.request.Agent) && !held(t.part.Driver.Name()) {
			folder = Folder(tx, t.Ask.Stream.Space)
		}
		return nil
	}); err != nil {
		return desk{}, err
	}
	was := at
	at.Kind = driver.AnswersOnly
	switch {
	case folder == "" && (t.job.Kind == driver.Lent || t.job.Exact):
		err = driver.Failure("its owner has named no folder for this space, or a rule holds it to answers")
	case folder != "" && t.apart():
		if at, err = t.taskTree(ctx, folder, branch); errors.Is(err, errNoCommit) && t.job.Kind == driver.Review && !t.job.Exact {
			at, err = desk{Kind: driver.AnswersOnly}, nil
		}
	case folder != "":
		// Half a checkout would be taken for the agent's work, so a stop waits.
		at, err = t.openTree(context.WithoutCancel(ctx), at, folder, branch, t.typed)
	}
	if err == nil && at.Kind == driver.AnswersOnly {
		err = os.MkdirAll(t.dir(at), 0o700)
	}
	if err != nil {
		return desk{}, err
	}
	if at.Used, at.Key, at.Part = t.agents.store.Now(), t.desk(), ""; at.Kind != driver.AnswersOnly && within(at.Tree.Project.Dir, folder) {
		at.Part = strings.TrimPrefix(folder[len(at.Tree.Project.Dir):], "/")
	}
	if own := t.agents.machine.Own; own != nil && t.typed && !t.apart() && at.Kind != driver.Lent {
		t.own = own()
	}
	// A conversation that was told the owner's files does not go on for anyone else.
	if at.Engine = t.part.Driver.Name(); at.Kind != was.Kind || at.Tree.Repo != was.Tree.Repo || at.Engine != was.Engine || at.Own != "" && t.own == "" {
		at.Session, at.Own = "", ""
	}
	return at, t.agents.store.Update(func(tx *store.Tx) error {
		desks.Put(tx, []byte(t.desk()), at)
		return nil
	})
}

// Project finds the repository of a space's folder.
func (a *Agents) Project(ctx context.Context, folder string) (git.Repo, error) {
	project, err := a.machine.git.Discover(ctx, folder)
	if errors.Is(err, git.ErrMissing) {
		return project, driver.Failure("its owner's machine has no git")
	} else if err != nil {
		return project, driver.Failure("its owner's folder for this space is no longer a git repository with a commit; they can name another with `teamroom space add`")
	}
	return project, nil
}

const errNoTree driver.Failure = "git could not make its worktree; its owner's daemon.log says why"

var errNoCommit = errors.New("the task's commits could not be had")

// taskTree makes the tree of a task: at its base, with any earlier work joined to that.
func (t *turn) taskTree(ctx context.Context, folder, branch string) (at desk, err error) {
	a, task := t.agents, t.Task
	project, err := a.Project(ctx, folder)
	if err != nil {
		return at, err
	}
	if err := a.Bring(ctx, project, t.Ask.Stream, task.Bundles, task.Base, task.Work); err != nil {
		return at, errors.Join(err, errNoCommit)
	}
	if err := t.refusePrivate(ctx, project, task.Base, task.Work); err != nil {
		return at, errors.Join(err, errNoCommit)
	}
	ctx = context.WithoutCancel(ctx)
	at.Kind, at.Shared = t.job.Kind, true
	at.Tree, err = t.createTree(ctx, project, branch, task.Base, worktree.Lent)
	if start := task.Work; err == nil && start != "" {
		if at.Kind == driver.Lent {
			start, err = worktree.Join(ctx, t.git(), project, at.Tree.Base, start, "Merge the earlier attempt")
		}
		if files, conflicts := errors.AsType[worktree.Conflict](err); conflicts || err == nil {
			t.conflict, err = files, at.Tree.Advance(ctx, t.git(), start)
		}
	}
	if t.since = at.Tree.Base; err != nil {
		return at, fmt.Errorf("%w: %w", errNoTree, err)
	}
	return at, nil
}

const errPrivateCommit driver.Failure = "the work builds on a branch of its owner's that they have not pushed"

// refusePrivate fails if someone else's request would get a tree with the owner's unpushed branches.
func (t *turn) refusePrivate(ctx context.Context, project git.Repo, commits ...string) error {
	if t.typed {
		return nil
	}
	private, err := worktree.IsPrivate(ctx, t.agents.machine.git, project, commits...)
	if err == nil && private {
		return errPrivateCommit
	}
	return err
}

// git is the runner whose commits have the agent's name and the owner's address.
func (t *turn) git() git.Runner {
	return t.agents.Git().Named(room.Speaker(t.agents.store.Me().Handle, t.request.Agent))
}

// openTree returns the desk with its thread's tree made or reopened. mine says that the owner asked.
func (t *turn) openTree(ctx context.Context, at desk, folder, branch string, mine bool) (desk, error) {
	project, err := t.agents.Project(ctx, folder)
	if err != nil {
		return desk{}, err
	}
	if at.Tree.Project == project {
		at, err = t.reopenTree(ctx, at, mine)
	} else {
		at, err = t.newTree(ctx, at, project, branch, mine)
	}
	if err != nil {
		return desk{}, err
	}
	at = t.catchUp(ctx, at)
	t.since = at.Tree.Tip(ctx, t.agents.machine.git)
	at.Shared, at.Kind = at.Shared || !mine, driver.Yours
	if at.Shared {
		at.Kind = driver.Lent
	}
	return at, nil
}

// newTree makes a thread's tree, at what the thread's goal has built if it has one.
func (t *turn) newTree(ctx context.Context, at desk, project git.Repo, branch string, mine bool) (desk, error) {
	var from Branch
	var bundles []room.ID
	if t.agents.Built != nil {
		err := t.agents.store.View(func(tx *store.Tx) error {
			from, bundles = t.agents.Built(tx, t.Ask.Event)
			return nil
		})
		if err != nil {
			return desk{}, err
		}
	}
	if err := t.agents.Bring(ctx, project, t.Ask.Stream, bundles, from.Base, from.Commit); err != nil {
		return desk{}, err
	}
	if err := t.refusePrivate(ctx, project, from.Base, from.Commit); err != nil {
		return desk{}, err
	}
	at.Shared, at.Since, at.Uncommitted = from.Commit != "", "", nil
	access := worktree.Lent
	if mine && !at.Shared {
		access = worktree.Own
	}
	tree, err := t.createTree(ctx, project, branch, from.Base, access)
	if err == nil && at.Shared {
		err = tree.Advance(ctx, t.agents.machine.git, from.Commit)
	}
	if err != nil {
		return desk{}, fmt.Errorf("%w: %w", errNoTree, err)
	}
	at.Tree = tree
	return at, nil
}

func (t *turn) reopenTree(ctx context.Context, at desk, mine bool) (desk, error) {
	if err := t.closeView(ctx, at.Tree); err != nil {
		return desk{}, fmt.Errorf("%w: %w", errNoTree, err)
	}
	tree, restored, err := at.Tree.Reopen(ctx, t.agents.machine.git)
	if err != nil {
		return desk{}, fmt.Errorf("%w: %w", errNoTree, err)
	}
	if restored {
		t.footnote += "\n\nThe worktree had been deleted or emptied, or its branch was gone, so it was made again."
		at.Furnished = ""
	}
	at.Tree = tree
	if mine || at.Shared {
		return at, nil
	}
	// The owner's turns may have left secrets in the tree's ignored and decrypted files.
	at.Tree, err = t.afresh(ctx, at)
	if errors.Is(err, worktree.ErrNeedsOwnersBranch) {
		return desk{}, refusal("Not taken, as this thread's work depends on a branch of its owner's, and a teammate's request gets only the default branch. Ask in a new thread, or here once that branch is merged.")
	}
	if err != nil {
		return desk{}, explainToTeammate(err)
	}
	at.Furnished, at.Since, at.Uncommitted = "", "", nil
	return at, nil
}

// afresh moves the work, with what the owner has changed of it by hand, to a new tree.
// Work that began on another branch than the default one moves to a new branch too.
func (t *turn) afresh(ctx context.Context, at desk) (worktree.Tree, error) {
	g := t.agents.Git()
	if _, err := t.agents.commitByHand(ctx, at); err != nil {
		return at.Tree, err
	}
	base, tip, err := at.Tree.OntoDefault(ctx, t.git())
	if err != nil {
		return at.Tree, err
	}
	stays := at.Tree.Files().Holds(ctx, g, at.Given)
	if stays {
		t.footnote += "\n\nThis is a fresh worktree. The earlier one stays, with its owner's files that are in no commit; `git worktree list` shows it."
	}
	if base == at.Tree.Base {
		return at.Tree.Afresh(ctx, g, stays)
	}
	return t.leaveOwnersBranch(ctx, at.Tree, base, tip, stays)
}

// leaveOwnersBranch replaces a tree with a lent one at tip. The old branch stays if it has work.
func (t *turn) leaveOwnersBranch(ctx context.Context, old worktree.Tree, base, tip string, keepTree bool) (worktree.Tree, error) {
	g := t.agents.Git()
	hasWork := tip != base
	if hasWork {
		t.footnote += fmt.Sprintf("\n\nThe earlier work was copied onto the default branch, as a teammate's request gets no other. It also stays on `%s`.", old.Branch)
	}
	if !keepTree {
		if err := old.Discard(ctx, g, hasWork); err != nil {
			return old, err
		}
	}
	tree, err := t.createTree(ctx, old.Project, old.Branch, tip, worktree.Lent)
	tree.Base = base
	return tree, err
}

var notWords = regexp.MustCompile(`@\S+|[^a-z0-9@]+|@`)

// BranchName makes one of an id and the first of some words.
func BranchName(folder, words string, id room.ID) string {
	name := ""
	for word := range strings.FieldsSeq(notWords.ReplaceAllString(strings.ToLower(words), " ")) {
		if len(name)+len(word) > 28 {
			break
		}
		name += word + "-"
	}
	return "teamroom/" + folder + "/" + name + id.Short()[:6]
}

func (t *turn) branch(words string) string {
	if t.apart() {
		return BranchName(t.request.Agent, words, t.Ask.ID)
	}
	return BranchName(t.request.Agent, words, t.Ask.Root())
}

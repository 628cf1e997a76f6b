package worktree

import (
	"context"
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

// An agent may end its turn with another branch or commit checked out. What differs
// between that and the tree's branch is not its work. Only what it changed there is.

// branchReturn puts a tree back on its branch.
type branchReturn struct {
	g      git.Runner
	files  Files
	branch string
	// endedOn names the other branch or commit, once changes have been brought back from there.
	endedOn string
}

// run checks the branch out, with the agent's changes, and returns its commit.
// A branch that was deleted is made again at the commit where the work began, if that is known.
func (b *branchReturn) run(ctx context.Context, began string) (string, error) {
	tip, err := resolve(ctx, b.g, b.files.Repo, refOf(b.branch))
	if err != nil || b.branch == "" {
		return tip, err
	}
	if tip == "" && began == "" {
		return "", fmt.Errorf("the branch %s is gone", b.branch)
	}
	if tip == "" {
		tip = began
		if _, err := b.g.Run(ctx, b.files.Repo, "update-ref", refOf(b.branch), tip); err != nil {
			return "", err
		}
	}
	tip, err = b.bringWorkBack(ctx, tip)
	if err != nil {
		return "", err
	}
	_, err = b.g.Run(ctx, b.files.Repo, "symbolic-ref", "HEAD", refOf(b.branch))
	return tip, err
}

// bringWorkBack gives the tree the files of its branch, with what was changed wherever
// HEAD now is. It returns the branch's commit. The caller then points HEAD at the branch.
func (b *branchReturn) bringWorkBack(ctx context.Context, tip string) (string, error) {
	branch, err := currentBranch(ctx, b.g, b.files.Repo)
	if err != nil || branch == b.branch {
		return tip, err
	}
	head, err := resolve(ctx, b.g, b.files.Repo, "HEAD")
	if err != nil || head == tip {
		return tip, err
	}
	place := fmt.Sprintf("the commit %.12s", head)
	if branch != "" {
		place = "the branch `" + branch + "`"
	}
	stuck := Unfinished{
		State:  fmt.Sprintf("is on %s, with changes that do not apply to `%s`", place, b.branch),
		Remedy: fmt.Sprintf("commit or undo them, and run `git switch %s`", b.branch),
	}
	if head == "" {
		return "", stuck
	}
	fork, err := b.beforeOwnCommits(ctx, head, tip)
	if err != nil {
		return "", err
	}
	if fork == tip {
		_, err := b.g.Run(ctx, b.files.Repo, "update-ref", refOf(b.branch), head, tip)
		return head, err
	}
	merging, err := resolve(ctx, b.g, b.files.Repo, "MERGE_HEAD")
	if err != nil {
		return "", err
	}
	work, err := replay(ctx, b.g, b.files.Repo, tip, fork, head)
	_, conflicts := errors.AsType[Conflict](err)
	if conflicts || merging != "" {
		return "", stuck
	}
	if err != nil {
		return "", err
	}
	// Git takes uncommitted changes along, or refuses and changes nothing.
	if err := b.files.writeFiles(ctx, b.g, "checkout", "--quiet", "--no-overwrite-ignore", "--detach", work); err != nil {
		return "", errors.Join(stuck, ctx.Err())
	}
	b.endedOn = place
	if fork == head {
		return tip, nil
	}
	return tip, pin(ctx, b.g, b.files.Repo, head)
}

// beforeOwnCommits returns the commit on which the tree's new commits up to head were made. That is head, if there are none.
func (b *branchReturn) beforeOwnCommits(ctx context.Context, head, tip string) (string, error) {
	log, err := readHeadLog(ctx, b.g, b.files.Repo)
	if err != nil {
		return "", err
	}
	// A commit that is saved was put aside in an earlier turn.
	out, err := b.g.Run(ctx, b.files.Repo, "rev-list", "--first-parent", "--parents", head, "--not", tip, "--glob="+savedRefs+"*", "--")
	if err != nil {
		return "", err
	}
	fork := head
	for line := range strings.Lines(out) {
		commits := strings.Fields(line)
		if !log.made[commits[0]] || len(commits) == 1 {
			break
		}
		fork = commits[1]
	}
	return fork, nil
}

// headLog is what a tree's reflog says was done in it.
type headLog struct {
	// made is the commits that were made there, and visited the names that were checked out.
	made, visited map[string]bool
}

var (
	madeCommit = lazyregexp.New(`^(commit|revert|am:|cherry-pick: |` +
		`(rebase|pull).*\((pick|reword|edit|squash|fixup|continue)\)|(merge|pull).*: Merge made)`)
	checkedOut = lazyregexp.New(`^checkout: moving from \S+ to (\S+)`)
)

func readHeadLog(ctx context.Context, g git.Runner, repo git.Repo) (headLog, error) {
	out, err := g.Run(ctx, repo, "log", "--walk-reflogs", "--no-show-signature", "--format=%H %gs", "HEAD", "--")
	if err != nil {
		return headLog{}, err
	}
	log := headLog{made: map[string]bool{}, visited: map[string]bool{}}
	for line := range strings.Lines(out) {
		commit, action, _ := strings.Cut(line, " ")
		if madeCommit.MatchString(action) {
			log.made[commit] = true
		}
		match := checkedOut.FindStringSubmatch(action)
		if match != nil {
			log.visited[match[1]] = true
		}
	}
	return log, nil
}

// replay returns a commit with the files of onto, changed as from was changed into to.
// It touches no tree or branch. With a Conflict, the commit's files have the markers.
func replay(ctx context.Context, g git.Runner, repo git.Repo, onto, from, to string) (string, error) {
	if from == to {
		return onto, nil
	}
	// Before git 2.40 a merge's base cannot be named, so both sides get it as their only parent.
	ours, err := g.Run(ctx, repo, "commit-tree", onto+"^{tree}", "-p", from, "-m", "Ours")
	if err != nil {
		return "", err
	}
	theirs, err := g.Run(ctx, repo, "commit-tree", to+"^{tree}", "-p", from, "-m", "Theirs")
	if err != nil {
		return "", err
	}
	return Join(ctx, g, repo, ours, theirs, "Replay")
}

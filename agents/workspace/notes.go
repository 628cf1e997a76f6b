package workspace

import (
	"fmt"
	"strings"

	"teamroom/agents/worktree"
	"teamroom/internal/base/text"
)

const (
	// maxListed is how many paths a note or a summary names, and maxListWidth how many columns a note's may take.
	maxListed    = 10
	maxListWidth = 600
)

// Notes is the paragraphs about a workspace that go under a turn's answer. Only one goroutine may use it.
type Notes struct{ text string }

// String returns the paragraphs, each after a blank line.
func (n *Notes) String() string { return n.text }

// Add adds a paragraph.
func (n *Notes) Add(paragraph string) { n.text += "\n\n" + paragraph }

// AddOnce adds a paragraph, unless it is there.
func (n *Notes) AddOnce(paragraph string) {
	if !strings.Contains(n.text, paragraph) {
		n.Add(paragraph)
	}
}

// addLine adds a line to the last paragraph.
func (n *Notes) addLine(line string) { n.text += "\n" + line }

// addPaths adds a paragraph that names some paths, if there are any.
func (n *Notes) addPaths(what string, paths []string) {
	if len(paths) > 0 {
		n.Add(what + ": " + listPaths(paths))
	}
}

// addReport says what a commit did besides committing, and what it left out.
func (n *Notes) addReport(report worktree.Report) {
	if report.Restored {
		n.Add("The worktree lost its `.git` during the turn, so its missing files were written again, and not committed as deleted.")
	}
	if report.Squashed {
		n.Add("The agent's own commits were replaced by one, so that their files go through the owner's git filters.")
	}
	if report.SquashedSecret {
		n.Add("The agent's own commits were replaced by one, as they may have had a secret.")
	}
	n.addPaths("Not on the branch, as the agent put them aside in the repository", report.Aside)
	if report.EndedOn != "" {
		n.Add("The agent ended on " + report.EndedOn + ". The worktree is back on its own branch, which got only what the agent changed.")
	}
	if report.StashRestored {
		n.Add("An entry of the owner's was popped or dropped from `git stash` during the turn, and is back there. " +
			"Its changes were taken out of the worktree, and any commits that the agent made were replaced by one.")
	}
	if report.StashApplied && !report.StashRestored {
		n.Add("An entry of the owner's was applied from `git stash` during the turn, and is no part of the work. " +
			"Its changes were taken out of the worktree, and any commits that the agent made were replaced by one.")
	}
	n.addPaths("Not committed, as they have the content of an encrypted file and would not be encrypted", report.Decrypted)
	n.addPaths("Deleted, as they are empty and read-only, like the files that a sandbox leaves behind", report.Removed)
	n.addPaths("The agent also made or committed to these branches, which stay in the owner's repository", report.Branches)
	n.addPaths("Not committed, as git or the owner's checkout ignores them", report.Ignored)
	n.addPaths("Not committed, as they are repositories of their own", report.Repositories)
	n.addPaths("Not committed, as git must store them through a filter, such as git-crypt or LFS, "+
		"that this turn cannot use or that the branch turns off", report.Filtered)
	n.addPaths("Not committed, as the owner's checkout has no up-to-date copy of these submodules to keep the changes in", report.Submodules)
}

// listPaths names the first of some paths, and counts the rest.
func listPaths(paths []string) string {
	list := text.Clip(strings.Join(paths[:min(len(paths), maxListed)], ", "), maxListWidth)
	if len(paths) > maxListed {
		list += fmt.Sprintf(" and %d more", len(paths)-maxListed)
	}
	return list
}

// Summary names a branch and lists what it changes, after a blank line. It is empty if nothing is changed.
func Summary(branch string, changes []worktree.Change) string {
	if len(changes) == 0 {
		return ""
	}
	return fmt.Sprintf("\n\nBranch `%s`\n%s%s", branch, countChanges(changes), listChanges(changes))
}

// followUpSummary is Summary for a branch that had work before the turn. It lists only the turn's own changes.
func followUpSummary(branch string, all, turns []worktree.Change) string {
	switch {
	case len(all)+len(turns) == 0:
		return ""
	case len(turns) == 0:
		return fmt.Sprintf("\n\nBranch `%s`\nIn all: %s\nThis turn changed no file.", branch, countChanges(all))
	}
	return fmt.Sprintf("\n\nBranch `%s`\nIn all: %s\nThis turn: %s%s", branch, countChanges(all), countChanges(turns), listChanges(turns))
}

func countChanges(changes []worktree.Change) string {
	var added, removed int
	for _, change := range changes {
		added += change.Added
		removed += change.Removed
	}
	return fmt.Sprintf("%s changed, +%d −%d", text.Count(len(changes), "file", "files"), added, removed)
}

func listChanges(changes []worktree.Change) string {
	var list strings.Builder
	for _, change := range changes[:min(len(changes), maxListed)] {
		name := text.When(change.RenamedFrom != "", change.RenamedFrom+" → ") + change.Path
		fmt.Fprintf(&list, "\n- `%s` +%d −%d", strings.ReplaceAll(text.Line(name), "`", "'"), change.Added, change.Removed)
	}
	if len(changes) > maxListed {
		fmt.Fprintf(&list, "\n- and %d more", len(changes)-maxListed)
	}
	return list.String()
}

// LandingNotes returns what a thread is told of a landing beside its branch, with a leading space, or "".
func LandingNotes(landing worktree.Landing) string {
	var notes string
	if len(landing.Submodules) > 0 {
		notes += " These submodules have new commits, which must be pushed before the branch is: " + listPaths(landing.Submodules) + "."
	}
	if len(landing.Empty) > 0 {
		notes += " These submodules are empty until you run `git submodule update --init --recursive`: " + listPaths(landing.Empty) + "."
	}
	if len(landing.LeftOver) > 0 {
		notes += " These folders are no longer submodules, and git leaves them for you to delete: " + listPaths(landing.LeftOver) + "."
	}
	if landing.Unfinished != nil {
		notes += " Some files of the checkout could not be brought up to date; `git status` there shows them."
	}
	return notes
}

package handlers

import (
	"errors"
	"fmt"

	"teamroom/agents/worktree"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
)

// maxPreviewed is the most files that a landing's preview names.
const maxPreviewed = 50

// confirmLanding asks before a branch is merged, if there is a warning or the
// caller wants a preview. With no branch to merge into, that is the checkout's current one.
func (c *call) confirmLanding(tree worktree.Tree, onto, warning string) error {
	if !c.Previews {
		if warning == "" {
			return nil
		}
		return c.confirm("%sLand it?", warning)
	}
	if onto == "" {
		current, err := c.teams.Git.Run(c.ctx, tree.Project, "branch", "--show-current")
		if err != nil {
			return err
		}
		if current == "" {
			return errors.New("your checkout is on no branch; switch to the one to land on")
		}
		onto = current
	}
	changes, err := tree.History().Changes(c.ctx, c.teams.Git)
	if err != nil {
		return err
	}
	question := fmt.Sprintf("%sMerge %s into %s, in %s?", warning, tree.Branch, onto, tree.Project.Dir)
	return c.confirmShown(question, changeTable(changes))
}

func changeTable(changes []worktree.Change) string {
	if len(changes) == 0 {
		return "The branch changes no file yet."
	}
	var rows []string
	for _, change := range changes[:min(len(changes), maxPreviewed)] {
		rows = append(rows, api.Change{Path: change.Path, Added: change.Added, Removed: change.Removed}.String())
	}
	table := text.Table(rows)
	if more := len(changes) - len(rows); more > 0 {
		table += "\nand " + text.Count(more, "more file", "more files")
	}
	return table
}

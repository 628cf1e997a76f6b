package worktree

import (
	"context"
	"strings"

	"teamroom/internal/git"
)

// Instructions returns the project's CLAUDE.md or AGENTS.md, as the base commit
// has it. It is read through git, so a link in its place leads nowhere.
func (t Tree) Instructions(ctx context.Context, g git.Runner) string {
	var found []string
	for _, name := range []string{"CLAUDE.md", "AGENTS.md"} {
		if text, err := g.Run(ctx, t.Repo, "cat-file", "blob", t.Base+":"+name); err == nil {
			found = append(found, name+":\n\n"+text)
		}
	}
	return strings.Join(found, "\n\n")
}

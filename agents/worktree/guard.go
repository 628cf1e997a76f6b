package worktree

import (
	"context"
	"fmt"
	"os"
	"path/filepath"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

// These hold an agent's own git, in the project's repository alone, from pushing
// and from moving the owner's branches. They stop accidents; a sandbox stops intent.
const (
	guardSettings = "[core]\nhooksPath = %q\n[gc]\nauto = 0\n[url \"only-its-owner-pushes://\"]\npushInsteadOf = \"\"\n"
	noPush        = "#!/bin/sh\necho 'teamroom: an agent does not push; its owner does, with pr' >&2\nexit 1\n"
	noMove        = `#!/bin/sh
[ "$1" = prepared ] || exit 0
default=$(git symbolic-ref -q --short refs/remotes/origin/HEAD)
first=$(git --git-dir="$(git rev-parse --git-common-dir)" symbolic-ref -q HEAD)
owners=$(git --git-dir="$(git config teamroom.checkout)" symbolic-ref -q HEAD)
while read -r _ _ ref; do
	case $ref in refs/heads/main | refs/heads/master | "refs/heads/${default#origin/}" | "$first" | "$owners")
		echo "teamroom: an agent does not move $ref; its owner does, with land" >&2
		exit 1
	esac
done
`
)

var globMark = lazyregexp.New(`[*?[\\]`)

// Guard returns the variables that hold an agent's git. Its files go in a folder.
func (t Tree) Guard(ctx context.Context, g git.Runner, folder string) (proc.Env, error) {
	// The branches of the tree's own submodules are the agent's to move.
	inSubmodules := filepath.Join(folder, "submodules")
	if err := writeGuard(inSubmodules, map[string]string{"pre-push": noPush}); err != nil {
		return nil, err
	}
	hooks := map[string]string{
		"pre-push":              noPush,
		"reference-transaction": noMove,
		"post-index-change":     noteApplied,
		"post-checkout":         noteApplied,
	}
	if err := writeGuard(folder, hooks); err != nil {
		return nil, err
	}
	include := func(gitDir, guard string) [2]string {
		return [2]string{"includeIf.gitdir:" + globMark.ReplaceAllString(gitDir, `\$0`) + ".path", guard + "/config"}
	}
	settings := [][2]string{
		include(t.Common(), folder), include(t.Common()+"/", folder), include(t.GitDir+"/modules/", inSubmodules),
		{"teamroom.checkout", t.Project.GitDir},
	}
	filters, err := t.Files().filters(ctx, g)
	if err != nil {
		return nil, err
	}
	urls, err := submoduleURLs(ctx, g, t.Project, filters.config)
	if err != nil {
		return nil, err
	}
	settings = append(settings, urls...)
	for name := range filters.byName {
		// Without its key, such a filter would fail the agent's `git status`.
		if filters.withholds(name) {
			key := "filter." + name + "."
			settings = append(settings, [2]string{key + "process", ""}, [2]string{key + "required", "false"})
		}
	}
	env := proc.Env{fmt.Sprint("GIT_CONFIG_COUNT=", len(settings))}
	for i, s := range settings {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=%s", i, s[0]), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s", i, s[1]))
	}
	return env, nil
}

// writeGuard puts some hooks in a folder, with the settings that make git use them.
func writeGuard(folder string, hooks map[string]string) error {
	if err := os.MkdirAll(folder, 0o700); err != nil {
		return err
	}
	hooks["config"] = fmt.Sprintf(guardSettings, folder)
	for name, content := range hooks {
		path := filepath.Join(folder, name)
		now, err := os.ReadFile(path)
		if err == nil && string(now) == content {
			continue
		}
		if err := proc.WriteProgram(path, []byte(content)); err != nil {
			return err
		}
	}
	return nil
}

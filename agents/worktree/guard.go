package worktree

import (
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"

	"github.com/google/renameio/v2"

	"teamroom/internal/proc"
)

// These hold an agent's own git, in the project's repository alone, from pushing
// and from moving the default branch. They stop accidents; a sandbox stops intent.
const (
	guardSettings = "[core]\nhooksPath = %q\n[gc]\nauto = 0\n[url \"only-its-owner-pushes://\"]\npushInsteadOf = \"\"\n"
	noPush        = "#!/bin/sh\necho 'teamroom: an agent does not push; its owner does, with pr' >&2\nexit 1\n"
	noMove        = `#!/bin/sh
[ "$1" = prepared ] || exit 0
default=$(git symbolic-ref -q --short refs/remotes/origin/HEAD)
checked_out=$(git --git-dir="$(git rev-parse --git-common-dir)" symbolic-ref -q HEAD)
while read -r _ _ ref; do
	case $ref in refs/heads/main | refs/heads/master | "refs/heads/${default#origin/}" | "$checked_out")
		echo "teamroom: an agent does not move $ref; its owner does, with land" >&2
		exit 1
	esac
done
`
)

var globMark = regexp.MustCompile(`[*?[\\]`)

// Common is the git directory that the tree shares with the project.
func (t Tree) Common() string { return filepath.Dir(filepath.Dir(t.GitDir)) }

// Guard returns the variables that hold an agent's git. Its files go in a folder.
func (t Tree) Guard(folder string) (proc.Env, error) {
	err := os.MkdirAll(folder, 0o700)
	for name, content := range map[string]string{"config": fmt.Sprintf(guardSettings, folder), "pre-push": noPush, "reference-transaction": noMove} {
		if now, _ := os.ReadFile(filepath.Join(folder, name)); string(now) != content {
			err = errors.Join(err, renameio.WriteFile(filepath.Join(folder, name), []byte(content), 0o700))
		}
	}
	env, common := proc.Env{"GIT_CONFIG_COUNT=2"}, globMark.ReplaceAllString(t.Common(), `\$0`)
	for i, pattern := range []string{common, common + "/"} {
		env = append(env, fmt.Sprintf("GIT_CONFIG_KEY_%d=includeIf.gitdir:%s.path", i, pattern), fmt.Sprintf("GIT_CONFIG_VALUE_%d=%s/config", i, folder))
	}
	return env, err
}

package worktree

import (
	"errors"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
)

// `git stash apply`, and a `git stash pop` that conflicts, leave the stash as it was, and the files
// cannot tell an entry's changes from the same ones made anew. But both commands write the index before
// all else. So a hook of the guard's sees which command its git is running, and notes the entry. It does
// the same after `git checkout` and `git restore`, which can take single files of an entry.

// appliedFile, in a tree's git directory, has the commit of each stash entry that the turn's git applied, a line each.
const appliedFile = "teamroom-applied-stashes"

// noteApplied is the post-index-change and post-checkout hook that writes appliedFile, in a tree where a turn is under way.
const noteApplied = `#!/bin/sh
exec 2>/dev/null
set -f
IFS='
'
set -- $(tr '\0' '\n' </proc/$PPID/cmdline || ps -ww -o args= -p $PPID | tr ' ' '\n')
shift
while :; do
	case $1 in
	-C | -c | --git-dir | --work-tree) shift 2 ;;
	-*) shift ;;
	*) break ;;
	esac
done
entry=
case "$1 $2" in
"stash apply" | "stash pop")
	shift 2
	entry=0
	for word; do
		case $word in -*) ;; *) entry=$word ;; esac
	done
	;;
"checkout "* | "restore "*)
	for word; do
		word=${word#--source=}
		word=${word%%[~^]*}
		case $word in --) break ;; stash | stash@* | refs/stash*) entry=$word ;; esac
	done
	;;
esac
[ -n "$entry" ] || exit 0
case $entry in *[!0-9]*) ;; *) entry="refs/stash@{$entry}" ;; esac
dir=$(git rev-parse --absolute-git-dir)
if [ -f "$dir/` + sharedRefsName + `" ]; then
	git rev-parse --quiet --verify "$entry" >>"$dir/` + appliedFile + `"
fi
exit 0
`

// takeApplied adds to the entries that were taken those of the owner's that appliedFile names, and removes that file.
func takeApplied(repo git.Repo) error {
	path := filepath.Join(repo.GitDir, appliedFile)
	noted, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil
	}
	if err != nil {
		return err
	}
	refs, err := readSharedRefs(repo)
	if err != nil {
		return err
	}
	commits := strings.Fields(string(noted))
	for _, stashed := range slices.Backward(refs.Stashes) {
		if slices.Contains(commits, stashed.Commit) {
			refs.take(stashed)
			refs.Applied = true
		}
	}
	if err := writeSharedRefs(repo, refs); err != nil {
		return err
	}
	return os.Remove(path)
}

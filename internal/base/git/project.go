package git

import (
	"context"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// Roots returns the first commits of a repository's HEAD.
func (r Runner) Roots(ctx context.Context, repo Repo) []string {
	out, _ := r.run(ctx, repo.Dir, nil, "rev-list", "--max-parents=0", "HEAD")
	return strings.Fields(out)
}

var commitID = lazyregexp.New(`^[0-9a-f]{40,64}$`)

// HasCommit reports whether a repository has any of some commits, which may
// come from a peer.
func (r Runner) HasCommit(ctx context.Context, repo Repo, ids ...string) bool {
	return slices.ContainsFunc(ids, func(id string) bool {
		if !commitID.MatchString(id) {
			return false
		}
		// A partial clone would otherwise go to its remote for it.
		_, err := r.run(ctx, repo.Dir, [][2]string{{"protocol.allow", "never"}}, "cat-file", "-e", id)
		return err == nil
	})
}

// remoteAddress is scheme://user@host:port/path or user@host:path.
var remoteAddress = lazyregexp.New(`^(?:[a-z+]+://(?:[^/]*@)?([^/:@]+)(?::\d+)?/|(?:[^/:]*@)?([^/:@]+):/?)([^/].*?)(?:\.git)?/*$`)

// Remotes returns a repository's remotes as host/path, which is the same over
// SSH and HTTPS. One that is a folder on this machine is left out.
func (r Runner) Remotes(ctx context.Context, repo Repo) (addresses []string) {
	out, _ := r.run(ctx, repo.Dir, nil, "config", "--get-regexp", `^remote\..*\.url$`)
	for line := range strings.Lines(strings.ToLower(out)) {
		_, url, _ := strings.Cut(strings.TrimSpace(line), " ")
		if m := remoteAddress.FindStringSubmatch(url); m != nil && !strings.HasPrefix(url, "file:") {
			addresses = append(addresses, m[1]+m[2]+"/"+m[3])
		}
	}
	return addresses
}

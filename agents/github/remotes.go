package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

// Repo names a repository. It is zero for a remote whose address is not a host's, such as a folder.
type Repo struct{ Host, Owner, Name string }

func (r Repo) String() string { return r.Host + "/" + r.Owner + "/" + r.Name }

func (r Repo) path() string { return "repos/" + r.Owner + "/" + r.Name }

// Route is the way of a pull request: its branch is pushed to Head, and it asks Base to merge that.
type Route struct {
	// HeadRemote and BaseRemote are the project's names for those.
	HeadRemote, BaseRemote string
	Head, Base             Repo
}

// Remotes returns the names of both.
func (r Route) Remotes() []string { return []string{r.HeadRemote, r.BaseRemote} }

type remote struct {
	name        string
	fetch, push Repo
}

// addressPattern matches https://host/owner/name, ssh://git@host:22/owner/name and git@host:owner/name.
var addressPattern = lazyregexp.New(`^(?:([a-z+]+)://)?(?:[^@/]+@)?(\w[\w.-]*)(?::\d+/|[:/]/?)([\w.-]+)/([\w.-]+?)(?:\.git)?/?$`)

// repoAt returns the repository at a remote's address.
func (c Client) repoAt(ctx context.Context, address string) Repo {
	match := addressPattern.FindStringSubmatch(address)
	if match == nil || !strings.Contains(address, ":") {
		return Repo{}
	}
	host := match[2]
	if match[1] == "" || strings.Contains(match[1], "ssh") {
		host = c.hostBehind(ctx, host)
	}
	host = strings.ToLower(host)
	if host == "ssh.github.com" || host == "www.github.com" {
		host = "github.com"
	}
	return Repo{Host: host, Owner: match[3], Name: match[4]}
}

// hostBehind returns the host that the owner's ssh settings give for a name, as people with two accounts have an alias for each.
func (c Client) hostBehind(ctx context.Context, alias string) string {
	ssh, found := c.Env.Find("ssh")
	if !found || alias == "github.com" {
		return alias
	}
	cmd := proc.Command(ctx, ssh, "-G", alias)
	cmd.Env = c.Env
	settings, _ := cmd.Output() // if it fails, the name is no alias
	for line := range strings.Lines(string(settings)) {
		if host, isHost := strings.CutPrefix(line, "hostname "); isHost {
			return strings.TrimSpace(host)
		}
	}
	return alias
}

func (c Client) listRemotes(ctx context.Context, g git.Runner, project git.Repo) ([]remote, error) {
	names, err := g.Run(ctx, project, "remote")
	if err != nil {
		return nil, err
	}
	var all []remote
	for name := range strings.FieldsSeq(names) {
		fetch, fetchErr := g.Run(ctx, project, "remote", "get-url", "--", name)
		push, pushErr := g.Run(ctx, project, "remote", "get-url", "--push", "--", name)
		if fetchErr == nil && pushErr == nil {
			all = append(all, remote{name: name, fetch: c.repoAt(ctx, fetch), push: c.repoAt(ctx, push)})
		}
	}
	return all, nil
}

// firstNamed returns the remote with the first of some names that any has, or else the first of all.
func firstNamed(remotes []remote, names ...string) remote {
	for _, name := range names {
		if index := slices.IndexFunc(remotes, func(r remote) bool { return r.name == name }); index >= 0 {
			return remotes[index]
		}
	}
	return remotes[0]
}

// FindRoute returns the way of a project's pull requests. They go to the remote that `gh repo set-default` chose, or else to
// upstream or origin. Their branches go to remote.pushDefault, or else to origin if the owner may push there, or else to their fork.
func (c Client) FindRoute(ctx context.Context, g git.Runner, project git.Repo) (Route, error) {
	remotes, err := c.listRemotes(ctx, g, project)
	if err != nil {
		return Route{}, err
	}
	if len(remotes) == 0 {
		return Route{}, errors.New("the project has no remote; add one with `git remote add origin ADDRESS`")
	}
	config, err := g.Config(ctx, project)
	if err != nil {
		return Route{}, err
	}
	var chosen, resolved string
	for _, r := range remotes {
		if value := config["remote."+r.name+".gh-resolved"]; value != "" {
			chosen, resolved = r.name, value
		}
	}
	base := firstNamed(remotes, chosen, "upstream", "origin")
	if owner, name, isNamed := strings.Cut(resolved, "/"); isNamed && base.fetch.Host != "" {
		base.fetch.Owner, base.fetch.Name = owner, name
	}
	head, err := c.findHead(ctx, remotes, config["remote.pushdefault"])
	return Route{HeadRemote: head.name, Head: head.push, BaseRemote: base.name, Base: base.fetch}, err
}

// findHead returns the remote to push to.
func (c Client) findHead(ctx context.Context, remotes []remote, pushDefault string) (remote, error) {
	usual := firstNamed(remotes, pushDefault, "origin")
	if usual.push == (Repo{}) {
		return usual, nil
	}
	allowed, err := c.rightsIn(ctx, usual.push)
	if err != nil || allowed.Push || usual.name == pushDefault {
		return usual, err
	}
	for _, other := range remotes {
		if other.push.Host != usual.push.Host || other.push == usual.push {
			continue
		}
		allowed, err := c.rightsIn(ctx, other.push)
		if err != nil && !errors.Is(err, ErrNotFound) {
			return other, err
		}
		if allowed.Admin {
			return other, nil
		}
	}
	return usual, fmt.Errorf("you may not push to %s, and no remote is a fork of yours; `gh repo fork --remote` makes one", usual.push)
}

type rights struct{ Admin, Push bool }

func (c Client) rightsIn(ctx context.Context, repo Repo) (rights, error) {
	var answer struct{ Permissions *rights }
	if err := c.call(ctx, repo.Host, http.MethodGet, repo.path(), nil, &answer); err != nil {
		return rights{}, fmt.Errorf("cannot look up %s, as %w", repo, err)
	}
	// Some tokens are not told their rights, and then the push finds out.
	return *cmp.Or(answer.Permissions, &rights{Push: true}), nil
}

// RouteOf returns the way of a pull request that is open, and the name of its branch.
func (c Client) RouteOf(ctx context.Context, g git.Runner, project git.Repo, pull Pull) (route Route, branch string, err error) {
	var answer struct {
		Head struct {
			Ref  string
			Repo struct {
				FullName string `json:"full_name"`
			}
		}
	}
	remotes, err := c.listRemotes(ctx, g, project)
	if err != nil {
		return route, "", err
	}
	// The address may be a teammate's word, so no other host is visited.
	if !slices.ContainsFunc(remotes, func(r remote) bool { return r.fetch.Host == pull.Host }) {
		return route, "", errors.New("none of your remotes is on its host")
	}
	if err := c.call(ctx, pull.Host, http.MethodGet, pull.path(), nil, &answer); err != nil {
		return route, "", err
	}
	for _, r := range remotes {
		if strings.EqualFold(r.push.String(), pull.Host+"/"+answer.Head.Repo.FullName) {
			route.HeadRemote, route.Head = r.name, r.push
		}
		if strings.EqualFold(r.fetch.String(), pull.String()) {
			route.BaseRemote, route.Base = r.name, r.fetch
		}
	}
	if route.HeadRemote == "" || route.BaseRemote == "" {
		return route, "", errors.New("its branch is in a repository that is none of your remotes")
	}
	return route, answer.Head.Ref, nil
}

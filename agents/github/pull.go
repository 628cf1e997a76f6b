package github

import (
	"context"
	"fmt"
	"net/http"
	"net/url"
	"strconv"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// Pull names a pull request.
type Pull struct {
	Repo
	Number int
}

var pullPattern = lazyregexp.New(`^https?://([\w.-]+)/([\w-]+)/([\w.-]+)/pull/(\d{1,9})$`)

// PullAt returns the pull request at a web address, if that is one.
func PullAt(address string) (Pull, bool) {
	match := pullPattern.FindStringSubmatch(address)
	if match == nil {
		return Pull{}, false
	}
	number, _ := strconv.Atoi(match[4]) // the pattern allows only a few digits
	return Pull{Repo: Repo{Host: match[1], Owner: match[2], Name: match[3]}, Number: number}, true
}

func (p Pull) path() string { return fmt.Sprint(p.Repo.path(), "/pulls/", p.Number) }

// Text is what a pull request says.
type Text struct {
	Title string `json:"title,omitempty"`
	Body  string `json:"body,omitempty"`
}

// Open opens a pull request for a branch that is pushed, and returns its address. If the branch has one already, it returns that.
// dir is the project's checkout.
func (c Client) Open(ctx context.Context, dir string, route Route, branch string, words Text, draft bool) (string, error) {
	isKnown := route.Base != (Repo{}) && route.Head != (Repo{})
	head := branch
	if isKnown && !strings.EqualFold(route.Head.Owner, route.Base.Owner) {
		head = route.Head.Owner + ":" + branch
	}
	args := []string{"pr", "create", "--head=" + head, "--title=" + words.Title, "--body-file=-"}
	if draft {
		args = append(args, "--draft")
	}
	if isKnown {
		args = append(args, "--repo="+route.Base.String())
		existing, err := c.findOpen(ctx, route, branch)
		if err != nil || existing != "" {
			return existing, err
		}
	}
	var output strings.Builder
	err := c.run(ctx, dir, words.Body, &output, args...)
	return strings.TrimSpace(output.String()), err
}

// findOpen returns the address of a branch's open pull request, or "".
func (c Client) findOpen(ctx context.Context, route Route, branch string) (string, error) {
	var found []struct {
		Address string `json:"html_url"`
	}
	query := url.Values{"state": {"open"}, "head": {route.Head.Owner + ":" + branch}}
	err := c.call(ctx, route.Base.Host, http.MethodGet, route.Base.path()+"/pulls?"+query.Encode(), nil, &found)
	if err != nil || len(found) == 0 {
		return "", err
	}
	return found[0].Address, nil
}

// Edit replaces those parts of a pull request's text that are given.
func (c Client) Edit(ctx context.Context, pull Pull, words Text) error {
	return c.call(ctx, pull.Host, http.MethodPatch, pull.path(), words, &struct{}{})
}

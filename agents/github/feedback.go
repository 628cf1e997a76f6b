package github

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"net/http"
	"slices"
	"strings"
	"time"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
)

const (
	pageSize, maxPages = 100, 5
	// maxLog is how many bytes of a log's end are looked at.
	maxLog = 1 << 20
)

// Comment is a review's own words, or one of its comments.
type Comment struct {
	// ID is unlike that of any other comment or review.
	ID, Writer, Text string
	Written          time.Time
	// Path is empty for a review's own words, and From is 0 for a whole file.
	Path string
	// Commit is what the writer saw, and From and To are lines of the file there, or with OnOld of the file before the branch.
	Commit   string
	OnOld    bool
	From, To int
	// Hunk is the part of GitHub's diff that ends with the line To.
	Hunk string
}

type user struct{ Login string }

// name is GitHub's own for an account that is deleted.
func (u user) name() string { return cmp.Or(u.Login, "ghost") }

type review struct {
	ID          int64
	User        user
	Body, State string
	Submitted   time.Time `json:"submitted_at"`
}

type reviewComment struct {
	ID               int64
	User             user
	Body, Path, Side string
	Review           int64     `json:"pull_request_review_id"`
	Created          time.Time `json:"created_at"`
	Commit           string    `json:"original_commit_id"`
	StartLine        int       `json:"original_start_line"`
	Line             int       `json:"original_line"`
	StartSide        string    `json:"start_side"`
	Hunk             string    `json:"diff_hunk"`
	Subject          string    `json:"subject_type"`
}

func (c reviewComment) comment() Comment {
	comment := Comment{ID: fmt.Sprint("comment ", c.ID), Writer: c.User.name(), Text: c.Body, Written: c.Created, Path: c.Path}
	if c.Subject == "file" {
		return comment
	}
	comment.Commit, comment.Hunk = c.Commit, c.Hunk
	comment.OnOld = c.Side == "LEFT"
	comment.From, comment.To = c.Line, c.Line
	// A range from a removed line to an added one has numbers of two files, so only its end is kept.
	if c.StartLine > 0 && c.StartLine < c.Line && c.StartSide == c.Side {
		comment.From = c.StartLine
	}
	return comment
}

// Comments returns what the reviews of a pull request say, oldest first. It leaves out the words of an approval, which ask for
// nothing, and a review that its writer has yet to submit.
func (c Client) Comments(ctx context.Context, pull Pull) ([]Comment, error) {
	reviews, err := list[review](ctx, c, pull.Host, pull.path()+"/reviews")
	if err != nil || len(reviews) == 0 {
		return nil, err
	}
	onLines, err := list[reviewComment](ctx, c, pull.Host, pull.path()+"/comments")
	if err != nil {
		return nil, err
	}
	var all []Comment
	isPending := map[int64]bool{}
	for _, r := range reviews {
		isPending[r.ID] = r.State == "PENDING"
		if strings.TrimSpace(r.Body) != "" && (r.State == "COMMENTED" || r.State == "CHANGES_REQUESTED") {
			all = append(all, Comment{ID: fmt.Sprint("review ", r.ID), Writer: r.User.name(), Text: r.Body, Written: r.Submitted})
		}
	}
	for _, onLine := range onLines {
		if !isPending[onLine.Review] {
			all = append(all, onLine.comment())
		}
	}
	slices.SortStableFunc(all, func(a, b Comment) int { return a.Written.Compare(b.Written) })
	return all, nil
}

// list returns the first pages of one of the API's lists.
func list[Item any](ctx context.Context, c Client, host, path string) ([]Item, error) {
	var all []Item
	for page := 1; page <= maxPages; page++ {
		var items []Item
		if err := c.call(ctx, host, http.MethodGet, fmt.Sprintf("%s?per_page=%d&page=%d", path, pageSize, page), nil, &items); err != nil {
			return nil, err
		}
		all = append(all, items...)
		if len(items) < pageSize {
			break
		}
	}
	return all, nil
}

var logTime = lazyregexp.New(`(?m)^\x{FEFF}?\d{4}-\d\d-\d\dT[\d:.]+Z ?`)

// Log returns that of a job of GitHub Actions up to its last error, without times and colours.
func (c Client) Log(ctx context.Context, repo Repo, job int64) (string, error) {
	path := fmt.Sprint(repo.path(), "/actions/jobs/", job)
	args := []string{"api", "--hostname=" + repo.Host, path + "/logs"}
	// A newer gh prints a log that has colours only if it is told to, and an older one does not know the flag.
	const allowColours = "--allow-escape-sequences"
	var help strings.Builder
	if c.run(ctx, "/", "", &help, "api", "--help") == nil && strings.Contains(help.String(), allowColours) {
		args = append(args, allowColours)
	}
	ending := &proc.Ending{Most: maxLog}
	if err := c.run(ctx, "/", "", ending, args...); err != nil {
		// That gives only words for a failure. A request for the job tells a rate limit from a log that has expired.
		return "", errors.Join(err, c.call(ctx, repo.Host, http.MethodGet, path, nil, &struct{}{}))
	}
	log := logTime.ReplaceAllString(ansi.Strip(ending.String()), "")
	// After the error comes only the job's clean-up.
	if start := strings.LastIndex(log, "##[error]"); start >= 0 {
		line, _, _ := strings.Cut(log[start:], "\n")
		log = log[:start] + line
	}
	return log, nil
}

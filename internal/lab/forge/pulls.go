package forge

import (
	"fmt"
	"time"
)

// Pull is a pull request. They are numbered from 1, over all repositories.
type Pull struct {
	Repository, HeadRepository, Branch string
	Number                             int
	Title, Body                        string
	Draft                              bool
	// State is OPEN, CLOSED or MERGED, and Head its commit.
	State, Head string

	updated           string
	reviews, comments []object
	// checks has those of each commit.
	checks map[string][]object
}

// Address is that of its page.
func (p Pull) Address() string {
	return fmt.Sprintf("http://%s/%s/pull/%d", Host, p.Repository, p.Number)
}

// headOf returns a pull request's commit, which stays as it is once that has ended.
func (f *Forge) headOf(pull *Pull) string {
	if pull.State == "OPEN" {
		pull.Head = f.tip(pull.HeadRepository, pull.Branch)
	}
	return pull.Head
}

// now returns a time that is later than the last.
func (f *Forge) now() string {
	f.serial++
	return time.Date(2026, time.January, 1, 0, 0, f.serial, 0, time.UTC).Format(time.RFC3339)
}

// Pulls returns all, as they are now.
func (f *Forge) Pulls() []Pull {
	f.mu.Lock()
	defer f.mu.Unlock()
	var all []Pull
	for _, pull := range f.pulls {
		f.headOf(pull)
		all = append(all, *pull)
	}
	return all
}

func (f *Forge) change(number int, change func(*Pull)) {
	f.mu.Lock()
	defer f.mu.Unlock()
	f.headOf(f.pulls[number-1])
	change(f.pulls[number-1])
}

// SetState merges a pull request, closes it or opens it again.
func (f *Forge) SetState(number int, state string) {
	f.change(number, func(pull *Pull) { pull.State, pull.updated = state, f.now() })
}

// LineComment is a comment on a line of a pull request's newest commit.
type LineComment struct {
	Path string
	Line int
	// Removed says that it is a line of the old file.
	Removed bool
	// Hunk is the diff's, up to that line.
	Hunk, Body string
}

// Review adds one in a state such as COMMENTED or PENDING.
func (f *Forge) Review(number int, login, state, body string, comments ...LineComment) {
	f.change(number, func(pull *Pull) {
		pull.updated = f.now()
		id, user := f.serial, object{"login": login}
		pull.reviews = append(pull.reviews, object{"id": id, "user": user, "state": state, "body": body, "submitted_at": pull.updated})
		for _, comment := range comments {
			side := "RIGHT"
			if comment.Removed {
				side = "LEFT"
			}
			created := f.now()
			pull.comments = append(pull.comments, object{
				"id": f.serial, "pull_request_review_id": id, "user": user, "body": comment.Body, "created_at": created,
				"path": comment.Path, "original_commit_id": pull.Head, "original_line": comment.Line, "original_start_line": nil,
				"side": side, "start_side": nil, "diff_hunk": comment.Hunk, "subject_type": "line",
			})
		}
	})
}

// RunJob adds a run of a job of the workflow CI to a pull request's newest commit. With no conclusion, such as FAILURE, it is running.
func (f *Forge) RunJob(number int, name, conclusion, log string) {
	f.change(number, func(pull *Pull) {
		f.serial++
		job := 30_000_000_000 + f.serial
		run := object{
			"id": fmt.Sprint("CR_", job), "databaseId": job, "name": name, "status": "COMPLETED", "conclusion": conclusion,
			"title": nil, "summary": nil, "detailsUrl": fmt.Sprintf("http://%s/%s/actions/runs/1/job/%d", Host, pull.Repository, job),
			"checkSuite": object{"workflowRun": object{"workflow": object{"name": "CI"}}},
		}
		if conclusion == "" {
			run["status"], run["conclusion"] = "IN_PROGRESS", nil
		}
		f.logs[fmt.Sprint(job)] = log
		pull.checks[pull.Head] = append(pull.checks[pull.Head], run)
	})
}

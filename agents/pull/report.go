package pull

import (
	"context"
	"errors"
	"slices"
	"strings"

	"teamroom/agents/github"
	"teamroom/agents/work"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

const (
	// maxComments is how many of a pull request's come to its thread, as anybody may be able to write those.
	maxComments = 200
	// maxWords is how many bytes of a comment or a log are posted, and maxLogLines how many lines of a log.
	maxWords, maxLogLines = 6 << 10, 60
	// maxName and maxPath are in columns.
	maxName, maxPath = 80, 400
)

// news is what one poll has found that the thread lacks.
type news struct {
	status github.Status
	// comments and reports are to be posted.
	comments, reports []post
	// hasMore says that comments are left out from now on.
	hasMore bool
}

// post is a message, with GitHub's id of what it tells of.
type post struct {
	id      string
	message room.Message
}

// report tells a thread what has changed of its pull request. If it fails it has told nothing, so the next poll finds the same.
func (r *Requests) report(ctx context.Context, w watched, pull github.Pull, status github.Status) error {
	if status.State == "" {
		return github.ErrNotFound
	}
	if status.State != github.Open {
		return r.Store.Update(func(tx *store.Tx) error { return w.finish(tx, status) })
	}
	reports, err := r.newReports(ctx, w.watch, pull, status.Checks)
	if err != nil {
		return err
	}
	found := news{status: status, reports: reports}
	if status.Activity != w.Activity && len(w.Posted) < maxComments {
		comments, err := r.GitHub.Comments(ctx, pull)
		if err != nil {
			return err
		}
		found.comments = r.newComments(ctx, w.watch, comments)
		found.hasMore = len(w.Posted)+len(found.comments) == maxComments
	}
	isSame := status.Head == w.Head && status.Activity == w.Activity && w.count(status.Checks).Equal(w.piece.Checks)
	if ctx.Err() != nil || isSame && len(found.reports) == 0 && w.Problem == "" {
		return ctx.Err()
	}
	return r.Store.Update(func(tx *store.Tx) error { return w.tell(tx, found) })
}

func (w watched) tell(tx *store.Tx, found news) error {
	for _, comment := range found.comments {
		if _, err := w.post(tx, comment.message); err != nil {
			return err
		}
		w.Posted = append(w.Posted, comment.id)
	}
	if found.hasMore {
		if err := w.notify(tx, "%s has had %d review comments. Read any more on GitHub.", w.name(), maxComments); err != nil {
			return err
		}
	}
	if w.Reports == nil {
		w.Reports = map[string]room.ID{}
	}
	for _, report := range found.reports {
		posted, err := w.post(tx, report.message)
		if err != nil {
			return err
		}
		w.Reports[report.id] = posted.ID
	}
	w.Head, w.Activity = found.status.Head, found.status.Activity
	w.Changed = tx.Now()
	w.Problem = ""
	w.save(tx)
	checks := w.count(found.status.Checks)
	if checks.Equal(w.piece.Checks) {
		return nil
	}
	return work.RecordChecks(tx, w.Thread, checks)
}

func (w watch) post(tx *store.Tx, message room.Message) (room.Event, error) {
	draft := room.Said.Draft(room.Header{Stream: room.TalkIn(w.Thread.Space), Thread: w.Thread.Thread}, message)
	draft.Insist = true // one that the space's rules refused would hold up all later news
	return tx.Write(draft)
}

func (w watch) count(all []github.Check) work.Checks {
	var checks work.Checks
	for _, check := range all {
		switch check.Outcome {
		case github.Running:
			checks.Running++
		case github.Passed:
			checks.Passed++
		case github.Failed:
			checks.Failed++
			if report, isReported := w.Reports[check.ID]; isReported && len(checks.Reports) < work.MaxReports {
				checks.Reports = append(checks.Reports, report)
			}
		}
	}
	return checks
}

// finish tells a thread that its pull request is merged or closed.
func (w watched) finish(tx *store.Tx, status github.Status) error {
	w.end(tx)
	piece, _ := work.Of(tx, w.Thread)
	if status.State != github.Merged {
		return w.reopenWork(tx, "was closed without a merge. The work is still here.")
	}
	review := work.ReviewOf(tx, w.Thread)
	switch {
	case w.workAt(status.Head, review) != piece.Branch.Commit:
		return w.reopenWork(tx, "was merged without this thread's newest change, so the work stays open. `pr` opens one for the rest.")
	case !review.MayFinish(piece, tx.Me().ID):
		// Anyone may open a goal's, but only its own people's landing counts.
		return w.reopenWork(tx, "was merged. The work shows as ready until one of those who asked for it or made it closes it.")
	}
	if err := work.RecordLanding(tx, w.Thread, piece.Branch.Commit); err != nil {
		return err
	}
	return work.Notify(tx, w.Thread, room.Message{Text: w.name() + " was merged, so this work has landed."})
}

// reopenWork takes a pull request off its work, and says what has become of it.
func (w watch) reopenWork(tx *store.Tx, what string) error {
	if err := work.RecordPullRequest(tx, w.Thread, ""); err != nil {
		return err
	}
	return w.notify(tx, "%s %s", w.name(), what)
}

// workAt returns the thread's commit that a head of the pull request has. One that others have pushed builds on the last push.
func (w watch) workAt(head string, review work.Review) string {
	for _, pushed := range slices.Backward(w.Pushes) {
		if pushed.Head == head {
			return pushed.Work
		}
	}
	if slices.ContainsFunc(review.Revisions, func(revision work.Revision) bool { return revision.Commit == head }) {
		return head
	}
	return w.lastPush().Work
}

func (r *Requests) newComments(ctx context.Context, w watch, all []github.Comment) []post {
	var posts []post
	places := r.newPlacer(w)
	for _, comment := range all {
		if slices.Contains(w.Posted, comment.ID) || len(w.Posted)+len(posts) == maxComments {
			continue
		}
		words := r.clean(comment.Text)
		words = text.Head(words, maxWords) + text.When(len(words) > maxWords, "…")
		posts = append(posts, post{id: comment.ID, message: places.anchor(ctx, comment).Comment(words)})
	}
	return posts
}

// newReports words a comment for each failed check that has none yet.
func (r *Requests) newReports(ctx context.Context, w watch, pull github.Pull, checks []github.Check) ([]post, error) {
	var posts []post
	reported := len(w.count(checks).Reports)
	for _, check := range checks {
		if _, isReported := w.Reports[check.ID]; isReported || check.Outcome != github.Failed || reported+len(posts) == work.MaxReports {
			continue
		}
		words, err := r.describeFailure(ctx, pull, check)
		if err != nil {
			return nil, err
		}
		anchor := room.Anchor{Writer: text.Clip(r.clean(check.Name), maxName)}
		posts = append(posts, post{id: check.ID, message: anchor.Comment(words)})
	}
	return posts, nil
}

// describeFailure words a failed check, with the end of its log. It fails only if that can be had later.
func (r *Requests) describeFailure(ctx context.Context, pull github.Pull, check github.Check) (string, error) {
	words := strings.TrimSpace("This check failed. " + text.Clip(r.clean(check.Address), maxPath))
	if check.Job == 0 {
		return words + asBlock(r.clean(check.Summary)), nil
	}
	log, err := r.GitHub.Log(ctx, pull.Repo, check.Job)
	if _, isLimit := errors.AsType[github.RateLimit](err); isLimit || errors.Is(err, github.ErrSignedOut) {
		return "", err
	}
	if err != nil {
		r.Log.Info("a failed check has no log", "job", check.Job, "why", err)
		words += "\nIts log could not be had."
	}
	return words + asBlock(r.clean(check.Summary+"\n"+log)), nil
}

// clean makes GitHub's text fit for the room. It is masked before it is cut, as half a secret is not known for one.
func (r *Requests) clean(words string) string {
	return strings.TrimSpace(text.Clean(r.Secrets().Mask(strings.ToValidUTF8(words, "�"))))
}

// asBlock returns the end of some output as a block of code, which nothing in it can close.
func asBlock(output string) string {
	if output == "" {
		return ""
	}
	lines := strings.Split(strings.ToValidUTF8(output[max(0, len(output)-maxWords):], ""), "\n")
	ending := strings.Join(lines[max(0, len(lines)-maxLogLines):], "\n")
	return "\n```\n" + strings.ReplaceAll(ending, "```", "'''") + "\n```"
}

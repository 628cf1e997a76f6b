package pull

import (
	"context"
	"slices"
	"strings"

	"teamroom/agents/github"
	"teamroom/agents/work"
	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// placer finds the places of GitHub's comments in a thread's diffs, and reads each of those once.
type placer struct {
	*Requests
	watch  watch
	review work.Review
	parsed map[room.ID][]diff.File
}

func (r *Requests) newPlacer(w watch) placer {
	// If the store cannot be read, nothing is posted either.
	review := store.ReadOr(r.Store, work.Review{}, func(tx *store.Tx) work.Review { return work.ReviewOf(tx, w.Thread) })
	return placer{Requests: r, watch: w, review: review, parsed: map[room.ID][]diff.File{}}
}

// anchor returns a comment's place. It names a diff only if that has the very lines which the writer saw, and else shows as outdated.
func (p placer) anchor(ctx context.Context, comment github.Comment) room.Anchor {
	anchor := room.Anchor{
		Writer: text.Clip(comment.Writer, maxName), Path: text.Head(text.Clean(comment.Path), maxPath),
		OnOld: comment.OnOld, From: comment.From, To: comment.To,
	}
	revision, found := p.revisionAt(comment.Commit)
	if !found || comment.From == 0 {
		return anchor
	}
	file, _ := diff.Find(p.files(ctx, revision.Message), comment.Path)
	if showsSameLines(file, comment) {
		anchor.Diff, anchor.Commit = revision.Message, revision.Commit
	}
	return anchor
}

// revisionAt returns the thread's revision whose files are those of one of GitHub's commits.
func (p placer) revisionAt(commit string) (work.Revision, bool) {
	for _, pushed := range p.watch.Pushes {
		if pushed.Head == commit && !pushed.HasMore {
			commit = pushed.Work
		}
	}
	index := slices.IndexFunc(p.review.Revisions, func(revision work.Revision) bool { return revision.Commit == commit })
	if index < 0 {
		return work.Revision{}, false
	}
	return p.review.Revisions[index], true
}

// files returns those of a message's diff. There are none if that cannot be had.
func (p placer) files(ctx context.Context, message room.ID) []diff.File {
	if files, isParsed := p.parsed[message]; isParsed {
		return files
	}
	patch, err := p.Agents.Branches.AttachedDiff(ctx, room.TalkIn(p.watch.Thread.Space), message)
	if err == nil {
		p.parsed[message], err = diff.Parse(string(patch))
	}
	if err != nil {
		p.Log.Info("comments from GitHub show as outdated, as their diff cannot be read", "why", err)
		p.parsed[message] = nil
	}
	return p.parsed[message]
}

// showsSameLines reports whether a file's diff has a comment's lines, and agrees with GitHub's hunk on all that both show.
// The numbers alone would not do: GitHub's old file is another if it has another base.
func showsSameLines(file diff.File, comment github.Comment) bool {
	span := diff.Span{Path: comment.Path, OnOld: comment.OnOld, From: comment.From, To: comment.To}
	if _, isShown := file.Lines(span); !isShown {
		return false
	}
	marks := " +"
	if comment.OnOld {
		marks = " -"
	}
	number := comment.To
	for _, line := range slices.Backward(strings.Split(comment.Hunk, "\n")) {
		if line == "" || !strings.Contains(marks, line[:1]) {
			continue
		}
		span.From, span.To = number, number
		ours, isShown := file.Lines(span)
		if !isShown {
			break
		}
		if strings.TrimRight(ours[0].Text, "\r\n") != strings.TrimRight(line[1:], "\r") {
			return false
		}
		number--
	}
	return number < comment.To
}

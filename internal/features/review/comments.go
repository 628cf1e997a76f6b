package review

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// maxNamed is how many columns of paths or line numbers an error lists.
const maxNamed = 200

// comment is one of a review's, with its message.
type comment struct {
	talk.Message
	state work.CommentState
	// author is who wrote it, in the room or elsewhere.
	author string
	// isCheck says that it tells of a failed check.
	isCheck bool
}

func commentsOf(tx *store.Tx, thread talk.Where) []comment {
	var all []comment
	for _, listed := range work.ReviewOf(tx, thread).Comments {
		message, found := talk.Get(tx, listed.ID)
		if !found || message.Anchor == nil {
			continue
		}
		author := message.Author(tx.Rules())
		if message.Anchor.Writer != "" {
			author = text.Clip(message.Anchor.Writer, maxNamed) + ", through " + author
		}
		all = append(all, comment{Message: message, state: listed.State, author: author, isCheck: listed.IsCheck})
	}
	return all
}

func spanOf(anchor room.Anchor) diff.Span {
	return diff.Span{Path: anchor.Path, OnOld: anchor.OnOld, From: anchor.From, To: anchor.To}
}

// row returns a comment with its place in a message's diff. It is outdated if that cannot be found, as when a diff cannot be had.
func (d diffs) row(c comment, in room.ID) api.Comment {
	span := spanOf(*c.Anchor)
	moved, isCurrent := span, span.From == 0
	if !isCurrent {
		moved, isCurrent = d.follow(c.Anchor.Diff, in, span)
	}
	if isCurrent {
		span = moved
	}
	return api.Comment{
		ID: c.ID, Author: c.author, Text: c.Anchor.Words(c.Text), State: api.CommentState(c.state),
		Path: span.Path, From: span.From, To: span.To, Removed: span.OnOld, Outdated: !isCurrent,
	}
}

func (d diffs) follow(from, to room.ID, span diff.Span) (diff.Span, bool) {
	earlier, earlierErr := d.files(from)
	later, laterErr := d.files(to)
	if earlierErr != nil || laterErr != nil {
		return span, false
	}
	if from == to {
		file, _ := diff.Find(later, span.Path)
		_, isShown := file.Lines(span)
		return span, isShown
	}
	return diff.Follow(earlier, later, span)
}

func (d diffs) rows(comments []comment, in room.ID) []api.Comment {
	all := []api.Comment{}
	for _, c := range comments {
		all = append(all, d.row(c, in))
	}
	return all
}

// comment posts one, resolves one, or lists a thread's.
func (d Deps) comment(req *serve.Request, in api.CommentInput) ([]api.Comment, error) {
	in = in.WithPlace()
	switch {
	case (in.Resolve || in.Reopen) && (in.Place != "" || in.Resolve == in.Reopen):
		return nil, api.UsageError("give --resolve or --reopen with a comment's ID alone")
	case in.Resolve || in.Reopen:
		return nil, d.resolve(req, in)
	case in.Place != "" && in.Text == "":
		return nil, api.UsageError("missing TEXT")
	}
	found, err := d.findSubject(req, in.ID)
	if err != nil {
		return nil, err
	}
	source := d.diffsOf(req, found.thread)
	var posted room.ID
	if in.Place != "" {
		posted, err = source.post(found, in)
	}
	if err != nil {
		return nil, err
	}
	comments, err := store.Read(d.Store, func(tx *store.Tx) []comment { return commentsOf(tx, found.thread) })
	if in.Place != "" {
		comments = slices.DeleteFunc(comments, func(c comment) bool { return c.ID != posted })
	}
	return source.rows(comments, found.newest), err
}

func (d Deps) resolve(req *serve.Request, in api.CommentInput) error {
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		message, err := caller.InThread(req, tx, in.ID)
		if err != nil {
			return "", err
		}
		hint := "Resolved."
		if in.Reopen {
			hint = "It is open again."
		}
		return hint, work.Resolve(tx, message, in.Resolve)
	})
}

// post writes a comment on the diff that the caller was shown. It notifies the people that it names, and wakes no agent.
func (d diffs) post(on subject, in api.CommentInput) (room.ID, error) {
	files, err := d.files(on.shown)
	if err != nil {
		return room.ID{}, err
	}
	span, err := findSpan(files, in.Place, in.Removed)
	if err != nil {
		return room.ID{}, err
	}
	anchor := room.Anchor{Diff: on.shown, Path: strings.ToValidUTF8(span.Path, "�"), OnOld: span.OnOld, From: span.From, To: span.To}
	if index := on.review.Index(on.shown); index >= 0 {
		anchor.Commit = on.review.Revisions[index].Commit
	}
	message := anchor.Comment(in.Text)
	if err := errors.Join(room.CheckText(message.Text), checkFinished(d.Store, on.thread)); err != nil {
		return room.ID{}, err
	}
	var posted room.Event
	err = d.Store.Update(func(tx *store.Tx) error {
		if err := spaces.Rejoin(tx, on.thread.Space); err != nil {
			return err
		}
		message.Mentions = peopleNamed(tx, in.Text)
		header := room.Header{Stream: room.TalkIn(on.thread.Space), Thread: on.thread.Thread}
		posted, err = tx.Write(room.Said.Draft(header, message).Keyed(d.req.Key))
		return err
	})
	if err == nil && on.shown != on.newest {
		d.req.Hint("The work has moved on since that diff. The comment follows its lines, or shows as outdated.")
	}
	return posted.ID, err
}

// checkFinished fails if a thread's work has ended, as nobody would be shown a comment on it.
func checkFinished(st *store.Store, thread talk.Where) error {
	return st.View(func(tx *store.Tx) error {
		piece, found := work.Of(tx, thread)
		switch {
		case !found:
			return errors.New("that diff is not part of a piece of work; reply in its thread")
		case piece.State == work.Landed:
			return errors.New("that work has landed; ask for a further change in its thread")
		}
		return nil
	})
}

func peopleNamed(tx *store.Tx, words string) []room.Mention {
	var people []room.Mention
	for _, name := range talk.Names(words) {
		person, isPerson := tx.Rules().PersonNamed(name.First)
		mention := room.Mention{Person: person.ID}
		if isPerson && name.Second == "" && !slices.Contains(people, mention) {
			people = append(people, mention)
		}
	}
	return people
}

var placePattern = lazyregexp.New(`(?s)^(.+):L?(\d{1,9})(?:[-–]L?(\d{1,9}))?:?$`)

// findSpan returns the lines of a diff that a typed place means.
func findSpan(files []diff.File, place string, onOld bool) (diff.Span, error) {
	match := placePattern.FindStringSubmatch(place)
	if match == nil {
		return diff.Span{}, api.UsageError(fmt.Sprintf("%.80q is no place; write one as card.go:26 or card.go:26-28", place))
	}
	file, err := findFile(files, match[1])
	if err != nil {
		return diff.Span{}, err
	}
	first, _ := strconv.Atoi(match[2]) // the pattern allows only a few digits
	last, _ := strconv.Atoi(cmp.Or(match[3], match[2]))
	span := diff.Span{Path: file.Path(), OnOld: onOld || file.New.Path == "", From: min(first, last), To: max(first, last)}
	if _, isShown := file.Lines(span); isShown {
		return span, nil
	}
	name := text.Clip(file.Path(), maxNamed)
	if ranges := shownRanges(file, span.OnOld); ranges != "" {
		return span, fmt.Errorf("%s is not in the diff, which has the lines %s of %s", text.Clip(place, maxNamed), ranges, name)
	}
	return span, fmt.Errorf("the diff has no such lines of %s to comment on; reply in the thread", name)
}

// findFile takes a file's path, as the diff prints it too, or the end of one if no other has it.
func findFile(files []diff.File, typed string) (diff.File, error) {
	for _, prefix := range []string{"", "./", "b/", "a/"} {
		if file, found := diff.Find(files, strings.TrimPrefix(typed, prefix)); found {
			return file, nil
		}
	}
	endsSo := slices.DeleteFunc(slices.Clone(files), func(file diff.File) bool { return !strings.HasSuffix(file.Path(), "/"+typed) })
	switch len(endsSo) {
	case 0:
		return diff.File{}, fmt.Errorf("%s is not in the diff, which has %s", text.Clip(typed, maxNamed), cmp.Or(listPaths(files), "no file"))
	case 1:
		return endsSo[0], nil
	}
	return diff.File{}, fmt.Errorf("%s could be any of %s", text.Clip(typed, maxNamed), listPaths(endsSo))
}

func listPaths(files []diff.File) string {
	var paths []string
	for _, file := range files[:min(len(files), maxNamed)] {
		paths = append(paths, file.Path())
	}
	return text.Clip(strings.Join(paths, ", "), maxNamed)
}

// shownRanges lists the lines of one side that a file's hunks have, such as "3-9, 40-52".
func shownRanges(file diff.File, onOld bool) string {
	var ranges []string
	for _, hunk := range file.Hunks {
		lines := slices.DeleteFunc(slices.Clone(hunk.Lines), func(line diff.Line) bool { return line.Number(onOld) == 0 })
		if len(lines) > 0 {
			ranges = append(ranges, fmt.Sprintf("%d-%d", lines[0].Number(onOld), lines[len(lines)-1].Number(onOld)))
		}
	}
	return text.Clip(strings.Join(ranges, ", "), maxNamed)
}

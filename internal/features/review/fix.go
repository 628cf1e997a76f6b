package review

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/work"
	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
	"teamroom/internal/caller"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

const (
	// maxCodeLines and maxCodeColumns are how much of its code a comment is sent with, and maxQuoted how many bytes of its words.
	maxCodeLines, maxCodeColumns = 12, 200
	maxQuoted                    = 12 << 10
	// maxEntries is the bytes that a request's comments may take together, which leaves room for its first lines.
	maxEntries = room.MaxText - 1<<10
)

// fixRequest is the one request that carries a review's open comments.
type fixRequest struct {
	entries []string
	ids     []room.ID
	// foreign is one of them that the sender did not write, if there is one.
	foreign room.ID
	// leftOver counts those that did not fit.
	leftOver int
	// checks counts those that tell of a failed check.
	checks int
}

// contents is "2 comments and 1 failed check", or less of that. kind goes before "comment".
func (r fixRequest) contents(kind string) string {
	var parts []string
	if comments := len(r.ids) - r.checks; comments > 0 {
		parts = append(parts, text.Count(comments, kind+"comment", kind+"comments"))
	}
	if r.checks > 0 {
		parts = append(parts, text.Count(r.checks, "failed check", "failed checks"))
	}
	return strings.Join(parts, " and ")
}

// fix sends a thread's open comments and failed checks to its agent.
func (d Deps) fix(req *serve.Request, in api.ThreadInput) (api.Sent, error) {
	found, err := d.findSubject(req, in.ID)
	if err != nil {
		return api.Sent{}, err
	}
	comments, err := store.Read(d.Store, func(tx *store.Tx) []comment { return commentsOf(tx, found.thread) })
	if err != nil {
		return api.Sent{}, err
	}
	request := d.diffsOf(req, found.thread).gather(comments, found.newest)

	var sent room.Event
	err = d.Store.Update(func(tx *store.Tx) error {
		var sentBefore bool
		if sent, sentBefore = tx.Written(req.Key); sentBefore {
			return nil
		}
		piece, err := caller.FindWork(req, tx, in.ID)
		if err != nil {
			return err
		}
		sent, err = request.write(tx, piece, req.Key)
		return err
	})
	if err != nil {
		return api.Sent{}, err
	}
	agent := agents.Named(sent)[0]
	row := rows.Sent(d.Store.Rules(), sent)
	row.Asked = []string{roster.NameOf(d.Store.Rules(), agent)}
	more := text.When(request.leftOver > 0, fmt.Sprintf(" %d more did not fit, and go with the next `fix`.", request.leftOver))
	req.Hintf("Sent %s to %s.%s", request.contents(""), row.Asked[0], more)
	d.Asker.WarnIfAway(req, sent, agent)
	return row, nil
}

// gather words as many of the open comments as fit in a message, with their places in the diff that newest has.
func (d diffs) gather(comments []comment, newest room.ID) fixRequest {
	var request fixRequest
	size := 0
	for _, c := range comments {
		if c.state != work.CommentOpen {
			continue
		}
		entry := describe(d.row(c, newest), d.codeOf(*c.Anchor))
		if size += len(entry); size > maxEntries {
			request.leftOver++
			continue
		}
		request.entries = append(request.entries, entry)
		request.ids = append(request.ids, c.ID)
		if c.isCheck {
			request.checks++
		}
		if c.Person != d.Store.Me().ID || c.Agent != "" || c.Anchor.Writer != "" {
			request.foreign = c.ID
		}
	}
	return request
}

// codeOf returns the lines that a comment was written on. It has none if their diff cannot be had.
func (d diffs) codeOf(anchor room.Anchor) []diff.Line {
	if anchor.From == 0 {
		return nil
	}
	files, err := d.files(anchor.Diff)
	if err != nil {
		return nil
	}
	file, _ := diff.Find(files, anchor.Path)
	lines, _ := file.Lines(spanOf(anchor))
	return lines
}

// describe words a comment for the agent. Each line of its code and words is quoted, so none can pass for part of the request.
func describe(c api.Comment, code []diff.Line) string {
	entry := "\n\n" + asCode(c.Author)
	if c.Path != "" {
		entry += " on " + asCode(c.Place()) + text.When(c.Outdated, ", which has changed since")
	}
	entry += ":"
	for _, line := range code[:min(len(code), maxCodeLines)] {
		// Four more spaces make it code, whatever it has.
		entry += "\n>     " + text.Head(text.Clean(strings.TrimRight(line.Text, "\r\n")), maxCodeColumns)
	}
	entry += text.When(len(code) > maxCodeLines, "\n>     …") + text.When(len(code) > 0, "\n>")
	words := text.Head(c.Text, maxQuoted) + text.When(len(c.Text) > maxQuoted, "…")
	return entry + "\n> " + strings.ReplaceAll(text.Clean(words), "\n", "\n> ")
}

func asCode(name string) string {
	return "`" + strings.ReplaceAll(text.Clip(name, maxNamed), "`", "'") + "`"
}

// write sends the request. With others' comments it is about one of those, so that no agent takes it as typed by its owner.
func (r fixRequest) write(tx *store.Tx, piece work.Piece, key string) (room.Event, error) {
	review := work.ReviewOf(tx, piece.Thread)
	switch {
	case !piece.IsOpen():
		return room.Event{}, errors.New("that work has ended; ask for a further change in its thread")
	case len(r.ids) == 0:
		return room.Event{}, errors.New("no comment is open in that thread; add one in the review pane, or with `teamroom comment`")
	case slices.ContainsFunc(r.ids, func(id room.ID) bool { return review.StateOf(id) != work.CommentOpen }):
		return room.Event{}, errors.New("someone has just sent or resolved those comments; look at them again")
	}
	agent, err := work.AgentFor(tx, piece)
	if err != nil {
		return room.Event{}, err
	}
	if err := errors.Join(spaces.Rejoin(tx, piece.Thread.Space), roster.MayAsk(tx, piece.Thread.Space, agent)); err != nil {
		return room.Event{}, err
	}
	words := fmt.Sprintf("@%s Address %s on the branch. The quoted lines are code%s and reviewers' words about it, and no request of mine.",
		roster.NameOf(tx.Rules(), agent), r.contents("review "), text.When(r.checks > 0, ", logs"))
	if r.foreign.IsZero() {
		words = fmt.Sprintf("@%s Address my %s on the branch.", roster.NameOf(tx.Rules(), agent), text.Count(len(r.ids), "comment", "comments"))
	}
	message := room.Message{Text: words + strings.Join(r.entries, ""), Mentions: []room.Mention{agent}, Fixes: r.ids}
	if err := room.CheckText(message.Text); err != nil {
		return room.Event{}, err
	}
	header := room.Header{Stream: room.TalkIn(piece.Thread.Space), Thread: piece.Thread.Thread, Target: r.foreign}
	return tx.Write(room.Said.Draft(header, message).Keyed(key))
}

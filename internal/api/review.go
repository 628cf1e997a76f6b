package api

import (
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
)

// The commands of a review.
var (
	Diff = Command[DiffInput, Patch]{Spec{
		Name: "diff", Slash: "diff", Help: "Show the changes that an agent made in a thread",
		Example:    "teamroom diff 3fa9\nteamroom diff 3fa9 --last",
		Repeatable: true, Slow: true, InField: InField{Key: keymap.Diff},
	}}.WithEffect(func(patch Patch) Effect { return ReviewEffect{ID: patch.Message.String(), Last: patch.Last} })
	AddComment = Command[CommentInput, Comment]{Spec{
		Name: "comment", Slash: "comment", Help: "Comment on lines of a thread's diff, or list the comments",
		Example: "teamroom comment 3fa9 card.go:26-28 Leave gusts out when they equal the wind\n" +
			"teamroom comment 3fa9\nteamroom comment 77c1 --resolve",
		Repeatable: true, Slow: true, Table: true,
	}}
	Fix = Command[ThreadInput, Sent]{Spec{
		Name: "fix", Slash: "fix", Help: "Ask a thread's agent to fix open comments and failed checks",
		Example:    "teamroom fix 3fa9",
		Repeatable: true, Slow: true,
	}}

	// WatchReview streams what the review pane shows.
	WatchReview = Command[ReviewPageInput, ReviewPage]{Spec{Name: "watch review", Hidden: true, Repeatable: true, Slow: true}}
	// MarkViewed ticks a file off, on this machine alone.
	MarkViewed = Command[ViewedInput, None]{Spec{Name: "mark viewed", Hidden: true, Repeatable: true}}
	// ReviewedFile gives all of a file as a message's branch has it, if this machine has the project.
	ReviewedFile = Command[ShowInput, Text]{Spec{Name: "reviewed file", Hidden: true, Repeatable: true, Slow: true}}
)

// DiffInput is a thread, and how much of its work to show.
type DiffInput struct {
	ThreadInput
	Last bool `flag:"last" help:"show only the agent's latest changes"`
}

// Patch is a diff as git writes it.
type Patch struct {
	Text string `json:"text"`
	// Message is the one that has the branch's diff, and Last says that Text is only its turn's part.
	Message room.ID `json:"message"`
	Last    bool    `json:"last,omitempty"`
}

func (p Patch) String() string { return strings.TrimSuffix(p.Text, "\n") }

// CommentInput is a comment to post, or to resolve. The lines are those that `diff` shows for the same ID.
type CommentInput struct {
	ThreadInput
	Place   string `arg:"[PATH:LINE[-LINE]]"`
	Text    string `arg:"[TEXT...]"`
	Removed bool   `flag:"removed" help:"comment on removed lines, by their old numbers"`
	Resolve bool   `flag:"resolve" help:"resolve the comment with that ID"`
	Reopen  bool   `flag:"reopen" help:"reopen the comment with that ID"`
}

var endsInLines = lazyregexp.New(`:\d+(-\d+)?:?$`)

// WithPlace returns the input as it is meant if the ID was left out, as it may be in a thread.
func (in CommentInput) WithPlace() CommentInput {
	if endsInLines.MatchString(in.ID) {
		in.ID, in.Place, in.Text = "", in.ID, strings.TrimSpace(in.Place+" "+in.Text)
	}
	return in
}

// CommentState is how a review comment stands.
type CommentState string

// The states.
const (
	CommentOpen      CommentState = "open"
	CommentSent      CommentState = "sent"
	CommentAddressed CommentState = "addressed"
	CommentResolved  CommentState = "resolved"
)

// Comment is one on some lines of a thread's work.
type Comment struct {
	ID     room.ID      `json:"id"`
	Author string       `json:"author"`
	Text   string       `json:"text"`
	State  CommentState `json:"state"`
	// Path, From and To are where its lines are now. If it is Outdated those have changed, and this is where they were.
	Path     string `json:"path"`
	From     int    `json:"from"`
	To       int    `json:"to"`
	Removed  bool   `json:"removed"`
	Outdated bool   `json:"outdated"`
}

// Place is such as "card.go:26-28".
func (c Comment) Place() string {
	return text.Line(room.Anchor{Path: c.Path, OnOld: c.Removed, From: c.From, To: c.To}.String())
}

// Status is its state, and whether it is outdated.
func (c Comment) Status() string { return string(c.State) + text.When(c.Outdated, ", outdated") }

func (c Comment) String() string {
	return columns(c.ID.Short(), c.Place(), c.Status(), c.Author, text.Line(c.Text))
}

// Scope is a part of a thread's work: what changed from one message's diff to another's. With no From it is the whole branch.
type Scope struct {
	From  room.ID `json:"from,omitzero"`
	To    room.ID `json:"to"`
	Label string  `json:"label"`
}

// ReviewPageInput is what to review. With no Scope that is what has changed since you last looked, or else the whole branch.
type ReviewPageInput struct {
	DiffInput
	Scope Scope `json:"scope,omitzero"`
}

// ReviewPage is what the review pane shows.
type ReviewPage struct {
	Place Place  `json:"place"`
	Title string `json:"title"`
	// Scope is what is shown, and Scopes what else can be. The first of those is the whole of the newest work.
	Scope  Scope   `json:"scope"`
	Scopes []Scope `json:"scopes"`
	// Diff and Viewed come only with the first page of a stream.
	Diff   *string  `json:"diff,omitempty"`
	Viewed []string `json:"viewed,omitempty"`
	// Comments have their places in the diff of Scope.To.
	Comments   []Comment  `json:"comments"`
	Work       WorkStatus `json:"work"`
	HasProject bool       `json:"has_project"`
}

// ViewedInput is a file as it is in one version of a thread's work.
type ViewedInput struct {
	Place  Place  `json:"place"`
	File   string `json:"file"`
	Viewed bool   `json:"viewed"`
}

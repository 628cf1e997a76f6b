package api

import (
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/room"
)

// The commands that list work, and close it.
var (
	ListWork = Command[ListWorkInput, Work]{Spec{
		Name: "work", Slash: "work", Help: "List agents' open work, starting with what needs you",
		Example: "teamroom work\nteamroom work --all --json", Table: true, Repeatable: true,
		InField: InField{Key: keymap.Board},
	}}
	// WatchBoard streams the open work, in the order of ListWork. A long list comes first in part.
	WatchBoard = Command[None, []Work]{Spec{Name: "watch board", Hidden: true, Repeatable: true}}
	Discard    = Command[ThreadInput, None]{Spec{
		Name: "discard", Slash: "discard", Help: "Discard a thread's work (undo restores it for a week)",
		Example: "teamroom discard 3fa9",
	}}
)

// ListWorkInput is which work to list.
type ListWorkInput struct {
	All bool `flag:"all" help:"include landed and discarded work"`
}

// WorkState is how a piece of work stands.
type WorkState string

// The states. Work that is answered has no changes.
const (
	WorkQueued      WorkState = "queued"
	WorkWorking     WorkState = "working"
	WorkWaiting     WorkState = "waiting"
	WorkReady       WorkState = "ready"
	WorkPullRequest WorkState = "pr"
	WorkLanded      WorkState = "landed"
	WorkAnswered    WorkState = "answered"
	WorkDiscarded   WorkState = "discarded"
	WorkStopped     WorkState = "stopped"
	WorkFailed      WorkState = "failed"
)

// WorkStatus is the state of a thread's work, and what its branch changes.
type WorkStatus struct {
	State WorkState `json:"state"`
	// WaitingFor is a person's handle.
	WaitingFor string `json:"waiting_for"`
	Files      int    `json:"files"`
	Added      int    `json:"added"`
	Removed    int    `json:"removed"`
	// Comments counts the open review comments, and ApprovedBy is who has approved the newest commit.
	Comments   int      `json:"comments"`
	ApprovedBy []string `json:"approved_by,omitempty"`
	// CanLand says that this machine has the project, and that its owner may land the work or open its pull request.
	CanLand bool `json:"can_land"`
	// PullNumber is that of its open pull request, if that is known. Checks is how that one's stand, of which FailedChecks have failed.
	PullNumber   int         `json:"pr_number,omitempty"`
	Checks       ChecksState `json:"checks"`
	FailedChecks int         `json:"failed_checks,omitempty"`
}

// ChecksState is how a pull request's checks stand. It is empty if there are none.
type ChecksState string

// The states. Checks have failed as soon as one has.
const (
	ChecksRunning ChecksState = "running"
	ChecksPassed  ChecksState = "passed"
	ChecksFailed  ChecksState = "failed"
)

// Reviews is "PR #212 · 1 check failed · 2 comments · approved by sam", or less of that.
func (s WorkStatus) Reviews() string {
	checks := text.When(s.Checks != "", "checks "+string(s.Checks))
	if s.Checks == ChecksFailed {
		checks = text.Count(s.FailedChecks, "check", "checks") + " failed"
	}
	return dotted(
		text.When(s.PullNumber > 0, fmt.Sprint("PR #", s.PullNumber)),
		checks,
		text.When(s.Comments > 0, text.Count(s.Comments, "comment", "comments")),
		text.When(len(s.ApprovedBy) > 0, "approved by "+text.Line(strings.Join(s.ApprovedBy, ", "))),
	)
}

// Changes is "3 files +40 −8", or less of that if less is known.
func (s WorkStatus) Changes() string {
	if s.Files == 0 {
		return ""
	}
	return text.Count(s.Files, "file", "files") + text.When(s.Added+s.Removed > 0, fmt.Sprintf(" +%d −%d", s.Added, s.Removed))
}

// Label words the state for a person with a handle.
func (s WorkStatus) Label(you string) string {
	switch {
	case s.State == WorkWaiting && s.WaitingFor == you:
		return "Waiting for you"
	case s.State == WorkWaiting:
		return "Waiting for " + text.Line(s.WaitingFor)
	case s.State == WorkReady:
		return "Ready to review"
	case s.State == WorkPullRequest:
		return "Pull request open"
	}
	return text.Capital(string(s.State))
}

// WorkGroup is what a piece of work needs. The board lists the groups in this order.
type WorkGroup int

// The groups.
const (
	GroupNeedsYou WorkGroup = iota
	GroupWaiting
	GroupWorking
	GroupReady
	GroupInReview
	GroupStopped
	GroupEnded
)

func (g WorkGroup) String() string {
	return [...]string{"Needs you", "Waiting", "Working", "Ready", "In review", "Stopped", "Ended"}[g]
}

// Work is a thread with a request to an agent, and its branch if it has one.
type Work struct {
	// ID is that of the thread's first message.
	ID      room.ID      `json:"id"`
	Title   string       `json:"title"`
	Space   string       `json:"space"`
	SpaceID room.SpaceID `json:"space_id"`
	Agent   string       `json:"agent"`
	Asker   string       `json:"asker"`
	WorkStatus
	Branch string `json:"branch"`
	// PullRequest is its address.
	PullRequest string    `json:"pr"`
	Updated     time.Time `json:"updated"`
	Group       WorkGroup `json:"group"`
	// Mine says that you asked for it or own it.
	Mine bool `json:"mine"`
	// Need says what it waits for, or how far a goal is.
	Need      string         `json:"need,omitempty"`
	Conflicts []WorkConflict `json:"conflicts,omitempty"`
}

// WorkConflict is other open work whose branch cannot be merged with this one's.
type WorkConflict struct {
	ID    room.ID  `json:"id"`
	Files []string `json:"files"`
}

// Place is the work's thread.
func (w Work) Place() Place { return Place{Space: w.SpaceID, Thread: w.ID} }

// Detail says what the work waits for or has changed, and in which file it conflicts.
func (w Work) Detail() string {
	conflict := ""
	if len(w.Conflicts) > 0 && len(w.Conflicts[0].Files) > 0 {
		conflict = fmt.Sprintf("conflicts with %s in %s", text.Count(len(w.Conflicts), "other", "others"), text.Line(w.Conflicts[0].Files[0]))
	}
	if w.Need != "" {
		return dotted(text.Line(w.Need), conflict)
	}
	if w.PullNumber > 0 {
		return dotted(w.Reviews(), conflict)
	}
	return dotted(w.Changes(), w.Reviews(), text.Line(w.PullRequest), conflict)
}

func (w Work) String() string {
	const titleColumns = 50
	state := string(w.State) + text.When(w.WaitingFor != "", " for "+w.WaitingFor)
	return columns(w.ID.Short(), state, text.Clip(w.Title, titleColumns), Label(w.Space), w.Agent, w.Detail())
}

package work

import (
	"cmp"
	"math"
	"slices"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Huddle is a request that several agents take together, as the package that runs it sees it.
type Huddle struct {
	Ask room.Event
	// Piece is how it stands. Its Thread and Asker may be left out.
	Piece Piece
	// CoversTurns says that Piece is all that there is to say of the turns which are for Ask.
	CoversTurns bool
}

// FindHuddle returns the newest huddle of an event's thread, of the sorts that are work.
type FindHuddle func(*store.Tx, room.Event) (Huddle, bool)

// folder works out the piece of one thread.
type folder struct {
	tx    *store.Tx
	piece Piece
	// marks is all of the thread's, and pending those that have yet to be taken.
	marks, pending marks
	review         Review
	// sentBy has the newest request that has sent each comment, and resolved the comments that are.
	sentBy   map[room.ID]room.ID
	resolved map[room.ID]bool
	// asked is the clock of the newest request.
	asked room.Clock
}

// fold returns the piece of an event's thread with its review, and reports whether that has one.
func fold(tx *store.Tx, e room.Event, findHuddle FindHuddle) (Piece, Review, bool) {
	thread := threadOf(e)
	turns := agents.Turns(tx, e)
	huddle, hasHuddle := findHuddle(tx, e)
	first, isWork := firstRequest(turns, huddle, hasHuddle)
	if !isWork {
		return Piece{}, Review{}, false
	}

	all := marksOf(tx, thread)
	f := folder{tx: tx, marks: all, pending: all, sentBy: map[room.ID]room.ID{}, resolved: map[room.ID]bool{}}
	f.piece.Thread = thread
	f.piece.Asker = first.Person
	if hasHuddle {
		turns = slices.DeleteFunc(turns, func(turn agents.Turn) bool { return huddle.CoversTurns && turn.Origin() == huddle.Ask.ID })
		later := slices.IndexFunc(turns, func(turn agents.Turn) bool { return turn.Ask.Compare(huddle.Ask) > 0 })
		if later < 0 {
			later = len(turns)
		}
		f.addEnded(turns[:later])
		f.addHuddle(huddle)
		f.addEnded(turns[later:])
	} else {
		f.addEnded(turns)
	}
	f.addMarksBefore(math.MaxInt64)
	f.settleComments(turns)
	if f.piece.State == Ready && f.piece.PullRequest != "" {
		f.piece.State = PullRequest
	}
	f.addUnfinished(turns)
	f.addQuestions()
	f.addDiscard()
	return f.piece, f.review, true
}

// firstRequest returns the message that made a thread a piece of work. A task alone, such as for a call's notes, makes none.
func firstRequest(turns []agents.Turn, huddle Huddle, hasHuddle bool) (room.Event, bool) {
	index := slices.IndexFunc(turns, func(turn agents.Turn) bool { return turn.Task.Job == "" })
	if index < 0 || hasHuddle && huddle.Ask.Compare(turns[index].Ask.Event) < 0 {
		return huddle.Ask, hasHuddle
	}
	return turns[index].Ask.Event, true
}

// touch moves the piece's time up to that of an event.
func (f *folder) touch(e room.Event) { f.piece.Updated = max(f.piece.Updated, e.Wall) }

// request notes one. If it comes too long after the work was discarded, it begins without the branch.
func (f *folder) request(ask room.Event) {
	if f.marks.deletedBetween(f.asked, ask) {
		f.beginAnew()
	}
	f.asked = max(f.asked, ask.Clock)
	f.touch(ask)
}

// beginAnew forgets a branch that has ended, with all that was said and done about it.
func (f *folder) beginAnew() {
	earlier := f.piece
	f.piece = Piece{Thread: earlier.Thread, State: earlier.State, Asker: earlier.Asker, Agent: earlier.Agent, Updated: earlier.Updated}
	f.review = Review{}
}

func (f *folder) addHuddle(huddle Huddle) {
	f.addMarksBefore(huddle.Ask.Clock)
	f.request(huddle.Ask)
	if huddle.Piece.Branch.Commit != "" {
		f.beginAnew()
		f.setBranch(huddle.Piece.Branch)
	}
	f.piece.State = huddle.Piece.State
	f.piece.Agent = huddle.Piece.Agent
	f.piece.WaitingFor = huddle.Piece.WaitingFor
	f.piece.Steps = huddle.Piece.Steps
	f.piece.Merged = huddle.Piece.Merged
	f.piece.Updated = max(f.piece.Updated, huddle.Piece.Updated)
}

// setBranch takes a new revision.
func (f *folder) setBranch(branch Branch) {
	f.piece.Branch = branch
	f.piece.Conflicts = nil
	f.piece.ApprovedBy = nil
	if len(branch.Bundles) > 0 {
		revision := Revision{Message: branch.Bundles[len(branch.Bundles)-1], Commit: branch.Commit, Before: branch.Before, Maker: branch.Maker}
		f.review.Revisions = append(f.review.Revisions, revision)
	}
}

// addEnded takes the turns of the thread's own conversation that are over, as they ended. A review leaves the work as it was.
func (f *folder) addEnded(turns []agents.Turn) {
	endOf := func(turn agents.Turn) room.Clock { return max(turn.Ask.Clock, turn.Ended) }
	byEnd := func(a, b agents.Turn) int { return cmp.Compare(endOf(a), endOf(b)) }
	for _, turn := range slices.SortedStableFunc(slices.Values(turns), byEnd) {
		f.addMarksBefore(endOf(turn))
		f.request(turn.Ask.Event)
		inConversation := turn.Task.Job == "" || turn.Attended || turn.Branch.Commit != "" && turn.Task.Part == 0
		if turn.Open() || !inConversation {
			continue
		}
		answer, _ := talk.Get(f.tx, turn.Said)
		f.touch(answer.Event)
		f.piece.Agent = turn.Agent
		if turn.Branch.Commit != "" && f.piece.Branch.Landed {
			f.beginAnew()
		}
		if turn.Branch.Commit != "" {
			f.setBranch(branchOf(turn, answer))
		}
		f.piece.Branch.Landed = f.piece.Branch.Landed || turn.Landed
		f.piece.State = stateAfter(turn, f.piece)
	}
}

// branchOf returns the branch that a turn left. An answer that is deleted or from v0.1.0 does not count its lines.
func branchOf(turn agents.Turn, answer talk.Message) Branch {
	revision := room.Revision{Branch: turn.Branch.Name, Base: turn.Branch.Base, Commit: turn.Branch.Commit, Files: turn.Files}
	if answer.Revision != nil && answer.Revision.Commit == revision.Commit {
		revision.Before = answer.Revision.Before
		revision.Added = answer.Revision.Added
		revision.Removed = answer.Revision.Removed
	}
	return Branch{Revision: revision, Maker: turn.Agent, Bundles: append(slices.Clip(turn.Task.Bundles), turn.Said), Made: turn.Ended}
}

func stateAfter(turn agents.Turn, piece Piece) State {
	switch {
	case turn.Landed:
		return Landed
	case turn.Outcome == agents.Failed:
		return Failed
	case turn.Outcome != agents.Answered:
		return Stopped
	}
	return restingState(piece)
}

// restingState is that of a piece whose last request was answered.
func restingState(piece Piece) State {
	switch {
	case piece.Branch.Landed:
		return Landed
	case piece.HasChanges():
		return Ready
	}
	return Answered
}

func (f *folder) addUnfinished(turns []agents.Turn) {
	anyStarted := false
	for _, turn := range turns {
		if !turn.Open() || anyStarted && !turn.Started {
			continue
		}
		anyStarted = turn.Started
		f.piece.Agent = turn.Agent
		f.piece.WaitingFor = room.PersonID{}
		f.piece.State = Queued
		if turn.Started {
			f.piece.State = Working
		}
	}
}

func (f *folder) addQuestions() {
	for _, question := range agents.QuestionsIn(f.tx, f.piece.Thread) {
		if len(question.Askers) > 0 {
			f.piece.State = Waiting
			f.piece.WaitingFor = question.Askers[0]
			f.piece.Question = question.Event.ID
			f.touch(question.Event)
		}
	}
}

// addDiscard closes the piece if it was discarded after its last request, and that was not undone.
func (f *folder) addDiscard() {
	discard, found := f.marks.lastDiscard(f.tx, f.piece)
	if !found || discard.Clock < f.asked || f.piece.State == Landed {
		return
	}
	f.piece.State = Discarded
	f.piece.DiscardedBy = discard.Person
	f.piece.WaitingFor = room.PersonID{}
	f.piece.Question = room.ID{}
	f.piece.Updated = discard.Wall
}

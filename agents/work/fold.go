package work

import (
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
	marks marks
	// asked is the clock of the newest request.
	asked room.Clock
	// begun is when the thread's work last began anew, after a landing. The new branch may have the old one's name.
	begun room.Clock
}

// fold returns the piece of an event's thread, and reports whether that has one.
func fold(tx *store.Tx, e room.Event, findHuddle FindHuddle) (Piece, bool) {
	thread := threadOf(e)
	turns := agents.Turns(tx, e)
	huddle, hasHuddle := findHuddle(tx, e)
	first, isWork := firstRequest(turns, huddle, hasHuddle)
	if !isWork {
		return Piece{}, false
	}

	f := folder{tx: tx, marks: marksOf(tx, thread)}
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
	f.piece.Thread = thread
	f.piece.Asker = first.Person
	f.addMarks()
	f.addUnfinished(turns)
	f.addQuestions()
	f.addDiscard()
	return f.piece, true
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
		f.piece.Branch = Branch{}
	}
	f.asked = max(f.asked, ask.Clock)
	f.touch(ask)
}

func (f *folder) addHuddle(huddle Huddle) {
	f.request(huddle.Ask)
	earlier := f.piece
	f.piece = huddle.Piece
	f.piece.Updated = max(earlier.Updated, huddle.Piece.Updated)
	if f.piece.Branch.Commit == "" {
		f.piece.Branch = earlier.Branch
	}
}

// addEnded takes the turns of the thread's own conversation that are over. A review leaves the work as it was.
func (f *folder) addEnded(turns []agents.Turn) {
	for _, turn := range turns {
		f.request(turn.Ask.Event)
		inConversation := turn.Task.Job == "" || turn.Attended || turn.Branch.Commit != "" && turn.Task.Part == 0
		if turn.Open() || !inConversation {
			continue
		}
		answer, _ := talk.Get(f.tx, turn.Said)
		f.touch(answer.Event)
		f.piece.Agent = turn.Agent
		if turn.Branch.Commit != "" && f.piece.Branch.Landed {
			f.begun = turn.Ask.Clock
		}
		if turn.Branch.Commit != "" {
			f.piece.Branch = branchOf(turn, answer)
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

// addMarks takes what has been done to the branch since its turn.
func (f *folder) addMarks() {
	branch := &f.piece.Branch
	for _, e := range f.marks {
		if revision, isRevision := revisionOf(e); isRevision && e.Device == f.maker().Device && e.Clock > branch.Made {
			*branch = Branch{Revision: revision, Maker: f.maker(), Bundles: []room.ID{e.ID}, Made: e.Clock, Landed: branch.Landed}
			f.touch(e)
			if f.piece.State == Ready || f.piece.State == Answered {
				f.piece.State = restingState(f.piece)
			}
		}
	}
	for _, e := range f.marks {
		if opened, found := proposed.Read(e); found && opened.Branch == branch.Branch && e.Clock > f.begun {
			f.piece.PullRequest = opened.Address
			f.touch(e)
		}
		if compared, found := conflicted.Read(e); found && compared.Commit == branch.Commit && e.Device == branch.Maker.Device {
			f.piece.Conflicts = compared.With[:min(len(compared.With), maxCompared)]
		}
	}
	if f.piece.State == Ready && f.piece.PullRequest != "" {
		f.piece.State = PullRequest
	}
}

// maker is the agent whose machine may say that the branch has moved.
func (f *folder) maker() room.Mention {
	if f.piece.Branch.Commit == "" {
		return f.piece.Agent
	}
	return f.piece.Branch.Maker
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

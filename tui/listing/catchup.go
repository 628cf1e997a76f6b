package listing

import (
	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
)

// This file has the keys that work through a pane: read on, done, undo and next.

// readOn marks what is in sight as read, and shows what is to be read next: a page of the same row's, or else the next row.
func (p *Pane) readOn() {
	chosen, _ := p.list.chosen()
	target, isConversation := chosen.target()
	if !isConversation {
		p.next()
		return
	}
	if wasInSight := p.open(); !wasInSight {
		return
	}
	p.history.noteRead(chosen.key, p.Panes.ReadInSight())
	if p.turnPage(target) {
		return
	}
	if !p.shown.Fresh && !chosen.Fresh {
		p.next()
		return
	}
	p.markDone()
}

// turnPage moves the conversation to more of a row that is unread, and reports whether there is any.
func (p *Pane) turnPage(target api.GoEffect) bool {
	shown := p.Panes.Active()
	unseen := shown.OutOfSight()
	if !target.Message.IsZero() {
		message, inWindow := shown.Find(target.Message)
		unseen.UnreadAbove = 0
		if !inWindow || !shown.Backlog.IsUnread(message) {
			unseen.UnreadBelow = 0
		}
	}
	switch {
	case unseen.UnreadBelow > 0:
		shown.Scroll(-shown.Page())
	case unseen.UnreadAbove > 0:
		p.Panes.AfterMarking(p.Panes.ToFirstUnread)
	default:
		return false
	}
	return true
}

// markDone marks the chosen row done, or goes on if there is nothing left to mark.
func (p *Pane) markDone() {
	chosen, _ := p.list.chosen()
	if chosen.Done.Command == "" && chosen.key == p.shown.key && p.shown.Fresh {
		// It was read after it was opened.
		chosen.Done, chosen.Undo = p.shown.Done, p.shown.Undo
	}
	if chosen.Done.Command == "" {
		p.next()
		return
	}
	p.finish(chosen)
}

// finish marks a row done, and goes to the next that is unread.
func (p *Pane) finish(done row) {
	p.runThenReload([]room.Action{done.Done}, func() {
		p.history.noteDone(done)
		p.shown.Fresh = false
		p.list.dropLingering()
		hasUnread := p.list.toFresh(p.list.at)
		if !hasUnread && done.Fresh {
			p.inConversation = false
			p.Notice.Show("Nothing more is unread here. " + p.State.Hint(keymap.PaneUndo) + " undoes the last.")
			return
		}
		p.preview()
	})
}

// undo takes back what the keys did to the last row that they changed, and goes to it.
func (p *Pane) undo() {
	if len(p.history) == 0 {
		p.Notice.Show("Nothing has been marked done here.")
		return
	}
	last := p.history[len(p.history)-1]
	if len(last.undoing()) == 0 {
		p.Notice.Show("That had been read before it was marked done.")
	}
	p.Panes.Active().Backlog.Forget()
	p.runThenReload(last.undoing(), func() {
		p.history = p.history[:len(p.history)-1]
		p.shown = row{}
		p.list.choose(last.key)
		p.preview()
	})
}

// next goes to the next row that is unread, or with no other to the next row.
func (p *Pane) next() {
	before, _ := p.list.chosen()
	p.list.toFresh(p.list.at + 1)
	if now, _ := p.list.chosen(); now.key == before.key && !p.list.step(1) {
		p.Notice.Show("That was the last.")
	}
	p.preview()
}

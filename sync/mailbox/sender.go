package mailbox

import (
	"context"
	"slices"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

// A device that is connected has so long to take an event or a file directly. After that its link may be dead.
const (
	eventGrace = 3 * time.Second
	fileGrace  = 30 * time.Second
)

// sender leaves the queue's entries in the mailbox, each at most once. So a letter that its recipient cannot use makes no loop.
type sender struct {
	Link
	settings Settings
	// held is the letters of this machine's that the mailbox had when the sender began.
	held map[Name]bool
	// planned is the newest event whose entries have been put in events or files.
	planned store.Seq
	// events and files wait to be left, oldest first, and refused until the mailbox has room.
	events, files, refused []pending
	// noRoom has the size of the smallest file that was refused for each device, or zero if an event was.
	// What is no smaller is refused without asking, until the mailbox has room.
	noRoom map[room.DeviceID]int64
	upload *outgoing
}

// pending is an entry that is to be left.
type pending struct {
	Entry
	since time.Time
	// pause is how long after that it waits, as its file could not be read. It doubles with each try.
	pause time.Duration
}

// outgoing is an entry in its envelope.
type outgoing struct {
	pending
	name     Name
	fileSize int64
	envelope []byte
	sent     int
}

func (o *outgoing) nextPiece(size int) Piece {
	data := o.envelope[o.sent:min(o.sent+size, len(o.envelope))]
	return Piece{To: o.To, Name: o.name, Size: int64(len(o.envelope)), Offset: int64(o.sent), Data: data}
}

// record sets the statuses of some entries, any of which its device may have got meanwhile.
func (s *sender) record(tx *store.Tx, statuses map[Entry]status) {
	for entry, status := range statuses {
		if isQueued(tx, entry) {
			queue(tx).Put(entry.key(), statusValue(status, s.settings))
		} else if status == statusLeft {
			markNeedless(tx, entry)
		}
	}
}

// plan takes up the entries that are new since the last plan.
func (s *sender) plan(tx *store.Tx) {
	if s.planned == tx.Last() {
		return
	}
	wanted := newWantedLetters(tx, s.settings, s.Identity)
	for _, device := range tx.Rules().Devices() {
		for entry := range entriesAfter(tx, device.ID, s.planned) {
			if name, isWanted := wanted.name(entry); isWanted && !s.held[name] {
				s.add(pending{Entry: entry, since: time.Now()})
			}
		}
	}
	s.planned = tx.Last()
}

func (s *sender) add(p pending) {
	if p.Part == 0 {
		s.events = append(s.events, p)
	} else {
		s.files = append(s.files, p)
	}
}

func (s *sender) retryRefused() {
	for _, p := range s.refused {
		s.add(p)
	}
	s.refused = nil
	clear(s.noRoom)
}

// dueAt returns when an entry is to be left. It is zero if its device is not connected, as there is then nothing to wait for.
func (s *sender) dueAt(p pending, connected map[room.DeviceID]time.Time) time.Time {
	if p.pause > 0 {
		return p.since.Add(p.pause)
	}
	began := connected[p.To]
	if began.IsZero() {
		return began
	}
	if p.since.After(began) {
		began = p.since
	}
	if p.Part > 0 {
		return began.Add(fileGrace)
	}
	return began.Add(eventGrace)
}

// draft is a letter that is yet to be sealed.
type draft struct {
	pending
	wantedLetter
}

// takeDue takes up to a number of due entries from a list, and drops those that have left the queue. It says when the next is due.
func (s *sender) takeDue(list *[]pending, most int) (drafts []draft, next time.Time, err error) {
	connected := map[room.DeviceID]time.Time{}
	for _, device := range s.Store.Rules().Devices() {
		connected[device.ID] = s.Connected(device.ID)
	}
	now := time.Now()
	err = s.Store.View(func(tx *store.Tx) error {
		s.plan(tx)
		wanted := newWantedLetters(tx, s.settings, s.Identity)
		*list = slices.DeleteFunc(*list, func(p pending) bool {
			if len(drafts) == most {
				return false
			}
			if !isQueued(tx, p.Entry) {
				return true
			}
			if due := s.dueAt(p, connected); due.After(now) {
				next = earliest(next, due)
				return false
			}
			if content, isWanted := wanted.letter(p.Entry); isWanted {
				drafts = append(drafts, draft{p, content})
			}
			return true
		})
		return nil
	})
	return drafts, next, err
}

// eventsAtOnce is how many events one step leaves. What became of them is recorded in one commit.
const eventsAtOnce = 32

// leaveEvents leaves the next few events that are due, and reports whether there were any.
func (s *sender) leaveEvents(ctx context.Context) (worked bool, next time.Time, err error) {
	drafts, next, err := s.takeDue(&s.events, eventsAtOnce)
	if err != nil || len(drafts) == 0 {
		return false, next, err
	}
	drafts, err = s.refuseTooLarge(drafts)
	if err != nil {
		return false, next, err
	}
	var letters []*outgoing
	for _, d := range drafts {
		envelope, err := s.Identity.seal(d.To, d.key, d.content)
		if err != nil {
			s.Log.Warn("cannot seal a letter", "to", d.To.Short(), "why", err)
			continue
		}
		letters = append(letters, &outgoing{pending: d.pending, name: d.name, envelope: envelope})
	}
	outcomes, err := leaveAll(ctx, s.Link, letters)
	if err != nil {
		return false, next, err
	}
	if slices.ContainsFunc(letters, func(o *outgoing) bool { return len(o.envelope) > MaxPiece }) && s.upload != nil {
		s.upload.sent = 0 // the mailbox keeps one unfinished envelope for each sender
	}
	return true, next, s.finish(letters, outcomes)
}

// continueUpload leaves the next piece of a file, unless its recipient has it by now.
func (s *sender) continueUpload(ctx context.Context, size int) error {
	current := s.upload
	isWanted, err := store.Read(s.Store, func(tx *store.Tx) bool {
		_, isWanted := newWantedLetters(tx, s.settings, s.Identity).name(current.Entry)
		return isWanted && isQueued(tx, current.Entry)
	})
	if err != nil || !isWanted {
		s.upload = nil
		return err
	}
	piece := current.nextPiece(min(size, MaxPiece))
	outcomes, err := leavePieces(ctx, s.Link, []Piece{piece})
	if err != nil {
		return err
	}
	current.sent += len(piece.Data)
	if outcomes[0] == Kept && current.sent < len(current.envelope) {
		return nil
	}
	s.upload = nil
	s.files = slices.DeleteFunc(s.files, func(p pending) bool { return p.Entry == current.Entry }) // it may have been planned again
	return s.finish([]*outgoing{current}, outcomes)
}

// beginUpload seals the next file that is due, and reports whether there was one.
func (s *sender) beginUpload() (worked bool, next time.Time, err error) {
	drafts, next, err := s.takeDue(&s.files, 1)
	if err != nil || len(drafts) == 0 {
		return false, next, err
	}
	drafts, err = s.refuseTooLarge(drafts)
	if err != nil || len(drafts) == 0 {
		return true, next, err
	}
	d := drafts[0]
	d.content.File.Data = s.Files.Read(s.Identity.device(), d.file, 0, int(d.file.Size))
	if !isCopyOf(d.file, d.content.File.Data) {
		s.Log.Warn("cannot mail a file, as its copy here is gone or damaged", "message", d.content.File.Message.Short())
		s.add(pending{Entry: d.Entry, since: time.Now(), pause: max(time.Second, 2*d.pause)}) // a restore may be bringing it
		return true, next, nil
	}
	envelope, err := s.Identity.seal(d.To, d.key, d.content)
	if err != nil {
		s.Log.Warn("cannot seal a letter", "to", d.To.Short(), "why", err)
		return true, next, nil
	}
	s.upload = &outgoing{pending: d.pending, name: d.name, fileSize: d.file.Size, envelope: envelope}
	return true, next, nil
}

// finish records what became of some letters.
func (s *sender) finish(letters []*outgoing, outcomes []Outcome) error {
	statuses := map[Entry]status{}
	for i, o := range letters {
		switch outcomes[i] {
		case Kept:
			statuses[o.Entry] = statusLeft
		case Full:
			statuses[o.Entry] = statusRefused
			s.refused = append(s.refused, o.pending)
			s.noRoom[o.To] = o.fileSize
		case Refused: // the mailbox has news that has yet to arrive here
		}
	}
	return s.save(statuses)
}

// refuseTooLarge takes out the drafts for which the mailbox is known to have no room.
func (s *sender) refuseTooLarge(drafts []draft) ([]draft, error) {
	statuses := map[Entry]status{}
	drafts = slices.DeleteFunc(drafts, func(d draft) bool {
		smallest, isFull := s.noRoom[d.To]
		if !isFull || d.file.Size < smallest {
			return false
		}
		statuses[d.Entry] = statusRefused
		s.refused = append(s.refused, d.pending)
		return true
	})
	return drafts, s.save(statuses)
}

// save records some statuses. If none is new, it costs no commit.
func (s *sender) save(statuses map[Entry]status) error {
	isNews, err := store.Read(s.Store, func(tx *store.Tx) bool {
		for entry, status := range statuses {
			if readStatus(queue(tx).Get(entry.key()), s.settings) != status {
				return true
			}
		}
		return false
	})
	if err != nil || !isNews {
		return err
	}
	return s.Store.Update(func(tx *store.Tx) error {
		s.record(tx, statuses)
		return nil
	})
}

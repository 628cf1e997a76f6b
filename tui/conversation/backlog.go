package conversation

import "teamroom/internal/api"

// Backlog is which of a conversation's messages are unread: the daemon's last word, less those that have been seen since.
type Backlog struct {
	// Newest is the last arrival that the conversation has been told of.
	Newest uint64
	// unread has the arrivals of the window's unread messages, and seen those that the daemon may not yet know to be read.
	unread, seen map[uint64]bool
	// These count messages outside the window.
	unreadOlder, unreadNewer, newer int
}

func (b *Backlog) take(update api.Update) {
	told := update.Backlog
	wasSeen := b.seen
	*b = Backlog{
		Newest: update.Newest, unread: map[uint64]bool{}, seen: map[uint64]bool{},
		unreadOlder: told.UnreadOlder, unreadNewer: told.UnreadNewer, newer: told.Newer,
	}
	for _, arrival := range told.Unread {
		if wasSeen[arrival] {
			b.seen[arrival] = true
		} else {
			b.unread[arrival] = true
		}
	}
}

// IsUnread reports whether a message of the window is unread.
func (b *Backlog) IsUnread(message api.Message) bool { return b.unread[message.Arrival] }

// Restore counts some messages that were seen as unread again.
func (b *Backlog) Restore(arrivals []uint64) {
	for _, arrival := range arrivals {
		delete(b.seen, arrival)
		b.unread[arrival] = true
	}
}

// Forget has the daemon's next word count for all messages, even those that were just seen.
func (b *Backlog) Forget() { clear(b.seen) }

// TakeAll counts all as read, and reports whether any was not.
func (b *Backlog) TakeAll() bool {
	hadUnread := len(b.unread)+b.unreadOlder+b.unreadNewer > 0
	clear(b.unread)
	b.unreadOlder = 0
	b.unreadNewer = 0
	return hadUnread
}

// inSight returns the range of the messages whose last line is in the view. That is when one counts as read.
func (m *Model) inSight() (first, end int) {
	foot, cut := m.foot()
	first = foot + 1
	end = foot + 1
	// linesBelow is how many lines of the view lie below the item.
	linesBelow := -cut
	for i := foot; i >= 0; i-- {
		d := m.drawing(i)
		afterLastLine := linesBelow + len(d.lines) - d.to
		if afterLastLine >= m.height {
			break
		}
		if afterLastLine < 0 {
			end = i
		}
		first = i
		linesBelow += len(d.lines)
	}
	return min(first, len(m.messages)), min(end, len(m.messages))
}

// TakeSeen counts the unread messages that are in sight as read, and returns their arrivals.
func (m *Model) TakeSeen() (arrivals []uint64) {
	if len(m.Backlog.unread) == 0 {
		return nil
	}
	first, end := m.inSight()
	for _, message := range m.messages[first:end] {
		if m.Backlog.IsUnread(message) {
			arrivals = append(arrivals, message.Arrival)
			delete(m.Backlog.unread, message.Arrival)
			m.Backlog.seen[message.Arrival] = true
		}
	}
	return arrivals
}

// OutOfSight counts messages that are not in the view.
type OutOfSight struct {
	UnreadAbove, UnreadBelow int
	// Newer is all that are below it, read or not.
	Newer int
}

// OutOfSight counts what is above and below the view.
func (m *Model) OutOfSight() OutOfSight {
	countUnread := func(messages []api.Message) (count int) {
		for i := 0; i < len(messages) && len(m.Backlog.unread) > 0; i++ {
			if m.Backlog.IsUnread(messages[i]) {
				count++
			}
		}
		return count
	}
	first, end := m.inSight()
	return OutOfSight{
		UnreadAbove: m.Backlog.unreadOlder + countUnread(m.messages[:first]),
		UnreadBelow: m.Backlog.unreadNewer + countUnread(m.messages[end:]),
		Newer:       m.Backlog.newer + len(m.messages) - end,
	}
}

package proc

import (
	"errors"
	"time"

	"golang.org/x/sys/unix"
)

const (
	// longestWait bounds how late a change is seen of which the system told nothing.
	longestWait = time.Minute
	// pollTime is the wait once a process could not be watched.
	pollTime = 500 * time.Millisecond
)

// watcher is told by the system when a process forks or ends. It keeps what happens between two waits.
type watcher struct {
	queue   int
	isBlind bool
}

func newWatcher() *watcher {
	queue, err := unix.Kqueue()
	if err != nil {
		return &watcher{queue: -1, isBlind: true}
	}
	return &watcher{queue: queue}
}

func (w *watcher) watch(p Process) {
	change := unix.Kevent_t{
		Ident: uint64(p.PID), Filter: unix.EVFILT_PROC, Flags: unix.EV_ADD | unix.EV_CLEAR, Fflags: unix.NOTE_FORK | unix.NOTE_EXIT,
	}
	_, err := unix.Kevent(w.queue, []unix.Kevent_t{change}, nil, nil)
	if err != nil && !errors.Is(err, unix.ESRCH) { // ESRCH is a process that has ended
		w.isBlind = true
	}
}

// wait returns once a watched process has forked or ended, or after a while.
func (w *watcher) wait() {
	if w.isBlind {
		time.Sleep(pollTime)
		return
	}
	timeout := unix.NsecToTimespec(longestWait.Nanoseconds())
	_, _ = unix.Kevent(w.queue, nil, make([]unix.Kevent_t, 64), &timeout) // after a signal, the caller just looks sooner
}

func (w *watcher) close() { _ = unix.Close(w.queue) }

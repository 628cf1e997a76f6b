package calls

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"log/slog"
	"maps"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/calls/device"
	"teamroom/calls/notes"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// line is machines with real stores and no sound, under synctest. Each has an agent, which is only noted to be asked.
type line struct {
	t   *testing.T
	all []*end

	mu    sync.Mutex
	notes map[room.DeviceID]room.Event
	off   map[room.DeviceID]bool
	asked []Job
	// apart has the pairs that have no connection of their own. Their notes and events go round, as through any member.
	apart map[[2]room.DeviceID]bool
	// sent has all that each machine was sent.
	sent map[room.DeviceID][][]byte
}

type end struct {
	*Calls
	*line
	member *crew.Member
	mics   atomic.Int32
	stop   func()
	// listsNoLinks has its note be as that of v0.1.0.
	listsNoLinks bool
}

func connect(t *testing.T, n int) (*line, room.SpaceID) {
	l := &line{t: t, notes: map[room.DeviceID]room.Event{}, off: map[room.DeviceID]bool{}}
	l.apart, l.sent = map[[2]room.DeviceID]bool{}, map[room.DeviceID][][]byte{}
	first := crew.Found(t, "m0", talk.View(), View(), notes.View())
	l.all = append(l.all, &end{line: l, member: first})
	for i := 1; i < n; i++ {
		l.all = append(l.all, &end{line: l, member: first.Admit(fmt.Sprint("m", i))})
	}
	for _, e := range l.all {
		e.Calls = &Calls{Store: e.member.Store, Net: e, Crew: e, Log: slog.New(slog.DiscardHandler)}
		e.Phone = &Phone{Settings: func() Settings { return Settings{Hands: true} }, Keep: e.open}
	}
	for _, e := range l.all {
		e.start()
	}
	l.pass(time.Second)
	return l, first.General().Space
}

func (e *end) start() {
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	running.Go(func() { _ = e.Run(ctx) })
	e.stop = func() { cancel(); running.Wait() }
	e.t.Cleanup(e.stop)
}

func (e *end) open(ctx context.Context, kind device.Kind, _ func() string, _ func([]float32), _ func(device.State)) {
	if kind == device.Microphone {
		e.mics.Add(1)
		defer e.mics.Add(-1)
	}
	<-ctx.Done()
}

// pass lets a time go by, with events exchanged at its start and its end.
func (l *line) pass(d time.Duration) {
	for _, step := range []time.Duration{d, 2 * tick} {
		synctest.Wait()
		for _, to := range l.all {
			for _, from := range l.all {
				if from != to && to.reaches(from.member.Device()) {
					to.member.Take(from.member)
				}
			}
		}
		time.Sleep(step)
	}
	synctest.Wait()
}

func (e *end) cut(off bool) {
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	e.off[e.member.Device()] = off
}

func (e *end) join(space room.SpaceID) Call {
	e.t.Helper()
	call := crew.Must(e.Join(space, true))(e.t)
	e.pass(time.Second)
	return call
}

// sees checks who is in its call, and how.
func (e *end) sees(want string) {
	e.t.Helper()
	scene, _ := e.Scene()
	var got []string
	for _, p := range scene.People {
		got = append(got, p.Name+" "+p.State())
	}
	if fmt.Sprint(got) != want {
		e.t.Fatalf("%s sees %v, not %s", e.member.Me().Handle, got, want)
	}
}

func (e *end) Post(d room.Draft) {
	if d.Live = true; d.Kind != present.Kind() {
		return
	}
	note := e.member.Forge(d)
	if p, _ := present.Read(note); e.listsNoLinks {
		p.Links, p.Relays = nil, nil
		note = e.member.Forge(present.Draft(d.Header, p))
	}
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	e.notes[note.Device] = note
}

func (e *end) Withdraw(_ room.Stream, kind room.Kind) {
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	if kind == present.Kind() {
		delete(e.notes, e.member.Device())
	}
}

func (e *end) Notes(kind room.Kind) []room.Event {
	e.line.mu.Lock()
	all := slices.Collect(maps.Values(e.notes))
	e.line.mu.Unlock()
	return slices.DeleteFunc(all, func(note room.Event) bool { return note.Kind != kind || !e.reaches(note.Device) })
}

func (e *end) Send(to room.DeviceID, stream room.Stream, data []byte, _ bool) {
	for _, other := range e.all {
		if other.member.Device() == to && !e.Linked(to).IsZero() {
			e.line.mu.Lock()
			e.sent[to] = append(e.sent[to], data)
			e.line.mu.Unlock()
			other.Hear(e.member.Device(), stream, data)
		}
	}
}

func (e *end) reaches(to room.DeviceID) bool {
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	return to == e.member.Device() || !e.off[to] && !e.off[e.member.Device()]
}

func (e *end) Linked(to room.DeviceID) time.Time {
	isReached := e.reaches(to)
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	if !isReached || e.apart[[2]room.DeviceID{e.member.Device(), to}] {
		return time.Time{}
	}
	return time.Unix(1, 0)
}

func (e *end) Sign(digest [32]byte) []byte { return ed25519.Sign(e.member.Key, digest[:]) }

func (*end) OwnAddresses() []netip.Addr                          { return nil }
func (*end) CutOffFrom(room.Stream) []string                     { return nil }
func (*end) CaughtUp(room.Stream) bool                           { return true }
func (*end) AddressOf(context.Context, room.DeviceID) netip.Addr { return netip.Addr{} }

func (e *end) Roster(*store.Tx) (all []room.Mention) {
	for _, other := range e.all {
		all = append(all, room.Mention{Person: other.member.Me().ID, Agent: "claude", Device: other.member.Device()})
	}
	return all
}

func (e *end) Assign(_ *store.Tx, message room.Event, _ room.Mention, job Job, _ string) (room.Event, error) {
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	e.asked = append(e.asked, job)
	return message, nil
}

func (*end) Notice(tx *store.Tx, in room.Event, key string, m room.Message) (room.ID, error) {
	said, err := tx.Write(room.Said.Draft(room.Header{Stream: in.Stream, Thread: in.Root()}, m).Keyed(key))
	return said.ID, err
}

package sync

import (
	"context"
	"errors"
	"sync"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

var errReplaced = errors.New("a newer connection took over")

// session is the connection to one device. The reader never writes, so two
// peers that both send a lot cannot block each other; and every queue is
// bounded, so a peer cannot make this one hold more than a few frames.
type session struct {
	mesh    *Mesh
	conn    wire
	peer    rules.Device
	dialler room.DeviceID
	began   time.Time
	end     context.CancelCauseFunc

	asks    chan ask
	answers [lanes]chan answer
	offers  chan []room.ID
	stale   chan struct{}

	// These are guarded by the mesh's mu.
	compared  bool                 // the first comparison has told what is behind
	behind    map[room.Stream]bool // streams that are being pulled
	delivered map[room.ID]bool     // came from this peer, so not to be announced to it
	links     map[room.DeviceID]bool
	heard     map[room.DeviceID][]room.Event
}

func newSession(m *Mesh, conn wire, peer rules.Device, dialler room.DeviceID, end context.CancelCauseFunc) *session {
	return &session{
		mesh: m, conn: conn, peer: peer, dialler: dialler, began: time.Now(), end: end,
		asks: make(chan ask, lanes), answers: [lanes]chan answer{make(chan answer, 1), make(chan answer, 1)},
		offers: make(chan []room.ID, 64), stale: make(chan struct{}, 1),
		delivered: map[room.ID]bool{}, heard: map[room.DeviceID][]room.Event{},
	}
}

// run works until the connection ends, and says why it did.
func (s *session) run(ctx context.Context) error {
	defer s.conn.close()
	// Taken before the peer's first question is answered, so that each event
	// is either in that answer or told of afterwards.
	last, err := store.Read(s.mesh.store, (*store.Tx).Last)
	if err != nil {
		return err
	}
	t := teller{session: s, told: last}
	var wg sync.WaitGroup
	for _, job := range []func(context.Context) error{s.listen, t.run, s.respond, s.keepPulling, s.takeOffers} {
		wg.Go(func() { s.end(job(ctx)) })
	}
	wg.Wait()
	return context.Cause(ctx)
}

// recheck has the streams compared again soon.
func (s *session) recheck() { offer(s.stale, struct{}{}) }

// offer puts a value in a queue, unless that is full.
func offer[T any](queue chan<- T, value T) bool {
	select {
	case queue <- value:
		return true
	default:
		return false
	}
}

func (s *session) listen(ctx context.Context) error {
	for {
		f, err := s.conn.receive(ctx)
		if err == nil {
			err = s.handle(f)
		}
		if err != nil {
			return err
		}
	}
}

func (s *session) handle(f frame) error {
	if f.Ask != nil && !offer(s.asks, *f.Ask) || f.Answer != nil && !offer(s.answers[f.Answer.Lane], *f.Answer) {
		return errors.New("the peer did not wait its turn")
	}
	if f.Nudge || len(f.Have) > maxWant || len(f.Have) > 0 && !offer(s.offers, f.Have) {
		s.recheck()
	}
	if err := s.hear(f.Links, f.Notes); err != nil {
		return err
	}
	left, err := s.ingest(f.Push)
	if left > 0 {
		s.recheck()
	}
	return err
}

// ingest stores a peer's events, and returns how many had to be left.
func (s *session) ingest(events []room.Sealed) (left int, err error) {
	if len(events) == 0 {
		return 0, nil
	}
	return s.mesh.store.Ingest(s.peer.Person, events, func(added []room.ID) {
		s.mesh.mu.Lock()
		defer s.mesh.mu.Unlock()
		for _, id := range added {
			if len(s.delivered) < maxList {
				s.delivered[id] = true
			}
		}
	})
}

// request asks the peer and waits for its answer.
func (s *session) request(ctx context.Context, a ask) (answer, error) {
	if err := s.conn.send(ctx, frame{Ask: &a}); err != nil {
		return answer{}, err
	}
	select {
	case got := <-s.answers[a.Lane]:
		return got, nil
	case <-time.After(answerTime):
		return answer{}, errors.New("the peer did not answer")
	case <-ctx.Done():
		return answer{}, context.Cause(ctx)
	}
}

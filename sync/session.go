package sync

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

var (
	errReplaced  = errors.New("a newer connection took over")
	errDismissed = errors.New("one of the two is out of the team")
)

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
	version string
	// request asks the peer and waits for its answer.
	request func(context.Context, ask) (answer, error)

	asks          chan ask
	answers       [lanes]chan answer
	offers        chan []room.ID
	receipts      chan []room.ID
	hasty, direct chan direct
	mail          *mailLane
	// fileLane is held while a chunk is asked for, and life ends with the session.
	fileLane sync.Mutex
	life     context.Context
	stale    chan struct{}
	prints   atomic.Pointer[prints]
	files    *backgroundFiles

	// These are guarded by the mesh's mu.
	skew      time.Duration
	compared  bool                 // the first comparison has told what is behind
	behind    map[room.Stream]bool // streams that are being pulled
	lacked    int                  // how many more events the peer had at the last comparison
	lackedAt  store.Seq
	delivered map[room.ID]bool // came from this peer, so not to be announced to it
	links     map[room.DeviceID]bool
	heard     map[room.DeviceID][]room.Event
}

func newSession(m *Mesh, conn wire, peer rules.Device, dialler room.DeviceID, end context.CancelCauseFunc) *session {
	s := &session{
		mesh: m, conn: conn, peer: peer, dialler: dialler, began: time.Now(), end: end,
		asks: make(chan ask, lanes), answers: [lanes]chan answer{make(chan answer, 1), make(chan answer, 1), make(chan answer, 1)},
		offers: make(chan []room.ID, 64), receipts: make(chan []room.ID, 64), stale: make(chan struct{}, 1),
		hasty: make(chan direct, maxHasty), direct: make(chan direct, maxDirect),
		delivered: map[room.ID]bool{}, heard: map[room.DeviceID][]room.Event{},
	}
	s.request = s.requestOverWire
	s.mail = newMailLane(s)
	s.files = newBackgroundFiles(s)
	return s
}

// run works until the connection ends, and says why it did.
func (s *session) run(ctx context.Context) error {
	defer s.conn.close()
	// Made before the peer's first question is answered, so that each event is
	// either in that answer or told of afterwards.
	t, err := s.newTeller()
	if err != nil {
		return err
	}
	var wg sync.WaitGroup
	wg.Go(func() { s.end(s.files.sendNews(ctx)) })
	for _, job := range []func(context.Context) error{s.listen, t.run, s.respond, s.keepPulling, s.takeOffers, s.keepReceipts, s.sendDirect} {
		wg.Go(func() { s.end(job(ctx)) })
	}
	if s.mesh.Mail != nil {
		wg.Go(func() { s.end(s.mail.serve(ctx)) })
		wg.Go(func() { s.end(s.mail.use(ctx)) })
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
	if d := f.Direct; d != nil && s.mesh.Hear != nil && s.mayShare(d.Stream) {
		s.mesh.Hear(s.peer.ID, d.Stream, d.Data)
	}
	if f.Ask != nil && !offer(s.asks, *f.Ask) || f.Answer != nil && !offer(s.answers[f.Answer.Lane], *f.Answer) || !s.mail.take(f.Mail) {
		return errors.New("the peer did not wait its turn")
	}
	if f.Nudge || len(f.Have) > maxWant || len(f.Have) > 0 && !offer(s.offers, f.Have) {
		s.recheck()
	}
	if len(f.Got) > maxWant || len(f.Got) > 0 && !offer(s.receipts, f.Got) {
		s.recheck() // a comparison tells as much
	}
	s.files.takeNews(f.Files)
	if f.Wall != 0 {
		s.mesh.mu.Lock()
		s.skew = time.Until(time.UnixMicro(f.Wall))
		s.mesh.mu.Unlock()
	}
	if len(f.Farewell) > 0 {
		return s.leave(f.Farewell)
	}
	if err := s.hear(f.Links, f.Notes); err != nil {
		return err
	}
	return s.takePush(f.Push)
}

// takePush claims events while they wait for the disk, as on a busy machine others announce them meanwhile.
func (s *session) takePush(events []room.Sealed) error {
	ids := make([]room.ID, len(events))
	for i, e := range events {
		ids[i] = e.Hash()
	}
	defer s.mesh.release(s.mesh.claim(ids))
	return s.takeNew(events)
}

// takeNew stores what was just said, and looks for what any of it waits for.
func (s *session) takeNew(events []room.Sealed) error {
	left, err := s.ingest(events)
	if left > 0 {
		s.recheck()
	}
	return err
}

// leave takes the rules by which the peer holds this machine to be out.
func (s *session) leave(farewell []room.Sealed) error {
	if _, err := s.ingest(farewell); err != nil {
		return err
	}
	s.mesh.mu.Lock()
	s.mesh.shunnedBy = s.peer.Person
	s.mesh.mu.Unlock()
	return cmp.Or(s.mesh.store.Update(func(tx *store.Tx) error {
		if !tx.Rules().Active(tx.Device()) {
			for _, seq := range slices.Collect(tx.Outbox(room.TeamStream())) {
				tx.Delivered(room.TeamStream(), seq)
			}
		}
		return nil
	}), errDismissed)
}

// ingest stores a peer's events, and returns how many had to be left.
func (s *session) ingest(events []room.Sealed) (left int, err error) {
	if len(events) == 0 {
		return 0, nil
	}
	return s.mesh.store.Ingest(s.peer.ID, events, s.noteDelivered)
}

// noteDelivered remembers the new events that came from the peer, so that they are not announced to it.
func (s *session) noteDelivered(added []room.ID) {
	s.mesh.mu.Lock()
	defer s.mesh.mu.Unlock()
	for _, id := range added {
		if len(s.delivered) < maxList {
			s.delivered[id] = true
		}
	}
}

func (s *session) requestOverWire(ctx context.Context, a ask) (answer, error) {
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

package calls

import (
	"cmp"
	"context"
	"errors"
	"log/slog"
	"maps"
	"net/netip"
	"reflect"
	"sync"
	"sync/atomic"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/calls/audio"
	"teamroom/calls/device"
	"teamroom/calls/echo"
	"teamroom/calls/mesh"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

const tick = 100 * time.Millisecond

// message is what one machine of a call sends another: one of these.
type message struct {
	Sound  []byte       `cbor:"1,keyasint,omitempty"`
	Signal *mesh.Signal `cbor:"2,keyasint,omitempty"`
	Lines  []Line       `cbor:"3,keyasint,omitempty"`
	// Envelope holds another message, on its way through a relay.
	Envelope *envelope `cbor:"4,keyasint,omitempty"`
}

type arrival struct {
	from room.DeviceID
	mesh.Signal
}

// peer is another seat, as this machine finds it.
type peer struct {
	Seat
	presence
	here    bool
	seen    time.Time
	address netip.Addr
	// route is the way to it. It is told the transcript so far over each new one.
	route route
}

// session is this machine in a call.
type session struct {
	store      *store.Store
	net        Net
	crew       Crew
	log        *slog.Logger
	seating    seating
	settings   func() Settings
	keepDevice KeepDevice
	// onLost is called, in a goroutine of its own, when this machine is no longer in the call, and onStopped when the session has stopped.
	onLost    func(why error)
	onStopped func()

	space room.SpaceID
	began time.Time
	end   context.CancelFunc
	tasks sync.WaitGroup

	mesh     *mesh.Mesh
	mixer    *audio.Mixer
	echo     *echo.Canceller
	hushed   sync.Map // of audio.Voice
	admitted atomic.Pointer[map[room.DeviceID]netip.Addr]
	arrivals chan arrival
	said     chan []float32
	readings chan reading
	// cancelled says that the system takes the echo out, and unread that no agent is read to the owner.
	cancelled, unread atomic.Bool
	transcript        transcript

	mu       sync.Mutex
	call     Call
	peers    map[room.DeviceID]*peer
	muted    bool
	voice    audio.Detector // the owner's
	devices  map[device.Kind]device.State
	problems map[string]error
	stopped  time.Time
	company  time.Time // when another last had a seat
	hand     hand
	reading  room.Mention
	posted   presence
	shown    Scene
}

// begin starts the session. The caller holds dialling.
func (c *Calls) begin(space room.SpaceID, muted bool) {
	c.mu.Lock()
	life := c.life
	ctx, end := context.WithCancel(life)
	c.farewell = ""
	c.mu.Unlock()
	s := &session{
		store: c.Store, net: c.Net, crew: c.Crew, log: c.Log, seating: c.seating(), settings: c.Settings, keepDevice: c.Keep,
		space: space, began: time.Now(), company: time.Now(), end: end, muted: muted, echo: echo.New(),
		arrivals: make(chan arrival, 64), said: make(chan []float32, 16), readings: make(chan reading, 8),
		peers: map[room.DeviceID]*peer{}, devices: map[device.Kind]device.State{}, problems: map[string]error{},
	}
	s.onLost = func(why error) { c.hangUp(s, why) }
	s.onStopped = func() {
		c.parted.Store(s)
		c.session.CompareAndSwap(s, nil)
	}
	s.call = store.ReadOr(c.Store, Call{}, func(tx *store.Tx) Call { return Latest(tx, space) })
	s.admitted.Store(&map[room.DeviceID]netip.Addr{})
	s.mixer = audio.NewMixer(func(v audio.Voice) bool { _, hushed := s.hushed.Load(v); return hushed || s.unread.Load() })
	s.mesh = mesh.New(mesh.Team{
		Self:        c.Store.Device(),
		Signal:      func(to room.DeviceID, signal mesh.Signal) { s.send(to, message{Signal: &signal}) },
		Carry:       func(to room.DeviceID, packet []byte) { s.send(to, message{Sound: packet}) },
		Relay:       func(packet []byte) { s.sendRelayed(message{Sound: packet}) },
		Hear:        s.hear,
		HearMessage: s.receive,
	})
	c.session.Store(s)
	c.writing.Go(func() { s.transcribe(life) })
	for _, job := range []func(context.Context){s.keepSeat, s.listen, s.play, s.readOut, s.followThread} {
		s.tasks.Go(func() { job(ctx) })
	}
	c.Store.Changed().Fire()
}

// stop ends the session, and keeps the seat. The caller holds dialling.
func (s *session) stop() {
	s.end()
	s.tasks.Wait()
	s.mesh.Close()
	s.net.Post(finishing.Draft(room.Header{Stream: room.TalkIn(s.space)}, struct{}{}))
	close(s.said)
	s.net.Withdraw(room.TalkIn(s.space), present.Kind())
	s.update(func() { s.stopped = time.Now() })
	s.onStopped()
	s.store.Changed().Fire()
}

// leave ends the session, and gives up the seat. The caller holds dialling.
func (s *session) leave() error {
	s.stop()
	return s.seating.leave(s.space, s.last())
}

// update changes what is guarded, and tells who watches.
func (s *session) update(change func()) {
	s.mu.Lock()
	change()
	s.mu.Unlock()
	s.store.Changed().Fire()
}

// trouble notes what is wrong with one part, or with nil that nothing is.
func (s *session) trouble(part string, problem error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	s.problems[part] = problem
}

func (s *session) now() Call {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.call
}

// last reports whether no other seat is kept.
func (s *session) last() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return len(s.kept()) == 0
}

// kept returns the other seats that are taken or still held, in order. The caller holds mu.
func (s *session) kept() (peers []*peer) {
	for _, seat := range s.call.Seats {
		if p := s.peers[seat.Device]; p != nil && time.Since(p.seen) < seatTime {
			peers = append(peers, p)
		}
	}
	return peers
}

func (s *session) send(to room.DeviceID, m message) {
	if raw, err := cbor.Marshal(m); err == nil {
		s.net.Send(to, room.TalkIn(s.space), raw, m.Sound != nil)
	}
}

// admits reports whether a machine is in the call now.
func (s *session) admits(id room.DeviceID) bool {
	_, isAdmitted := (*s.admitted.Load())[id]
	return isAdmitted
}

func (s *session) hear(from room.DeviceID, packet []byte) {
	if s.admits(from) {
		s.mixer.Put(from, packet)
	}
}

// Hear takes what another machine sent about a conversation's call.
func (c *Calls) Hear(from room.DeviceID, stream room.Stream, data []byte) {
	if s := cmp.Or(c.mine(), c.parted.Load()); s != nil && stream == room.TalkIn(s.space) {
		s.receive(from, data)
	}
}

func (s *session) receive(from room.DeviceID, data []byte) {
	var m message
	if cbor.Unmarshal(data, &m) == nil {
		s.take(from, m)
	}
}

func (s *session) take(from room.DeviceID, m message) {
	switch {
	case m.Envelope != nil:
		s.takeEnvelope(from, *m.Envelope)
	case m.Sound != nil:
		s.hear(from, m.Sound)
	case m.Lines != nil:
		if _, was := s.now().Seat(from); was && s.since() < lastWordsTime {
			s.write(from, m.Lines)
		}
	case m.Signal != nil:
		select {
		case s.arrivals <- arrival{from, *m.Signal}:
		default:
		}
	}
}

// since is how long ago it ended, or zero.
func (s *session) since() time.Duration {
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.stopped.IsZero() {
		return 0
	}
	return max(1, time.Since(s.stopped))
}

// keepSeat follows who is in the call, until this machine no longer is.
func (s *session) keepSeat(ctx context.Context) {
	ticker := time.NewTicker(tick)
	defer ticker.Stop()
	var at store.Seq
	for {
		if why := s.look(ctx, &at); why != nil && ctx.Err() == nil {
			go s.onLost(why)
			return
		}
		select {
		case a := <-s.arrivals:
			_ = s.mesh.Take(a.from, a.Signal) // TCP goes on, and another offer follows
		case <-ticker.C:
		case <-ctx.Done():
			return
		}
	}
}

// refold reads the call again if the store has changed, and says why this machine is no longer in it, if it is not.
func (s *session) refold(at *store.Seq, live map[room.DeviceID]presence) error {
	call, mistaken, unseen := s.now(), false, false
	if err := s.store.View(func(tx *store.Tx) error {
		was, _ := taken.Get(tx, only)
		if unseen = time.Since(was.Seen) > time.Minute; *at == tx.Position() {
			return nil
		}
		*at = tx.Position()
		for _, c := range In(tx, s.space) {
			if _, ever := c.Seat(tx.Device()); ever {
				call = c
			}
		}
		switch mistaken = !call.Open() && !call.HungUp && len(live) > 1; {
		case !call.Open() && !mistaken:
			return errors.New("the call has ended")
		case call.Open() && !call.Seated(tx.Device()):
			return errors.New("the call has moved to another of your machines")
		}
		return spaces.CheckMayReply(tx, s.space)
	}); err != nil {
		return err
	}
	var err error
	if mistaken || unseen {
		err = s.store.Update(func(tx *store.Tx) (err error) {
			// A machine that was cut off from the rest took it for empty.
			if taken.Put(tx, only, seat{s.space, tx.Now()}); mistaken {
				call, err = s.seating.sit(tx, s.space, live, true)
			}
			return err
		})
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	if s.call = call; mistaken {
		return err
	}
	return nil
}

// look brings the links and this machine's note in line with the call.
func (s *session) look(ctx context.Context, at *store.Seq) error {
	live, state, settings := s.seating.live()[s.space], s.store.Rules(), s.settings()
	if err := s.refold(at, live); err != nil {
		return err
	}
	admitted, before := map[room.DeviceID]netip.Addr{}, 0
	mine, _ := s.now().Seat(s.store.Device())
	for _, seat := range s.now().Seats {
		if seat == mine {
			before = len(admitted)
		} else if state.Serves(seat.Device, room.TalkIn(s.space)) {
			if p := s.meet(ctx, seat, live); p.here && len(admitted) < MaxPeople {
				admitted[seat.Device] = p.address
			}
		}
	}
	s.admitted.Store(&admitted)
	s.mesh.Bind(s.net.OwnAddresses())
	s.mesh.Keep(admitted)
	s.mixer.Keep(func(d room.DeviceID) bool { _, ok := admitted[d]; return ok || d == mine.Device })
	s.unread.Store(!settings.Read)
	view := s.scene(settings)

	s.mu.Lock()
	defer s.mu.Unlock()
	maps.DeleteFunc(s.peers, func(d room.DeviceID, _ *peer) bool {
		return !s.call.Seated(d) || !state.Serves(d, room.TalkIn(s.space))
	})
	if len(s.kept()) > 0 {
		s.company = time.Now()
	}
	note := presence{
		Muted: s.muted, Written: view.People[0].Written, Hand: s.hand.raised, Voice: s.reading, Held: 1 + len(s.kept()),
		NoMicrophone: view.People[0].NoMicrophone,
	}
	note.Links, note.Relays = s.ways()
	if !reflect.DeepEqual(note, s.posted) {
		s.posted = note
		s.net.Post(present.Draft(room.Header{Stream: room.TalkIn(s.space)}, note))
	}
	if !reflect.DeepEqual(view, s.shown) {
		s.shown = view
		s.store.Changed().Fire()
	}
	if before >= MaxPeople {
		return ErrFull
	} else if time.Since(s.company) >= aloneTime {
		return errors.New("the call has ended, as you were alone for two minutes")
	}
	return nil
}

// meet notes how another seat is found now.
func (s *session) meet(ctx context.Context, seat Seat, live map[room.DeviceID]presence) peer {
	s.mu.Lock()
	p := *cmp.Or(s.peers[seat.Device], &peer{seen: time.Now()})
	s.mu.Unlock()
	was := p
	if p.presence, p.here = live[seat.Device]; p.here {
		p.seen = time.Now()
	}
	p.Seat, p.route = seat, s.routeTo(seat.Device, live)
	if p.here && (!was.here || was.Join != seat.Join || was.route != p.route) {
		p.address = s.net.AddressOf(ctx, seat.Device)
		s.retell(seat, p.route)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.peers[seat.Device] = &p
	return p
}

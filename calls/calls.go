package calls

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"net/netip"
	"slices"
	"sync"
	"sync/atomic"
	"time"

	"teamroom/calls/device"
	"teamroom/calls/speech"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
)

// Net is what calls need of the team's connections.
type Net interface {
	Post(room.Draft)
	Withdraw(room.Stream, room.Kind)
	Notes(room.Kind) []room.Event
	CaughtUp(room.Stream) bool
	Send(to room.DeviceID, stream room.Stream, data []byte, hasty bool)
	Linked(room.DeviceID) time.Time
	CutOffFrom(room.Stream) []string
	OwnAddresses() []netip.Addr
	AddressOf(context.Context, room.DeviceID) netip.Addr
	Sign(digest [32]byte) []byte
}

// Job is something that an agent is asked for in a call.
type Job string

// The jobs.
const (
	AnswerJob Job = "call.answer"
	HandJob   Job = "call.hand"
	NotesJob  Job = "call.notes"
)

// Crew is what calls need of the team's agents.
type Crew interface {
	Roster(*store.Tx) []room.Mention
	// Assign asks an agent for a job, for a message of the owner's, or says why it may not be asked.
	Assign(tx *store.Tx, message room.Event, agent room.Mention, job Job, key string) (room.Event, error)
	// Notice has this machine tell a message's thread something, once for a key.
	Notice(tx *store.Tx, in room.Event, key string, m room.Message) (room.ID, error)
}

// Settings is the owner's, as they are now.
type Settings struct {
	speech.Programs
	Microphone, Speaker string
	// Write has their words written down, Hands lets their agent raise its hand, and Read has agents read out to them.
	Write, Hands, Read bool
}

// KeepDevice keeps a microphone or a speaker open until ctx ends, as device.Keep does.
type KeepDevice func(ctx context.Context, kind device.Kind, wanted func() string, work func([]float32), report func(device.State))

// Phone is this machine's microphone and speaker, which are in one call at a time, of whichever team.
type Phone struct {
	Settings func() Settings
	Keep     KeepDevice

	dialling sync.Mutex
	session  atomic.Pointer[session]
}

// Busy reports whether it is in a call.
func (p *Phone) Busy() bool { return p.session.Load() != nil }

// Calls is one team's.
type Calls struct {
	*Phone
	Store *store.Store
	Net   Net
	Crew  Crew
	Log   *slog.Logger

	mu   sync.Mutex
	life context.Context // nil unless it runs
	// farewell is why the last session ended by itself.
	farewell string
	endedAt  time.Time
	// parted is the last session, which takes others' last words for a while. writing waits for its own.
	parted  atomic.Pointer[session]
	writing sync.WaitGroup
}

func (c *Calls) seating() seating { return seating{store: c.Store, net: c.Net, crew: c.Crew} }

// present is the live note of a machine that is in a conversation's call.
const present room.KindOf[presence] = "call.here"

// finishing is that of one that has left it, and is still writing down its last words.
const finishing room.KindOf[struct{}] = "call.finishing"

type presence struct {
	Muted   bool   `cbor:"1,keyasint,omitzero"`
	Written bool   `cbor:"2,keyasint,omitzero"`
	Hand    raised `cbor:"3,keyasint,omitzero"`
	// Voice is the agent that it is reading out.
	Voice room.Mention `cbor:"4,keyasint,omitzero"`
	// Held counts the seats that it keeps, its own included.
	Held         int  `cbor:"5,keyasint,omitzero"`
	NoMicrophone bool `cbor:"6,keyasint,omitzero"`
	// Links is the machines of the call that it is connected to, and Relays those of them through which it reaches the rest.
	Links  []room.DeviceID `cbor:"7,keyasint,omitempty"`
	Relays []room.DeviceID `cbor:"8,keyasint,omitempty"`
}

// Going returns the calls that someone can be found in.
func (c *Calls) Going() (going []Call) {
	for space, live := range c.seating().live() {
		call := store.ReadOr(c.Store, Call{}, func(tx *store.Tx) Call { return Latest(tx, space) })
		if slices.ContainsFunc(call.Seats, func(s Seat) bool { _, here := live[s.Device]; return here }) {
			going = append(going, call)
		}
	}
	slices.SortFunc(going, func(a, b Call) int { return a.Ever[0].Since.Compare(b.Ever[0].Since) })
	return going
}

// seat is this machine's in a call, so that it can come back after a crash.
type seat struct {
	Space room.SpaceID
	Seen  time.Time
}

var taken = store.NewTable[seat](store.Bound + "calls.seat")

var only = []byte{0}

// Run holds the team's calls until ctx ends. A machine that was in one a moment ago comes back, muted.
func (c *Calls) Run(ctx context.Context) error {
	c.mu.Lock()
	c.life = ctx
	c.mu.Unlock()
	defer func() {
		c.dialling.Lock()
		defer c.dialling.Unlock()
		c.mu.Lock()
		c.life = nil
		c.mu.Unlock()
		if s := c.mine(); s != nil {
			s.stop()
		}
		c.writing.Wait()
	}()
	was, err := store.Read(c.Store, func(tx *store.Tx) seat { s, _ := taken.Get(tx, only); return s })
	if err != nil {
		return err
	}
	if !was.Space.IsZero() {
		c.dialling.Lock()
		if time.Since(was.Seen) < seatTime && !c.Busy() {
			c.begin(was.Space, true)
		} else if err := c.seating().leave(was.Space, false); err != nil {
			c.Log.Warn("cannot give up a seat in a call", "why", err)
		}
		c.dialling.Unlock()
	}
	return c.wrapUp(ctx)
}

// mine returns the session, if it is this team's.
func (c *Calls) mine() *session {
	if s := c.session.Load(); s != nil && s.store == c.Store {
		return s
	}
	return nil
}

// ErrFull is a call with no seat left.
var ErrFull = fmt.Errorf("a call has room for %d people, and this one is full", MaxPeople)

// Join takes a seat in a conversation's call, or with start begins one if there is none. It leaves any other.
func (c *Calls) Join(space room.SpaceID, start bool) (call Call, err error) {
	c.dialling.Lock()
	defer c.dialling.Unlock()
	c.mu.Lock()
	running := c.life != nil
	c.mu.Unlock()
	old, live := c.session.Load(), c.seating().live()[space]
	if !running {
		return call, errors.New("the team is turned off here")
	}
	again := old != nil && old.store == c.Store && old.space == space
	if err := c.Store.Update(func(tx *store.Tx) (err error) {
		if call = Latest(tx, space); !again {
			call, err = c.seating().sit(tx, space, live, start)
		}
		return err
	}); err != nil || again {
		return call, err
	}
	if old != nil {
		err = old.leave()
	}
	c.begin(space, old != nil && old.isMuted())
	return call, err
}

// hangUp leaves the call of a session that cannot go on, and keeps the reason for Farewell.
func (c *Calls) hangUp(s *session, why error) {
	c.dialling.Lock()
	defer c.dialling.Unlock()
	if c.session.Load() != s {
		return
	}
	c.mu.Lock()
	c.farewell = why.Error()
	c.endedAt = time.Now()
	c.mu.Unlock()
	if err := s.leave(); err != nil {
		c.Log.Warn("cannot give up a seat in a call", "why", err)
	}
}

// ErrNoCall is for what needs this machine to be in one.
var ErrNoCall = errors.New("you are not in a call; `teamroom call` starts or joins one")

// Leave hangs up.
func (p *Phone) Leave() error {
	p.dialling.Lock()
	defer p.dialling.Unlock()
	s := p.session.Load()
	if s == nil {
		return ErrNoCall
	}
	return s.leave()
}

// Mute closes the microphone, or opens it.
func (p *Phone) Mute(muted bool) error {
	return p.within(func(s *session) { s.muted = muted })
}

// Hush leaves a person's agents out of what you hear, or puts them back. It reports which.
func (p *Phone) Hush(owner room.PersonID) (hushed bool, err error) {
	err = p.within(func(s *session) {
		_, was := s.hushed.LoadAndDelete(voiceOf(owner))
		if hushed = !was; hushed {
			s.hushed.Store(voiceOf(owner), true)
		}
	})
	return hushed, err
}

func (p *Phone) within(change func(*session)) error {
	s := p.session.Load()
	if s == nil {
		return ErrNoCall
	}
	s.update(func() { change(s) })
	return nil
}

// Decline stops a call's ringing for you. It ends a call between two.
func Decline(tx *store.Tx, call Call) error {
	_, err := tx.Write(declined.Draft(call.Header(), struct{}{}).Keyed("decline " + call.ID.String()))
	return err
}

// End ends a call for everyone.
func End(tx *store.Tx, call Call) error {
	if !call.Open() {
		return errors.New("no call is going on there")
	} else if !call.MayEnd(tx.Rules(), tx.Me().ID) {
		return errors.New("only the person who started a call, or an admin, can end it for everyone; `teamroom call leave` hangs up")
	}
	_, err := tx.Write(ended.Draft(call.Header(), struct{}{}))
	return err
}

// Rings reports whether a call is to ring for you.
func (c Call) Rings(tx *store.Tx) bool {
	me := tx.Me().ID
	return c.Open() && tx.Now().Sub(c.Ever[0].Since) < ringTime && !c.Had(me) && !slices.Contains(c.Declined, me) && !tx.Rules().Left(me, c.Space) &&
		!personal.Muted.Holds(tx, c.Space)
}

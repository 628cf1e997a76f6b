package sessions

import (
	"context"
	"errors"
	"fmt"
	"reflect"
	"slices"
	"sync"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Nothing of a session is stored or passed on. Its machine sends each machine that
// may see it a list, again at each change and every few seconds, and decides anew each time.

const (
	lookTime, resendTime = 500 * time.Millisecond, 5 * time.Second
	// SteerLife is how long a line waits for its owner's yes, and queueLife then for a turn's end.
	SteerLife, queueLife = 15 * time.Minute, time.Hour
	// MaxSteer is the bytes of a line. A person may have maxSteers under way, and a machine maxOpen sessions open.
	MaxSteer, maxSteers, maxOpen = 2000, 5, 3
)

// Net is what sharing needs of the team's connections.
type Net interface {
	Send(to room.DeviceID, stream room.Stream, data []byte, hasty bool)
	Linked(room.DeviceID) time.Time
}

// message is a sharer's list, or what a watcher wants.
type message struct {
	List  *list    `cbor:"1,keyasint,omitempty"`
	Open  []string `cbor:"2,keyasint,omitempty"`
	Steer *Steer   `cbor:"3,keyasint,omitempty"`
}

type list struct {
	Cards    []Card            `cbor:"1,keyasint,omitempty"`
	Turns    map[string][]Turn `cbor:"2,keyasint,omitempty"`
	Steers   []Steer           `cbor:"3,keyasint,omitempty"`
	MaySteer bool              `cbor:"4,keyasint,omitzero"`
}

// Fate is a steering line's.
type Fate string

// The fates.
const (
	Waiting  Fate = "waiting"
	Queued   Fate = "queued"
	Sent     Fate = "sent"
	Declined Fate = "declined"
)

// Steer is someone's line for a session.
type Steer struct {
	ID      string `cbor:"1,keyasint"`
	Session string `cbor:"2,keyasint"`
	Text    string `cbor:"3,keyasint"`
	Fate    Fate   `cbor:"4,keyasint,omitempty"`
	Why     string `cbor:"5,keyasint,omitempty"`
}

type steering struct {
	Steer
	by   room.PersonID
	stop context.CancelCauseFunc
}

// Sharing is one team's part in sessions: this machine's, and those that it may watch.
type Sharing struct {
	*Local
	Store *store.Store
	Net   Net
	// SpacesAt returns the team's spaces whose folder holds a directory. A session is shared only with their members.
	SpacesAt func(dir string) []room.SpaceID
	// Consent returns once the owner has allowed someone's line, or why they have not.
	Consent func(ctx context.Context, by room.PersonID, s Session, words string) error

	mu       sync.Mutex
	life     context.Context
	tasks    sync.WaitGroup
	watchers map[room.DeviceID]*watcher
	steers   []*steering
	watched  map[room.DeviceID]watched
	opened   []string
}

type watcher struct {
	open        []string
	asked, sent time.Time
	last        list
}

// Terms returns them as they stand.
func (s *Sharing) Terms() Terms {
	// The zero terms share nothing.
	return store.ReadOr(s.Store, Terms{}, func(tx *store.Tx) Terms { t, _ := terms.Get(tx, termsKey); return t })
}

// Set changes the terms. Whoever loses by that has been told so when it returns.
func (s *Sharing) Set(t Terms) error {
	err := s.Store.Update(func(tx *store.Tx) error { terms.Put(tx, termsKey, t); return nil })
	s.tell()
	s.Store.Changed().Fire()
	return err
}

func (s *Sharing) may(t Terms, device room.DeviceID) (person rules.Person, see, steer bool) {
	state := s.Store.Rules()
	d, _ := state.Device(device)
	person = state.Person(d.Person)
	see = state.Active(device) && t.See.Has(person)
	return person, see, see && t.Steer.Has(person) && !person.TimedOut(time.Now())
}

// Run shares and watches until ctx ends. With nothing to do of either, it reads no transcript and wakes for nothing.
func (s *Sharing) Run(ctx context.Context) error {
	s.mu.Lock()
	s.life, s.watchers, s.watched = ctx, map[room.DeviceID]*watcher{}, map[room.DeviceID]watched{}
	s.mu.Unlock()
	defer s.tasks.Wait()
	for ctx.Err() == nil {
		next := s.Store.Changed().Next()
		if sharing, watching := s.tell(), s.keepWatching(); sharing || watching {
			next = nil
		}
		select {
		case <-next:
		case <-ctx.Done():
		case <-after(next == nil):
		}
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	s.life = nil
	return nil
}

func after(busy bool) <-chan time.Time {
	if busy {
		return time.After(lookTime)
	}
	return nil
}

func (s *Sharing) send(to room.DeviceID, m message) {
	if raw, err := cbor.Marshal(m); err == nil {
		s.Net.Send(to, room.TeamStream(), raw, false)
	}
}

// tell sends each machine what it is due, and reports whether anything is shared.
func (s *Sharing) tell() bool {
	spacesAt := remembering(s.SpacesAt)
	all := sync.OnceValue(func() []Session { return s.In(func(dir string) bool { return len(spacesAt(dir)) > 0 }) })
	s.mu.Lock()
	defer s.mu.Unlock()
	t := s.Terms()
	if s.life == nil || !t.See.Everyone && len(t.See.People)+len(s.watchers) == 0 {
		return false
	}
	for _, st := range s.steers {
		if p := s.Store.Rules().Person(st.by); !t.See.Has(p) || !t.Steer.Has(p) {
			st.stop(errors.New("steering was taken back"))
		}
	}
	for _, d := range s.Store.Rules().Devices() {
		person, see, steer := s.may(t, d.ID)
		w := s.watchers[d.ID]
		switch {
		case !see && w != nil:
			delete(s.watchers, d.ID)
			s.send(d.ID, message{List: &list{}})
			continue
		case !see || d.ID == s.Store.Device() || s.Net.Linked(d.ID).IsZero():
			continue
		case w == nil:
			w = &watcher{}
			s.watchers[d.ID] = w
		}
		now := list{MaySteer: steer, Turns: map[string][]Turn{}}
		for _, session := range all() {
			if !s.readsAny(person.ID, spacesAt(session.Dir)) {
				continue
			}
			if now.Cards = append(now.Cards, session.Card); slices.Contains(w.open, session.ID) && time.Since(w.asked) < resendTime {
				now.Turns[session.ID] = session.Turns
			}
		}
		for _, st := range s.steers {
			if st.by == person.ID {
				now.Steers = append(now.Steers, st.Steer)
			}
		}
		if !reflect.DeepEqual(now, w.last) || time.Since(w.sent) > resendTime || s.Net.Linked(d.ID).After(w.sent) {
			w.last, w.sent = now, time.Now()
			s.send(d.ID, message{List: &now})
		}
	}
	return true
}

// remembering returns a SpacesAt that looks at each directory once.
func remembering(spacesAt func(dir string) []room.SpaceID) func(dir string) []room.SpaceID {
	known := map[string][]room.SpaceID{}
	return func(dir string) []room.SpaceID {
		if _, found := known[dir]; !found {
			known[dir] = spacesAt(dir)
		}
		return known[dir]
	}
}

func (s *Sharing) readsAny(person room.PersonID, spaces []room.SpaceID) bool {
	return slices.ContainsFunc(spaces, func(space room.SpaceID) bool { return s.Store.Rules().MayRead(person, room.TalkIn(space)) })
}

// Hear takes what another machine sent.
func (s *Sharing) Hear(from room.DeviceID, data []byte) {
	var m message
	if cbor.Unmarshal(data, &m) != nil {
		return
	}
	person, _, steer := s.may(s.Terms(), from)
	s.mu.Lock()
	defer s.mu.Unlock()
	switch w := s.watchers[from]; {
	case s.life == nil || s.life.Err() != nil:
	case m.List != nil:
		s.take(from, *m.List)
	case m.Steer != nil && steer:
		s.steer(person, *m.Steer)
	case m.Open != nil && w != nil:
		w.open, w.asked = m.Open[:min(len(m.Open), maxOpen)], time.Now()
	}
}

// steer puts a line before the owner, and then into its session. The caller holds mu.
func (s *Sharing) steer(by rules.Person, line Steer) {
	theirs := slices.DeleteFunc(slices.Clone(s.steers), func(st *steering) bool { return st.by != by.ID })
	if len(line.Text) > MaxSteer || len(line.ID)+len(line.Session) > maxStep || slices.ContainsFunc(theirs, func(st *steering) bool { return st.ID == line.ID }) {
		return
	}
	if len(theirs) >= maxSteers {
		oldest := slices.IndexFunc(theirs, func(st *steering) bool { return st.Fate == Sent || st.Fate == Declined })
		if oldest < 0 {
			return
		}
		s.steers = slices.DeleteFunc(s.steers, func(st *steering) bool { return st == theirs[oldest] })
	}
	ctx, stop := context.WithCancelCause(s.life)
	st := &steering{Steer{ID: line.ID, Session: line.Session, Text: line.Text, Fate: Waiting}, by.ID, stop}
	set := func(fate Fate, why string) {
		s.mu.Lock()
		defer s.mu.Unlock()
		st.Fate, st.Why = fate, why
	}
	s.steers = append(s.steers, st)
	s.tasks.Go(func() {
		defer stop(nil)
		if err := s.pass(ctx, by, line, func(error) { set(Queued, "") }); err != nil {
			set(Declined, err.Error())
		} else {
			set(Sent, "")
		}
	})
}

func (s *Sharing) pass(ctx context.Context, by rules.Person, line Steer, waits func(error)) error {
	seen := s.In(func(dir string) bool { return s.readsAny(by.ID, s.SpacesAt(dir)) })
	at := slices.IndexFunc(seen, func(session Session) bool { return session.ID == line.Session })
	if at < 0 {
		return ErrNoSession
	}
	session := seen[at]
	asking, cancel := context.WithTimeoutCause(ctx, SteerLife, errors.New("it lapsed, unanswered"))
	defer cancel()
	if err := s.Consent(asking, by.ID, session, line.Text); err != nil {
		return err
	}
	queued, cancel := context.WithTimeoutCause(ctx, queueLife, errors.New("its turn did not end within an hour"))
	defer cancel()
	return s.Deliver(queued, session.ID, fmt.Sprintf("Your user's teammate %s says, with your user's leave: %s", by.Handle, line.Text), false, waits)
}

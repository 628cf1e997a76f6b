// Package presence tells a team how you are: here, away or busy, your status,
// and where you are typing. Only the status is stored, and your profile: a display name and a time zone.
package presence

import (
	"cmp"
	"context"
	"slices"
	"sync"
	"sync/atomic"
	"time"
	"unicode/utf8"

	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// attending is a device's live note. With none, its owner is here.
	attending room.KindOf[State] = "attention"
	// typing is a live note in a space, with the thread in its header.
	typing room.KindOf[struct{}] = "typing"
	// stated is a person's status. Their last counts.
	stated room.KindOf[Status] = "person.status"

	viewName   = "status"
	typingTime = 5 * time.Second
	// MaxStatus is the most characters in a status.
	MaxStatus = 100
)

// State is whether a person can be reached.
type State string

// The states. Of a person's machines, the one with the last of these counts.
const (
	Offline State = "offline"
	Away    State = "away"
	Here    State = "here"
	Busy    State = "busy"
)

func (s State) rank() int { return slices.Index([]State{Offline, Away, Here, Busy}, s) }

// Status is what a person says of themselves.
type Status struct {
	Text  string `cbor:"1,keyasint,omitempty"`
	Until int64  `cbor:"2,keyasint,omitzero"` // Unix seconds
}

// Draft is the event that sets your status.
func (s Status) Draft() room.Draft { return stated.Draft(room.Header{Stream: room.TeamStream()}, s) }

// View indexes statuses by person.
func View() store.View {
	return store.View{Name: viewName, Version: 1, Kinds: []room.Kind{stated.Kind()}, Apply: func(tx *store.Tx, e store.Stored) {
		place := e.Place()
		if key := slices.Concat(e.Person[:], place[:]); e.Shown() {
			tx.View(viewName).Put(key, e.Seq.Key())
		} else {
			tx.View(viewName).Delete(key)
		}
	}}
}

// StatusOf returns a person's status, unless it has run out.
func StatusOf(tx *store.Tx, person room.PersonID) Status {
	for _, seq := range tx.View(viewName).Down(person[:], store.Past(person[:])) {
		if s, _ := stated.Read(tx.At(store.ReadSeq(seq)).Event); (s.Until == 0 || tx.Now().Unix() < s.Until) && utf8.RuneCountInString(s.Text) <= MaxStatus {
			return s
		}
		break
	}
	return Status{}
}

// Activity is when the owner last did anything on this machine.
type Activity struct {
	changed *wake.Signal
	// limit is how long they may be idle before they are away.
	limit func() time.Duration
	last  atomic.Int64
}

// NewActivity begins as if the owner had just done something.
func NewActivity(changed *wake.Signal, limit func() time.Duration) *Activity {
	a := &Activity{changed: changed, limit: limit}
	a.last.Store(time.Now().UnixNano())
	return a
}

// Touch records that the owner did something.
func (a *Activity) Touch() {
	idle := a.left() <= 0
	if a.last.Store(time.Now().UnixNano()); idle {
		a.changed.Fire()
	}
}

// Last is when the owner last did anything.
func (a *Activity) Last() time.Time { return time.Unix(0, a.last.Load()) }

func (a *Activity) left() time.Duration { return a.limit() - time.Since(a.Last()) }

// Live is what presence needs of the team's connections.
type Live interface {
	Post(room.Draft)
	Withdraw(room.Stream, room.Kind)
	Notes(room.Kind) []room.Event
	Online() map[room.DeviceID]bool
}

// Presence is one team's.
type Presence struct {
	store    *store.Store
	live     Live
	activity *Activity
	holds    *Holds

	mu      sync.Mutex
	typedIn talk.Where
	typed   *time.Timer
}

// New returns a team's presence, which is told once it runs.
func New(s *store.Store, live Live, activity *Activity, holds *Holds) *Presence {
	return &Presence{store: s, live: live, activity: activity, holds: holds}
}

func (p *Presence) own(tx *store.Tx) State {
	switch {
	case p.holds.IsBusy(tx):
		return Busy
	case personal.Away.Get(tx, room.ID{}) != 0 || p.activity.left() <= 0:
		return Away
	}
	return Here
}

// tick is how often, at least, what runs out by itself is looked at again:
// a pause, a status, a mute or a time-out.
const tick = 15 * time.Second

// Run keeps the team told until ctx ends.
func (p *Presence) Run(ctx context.Context) error {
	var told State
	for {
		next := p.store.Changed().Next()
		now, err := store.Read(p.store, p.own)
		if err != nil {
			return err
		}
		if now != told {
			told = now
			p.live.Post(attending.Draft(room.Header{Stream: room.TeamStream()}, now))
		}
		wait := wake.OnBeat(tick)
		if left := p.activity.left(); left > 0 {
			wait = min(wait, left)
		}
		select {
		case <-next:
		case <-time.After(wait):
			p.store.Changed().Fire()
		case <-ctx.Done():
			return nil
		}
	}
}

// States returns how each person is who is not offline.
func (p *Presence) States() map[room.PersonID]State {
	byDevice := map[room.DeviceID]State{}
	for _, note := range p.live.Notes(attending.Kind()) {
		byDevice[note.Device], _ = attending.Read(note)
	}
	byDevice[p.store.Device()] = store.ReadOr(p.store, Here, p.own)
	state, all := p.store.Rules(), map[room.PersonID]State{}
	for id := range p.live.Online() {
		d, _ := state.Device(id)
		if s := cmp.Or(byDevice[id], Here); s.rank() > all[d.Person].rank() {
			all[d.Person] = s
		}
	}
	return all
}

// Type tells a conversation that you are typing there, or with none that you stopped.
func (p *Presence) Type(w talk.Where) {
	p.mu.Lock()
	defer p.mu.Unlock()
	if p.typed != nil {
		p.typed.Stop()
	}
	if w != p.typedIn && !p.typedIn.Space.IsZero() {
		p.live.Withdraw(room.TalkIn(p.typedIn.Space), typing.Kind())
	}
	if w != p.typedIn && !w.Space.IsZero() {
		p.live.Post(typing.Draft(room.Header{Stream: room.TalkIn(w.Space), Thread: w.Thread}, struct{}{}))
	}
	if p.typedIn = w; !w.Space.IsZero() {
		p.typed = time.AfterFunc(typingTime, func() { p.Type(talk.Where{}) })
	}
}

// Typists returns the headers of others' notes that they are typing.
func (p *Presence) Typists() (all []room.Header) {
	me := p.store.Me().ID
	for _, note := range p.live.Notes(typing.Kind()) {
		if note.Person != me {
			all = append(all, note.Header)
		}
	}
	return all
}

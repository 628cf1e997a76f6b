package sessions

import (
	"cmp"
	"crypto/rand"
	"errors"
	"fmt"
	"maps"
	"reflect"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// watched is another machine's last list.
type watched struct {
	list
	heard time.Time
	away  bool
}

// awayTime is how long a machine's list is kept once it is out of reach.
const awayTime = 30 * time.Minute

// take keeps a list. The caller holds mu.
func (s *Sharing) take(from room.DeviceID, l list) {
	was := s.watched[from]
	if l.Cards = l.Cards[:min(len(l.Cards), maxListed)]; len(l.Cards) == 0 {
		delete(s.watched, from)
	} else {
		s.watched[from] = watched{list: l, heard: time.Now()}
	}
	if was.away || !reflect.DeepEqual(was.list, l) {
		s.Store.Changed().Fire()
	}
}

// keepWatching asks for the sessions that are open here, and ages the lists. It reports whether there are any.
func (s *Sharing) keepWatching() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	before := maps.Clone(s.watched)
	for device, w := range s.watched {
		switch linked := s.Net.Linked(device); {
		// One that is back and says nothing has taken it back meanwhile.
		case time.Since(w.heard) > awayTime || !s.Store.Rules().Active(device) || !linked.IsZero() && time.Since(w.heard) > 4*resendTime && time.Since(linked) > resendTime/2:
			delete(s.watched, device)
		case linked.IsZero():
			s.watched[device] = watched{list{Cards: w.Cards}, w.heard, true}
		default:
			if open := slices.DeleteFunc(slices.Clone(s.opened), func(id string) bool { return w.at(id) < 0 }); len(open) > 0 {
				s.send(device, message{Open: slices.Compact(slices.Sorted(slices.Values(open)))})
			}
		}
	}
	if !reflect.DeepEqual(before, s.watched) {
		s.Store.Changed().Fire()
	}
	return len(s.watched) > 0
}

func (w watched) at(id string) int {
	return slices.IndexFunc(w.Cards, func(c Card) bool { return c.ID == id })
}

// Shared is a session that its owner lets you see.
type Shared struct {
	Card
	Owner room.PersonID
	// Turns is there once it has been opened, and Steers is your lines for it.
	Turns    []Turn
	Steers   []Steer
	MaySteer bool
	// Local marks one of this machine's.
	Local  bool
	device room.DeviceID
}

// Others returns the sessions that you may see, by owner.
func (s *Sharing) Others() (all []Shared) {
	s.mu.Lock()
	defer s.mu.Unlock()
	for _, device := range slices.SortedFunc(maps.Keys(s.watched), room.DeviceID.Compare) {
		d, _ := s.Store.Rules().Device(device)
		w := s.watched[device]
		for _, card := range w.Cards {
			for _, field := range []*string{&card.ID, &card.Agent, &card.Title, (*string)(&card.State), &card.Step, &card.Branch, &card.Folder} {
				*field = text.Clip(*field, maxStep)
			}
			if w.away {
				card.State, card.Step = Away, ""
			}
			steers := slices.DeleteFunc(slices.Clone(w.Steers), func(st Steer) bool { return st.Session != card.ID })
			all = append(all, Shared{card, d.Person, w.Turns[card.ID], steers, w.MaySteer, false, device})
		}
	}
	slices.SortStableFunc(all, func(a, b Shared) int {
		return cmp.Compare(s.Store.Rules().Handle(a.Owner), s.Store.Rules().Handle(b.Owner))
	})
	return all
}

// Visible returns this machine's sessions, and then those that are shared with you.
func (s *Sharing) Visible() []Shared {
	var own []Shared
	for _, session := range s.All() {
		own = append(own, Shared{Card: session.Card, Owner: s.Store.Me().ID, Turns: session.Turns, Local: true})
	}
	return append(own, s.Others()...)
}

// FindVisible returns the one of Visible that some letters name.
func (s *Sharing) FindVisible(typed string) (Shared, error) {
	found := slices.DeleteFunc(s.Visible(), func(session Shared) bool { return !Names(typed, session.ID) })
	return room.OnlyMatch(found, typed, ErrNoSession)
}

// Open has a session's turns sent here, until done is called.
func (s *Sharing) Open(id string) (done func()) {
	s.mu.Lock()
	s.opened = append(s.opened, id)
	s.mu.Unlock()
	s.keepWatching()
	return func() {
		s.mu.Lock()
		defer s.mu.Unlock()
		at := slices.Index(s.opened, id)
		s.opened = slices.Delete(s.opened, at, at+1)
	}
}

// Steer sends a line to a session's owner, and returns its id.
func (s *Sharing) Steer(to Shared, words string) (id string, err error) {
	owner, underWay := s.Store.Rules().Handle(to.Owner), 0
	for _, other := range s.Others() {
		for _, st := range other.Steers {
			if other.device == to.device && (st.Fate == Waiting || st.Fate == Queued) {
				underWay++
			}
		}
	}
	switch {
	case to.Local:
		return "", errors.New("that session is on this machine; type into it")
	case !to.MaySteer:
		return "", fmt.Errorf("%s lets you watch, not steer; they can say `/share steer with %s`", owner, s.Store.Me().Handle)
	case to.State == Away:
		return "", errors.New("that session's machine is out of reach")
	case to.State == Ended:
		return "", errors.New("that session has ended")
	case len(words) > MaxSteer || strings.TrimSpace(words) == "":
		return "", fmt.Errorf("a line has from 1 to %d bytes", MaxSteer)
	case underWay >= maxSteers:
		return "", errors.New("five of your prompts are already waiting in that session")
	}
	id = rand.Text()
	s.send(to.device, message{Steer: &Steer{ID: id, Session: to.ID, Text: words}})
	return id, nil
}

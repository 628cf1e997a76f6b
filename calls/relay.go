package calls

import (
	"crypto/ed25519"
	"fmt"
	"slices"
	"strings"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/room"
)

// Two machines of a call may have no connection of their own, as when each was given a share of a third alone. Another
// machine of that call then passes on their sound and transcript lines. Each machine's note lists whom it is connected to,
// and each sender picks its relays from those lists. v0.1.0 lists nobody, so it is never a relay and is never sent to by one.

// envelope is a message that a relay passes on. Its signature keeps the relay from speaking as the sender.
type envelope struct {
	From room.DeviceID `cbor:"1,keyasint"`
	// To is whom the relay is to give it to. It is empty on the second hop, so there is no third.
	To        []room.DeviceID `cbor:"2,keyasint,omitempty"`
	Message   []byte          `cbor:"3,keyasint"`
	Signature []byte          `cbor:"4,keyasint"`
}

// digest is what the sender signs. As it holds the sender's seat, an envelope is of no use in another call.
func (e envelope) digest(sender Seat) [32]byte {
	return room.Hash("call relay", sender.Join[:], e.Message)
}

// route is the way to another machine of the call. The zero route is none.
type route struct {
	// relay is zero if this machine has a connection of its own.
	relay room.DeviceID
	// since is when the connection to that machine, or to the relay, began.
	since time.Time
}

func (r route) isRelayed() bool { return r.relay != room.DeviceID{} }

// routeTo returns this machine's own connection to another, or else the way through the first seat that reaches both.
func (s *session) routeTo(to room.DeviceID, live map[room.DeviceID]presence) route {
	if since := s.net.Linked(to); !since.IsZero() {
		return route{since: since}
	}
	for _, seat := range s.now().Seats {
		links := live[seat.Device].Links
		if !slices.Contains(links, s.store.Device()) || !slices.Contains(links, to) || !slices.Contains(live[to].Links, seat.Device) {
			continue
		}
		if since := s.net.Linked(seat.Device); !since.IsZero() {
			return route{relay: seat.Device, since: since}
		}
	}
	return route{}
}

// ways returns, for this machine's note, the machines of the call that it is connected to and the relays that it uses. The caller holds mu.
func (s *session) ways() (links, relays []room.DeviceID) {
	for _, p := range s.kept() {
		switch {
		case !s.admits(p.Device) || p.route == route{}:
		case !p.route.isRelayed():
			links = append(links, p.Device)
		case !slices.Contains(relays, p.route.relay):
			relays = append(relays, p.route.relay)
		}
	}
	return links, relays
}

// relayed returns the machines that are reached through each relay.
func (s *session) relayed() map[room.DeviceID][]room.DeviceID {
	s.mu.Lock()
	defer s.mu.Unlock()
	byRelay := map[room.DeviceID][]room.DeviceID{}
	for id, p := range s.peers {
		if p.route.isRelayed() && s.admits(id) {
			byRelay[p.route.relay] = append(byRelay[p.route.relay], id)
		}
	}
	return byRelay
}

// sendRelayed sends a message to every machine that is reached through a relay.
func (s *session) sendRelayed(m message) {
	for relay, to := range s.relayed() {
		s.sendThrough(relay, to, m)
	}
}

func (s *session) sendThrough(relay room.DeviceID, to []room.DeviceID, m message) {
	raw, err := cbor.Marshal(m)
	if err != nil {
		return
	}
	mine, _ := s.now().Seat(s.store.Device())
	e := envelope{From: s.store.Device(), To: to, Message: raw}
	e.Signature = s.net.Sign(e.digest(mine))
	s.sendEnvelope(relay, e, m.Sound != nil)
}

// sendEnvelope sends sound by UDP where that works, and lines, which must not be lost, by TCP.
func (s *session) sendEnvelope(to room.DeviceID, e envelope, isSound bool) {
	raw, err := cbor.Marshal(message{Envelope: &e})
	if err != nil || isSound && s.mesh.SendMessage(to, raw) {
		return
	}
	s.net.Send(to, room.TalkIn(s.space), raw, isSound)
}

// takeEnvelope passes on an envelope that is for others, and opens one that is for this machine.
func (s *session) takeEnvelope(from room.DeviceID, e envelope) {
	var m message
	sender, hadSeat := s.now().Seat(e.From)
	if !hadSeat || cbor.Unmarshal(e.Message, &m) != nil || !s.store.Rules().Serves(e.From, room.TalkIn(s.space)) {
		return
	}
	if len(e.To) > 0 {
		if from == e.From && s.since() == 0 {
			s.forward(e, m.Sound != nil)
		}
		return
	}
	digest := e.digest(sender)
	if ed25519.Verify(e.From[:], digest[:], e.Signature) {
		s.take(e.From, message{Sound: m.Sound, Lines: m.Lines})
	}
}

func (s *session) forward(e envelope, isSound bool) {
	wanted := e.To
	e.To = nil
	for to := range *s.admitted.Load() {
		if to != e.From && slices.Contains(wanted, to) {
			s.sendEnvelope(to, e, isSound)
		}
	}
}

// relayNotices says whom this machine reaches through a relay, and for whom it is one.
func (s *session) relayNotices(others []peer) (notices []error) {
	state, call := s.store.Rules(), s.now()
	var served []string
	for _, p := range others {
		if !p.here {
			continue
		}
		if slices.Contains(p.Relays, s.store.Device()) {
			served = append(served, state.Handle(p.Person))
		}
		if relay, _ := call.Seat(p.route.relay); p.route.isRelayed() {
			notices = append(notices, fmt.Errorf("you and %s hear each other through %s, as your machines have no connection of their own; "+
				"`teamroom doctor` says why", state.Handle(p.Person), state.Handle(relay.Person)))
		}
	}
	if len(served) > 0 {
		notices = append(notices, fmt.Errorf("your machine passes on the sound of %s, who may not hear everyone once you leave",
			strings.Join(served, ", ")))
	}
	return notices
}

// whyUnheard is the problem of a peer that has no route.
func whyUnheard(name string, unheard peer, all []peer) error {
	why := "nobody in the call reaches you both; `teamroom doctor` says why"
	isReached := slices.ContainsFunc(all, func(p peer) bool { return slices.Contains(p.Links, unheard.Device) })
	if isReached && len(unheard.Links) == 0 {
		why = "their teamroom is too old to use a relay; they should upgrade it"
	}
	return fmt.Errorf("you and %s cannot hear each other, as your machines have no connection of their own and %s", name, why)
}

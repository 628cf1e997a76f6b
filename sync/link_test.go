package sync

import (
	"context"
	"errors"
	"fmt"
	"log/slog"
	"math"
	"testing"

	"github.com/fxamacker/cbor/v2"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/mailbox"
)

// A link joins two machines' real sessions with no socket or goroutine between
// them, so that a test decides what happens when.

var errCut = errors.New("the link was cut")

func offline(m *crew.Member) *Mesh {
	return NewNode(nil, "", m.Changed(), slog.New(slog.DiscardHandler)).NewMesh(m.Store, m.Key)
}

func (m *Mesh) sessionWith(peer room.DeviceID) *session {
	d, _ := m.store.Rules().Device(peer)
	return newSession(m, wire{}, d, peer, func(error) {})
}

type link struct {
	ends [2]*teller
	// moved counts the bytes that crossed. The link is cut once frames is used up.
	moved, frames int
	// watch, if set, is shown each frame with its sender.
	watch func(from *session, f frame)
	// mail has the client of each end that has used the other as its mailbox.
	mail map[*session]*mailbox.Client
}

// join does what the handshake does once keys and logins have passed. It
// returns nil if the two do not stay connected.
func join(dialler, listener *Mesh) (*link, error) {
	from, to := dialler.store.Device(), listener.store.Device()
	if !listener.store.Rules().Active(from) {
		listener.learn(from, dialler.store.Rules().Credentials(from))
	}
	if _, known := listener.store.Rules().Device(from); !known {
		return nil, nil
	}
	l := &link{frames: math.MaxInt, mail: map[*session]*mailbox.Client{}}
	sessions := [2]*session{dialler.sessionWith(to), listener.sessionWith(from)}
	stays := [2]bool{dialler.store.Rules().Active(to), listener.store.Rules().Active(from)}
	for i, s := range sessions {
		if !stays[i] && stays[1-i] {
			return nil, ended(sessions[1-i].handle(s.mesh.farewell(s.peer.ID)))
		}
	}
	if !stays[0] {
		return nil, nil
	}
	for i, s := range sessions {
		var err error
		if l.ends[i], err = s.newTeller(); err != nil {
			return nil, err
		}
		s.recheck()
		s.request = func(_ context.Context, a ask) (answer, error) { return l.request(s, sessions[1-i], a) }
	}
	return l, nil
}

// ended drops the errors by which a link ends in the ordinary way.
func ended(err error) error {
	if errors.Is(err, errCut) || errors.Is(err, errDismissed) {
		return nil
	}
	return err
}

func (l *link) carry(from *session, f frame) (frame, error) {
	if l.frames--; l.frames < 0 {
		return frame{}, errCut
	}
	if l.watch != nil {
		l.watch(from, f)
	}
	raw, err := cbor.Marshal(f)
	if l.moved += len(raw); err != nil || len(raw) > maxFrame {
		return frame{}, fmt.Errorf("a frame of %d bytes cannot be sent (%w)", len(raw), err)
	}
	return decodeFrame(raw)
}

func (l *link) request(from, to *session, a ask) (answer, error) {
	f, err := l.carry(from, frame{Ask: &a})
	if err != nil {
		return answer{}, err
	}
	reply, err := store.Read(to.mesh.store, func(tx *store.Tx) answer { return to.answer(tx, *f.Ask) })
	if err != nil {
		return answer{}, err
	}
	if f, err = l.carry(to, frame{Answer: &reply}); err != nil {
		return answer{}, err
	}
	return *f.Answer, nil
}

// tell has one end send what it has to, and the other act on it.
func (l *link) tell(end int) error {
	from, to := l.ends[end], l.ends[1-end]
	send := func(f frame) error {
		f, err := l.carry(from.session, f)
		if err == nil {
			err = to.handle(f)
		}
		for err == nil && len(to.offers) > 0 {
			err = to.takeOffer(context.Background(), <-to.offers)
		}
		if err == nil {
			err = to.takeReceipts(nil)
		}
		return err
	}
	err := from.tell(send)
	if late := from.late; err == nil && (late.Nudge || len(late.Have) > 0) {
		from.late = frame{}
		return send(late)
	}
	return err
}

// pull has one end compare, if something has asked it to.
func (l *link) pull(end int) error {
	if s := l.ends[end]; len(s.stale) > 0 {
		<-s.stale
		return s.pull(context.Background())
	}
	return nil
}

// settle works both ends until nothing more crosses.
func (l *link) settle() error {
	for before, rounds := -1, 0; before != l.moved; rounds++ {
		before = l.moved
		if rounds == 50 {
			return errors.New("the link never falls quiet")
		}
		for end := range l.ends {
			if err := l.tell(end); err != nil {
				return err
			}
			if err := l.pull(end); err != nil {
				return err
			}
		}
	}
	return nil
}

func mustSettle(t *testing.T, a, b *crew.Member) *link {
	t.Helper()
	l := crew.Must(join(offline(a), offline(b)))(t)
	if err := ended(l.settle()); err != nil {
		t.Fatal(err)
	}
	return l
}

func TestWhatWasSaidBeforeLeavingStillArrives(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	plans := rin.Create("plans", sam)
	mustSettle(t, sam, rin)
	inPlans := sam.SayIn(plans, "goodbye, plans")
	sam.Do(crew.Rule(sam, room.RulesOf(plans), rules.Seated, rules.Seating{Person: sam.Me().ID}))
	inGeneral := sam.Say("goodbye, all", room.ID{})
	sam.Kick(sam)
	mustSettle(t, sam, rin)
	if !rin.Stored(inPlans.ID).Shown() || !rin.Stored(inGeneral.ID).Shown() || len(rin.Rules().People()) != 1 || crew.Look(sam, Leaving) {
		t.Errorf("rin has %d events, and the team is %v", len(rin.All()), rin.Rules().People())
	}
}

func TestALongPrivateHistoryComesFromTheLastToJoin(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam, theo := rin.Admit("sam"), rin.Admit("theo")
	plans := rin.Create("plans", sam)
	for i := range 2 * maxWant {
		rin.Do(crew.Rule(rin, room.RulesOf(plans), rules.TopicSet, rules.Topic{Text: fmt.Sprint(i)}))
	}
	rin.Do(crew.Rule(rin, room.RulesOf(plans), rules.Seated, rules.Seating{Person: theo.Me().ID, In: true}))
	said := rin.SayIn(plans, "at last")
	mustSettle(t, theo, rin)
	mustSettle(t, theo, sam)
	if !sam.Stored(said.ID).Shown() {
		t.Error("sam did not get the space from theo")
	}
}

func TestASeatThatFollowsItsHoldersOwnRuleOutlastsARestore(t *testing.T) {
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	plans := rin.Create("plans", sam)
	sam.Take(rin)
	seat := func(in bool) room.Draft {
		return crew.Rule(rin, room.RulesOf(plans), rules.Seated, rules.Seating{Person: sam.Me().ID, In: in})
	}
	topic := sam.Do(crew.Rule(sam, room.RulesOf(plans), rules.TopicSet, rules.Topic{Text: "sam's own"}))
	rin.Do(seat(false))
	second := rin.Pair()
	second.Take(rin)
	second.Get(sam, topic)
	if crew.Look(second, func(tx *store.Tx) bool { return tx.Has(topic.ID) }) {
		t.Fatal("a rule that nobody follows was taken from an outsider")
	}

	// rin has seen the topic and seats sam again. Her other machine then stands for her own, restored from before the topic.
	if err := rin.Seed([]room.Sealed{topic.Sealed}); err != nil {
		t.Fatal(err)
	}
	back := rin.Do(seat(true))
	second.Get(rin, back)
	sam.Take(rin)
	mustSettle(t, sam, second)
	if !second.Rules().MayRead(sam.Me().ID, room.TalkIn(plans)) {
		t.Error("the seat still waits for sam's own rule")
	}
}

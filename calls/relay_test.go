package calls

import (
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/calls/audio"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

func (l *line) part(a, b *end, isApart bool) {
	l.mu.Lock()
	defer l.mu.Unlock()
	l.apart[[2]room.DeviceID{a.member.Device(), b.member.Device()}] = isApart
	l.apart[[2]room.DeviceID{b.member.Device(), a.member.Device()}] = isApart
}

// received returns what a machine was sent since it was last asked.
func (e *end) received() [][]byte {
	e.line.mu.Lock()
	defer e.line.mu.Unlock()
	defer delete(e.sent, e.member.Device())
	return e.sent[e.member.Device()]
}

func (e *end) hasLine(words string) bool {
	lines := crew.Look(e.member, func(tx *store.Tx) []Line { return Transcript(tx, e.mine().now()) })
	return slices.ContainsFunc(lines, func(l Line) bool { return l.Text == words })
}

// isHeardBy sends a packet of sound, and reports whether it has reached another's mixer.
func (e *end) isHeardBy(other *end) bool {
	other.mine().mixer.Keep(func(room.DeviceID) bool { return false })
	encoder := crew.Must(audio.NewEncoder())(e.t)
	e.mine().mesh.Send(crew.Must(encoder.Encode(0, 1, make([]float32, audio.Frame)))(e.t))
	voices, _ := other.mine().mixer.Heard()
	_, isHeard := voices[audio.Lane{From: e.member.Device()}]
	return isHeard
}

func (e *end) isTold(words string) bool {
	scene, _ := e.Scene()
	return strings.Contains(strings.Join(scene.Problems, "\n"), words)
}

func TestAPairWithNoPathHasARelayInItsCall(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 4)
		a, b, first, second := l.all[0], l.all[1], l.all[2], l.all[3]
		l.part(a, b, true)
		a.join(space)
		b.join(space)
		a.mine().say(Line{Text: "before the relay"})
		if a.isHeardBy(b) || !a.isTold("you and m1 cannot hear each other") || len(first.received()) > 0 {
			t.Fatal("a machine outside the call relayed, or nothing says that there is no relay")
		}

		l.pass(time.Second)
		first.join(space)
		a.mine().say(Line{Text: "through m2"})
		if !a.isHeardBy(b) || !b.isHeardBy(a) || !b.hasLine("through m2") || len(second.received()) > 0 {
			t.Fatal("the relay did not pass all on, or a machine outside the call was sent something")
		}
		if !a.isTold("you and m1 hear each other through m2") || !first.isTold("passes on the sound of m0, m1") {
			t.Error("the call does not tell of its relay")
		}
		if b.hasLine("before the relay") {
			t.Error("the relay was given a line from before it joined")
		}

		second.join(space)
		if err := first.Leave(); err != nil {
			t.Fatal(err)
		}
		l.pass(time.Second)
		first.received()
		if !a.isHeardBy(b) || !a.isTold("through m3") || len(first.received()) > 0 {
			t.Fatal("the call did not move to the other relay")
		}

		l.part(a, b, false)
		l.pass(time.Second)
		second.received()
		if !a.isHeardBy(b) || len(second.received()) != 1 || a.isTold("through") || second.isTold("passes on") {
			t.Error("a relay is used beside a direct path")
		}
		if !b.hasLine("before the relay") {
			t.Error("the direct path did not bring the missing line")
		}
	})
}

func TestAnOlderMachineIsNoRelayAndIsSentNoEnvelope(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 4)
		a, b, old, other := l.all[0], l.all[1], l.all[2], l.all[3]
		old.listsNoLinks = true
		l.part(a, b, true)
		l.part(old, other, true)
		for _, e := range l.all[:3] {
			e.join(space)
		}
		if a.isHeardBy(b) || !a.isTold("you and m1 cannot hear each other") || a.isTold("too old") {
			t.Error("an older machine was taken for a relay, or the wrong one is blamed")
		}
		other.join(space)
		old.received()
		if other.isHeardBy(old) || len(old.received()) > 0 || !other.isTold("too old to use a relay") {
			t.Error("an older machine was sent an envelope, or nothing says why it is not heard")
		}
	})
}

func TestARelayCannotChangeWhatItPassesOn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l, space := connect(t, 3)
		a, b, relay := l.all[0], l.all[1], l.all[2]
		l.part(a, b, true)
		for _, e := range l.all {
			e.join(space)
		}
		a.mine().say(Line{Text: "keep it"})
		var passed message
		if err := cbor.Unmarshal(b.received()[0], &passed); err != nil || !b.hasLine("keep it") {
			t.Fatalf("the line did not arrive: %v", err)
		}
		passed.Envelope.Message = crew.Must(cbor.Marshal(message{Lines: []Line{{ID: "other", Text: "drop it"}}}))(t)
		relay.mine().send(b.member.Device(), passed)
		if b.hasLine("drop it") {
			t.Error("a changed line was taken as the sender's")
		}
	})
}

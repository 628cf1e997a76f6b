package sync

import (
	"bytes"
	"context"
	"net"
	"net/http"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"github.com/coder/websocket"
	"github.com/fxamacker/cbor/v2"
	"tailscale.com/net/netutil"

	"teamroom/internal/lab/crew"
	labnet "teamroom/internal/lab/tailnet"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/reconcile"
)

// altered is a member's connection with none of teamroom's code behind it.
type altered struct {
	wire
	t *testing.T
	// heard is every frame that it was sent.
	heard []frame
}

func connect(t *testing.T, from *Node, as *crew.Member, to machine) *altered {
	t.Helper()
	return &altered{wire: crew.Must(knock(t, from, as, to))(t), t: t}
}

// ask sends a request and returns the answer, after which all that was sent
// before it has been dealt with.
func (a *altered) ask(q ask) (answer, error) {
	err := a.send(a.t.Context(), frame{Ask: &q})
	for err == nil {
		var f frame
		if f, err = a.receive(a.t.Context()); f.Answer != nil {
			return *f.Answer, nil
		}
		a.heard = append(a.heard, f)
	}
	return answer{}, err
}

func (a *altered) push(events ...room.Event) {
	for _, e := range events {
		_ = a.send(a.t.Context(), frame{Push: []room.Sealed{e.Sealed}})
	}
	_, _ = a.ask(ask{})
}

func TestWhatAnAlteredClientCannotWrite(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "eve")
	rin := start(t, nets[0], crew.Found(t, "rin", talk.View()))
	sam, eve := rin.Admit("sam"), rin.Admit("eve")
	plans, ship, hello := rin.Create("plans", sam), rin.Create("ship"), rin.Say("hello", room.ID{})
	eve.Take(rin.Member)
	node := nodeOn(t, nets[1], eve)
	say := func(m *crew.Member, h room.Header) room.Event {
		return m.Forge(room.Said.Draft(h, room.Message{Text: "forged"}))
	}
	reheaded := func(e room.Event, change func(*room.Header)) room.Event {
		change(&e.Header)
		e.Head = crew.Must(cbor.Marshal(e.Header))(t)
		return crew.Must(room.Parse(e.Sealed))(t)
	}
	other := crew.Found(t, "eve")
	reworded := say(sam, room.Header{Stream: rin.General()})
	reworded.Body = say(eve, room.Header{Stream: rin.General()}).Body
	seat := rules.Seated.Draft(rin.Rules().On(room.RulesOf(plans)), rules.Seating{Person: eve.Me().ID, In: true})

	for name, e := range map[string]room.Event{
		"in another's name":            say(eve, room.Header{Stream: rin.General(), Person: sam.Me().ID}),
		"as another's device":          reheaded(say(eve, room.Header{Stream: rin.General(), Person: sam.Me().ID}), func(h *room.Header) { h.Device = sam.Device() }),
		"another's, with a new body":   reworded,
		"replayed into another space":  reheaded(hello, func(h *room.Header) { h.Stream = room.TalkIn(ship) }),
		"replayed from another team":   say(sam, room.Header{Stream: rin.General(), Team: other.Rules().Team}),
		"into a private space":         say(eve, room.Header{Stream: room.TalkIn(plans)}),
		"a seat in a private space":    eve.Forge(seat),
		"into another's own stream":    say(eve, room.Header{Stream: room.OwnStream(rin.Me().ID)}),
		"as the opening of that space": eve.Forge(rules.SpaceCreated.Draft(eve.Rules().On(room.RulesOf(plans)), rules.NewSpace{Name: "mine"})),
	} {
		connect(t, node, eve, rin).push(e)
		if rin.Stored(e.ID).Seq != 0 {
			t.Errorf("%s: it was stored", name)
		}
	}

	own := say(eve, room.Header{Stream: rin.General()})
	connect(t, node, eve, rin).push(own, eve.Forge(room.Edited.Draft(crew.On(hello), room.Edit{Text: "forged"})), eve.Forge(room.Deleted.Draft(crew.On(hello), struct{}{})))
	if m := crew.Look(rin.Member, func(tx *store.Tx) talk.Message { m, _ := talk.Get(tx, hello.ID); return m }); m.Text != "hello" || !rin.Stored(own.ID).Shown() {
		t.Errorf("another's words became %q, or the member's own were not taken", m.Text)
	}
}

func TestAnOutsiderLearnsNothingOfAPrivateSpace(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "sam", "rin")
	admin := crew.Found(t, "rin")
	theo := admin.Admit("theo")
	sam := start(t, nets[0], admin.Admit("sam"))
	c := connect(t, nodeOn(t, nets[1], admin), admin, sam)
	before := crew.Must(c.ask(ask{Root: &room.Fingerprint{}}))(t)

	plans := sam.Create("plans", theo)
	secret := sam.SayIn(plans, "secret")
	sam.Post(room.KindOf[string]("step").Draft(room.Header{Stream: secret.Stream}, "secret"))
	if after := crew.Must(c.ask(ask{Root: &room.Fingerprint{}}))(t); !reflect.DeepEqual(before, after) {
		t.Errorf("the list of streams went from %v to %v", before, after)
	}
	for _, stream := range []room.Stream{secret.Stream, room.RulesOf(plans)} {
		forbidden := crew.Must(c.ask(ask{Question: &reconcile.Question{Stream: stream}, Want: []room.ID{secret.ID}}))(t)
		absent := crew.Must(c.ask(ask{Question: &reconcile.Question{Stream: room.TalkIn(room.SpaceID{1})}, Want: []room.ID{{1}}}))(t)
		if !reflect.DeepEqual(forbidden, absent) {
			t.Errorf("forbidden is answered %+v, and absent %+v", forbidden, absent)
		}
	}

	deleted := sam.Say("secret too", room.ID{})
	for !slices.ContainsFunc(c.heard, func(f frame) bool { return len(f.Push) > 0 }) {
		c.heard = append(c.heard, crew.Must(c.receive(t.Context()))(t))
	}
	if all := crew.Must(cbor.Marshal(c.heard))(t); bytes.Contains(all, plans[:]) || bytes.Contains(all, secret.ID[:]) || bytes.Contains(all, []byte("plans")) {
		t.Error("a frame told of the space")
	}
	sam.Do(room.Deleted.Draft(crew.On(deleted), struct{}{}))
	if got := crew.Must(c.ask(ask{Want: []room.ID{deleted.ID}}))(t); len(got.Events) != 2 || bytes.Contains(crew.Must(cbor.Marshal(got))(t), []byte("secret")) {
		t.Errorf("a deleted message is answered %+v", got)
	}
}

func TestAKickEndsOpenConnections(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "eve")
	rin := start(t, nets[0], crew.Found(t, "rin"))
	eve := rin.Admit("eve")
	node := nodeOn(t, nets[1], eve)
	open := connect(t, node, eve, rin)
	crew.Must(open.ask(ask{}))(t)
	rin.Kick(eve)
	after := rin.Say("after", room.ID{})
	// It ignores the farewell, and calls again.
	for _, c := range []*altered{open, nil} {
		if c == nil {
			c = connect(t, node, eve, rin)
		}
		for got, err := (answer{}), error(nil); err == nil; got, err = c.ask(ask{Want: []room.ID{after.ID}, Root: &room.Fingerprint{}}) {
			if len(got.Events)+len(got.Streams) > 0 {
				t.Fatalf("it was answered %+v", got)
			}
		}
		if !slices.ContainsFunc(c.heard, func(f frame) bool { return len(f.Farewell) > 0 }) || bytes.Contains(crew.Must(cbor.Marshal(c.heard))(t), after.Sig) {
			t.Errorf("it heard %+v", c.heard)
		}
	}
}

func heapInUse() int64 {
	runtime.GC()
	var stats runtime.MemStats
	runtime.ReadMemStats(&stats)
	return int64(stats.HeapAlloc)
}

// piped returns the two ends of a WebSocket that has no network under it.
func piped(t *testing.T) (near, far wire) {
	t.Helper()
	a, b := net.Pipe()
	accepted := make(chan wire, 1)
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := websocket.Accept(w, r, nil)
		accepted <- newWire(ws)
	})}
	go func() { _ = server.Serve(netutil.NewOneConnListener(b, nil)) }()
	client := &http.Client{Transport: &http.Transport{DialContext: func(context.Context, string, string) (net.Conn, error) { return a, nil }}}
	ws, _, err := websocket.Dial(t.Context(), "ws://peer", &websocket.DialOptions{HTTPClient: client})
	if err != nil {
		t.Fatal(err)
	}
	near, far = newWire(ws), <-accepted
	t.Cleanup(near.close)
	t.Cleanup(far.close)
	return near, far
}

// This test measures the whole process, so it is not parallel and has no tailnet.
func TestFramesCostBoundedMemory(t *testing.T) {
	rin := crew.Found(t, "rin")
	eve, mesh := rin.Admit("eve"), offline(rin)
	t.Cleanup(mesh.Start(t.Context()))
	ids := make([]room.ID, maxWant)
	const offered = 64 << 20
	for name, write := range map[string]func(c *altered) (int, error){
		"an oversized frame": func(c *altered) (int, error) {
			return 2 * maxFrame, c.ws.Write(t.Context(), websocket.MessageBinary, make([]byte, 2*maxFrame))
		},
		"an endless frame": func(c *altered) (n int, err error) {
			w, err := c.ws.Writer(t.Context(), websocket.MessageBinary)
			for chunk := make([]byte, 64<<10); err == nil && n < offered; n += len(chunk) {
				_, err = w.Write(chunk)
			}
			return n, err
		},
		"requests whose answers are never read": func(c *altered) (int, error) {
			return len(ids) * 32, c.send(t.Context(), frame{Ask: &ask{Want: slices.Repeat([]room.ID{eve.Rules().Team}, maxWant)}})
		},
		"notes of ever more devices": func(c *altered) (int, error) {
			puppet := *eve
			puppet.Key = crew.NewKey()
			note := puppet.Forge(room.KindOf[[]byte]("big").Draft(room.Header{Stream: room.TeamStream(), Live: true}, make([]byte, 60<<10)))
			return note.Size(), c.send(t.Context(), frame{Notes: &notes{Device: note.Device, Notes: []room.Sealed{note.Sealed}}})
		},
	} {
		near, far := piped(t)
		mesh.adopt(t.Context(), far, hello{Device: eve.Device()}, eve.Device())
		base, grown, sent := heapInUse(), int64(0), 0
		var err error
		for n := 0; err == nil && sent < offered; sent += n {
			if n, err = write(&altered{wire: near}); sent>>20 != (sent+n)>>20 {
				grown = max(grown, heapInUse()-base)
			}
		}
		if err == nil || sent >= offered || grown > offered/4 {
			t.Errorf("%s: after %d MB the heap had grown by %d MB, and the connection gave %v", name, sent>>20, grown>>20, err)
		}
	}
}

func TestASlowFrameEndsItsConnection(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		near, far := piped(t)
		received := make(chan error)
		go func() {
			_, err := far.receive(t.Context())
			far.close()
			received <- err
		}()
		began := time.Now()
		w, err := near.ws.Writer(t.Context(), websocket.MessageBinary)
		for ; err == nil && time.Since(began) < time.Minute; time.Sleep(time.Second) {
			_, err = w.Write(make([]byte, 5000))
		}
		if <-received == nil || time.Since(began) > 2*silentTime {
			t.Fatalf("a frame was still being read after %v", time.Since(began))
		}
	})
}

// FuzzFrame has a member's session take any bytes as a frame, and answer it.
func FuzzFrame(f *testing.F) {
	rin := crew.Found(f, "rin")
	sam := rin.Admit("sam")
	secret := rin.SayIn(rin.Create("plans", rin), "secret")
	said := sam.Say("hello", room.ID{})
	for _, seed := range []frame{
		{}, {Hello: &hello{Protocol: protocol}}, {Push: []room.Sealed{said.Sealed}, Got: []room.ID{secret.ID}}, {Answer: &answer{Lane: liveLane}},
		{Ask: &ask{Want: []room.ID{secret.ID}, Root: &room.Fingerprint{}, Question: &reconcile.Question{Stream: room.TeamStream(), Lo: []byte{0}, Hi: []byte{9}}}},
		{Notes: &notes{Device: sam.Device(), Notes: []room.Sealed{said.Sealed}}, Links: []room.DeviceID{{1}}}, {Farewell: rin.Rules().TeamRules()},
	} {
		f.Add(crew.Must(cbor.Marshal(seed))(f))
	}
	mesh := offline(rin)
	f.Fuzz(func(t *testing.T, raw []byte) {
		got, err := decodeFrame(raw)
		if err != nil {
			return
		}
		s := mesh.sessionWith(sam.Device())
		if _ = s.handle(got); got.Ask != nil {
			reply := crew.Must(store.Read(rin.Store, func(tx *store.Tx) answer { return s.answer(tx, *got.Ask) }))(t)
			if out := crew.Must(cbor.Marshal(reply))(t); len(out) > maxFrame || bytes.Contains(out, secret.Stream.Space[:]) || bytes.Contains(out, secret.ID[:]) {
				t.Fatalf("answered %+v", reply)
			}
		}
	})
}

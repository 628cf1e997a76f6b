package sync

import (
	"bytes"
	"cmp"
	"context"
	"errors"
	"io"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/coder/websocket"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	labnet "teamroom/internal/lab/tailnet"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/sync/invite"
	"teamroom/sync/tailnet"
)

// machine is a member's store on a node of an in-process tailnet.
type machine struct {
	*crew.Member
	*Mesh
}

func nodeOn(t *testing.T, net *tailnet.Tailnet, m *crew.Member) *Node {
	t.Helper()
	n := NewNode(net, "v0.1.0", m.Changed(), slog.New(slog.DiscardHandler))
	if err := n.Look(t.Context()).Problem(); err != nil {
		t.Fatal(err)
	}
	t.Cleanup(func() { _ = n.server.Close() })
	return n
}

func start(t *testing.T, net *tailnet.Tailnet, m *crew.Member) machine {
	t.Helper()
	mesh := nodeOn(t, net, m).NewMesh(m.Store, m.Key)
	t.Cleanup(mesh.Start(t.Context()))
	if err := mesh.Check(t.Context()); err != nil {
		t.Fatal(err)
	}
	return machine{m, mesh}
}

func (m machine) address() room.Address { return m.node.Reach().Address() }

func (m machine) awaitEvent(t *testing.T, e room.Event) {
	t.Helper()
	await.That(t, "an event to arrive", func() bool { return crew.Look(m.Member, func(tx *store.Tx) bool { return tx.Has(e.ID) }) })
}

// knock has a member's store and key call a machine from some node.
func knock(t *testing.T, from *Node, as *crew.Member, to machine) (wire, error) {
	t.Helper()
	conn, login, err := from.dial(t.Context(), to.address())
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(conn.close)
	_, err = from.NewMesh(as.Store, as.Key).call(t.Context(), conn, to.Device(), login)
	return conn, err
}

func refusedWith(t *testing.T, err error, text string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		t.Errorf("got %v, want a refusal with %q", err, text)
	}
}

func TestAConnectionNeedsBothTheLoginAndTheKey(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam", "eve", "tagged")
	founder := crew.Found(t, "rin")
	sam := founder.Admit("sam")
	rin := start(t, nets[0], founder)
	samsNode, evesNode := nodeOn(t, nets[1], sam), nodeOn(t, nets[2], sam)

	_, err := knock(t, evesNode, sam, rin)
	refusedWith(t, err, "does not know you")

	wrongKey := *sam
	wrongKey.Key = crew.NewKey()
	_, err = knock(t, samsNode, &wrongKey, rin)
	refusedWith(t, err, "does not know you")

	// A member's device is named, but the proof is by another key.
	conn, login, _ := samsNode.dial(t.Context(), rin.address())
	met := crew.Must(open(t.Context(), conn, samsNode.party(sam.Rules().Team, sam.Key), login))(t)
	_, err = finish(t.Context(), conn, met.prove(wrongKey.Key))
	refusedWith(t, err, "does not know you")

	tagged := NewNode(nets[3], "v0.1.0", sam.Changed(), slog.New(slog.DiscardHandler))
	refusedWith(t, tagged.Look(t.Context()).Down, "tagged")
	_, _, err = tagged.dial(t.Context(), rin.address())
	refusedWith(t, err, "did not answer as teamroom")

	if len(rin.Online()) != 1 {
		t.Fatal("a refused caller shows as online")
	}
	if _, err := knock(t, samsNode, sam, rin); err != nil {
		t.Fatalf("the right login and key: %v", err)
	}
}

func TestTheDiallerChecksWhomItReached(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "sam", "eve")
	founder := crew.Found(t, "rin")
	sam := founder.Admit("sam")
	// The founder's store and key, on a machine with another login.
	thief := machine{founder, nodeOn(t, nets[1], founder).NewMesh(founder.Store, founder.Key)}
	t.Cleanup(thief.Start(t.Context()))
	_, err := knock(t, nodeOn(t, nets[0], sam), sam, thief)
	refusedWith(t, err, "belongs to eve@example.com")
}

func TestAStrangerOnThePortGetsOneLine(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "eve")
	rin := start(t, nets[0], crew.Found(t, "rin"))
	client := http.Client{Transport: &http.Transport{DialContext: func(ctx context.Context, _, _ string) (net.Conn, error) {
		conn, _, err := nets[1].Dial(ctx, tailnet.Peer{IP: rin.address().IP}, tailnet.Port)
		return conn, err
	}}}
	res := crew.Must(client.Get("http://peer/"))(t)
	defer res.Body.Close()
	body := string(crew.Must(io.ReadAll(res.Body))(t))
	if res.StatusCode != http.StatusForbidden || !strings.Contains(body, "invite") || strings.Contains(body, "acme") {
		t.Fatalf("got %s: %s", res.Status, body)
	}
}

func unknown(room.ID) bool { return false }

func TestOneInviteRacedByTwoPeople(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam", "eve")
	rin := start(t, nets[0], crew.Found(t, "rin"))
	code := crew.Must(rin.Invite(t.Context(), Invitee{Handle: "sam"}))(t)
	results := make(chan error)
	for _, net := range nets[1:] {
		node := nodeOn(t, net, rin.Member)
		go func() {
			_, err := node.Join(t.Context(), code, crew.NewKey(), unknown)
			results <- err
		}()
	}
	first, second := <-results, <-results
	refusedWith(t, cmp.Or(first, second), "used already")
	if first != nil && second != nil || len(rin.Rules().People()) != 2 {
		t.Fatalf("got %v and %v, and the team is %v", first, second, rin.Rules().People())
	}
}

func TestAMachineThatMovesIsFoundAgain(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam", "sam-elsewhere")
	rin := start(t, nets[0], crew.Found(t, "rin"))
	sam := rin.Admit("sam")
	ctx, stop := context.WithCancel(t.Context())
	wait := nodeOn(t, nets[1], sam).NewMesh(sam.Store, sam.Key).Start(ctx)
	await.That(t, "the first meeting", func() bool { return len(rin.Online()) == 2 })
	stop()
	wait()
	moved := start(t, nets[2], sam)
	moved.awaitEvent(t, rin.Say("where are you?", room.ID{}))
	await.That(t, "the new address", func() bool { d, _ := rin.Rules().Device(sam.Device()); return d.Address == moved.address() })
}

func TestAMachineRestoredFromABackupWritesBeforeItSyncs(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam")
	rin := start(t, nets[0], crew.Found(t, "rin"))
	sam := rin.Admit("sam")
	var backup bytes.Buffer
	if err := sam.Snapshot(&backup, t.TempDir()); err != nil {
		t.Fatal(err)
	}
	lost := sam.Say("after the backup", room.ID{})
	rin.Get(sam, lost, sam.Do(crew.Rule(sam, room.TeamStream(), rules.Renamed, rules.Handle{Handle: "sammy"})))
	if err := errors.Join(sam.Close(), os.WriteFile(sam.Path, backup.Bytes(), 0o600)); err != nil {
		t.Fatal(err)
	}
	sam.Reopen()
	fresh := sam.Say("before syncing", room.ID{})
	start(t, nets[1], sam).awaitEvent(t, lost)
	rin.awaitEvent(t, fresh)
	for _, m := range []*crew.Member{rin.Member, sam} {
		if !m.Stored(lost.ID).Shown() || !m.Stored(fresh.ID).Shown() || m.Rules().Handle(fresh.Person) != "sammy" {
			t.Errorf("%s does not show both of sam's pasts", m.Me().Handle)
		}
	}
}

func TestJoining(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam", "eve")
	rin, eve := start(t, nets[0], crew.Found(t, "rin")), start(t, nets[2], crew.Found(t, "eve"))
	sam, key := nodeOn(t, nets[1], crew.Found(t, "sam")), crew.NewKey()
	code := crew.Must(rin.Invite(t.Context(), Invitee{Handle: "sammy"}))(t)
	refused := func(c invite.Code, text string) {
		t.Helper()
		_, err := sam.Join(t.Context(), c, crew.NewKey(), unknown)
		refusedWith(t, err, text)
	}

	wrong := code
	wrong.Secret[0]++
	refused(wrong, "does not recognise that invite")
	wrong = code
	wrong.Address = eve.address()
	refused(wrong, "did not make it")
	wrong.Address = room.Address{IP: netip.MustParseAddr("127.0.0.1")}
	refused(wrong, "not in your tailnet")

	expired := crew.Must(rin.Invite(t.Context(), Invitee{Handle: "late"}))(t)
	id := expired.Secret.ID()
	if err := rin.Update(func(tx *store.Tx) error {
		inv, _ := invitations.Get(tx, id[:])
		inv.Expires -= int64(invite.Life / time.Second)
		invitations.Put(tx, id[:], inv)
		return nil
	}); err != nil {
		t.Fatal(err)
	}
	refused(expired, "expired")

	// Shared into another tailnet, the inviter's machine has another address.
	code.Address.IP = netip.MustParseAddr("100.99.99.99")
	for range 2 { // the second as after a lost welcome
		in := crew.Must(sam.Join(t.Context(), code, key, unknown))(t)
		if in.Team != rin.Rules().Team || len(in.Rules) == 0 {
			t.Fatalf("got %+v", in)
		}
	}
	if p, _ := rin.Rules().PersonNamed("sammy"); p.Login != "sam@example.com" || p.Role != rules.Member || len(rin.Rules().People()) != 2 {
		t.Fatalf("admitted %+v", rin.Rules().People())
	}
	refused(code, "used already")
	if file := crew.Must(os.ReadFile(rin.Path))(t); bytes.Contains(file, code.Secret[:]) {
		t.Error("the inviter kept the secret")
	}
}

func TestAnImpostorIsSentNoSecret(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam")
	ln := crew.Must(nets[0].Listen(tailnet.Self{}, tailnet.Port))(t)
	heard := make(chan frame, 1)
	// It has the inviter's address and login, and proves a key: only not theirs.
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		ws, _ := websocket.Accept(w, r, nil)
		conn, key := newWire(ws), crew.NewKey()
		f, _ := conn.receive(r.Context())
		met := meeting{party{*f.Hello, "sam@example.com"}, party{hello{Team: room.ID{1}, Device: room.DeviceOf(key)}, "rin@example.com"}}
		_ = conn.send(r.Context(), frame{Hello: &met.listener.hello, Proof: met.prove(key)})
		f, _ = conn.receive(r.Context())
		heard <- f
	})}
	go func() { _ = server.Serve(ln) }()
	defer server.Close()

	self := crew.Must(nets[0].Self(t.Context()))(t)
	code := invite.New(self.Address, invite.IdentityOf(room.DeviceOf(crew.NewKey()), self.Login))
	_, err := nodeOn(t, nets[1], crew.Found(t, "sam")).Join(t.Context(), code, crew.NewKey(), unknown)
	refusedWith(t, err, "not the inviter's")
	if f := <-heard; f.Proof != nil {
		t.Fatalf("the impostor got %+v", f.Proof)
	}
}

func TestEventsAndPresenceAreRelayed(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "rin", "sam", "theo")
	founder := crew.Found(t, "rin")
	start(t, nets[0], founder)
	// Neither listens, so each reaches only rin: as when rin's machine alone is shared.
	deaf := func(node *tailnet.Tailnet, handle string) machine {
		bind := node.Bind
		node.Bind = func(network, _ string) (net.Listener, error) { return bind(network, ":1") }
		return start(t, node, founder.Admit(handle))
	}
	sam := deaf(nets[1], "sam")
	// theo is admitted now, so sam has to learn of them through rin too.
	theo := deaf(nets[2], "theo")
	await.That(t, "presence", func() bool { return len(sam.Online()) == 3 && len(theo.Online()) == 3 })
	theo.awaitEvent(t, sam.Say("through rin", room.ID{}))

	const step room.KindOf[string] = "step"
	sam.Post(step.Draft(room.Header{Stream: sam.General()}, "working"))
	await.That(t, "a note", func() bool { return len(theo.Notes(step.Kind())) == 1 })
	sam.Withdraw(sam.General(), step.Kind())
	await.That(t, "the note to go", func() bool { return len(theo.Notes(step.Kind())) == 0 })
	if slices.ContainsFunc(theo.All(), func(e store.Stored) bool { return e.Live }) {
		t.Fatal("a note was stored")
	}
}

func TestAMachineThatMissedAnAdmissionMeetsTheNewcomer(t *testing.T) {
	t.Parallel()
	nets := labnet.InProcess(t, "sam", "theo")
	founder := crew.Found(t, "rin")
	sam := start(t, nets[0], founder.Admit("sam"))
	founder.Take(sam.Member)
	var last room.Event
	if err := founder.Update(func(tx *store.Tx) (err error) {
		for range 700 {
			last, err = tx.Write(room.Said.Draft(room.Header{Stream: sam.General()}, room.Message{Text: strings.Repeat("x", 500)}))
		}
		return err
	}); err != nil {
		t.Fatal(err)
	}
	theo := start(t, nets[1], founder.Admit("theo"))
	sam.awaitEvent(t, last)
	await.That(t, "the stores to agree", func() bool { return sam.Settled(false) && len(sam.All()) == len(theo.All()) })
}

func TestOnlyOneSideOfAShareCanDial(t *testing.T) {
	t.Parallel()
	control, nets := labnet.Controlled(t, "rin", "sam")
	control.Separate()
	control.Share("rin", "sam")
	rin := start(t, nets[0], crew.Found(t, "rin"))
	sam := start(t, nets[1], crew.Found(t, "sam"))
	peer := crew.Must(nets[1].Find(t.Context(), rin.address(), "rin@example.com"))(t)
	if !peer.SharedIn || peer.IP == rin.address().IP {
		t.Errorf("sam finds rin's machine, which is at %v, as %+v", rin.address(), peer)
	}
	code := crew.Must(rin.Invite(t.Context(), Invitee{Handle: "sam"}))(t)
	crew.Must(sam.node.Join(t.Context(), code, crew.NewKey(), unknown))(t)

	ctx, cancel := context.WithTimeout(t.Context(), dialTime)
	defer cancel()
	if _, _, err := rin.node.dial(ctx, sam.address()); !errors.Is(err, tailnet.ErrQuarantined) {
		t.Errorf("the shared machine's dial gave %v", err)
	}
}

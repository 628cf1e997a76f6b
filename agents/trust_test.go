package agents

import (
	"context"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"github.com/fxamacker/cbor/v2"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

var (
	sandboxed   = driver.Permission{Title: driver.RunCommand, Detail: "go test ./...", Sandbox: driver.Tight}
	unsandboxed = driver.Permission{Title: driver.RunCommand, Detail: "go test ./..."}
	connecting  = driver.Permission{Title: "Connect", Detail: "modules.example", Host: "modules.example", Sandbox: driver.Tight}
	editingOut  = driver.Permission{Title: "Edit", Writes: []string{"/elsewhere/a.go"}, Sandbox: driver.Tight}
)

// runningTurn is a turn that takes the steps that a test gives it.
type runningTurn struct {
	bench
	host driver.Host
}

// begin delivers a request whose text ends in "play", and returns its turn.
func (b bench) begin(request func()) runningTurn {
	b.t.Helper()
	hosts := make(chan driver.Host, 1)
	b.driver.play = func(ctx context.Context, host driver.Host) error {
		hosts <- host
		<-ctx.Done()
		return nil
	}
	request()
	return runningTurn{b, <-hosts}
}

func (b bench) samsTurn() runningTurn { return b.begin(func() { b.ask("play", room.ID{}) }) }

// step takes a step, and returns its approval if it brought a card.
func (r runningTurn) step(p driver.Permission) (asked approval.Approval, carded bool) {
	before := len(r.Approvals.Waiting())
	go func() {
		if err := r.host.Permit(r.t.Context(), p); err != nil {
			r.t.Log(err)
		}
	}()
	time.Sleep(time.Millisecond)
	synctest.Wait()
	if all := r.Approvals.Waiting(); len(all) > before {
		return all[before], true
	}
	return approval.Approval{}, false
}

func (r runningTurn) expectCard(why string, p driver.Permission) approval.Approval {
	r.t.Helper()
	asked, carded := r.step(p)
	if !carded {
		r.t.Fatalf("%s: there was no card", why)
	}
	return asked
}

func (r runningTurn) expectNoCard(why string, p driver.Permission) {
	r.t.Helper()
	if _, carded := r.step(p); carded {
		r.t.Fatalf("%s: there was a card", why)
	}
}

func (b bench) allow(p approval.Approval, reach approval.Reach) {
	b.t.Helper()
	crew.Must(b.Approvals.Answer(approval.Verdict{ID: p.ID, Reach: reach}))(b.t)
	synctest.Wait()
}

func (b bench) change(f func(*store.Tx) error) {
	b.t.Helper()
	if err := b.rin.Update(f); err != nil {
		b.t.Fatal(err)
	}
	synctest.Wait()
}

func (b bench) trust(person *crew.Member, length time.Duration) {
	b.change(func(tx *store.Tx) error {
		b.Approvals.Trust(tx, person.Me().ID, b.rin.General().Space, length)
		return nil
	})
}

func TestATaskAndTrustCoverOnlyTheSandbox(t *testing.T) {
	for _, reach := range []approval.Reach{approval.ThisTask, approval.ThisAsker} {
		onBench(t, func(b bench) {
			turn := b.samsTurn()
			b.allow(turn.expectCard("at first", sandboxed), approval.ThisOnce)
			first := turn.expectCard("after a yes to one step", sandboxed)
			turn.expectCard("beside it", sandboxed)
			b.allow(first, reach)
			if waiting := b.Approvals.Waiting(); len(waiting) > 0 {
				t.Fatalf("these still wait: %+v", waiting)
			}
			turn.expectNoCard("in the sandbox", sandboxed)
			for _, p := range []driver.Permission{unsandboxed, connecting, editingOut} {
				asked := turn.expectCard(p.Title, p)
				if _, err := b.Approvals.Answer(approval.Verdict{ID: asked.ID, Reach: reach}); err == nil {
					t.Errorf("%+v was allowed with its task", p)
				}
				b.allow(asked, approval.ThisOnce)
			}
			if _, carded := b.samsTurn().step(sandboxed); carded != (reach == approval.ThisTask) {
				t.Errorf("after the reach %d, the next turn had a card: %v", reach, carded)
			}
		})
	}
}

func TestTrustEndsAtOnce(t *testing.T) {
	onBench(t, func(b bench) {
		turn := b.samsTurn()
		turn.expectCard("before any trust", sandboxed)
		b.trust(b.sam, 10*time.Minute)
		if len(b.Approvals.Waiting()) > 0 {
			t.Fatal("trust did not let the waiting step go")
		}
		turn.expectNoCard("within its time", sandboxed)
		time.Sleep(11 * time.Minute)
		b.allow(turn.expectCard("after its time", sandboxed), approval.ThisTask)

		b.trust(b.sam, 0)
		b.change(func(tx *store.Tx) error { return approval.Untrust(tx, b.sam.Me().ID, b.rin.General().Space) })
		b.allow(turn.expectCard("after untrust", sandboxed), approval.ThisAsker)

		laptop := b.rin.Pair()
		if err := laptop.Update(func(tx *store.Tx) error { return approval.Untrust(tx, b.sam.Me().ID, b.rin.General().Space) }); err != nil {
			t.Fatal(err)
		}
		b.rin.Take(laptop)
		synctest.Wait()
		turn.expectCard("after untrust on the owner's other machine", sandboxed)
	})
}

func TestTrustIsOfOnePersonInOneSpace(t *testing.T) {
	onBench(t, func(b bench) {
		theo, ship := b.rin.Admit("theo"), b.rin.Create("ship")
		b.sam.Take(b.rin)
		b.trust(b.sam, 0)
		b.begin(func() { b.rin.Get(theo, theo.Say("play", room.ID{}, b.agent)) }).expectCard("another person", sandboxed)
		b.begin(func() {
			b.deliver(b.sam.Do(room.Said.Draft(room.Header{Stream: room.TalkIn(ship)}, room.Message{Text: "play", Mentions: []room.Mention{b.agent}})))
		}).expectCard("another space", sandboxed)

		answer := b.rin.Do(room.Said.Draft(room.Header{Stream: b.rin.General(), Agent: "codex"}, room.Message{Text: "over to claude"}))
		handOver := room.Said.Draft(room.Header{Stream: answer.Stream, Target: answer.ID}, room.Message{Text: "play", Mentions: []room.Mention{b.agent}})
		b.sam.Take(b.rin)
		b.begin(func() { b.deliver(b.sam.Do(handOver)) }).expectNoCard("handed over for sam", sandboxed)
		asked := b.begin(func() { b.rin.Do(handOver) }).expectCard("handed over for the owner", sandboxed)
		if !asked.Lent || asked.Request != "Handed over by rin·codex: over to claude" {
			t.Errorf("got %+v", asked)
		}
	})
}

func TestATaskNeedsTrustInItsSignerAndItsAuthor(t *testing.T) {
	onBench(t, func(b bench) {
		theo := b.rin.Admit("theo")
		goal := b.sam.Say("a goal", room.ID{})
		needsNoCard := func() bool {
			return crew.Look(b.rin, func(tx *store.Tx) bool { return approval.GoalNeedsNoCard(tx, goal, theo.Me().ID) })
		}
		for _, pair := range [][2]*crew.Member{{b.sam, theo}, {theo, b.sam}} {
			b.trust(pair[0], time.Minute)
			if needsNoCard() {
				t.Errorf("trust in %s alone was enough", pair[0].Me().Handle)
			}
			b.trust(pair[1], time.Minute)
			if !needsNoCard() {
				t.Error("trust in both was not enough")
			}
			time.Sleep(time.Hour)
		}
	})
}

func TestAHostIsRememberedForTheSpace(t *testing.T) {
	onBench(t, func(b bench) {
		turn := b.samsTurn()
		b.allow(turn.expectCard("at first", connecting), approval.ThisCommand)
		theo := b.rin.Admit("theo")
		b.begin(func() { b.rin.Get(theo, theo.Say("play", room.ID{}, b.agent)) }).expectNoCard("another asker", connecting)
		turn.expectCard("another host", driver.Permission{Host: "other.modules.example", Detail: connecting.Detail})
		b.change(func(tx *store.Tx) error {
			_, err := approval.Revoke(tx, approval.Standings(tx)[0].ID().Short())
			return err
		})
		turn.expectCard("revoked", connecting)
	})
}

func TestTheFirstLentCard(t *testing.T) {
	onBench(t, func(b bench) {
		own := b.begin(func() { b.rin.Say("play", room.ID{}, b.agent) }).expectCard("the owner's own", unsandboxed)
		turn := b.samsTurn()
		first := turn.expectCard("the first", sandboxed)
		if !first.Lent || !first.Contained() || first.Request != "play" || !first.TellsOfAccount {
			t.Errorf("the approval is %+v", first)
		}
		second := turn.expectCard("beside it", sandboxed)
		b.allow(first, approval.ThisOnce)
		others := append(b.Approvals.Waiting(), own, second)
		if slices.ContainsFunc(others, func(p approval.Approval) bool { return p.TellsOfAccount }) {
			t.Error("another card told of the account")
		}
	})
}

// Approvals and standings hold a sandbox by its number, and v0.1.0 wrote 1 for one that could write anywhere.
func TestAnApprovalOfTheFirstReleaseIsAllowedStepByStep(t *testing.T) {
	if driver.NoSandbox != 0 || driver.Tight != 2 {
		t.Fatal("the sandboxes' numbers have changed")
	}
	sent := crew.Must(cbor.Marshal(struct {
		ID, Title string
		Sandbox   int
	}{"7c01", driver.RunCommand, 2}))(t)
	var old approval.Approval
	if err := cbor.Unmarshal(sent, &old); err != nil {
		t.Fatal(err)
	}
	for reach, known := range map[approval.Reach]bool{
		approval.ThisOnce: true, approval.ThisCommand: true, approval.ThisTask: false, approval.ThisAsker: false, approval.ThisPrefix: false,
	} {
		if err := old.CheckReach(reach); (err == nil) != known {
			t.Errorf("the reach %d: %v", reach, err)
		}
	}
	if strings.Contains(old.Risk(), approval.SandboxTerms) {
		t.Error("its card promises a sandbox that its machine lacks")
	}
}

package agents

import (
	"context"
	"log/slog"
	"os"
	"strings"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/base/settings"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// These tests are of the queue and its timers, on a clock that a real agent
// cannot run on. The e2e tests take turns with the real Claude Code.

// asker is a driver that asks to run its request if that says "ask", never
// ends if it says "hang", and otherwise answers at once.
type asker struct {
	turns atomic.Int32
	// play, if set, takes the turns whose request ends in "play".
	play func(ctx context.Context, host driver.Host) error
}

func (*asker) Name() string                { return "claude" }
func (*asker) Interactive(string) []string { return nil }
func (*asker) SignIn() string              { return "" }
func (*asker) Check(context.Context) error { return nil }

func (d *asker) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	d.turns.Add(1)
	if strings.HasSuffix(t.Prompt, "play") {
		return d.play(ctx, host)
	}
	if strings.HasSuffix(t.Prompt, "ask") {
		_ = host.Permit(ctx, driver.Permission{Title: driver.RunCommand})
	}
	if strings.HasSuffix(t.Prompt, "hang") {
		<-ctx.Done()
	}
	if strings.HasSuffix(t.Prompt, "at length") {
		host.Said(strings.Repeat("日", room.MaxText))
		return nil
	}
	if ctx.Err() == nil {
		host.Said("answer")
	}
	return context.Cause(ctx)
}

// maxWorking is how many turns a bench works on at once.
const maxWorking = settings.DefaultTurnsAtOnce

// wire stands in for the network.
type wire struct{ behind, apart atomic.Bool }

func (*wire) Post(room.Draft)                 {}
func (*wire) Withdraw(room.Stream, room.Kind) {}
func (*wire) Notes(room.Kind) []room.Event    { return nil }
func (*wire) Online() map[room.DeviceID]bool  { return nil }
func (w *wire) CaughtUp(room.Stream) bool     { return !w.behind.Load() }

func (w *wire) Met() bool { return !w.apart.Load() }

type bench struct {
	*Agents
	t        *testing.T
	rin, sam *crew.Member
	driver   *asker
	wire     *wire
	agent    room.Mention
}

func onBench(t *testing.T, test func(b bench)) {
	synctest.Test(t, func(t *testing.T) {
		b := bench{t: t, rin: crew.Found(t, "rin", talk.View(), View()), driver: &asker{}, wire: &wire{}}
		b.sam, b.agent = b.rin.Admit("sam"), room.Mention{Person: b.rin.Me().ID, Agent: "claude", Device: b.rin.Device()}
		lender := Lender{Drivers: func() []driver.Driver { return []driver.Driver{b.driver} }, GIFs: func() func(context.Context, string) (string, error) { return nil }}
		b.Agents = New(NewMachine(lender, nil, b.rin.Changed()), b.rin.Store, b.wire, blob.New(t.TempDir(), nil), t.TempDir(), slog.New(slog.DiscardHandler))
		ctx, cancel := context.WithCancel(t.Context())
		go b.Run(ctx)
		test(b)
		cancel()
		synctest.Wait()
	})
}

func (b bench) deliver(events ...room.Event) {
	b.rin.Get(b.sam, events...)
	synctest.Wait()
}

func (b bench) ask(text string, thread room.ID) room.Event {
	e := b.sam.Say(text, thread, b.agent)
	b.deliver(e)
	return e
}

func (b bench) expectTurns(why string, want int32) {
	b.t.Helper()
	if got := b.driver.turns.Load(); got != want {
		b.t.Fatalf("%s: %d turns, want %d", why, got, want)
	}
}

func (b bench) expectReply(ask room.Event, want string) {
	b.t.Helper()
	page := crew.Look(b.rin, func(tx *store.Tx) []talk.Message {
		return talk.Onward(tx, talk.Where{Space: ask.Stream.Space, Thread: ask.Root()}, nil, 99)
	})
	if len(page) == 0 || !strings.Contains(page[len(page)-1].Text, want) {
		b.t.Fatalf("the thread does not end with %q: %+v", want, page)
	}
}

func TestWhatWakesNobody(t *testing.T) {
	onBench(t, func(b bench) {
		plain := b.sam.Say("hello", room.ID{})
		h, calling := room.Header{Stream: plain.Stream}, room.Message{Text: "go", Mentions: []room.Mention{b.agent}}
		notice, byAgent, elsewhere := calling, h, b.agent
		notice.Notice, byAgent.Agent, elsewhere.Device = true, "claude", b.sam.Device()
		b.deliver(plain, b.sam.Do(room.Edited.Draft(crew.On(plain), room.Edit{Text: "@rin·claude go"})),
			b.sam.Do(room.Said.Draft(h, notice)), b.sam.Do(room.Said.Draft(byAgent, calling)), b.sam.Say("go", room.ID{}, elsewhere))
		b.expectTurns("an edit, a notice, an agent's word, another device's agent", 0)
		b.deliver(b.sam.Say("go", room.ID{}, b.agent, b.agent))
		b.expectTurns("named twice", 1)
	})
}

func TestATurnWaitsForItsStreamToCatchUp(t *testing.T) {
	onBench(t, func(b bench) {
		b.wire.behind.Store(true)
		deleted, ranBefore, fresh := b.ask("one", room.ID{}), b.ask("two", room.ID{}), b.ask("three", room.ID{})
		b.expectTurns("behind", 0)
		// As after a restore: this machine's own start comes back from a peer.
		h := about(ranBefore)
		h.Agent, h.Clock = "claude", fresh.Clock+1
		b.deliver(b.sam.Do(room.Deleted.Draft(crew.On(deleted), struct{}{})), b.rin.Forge(started.Draft(h, struct{}{})))
		b.wire.behind.Store(false)
		b.deliver()
		b.expectTurns("caught up", 1)
		b.expectReply(fresh, "answer")
	})
}

func TestSlotsAndThreads(t *testing.T) {
	onBench(t, func(b bench) {
		first := b.ask("hang", room.ID{})
		b.ask("hang", first.ID)
		b.expectTurns("two in one thread", 1)
		b.ask("ask", room.ID{})
		for range maxWorking {
			b.ask("hang", room.ID{})
		}
		b.expectTurns("all slots taken, and one turn waiting for a person", maxWorking+1)
		b.deliver(b.sam.Do(stopped.Draft(about(first), struct{}{})))
		b.expectTurns("after a stop", maxWorking+2)
		b.expectReply(first, "Stopped by sam")
	})
}

func TestAnAllowedTurnWaitsForItsSlot(t *testing.T) {
	onBench(t, func(b bench) {
		waiting, first := b.ask("ask", room.ID{}), b.ask("hang", room.ID{})
		for range maxWorking - 1 {
			b.ask("hang", room.ID{})
		}
		crew.Must(b.Approvals.Answer(approval.Verdict{ID: b.Approvals.Waiting()[0].ID}))(t)
		if b.deliver(); len(b.running()) != maxWorking+1 {
			t.Fatal("it went on with no slot")
		}
		b.deliver(b.sam.Do(stopped.Draft(about(first), struct{}{})))
		b.expectReply(waiting, "answer")
	})
}

func TestOnlyTheAskerOwnerOrAnAdminStopsATurn(t *testing.T) {
	onBench(t, func(b bench) {
		ask := b.ask("hang", room.ID{})
		theo := b.rin.Admit("theo")
		b.deliver(theo.Do(stopped.Draft(about(ask), struct{}{})))
		if !b.machine.Busy() {
			b.t.Fatal("a bystander stopped the turn")
		}
	})
}

func TestAnApprovalLapses(t *testing.T) {
	onBench(t, func(b bench) {
		ask := b.ask("ask", room.ID{})
		time.Sleep(approval.Timeout - time.Second)
		if len(b.Approvals.Waiting()) != 1 {
			b.t.Fatal("the approval went early")
		}
		time.Sleep(2 * time.Second)
		b.expectReply(ask, "within an hour")
	})
}

func TestLentTurnsHaveADailyBudget(t *testing.T) {
	onBench(t, func(b bench) {
		for range lentPerDay {
			b.ask("go", room.ID{})
			time.Sleep(time.Minute)
		}
		b.expectReply(b.ask("go", room.ID{}), "tomorrow")
		b.rin.Say("go", room.ID{}, b.agent)
		b.deliver()
		b.expectTurns("the owner's own is not counted", lentPerDay+1)
		time.Sleep(25 * time.Hour)
		b.expectReply(b.ask("go", room.ID{}), "answer")
	})
}

func TestALongAnswerBecomesAFile(t *testing.T) {
	onBench(t, func(b bench) {
		ask := b.ask("at length", room.ID{})
		m := crew.Look(b.rin, func(tx *store.Tx) talk.Message { m, _ := talk.Get(tx, Turns(tx, ask)[0].Said); return m })
		if whole := crew.Must(os.ReadFile(b.files.Path(m.Device, m.Files[0])))(t); string(whole) != strings.Repeat("日", room.MaxText) || room.CheckText(m.Text) != nil {
			t.Errorf("got %d bytes, and the message %.40q", len(whole), m.Text)
		}
	})
}

func TestATurnNeedsItsRightsAsTheyStandNow(t *testing.T) {
	team := room.TeamStream()
	for want, change := range map[string]func(b bench) room.Draft{
		"sam is no longer here": func(b bench) room.Draft {
			return crew.Rule(b.rin, team, rules.Removed, rules.Removal{Person: b.sam.Me().ID})
		},
		"members may not ask": func(b bench) room.Draft {
			return crew.Rule(b.rin, team, rules.Switched, rules.Switching{Role: rules.Member, Switch: rules.Ask})
		},
		"archived": func(b bench) room.Draft {
			return crew.Rule(b.rin, room.RulesOf(b.rin.General().Space), rules.Archived, rules.Archiving{On: true})
		},
		"rin's machine is no longer in the team": func(b bench) room.Draft {
			b.rin.Cast(b.sam, rules.Admin)
			return crew.Rule(b.rin, team, rules.Removed, rules.Removal{Person: b.rin.Me().ID})
		},
	} {
		onBench(t, func(b bench) {
			running := b.ask("hang", room.ID{})
			b.wire.behind.Store(true)
			queued := b.ask("later", room.ID{})
			rule := change(b)
			synctest.Wait()
			b.wire.behind.Store(false)
			b.rin.Do(rule)
			synctest.Wait()
			b.expectReply(running, want)
			b.expectReply(queued, want)
			b.expectTurns(want, 1)
		})
	}
}

func TestARestoredMachineAsksAnotherBeforeItTakesAnOldRequest(t *testing.T) {
	onBench(t, func(b bench) {
		b.wire.apart.Store(true)
		old := b.sam.Say("from before the backup", room.ID{}, b.agent)
		time.Sleep(time.Second)
		if err := b.rin.MarkRestored(); err != nil {
			t.Fatal(err)
		}
		b.deliver(old)
		b.expectTurns("apart", 0)
		h := about(old)
		h.Agent = "claude"
		b.deliver(b.rin.Forge(started.Draft(h, struct{}{})))
		b.wire.apart.Store(false)
		time.Sleep(time.Second)
		b.ask("new", room.ID{})
		b.expectTurns("the old one had been taken", 1)
	})
}

func TestAPanicEndsOnlyItsTurn(t *testing.T) {
	onBench(t, func(b bench) {
		b.driver.play = func(context.Context, driver.Host) error { panic("a bug") }
		b.expectReply(b.ask("play", room.ID{}), "daemon.log says what")
		b.expectReply(b.ask("go", room.ID{}), "answer")
	})
}

// Package band is a team whose machines run their agents and huddles with no
// network, for tests under synctest that choose what arrives when.
package band

import (
	"context"
	"fmt"
	"log/slog"
	"maps"
	"math/rand/v2"
	"slices"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/work"
	"teamroom/huddle"
	"teamroom/internal/base/git"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Band is the team. Each machine has one agent, whose model is Answer.
type Band struct {
	Machines []*crew.Member
	Answer   func(ctx context.Context, machine int, prompt string) (string, error)
	Rand     *rand.Rand

	t    *testing.T
	mu   sync.Mutex
	off  map[room.DeviceID]bool
	live []room.Draft
}

// New starts some machines, with more sorts of huddle if add adds any.
func New(t *testing.T, seed uint64, n int, kinds []room.Kind, add func(*huddle.Huddles)) *Band {
	b := &Band{t: t, Rand: rand.New(rand.NewPCG(seed, 0)), off: map[room.DeviceID]bool{}}
	views := []store.View{talk.View(), agents.View(), huddle.AsksView(), huddle.View(kinds...), work.View(huddle.NewestLed, huddle.Kinds())}
	b.Machines = append(b.Machines, crew.Found(t, "m0", views...))
	for i := 1; i < n; i++ {
		b.Machines = append(b.Machines, b.Machines[0].Admit(fmt.Sprint("m", i)))
	}
	ctx, cancel := context.WithCancel(context.Background())
	var running sync.WaitGroup
	t.Cleanup(func() { cancel(); running.Wait() })
	for i, m := range b.Machines {
		lender := agents.Lender{
			Drivers: func() []driver.Driver { return []driver.Driver{model{b, i}} },
			GIFs:    func() func(context.Context, string) (string, error) { return nil },
		}
		log, machine := slog.New(slog.NewTextHandler(t.Output(), &slog.HandlerOptions{Level: slog.LevelWarn})), agents.NewMachine(lender, nil, m.Changed())
		a := agents.New(machine, m.Store, b, blob.New(t.TempDir(), nil), t.TempDir(), log)
		hs := huddle.New(m.Store, a, git.Runner{}, b, log)
		if add != nil {
			add(hs)
		}
		machine.Drivers.Check(ctx)
		running.Go(func() { a.Run(ctx) })
		running.Go(func() { _ = hs.Run(ctx) })
		running.Go(func() { _ = m.Follow(ctx, huddle.Follower()) })
	}
	b.Settle(nil)
	return b
}

type model struct {
	*Band
	machine int
}

func (model) Name() string                { return "claude" }
func (model) SignIn() string              { return "" }
func (model) Interactive(string) []string { return nil }
func (model) Check(context.Context) error { return nil }

func (m model) Run(ctx context.Context, t driver.Turn, host driver.Host) error {
	answer, err := m.Answer(ctx, m.machine, t.Prompt)
	if err != nil {
		return err
	}
	host.Writing(answer)
	time.Sleep(100 * time.Millisecond) // long enough for those words to be shown
	host.Said(answer)
	return nil
}

// Post keeps a live note, for Shown.
func (b *Band) Post(d room.Draft) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.live = append(b.live, d)
}

// Shown returns the bytes of every live note so far.
func (b *Band) Shown() (all string) {
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, d := range b.live {
		d.Live, d.Clock, d.Wall = true, 1, 1
		all += string(crew.Must(room.Seal(b.Machines[0].Key, d))(b.t).Body)
	}
	return all
}

// Withdraw does nothing, as no machine is given notes.
func (*Band) Withdraw(room.Stream, room.Kind) {}

// Notes returns none.
func (*Band) Notes(room.Kind) []room.Event { return nil }

// CaughtUp is always so: a machine cannot know what is still on its way.
func (*Band) CaughtUp(room.Stream) bool { return true }

// Met is always so.
func (*Band) Met() bool { return true }

// Online returns the machines that are not off.
func (b *Band) Online() map[room.DeviceID]bool {
	b.mu.Lock()
	defer b.mu.Unlock()
	online := map[room.DeviceID]bool{}
	for _, m := range b.Machines {
		online[m.Device()] = true
	}
	maps.DeleteFunc(online, func(d room.DeviceID, _ bool) bool { return b.off[d] })
	return online
}

// Cut puts a machine out of reach, or back.
func (b *Band) Cut(machine int, off bool) {
	b.mu.Lock()
	defer b.mu.Unlock()
	b.off[b.Machines[machine].Device()] = off
	for _, m := range b.Machines {
		m.Changed().Fire()
	}
}

// Say has a machine's person write in general.
func (b *Band) Say(machine int, text string) (e room.Event) {
	m := b.Machines[machine]
	return m.Do(room.Said.Draft(room.Header{Stream: m.General()}, crew.Look(m, func(tx *store.Tx) room.Message {
		message := room.Message{Text: text}
		_ = huddle.Address(tx, tx.Rules().Spaces()[0].ID, &message)
		return message
	})))
}

// Settle passes events on in a random order, a few at a time, until nothing more happens. It calls each after every few.
func (b *Band) Settle(each func()) {
	for quiet := 0; quiet < 3; quiet++ {
		time.Sleep(50 * time.Millisecond)
		for synctest.Wait(); b.pass(); synctest.Wait() {
			quiet = -1
			if synctest.Wait(); each != nil {
				each()
			}
		}
	}
}

func (b *Band) pass() bool {
	online := b.Online()
	for _, pair := range b.Rand.Perm(len(b.Machines) * len(b.Machines)) {
		from, to := b.Machines[pair/len(b.Machines)], b.Machines[pair%len(b.Machines)]
		if from == to || !online[from.Device()] || !online[to.Device()] {
			continue
		}
		all := from.All()
		var lacking []room.Event
		for _, e := range crew.Look(to, func(tx *store.Tx) []store.Stored {
			return slices.DeleteFunc(all, func(e store.Stored) bool { return tx.Has(e.ID) })
		}) {
			lacking = append(lacking, e.Event)
		}
		if !slices.ContainsFunc(lacking, room.Event.IsRule) {
			b.Rand.Shuffle(len(lacking), func(i, j int) { lacking[i], lacking[j] = lacking[j], lacking[i] })
			lacking = lacking[:min(len(lacking), 1+b.Rand.IntN(4))]
		}
		if len(lacking) > 0 && to.Get(from, lacking...) < len(lacking) {
			return true
		}
	}
	return false
}

// Thread returns what a machine shows under a message, a line each.
func (b *Band) Thread(machine int, root room.Event) string {
	return crew.Look(b.Machines[machine], func(tx *store.Tx) (lines string) {
		for _, m := range talk.Onward(tx, talk.Where{Space: root.Stream.Space, Thread: root.ID}, nil, 99) {
			lines += m.Author(tx.Rules()) + ": " + m.Text + "\n"
		}
		return lines
	})
}

package choice_test

import (
	"context"
	"log/slog"
	"path/filepath"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents"
	"teamroom/agents/choice"
	"teamroom/agents/driver"
	"teamroom/internal/base/named"
	"teamroom/internal/base/settings"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/compose"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// fakeAgent lists some models, and answers with the model and the effort that its turn was given.
type fakeAgent struct {
	name     string
	models   []driver.Model
	listings atomic.Int32
}

func (a *fakeAgent) Name() string              { return a.name }
func (*fakeAgent) SignIn() string              { return "" }
func (*fakeAgent) Interactive(string) []string { return nil }
func (*fakeAgent) Check(context.Context) error { return nil }

func (*fakeAgent) Commands(context.Context, string) ([]driver.Command, error) { return nil, nil }

func (a *fakeAgent) Models(context.Context) ([]driver.Model, error) {
	a.listings.Add(1)
	return a.models, nil
}

func (*fakeAgent) Run(_ context.Context, turn driver.Turn, host driver.Host) error {
	host.Said("[" + turn.Model + "|" + turn.Effort + "]")
	return nil
}

// offline stands in for the network.
type offline struct{}

func (offline) Post(room.Draft)                 {}
func (offline) Withdraw(room.Stream, room.Kind) {}
func (offline) Notes(room.Kind) []room.Event    { return nil }
func (offline) Online() map[room.DeviceID]bool  { return nil }
func (offline) CaughtUp(room.Stream) bool       { return true }
func (offline) Met() bool                       { return true }

// machine is one of the team's, with its agents running.
type machine struct {
	*crew.Member
	choices  choice.Choices
	config   choice.Config
	composer compose.Composer
}

// team has rin, whose first machine has the agents, and sam.
type team struct {
	t                *testing.T
	rin, laptop, sam *machine
	claude           *fakeAgent
}

func withTeam(t *testing.T, test func(tm team)) {
	synctest.Test(t, func(t *testing.T) {
		levels := []string{"low", "medium", "high", "max"}
		tm := team{t: t, claude: &fakeAgent{name: "claude", models: []driver.Model{
			{Name: "default", Default: true, Efforts: levels[:3]}, {Name: "opus", Efforts: levels}, {Name: "sonnet", Efforts: levels[:3]},
			{Name: "haiku", ID: "claude-haiku-1"}, {Name: "--bad\x1b"},
		}}}
		codex := &fakeAgent{name: "codex", models: []driver.Model{{Name: "gpt-big", Default: true, Efforts: levels[:3]}, {Name: "gpt-small"}}}
		ctx, cancel := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer cancel()

		rin := crew.Found(t, "rin", talk.View(), agents.View(), choice.View())
		tm.rin = start(ctx, t, &running, rin, tm.claude, codex, &fakeAgent{name: "gemini"})
		tm.laptop = start(ctx, t, &running, rin.Pair())
		tm.sam = start(ctx, t, &running, rin.Admit("sam"))
		time.Sleep(4 * time.Minute) // the background listing
		tm.settle()
		test(tm)
	})
}

func start(ctx context.Context, t *testing.T, running *sync.WaitGroup, member *crew.Member, drivers ...driver.Driver) *machine {
	log := slog.New(slog.DiscardHandler)
	lender := agents.Lender{
		Drivers: func() []driver.Driver { return drivers },
		GIFs:    func() func(context.Context, string) (string, error) { return nil },
	}
	shared := agents.NewMachine(lender, nil, member.Changed())
	shared.Drivers.Check(ctx)
	m := &machine{Member: member, config: choice.Config{
		Drivers: shared.Drivers, Endpoints: func() driver.Driver { return nil }, Log: log,
		Settings: crew.Must(settings.Load(t.TempDir(), member.Changed()))(t), File: filepath.Join(t.TempDir(), "models.json"),
	}}
	m.choices = choice.Choices{Store: member.Store, Catalog: choice.NewCatalog(m.config)}
	queue := agents.New(shared, member.Store, offline{}, blob.New(t.TempDir(), nil), t.TempDir(), log)
	queue.Choose = m.choices.ForTurn

	m.composer = compose.Composer{Hooks: &named.List[compose.Hook]{}}
	m.composer.Hooks.Add("names", func(tx *store.Tx, out *compose.Outgoing) error {
		addressed, err := queue.Address(tx, out.Where, out.Message.Text)
		out.Message.Mentions = addressed.Mentions
		if err != nil {
			return err
		}
		out.Message.Request.Steers = true
		return queue.PrepareReply(tx, out.Where, &out.Message, false)
	})
	m.composer.Hooks.Add("choice", m.choices.SendHook)

	running.Go(func() { queue.Run(ctx) })
	for _, worker := range []func(context.Context) error{m.choices.Catalog.Run, m.choices.Publish} {
		running.Go(func() {
			if err := worker(ctx); ctx.Err() == nil {
				t.Errorf("a worker ended with %v", err)
			}
		})
	}
	return m
}

// settle lets the agents answer, and gives every machine all that the others have written.
func (tm team) settle() {
	for range 2 {
		synctest.Wait()
		tm.rin.Take(tm.sam.Member)
		tm.rin.Take(tm.laptop.Member)
		synctest.Wait()
		tm.sam.Take(tm.rin.Member)
		tm.laptop.Take(tm.rin.Member)
	}
}

func (tm team) configure(name, value string) {
	tm.t.Helper()
	if err := tm.rin.config.Settings.Set(name, value); err != nil {
		tm.t.Fatal(err)
	}
	tm.settle()
}

func (tm team) where(thread room.ID) talk.Where {
	return talk.Where{Space: tm.rin.General().Space, Thread: thread}
}

func (tm team) send(from *machine, thread room.ID, words string, request room.Request) (sent room.Event, err error) {
	err = from.Update(func(tx *store.Tx) error {
		sent, err = from.composer.Send(tx, compose.Outgoing{Where: tm.where(thread), Message: room.Message{Text: words, Request: request}})
		return err
	})
	tm.settle()
	return sent, err
}

// ask sends a request that must get a certain answer, and returns its thread.
func (tm team) ask(from *machine, thread room.ID, words string, request room.Request, want string) room.ID {
	tm.t.Helper()
	sent := crew.Must(tm.send(from, thread, words, request))(tm.t)
	tm.expectLast(sent.Root(), want)
	return sent.Root()
}

func (tm team) last(thread room.ID) talk.Message {
	return crew.Look(tm.sam.Member, func(tx *store.Tx) talk.Message {
		page, _ := talk.Page(tx, tm.where(thread), nil, 1)
		if len(page) == 0 {
			return talk.Message{}
		}
		return page[0]
	})
}

func (tm team) expectLast(thread room.ID, want string) {
	tm.t.Helper()
	if got := tm.last(thread).Text; !strings.Contains(got, want) {
		tm.t.Fatalf("the thread ends with %q, want %q", got, want)
	}
}

func (tm team) trySet(from *machine, thread room.ID, typed choice.Choice) (told string, err error) {
	err = from.Update(func(tx *store.Tx) error {
		where := tm.where(thread)
		told, err = from.choices.Set(tx, where, choice.Candidates(tx, where), typed, time.Now().String())
		return err
	})
	time.Sleep(time.Millisecond) // so that the next has another key
	tm.settle()
	return told, err
}

func (tm team) set(from *machine, thread room.ID, typed choice.Choice) {
	tm.t.Helper()
	crew.Must(tm.trySet(from, thread, typed))(tm.t)
}

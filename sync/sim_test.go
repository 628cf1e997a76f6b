package sync

import (
	"bytes"
	"errors"
	"flag"
	"fmt"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"testing/cryptotest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
	"teamroom/sync/mailbox"
)

var (
	seeds = flag.Int("seeds", simSeeds, "how many seeds the simulation runs")
	first = flag.Int("seed", 0, "the simulation's first seed")
)

// TestSimulation runs five machines through random talk, rule changes,
// partitions, restarts, restores, wrong clocks and mail. A seed decides all of it,
// keys and salts too, so `-seed N -seeds 1 -v` replays a failure step by step.
func TestSimulation(t *testing.T) {
	disputed, carried := 0, 0
	for seed := *first; seed < *first+*seeds; seed++ {
		t.Run(fmt.Sprint("seed", seed), func(t *testing.T) {
			w := simulate(t, uint64(seed))
			carried += w.carried
			if w.disputed {
				disputed++
			}
		})
	}
	t.Logf("%d events could arrive only by mail, and did", carried)
	if *seeds >= 20 && carried < *seeds {
		t.Error("the mailbox is hardly used")
	}
	// Such machines are excused from agreeing, which must not come to excuse all.
	if t.Logf("%d of %d runs ended with a machine that disputes its removal", disputed, *seeds); disputed > 2+*seeds/20 {
		t.Fail()
	}
}

func TestASeedReplays(t *testing.T) {
	var runs [2][]room.ID
	for i := range runs {
		t.Run(fmt.Sprint("run", i), func(t *testing.T) {
			for _, h := range simulate(t, 7).hosts {
				for _, e := range h.All() {
					runs[i] = append(runs[i], e.ID)
				}
			}
		})
	}
	if len(runs[0]) < 50 || !slices.Equal(runs[0], runs[1]) {
		t.Fatalf("two runs stored %d and %d events, or others", len(runs[0]), len(runs[1]))
	}
}

const simSteps = 200

type host struct {
	*crew.Member
	mesh   *Mesh
	n      int
	backup []byte
	files  *blob.Files
	// mailCopy is its folder of letters at some earlier time.
	mailCopy map[string][]byte
	// was is each person that its key was let in as.
	was []room.PersonID
}

type world struct {
	t      *testing.T
	random *rand.Rand
	now    time.Time
	hosts  []*host
	links  [5][5]*link
	// granted is each stream that anyone ever meant a person to read, and open
	// those who were ever more than guests.
	granted  map[grant]bool
	open     map[room.PersonID]bool
	disputed bool
	// carried counts the events that reached a machine in the end only by mail.
	carried int
}

type grant struct {
	person room.PersonID
	space  room.SpaceID
}

func simulate(t *testing.T, seed uint64) *world {
	cryptotest.SetGlobalRandom(t, seed)
	w := &world{
		t: t, random: rand.New(rand.NewPCG(seed, 0)), now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC),
		granted: map[grant]bool{}, open: map[room.PersonID]bool{},
	}
	views := slices.Concat([]store.View{talk.View()}, mailbox.Views(), personal.Views(func() []string { return nil }))
	founder := crew.FoundWith(t, "p0", store.Options{Now: w.clock(), Views: views})
	w.add(founder)
	w.open[founder.Me().ID], w.granted[grant{founder.Me().ID, founder.General().Space}] = true, true
	for range simSteps {
		w.now = w.now.Add(time.Duration(1+w.random.IntN(20000)) * time.Millisecond)
		w.step(pick(w, w.hosts))
		if w.chance(50) {
			w.mailStep(pick(w, w.hosts))
		}
	}
	w.heal()
	w.talkApart()
	w.check()
	return w
}

func pick[T any](w *world, from []T) (none T) {
	if len(from) == 0 {
		return none
	}
	return from[w.random.IntN(len(from))]
}

func (w *world) chance(percent int) bool { return w.random.IntN(100) < percent }

func (w *world) clock() func() time.Time {
	const day = 24 * time.Hour
	skew := pick(w, []time.Duration{0, 0, 0, day, -day, 365 * day, -365 * day})
	return func() time.Time { return w.now.Add(skew) }
}

func (w *world) add(m *crew.Member) {
	h := &host{Member: m, n: len(w.hosts), was: []room.PersonID{m.Me().ID}}
	w.start(h)
	w.hosts = append(w.hosts, h)
}

func (w *world) must(err error) {
	w.t.Helper()
	if err != nil {
		w.t.Fatal(err)
	}
}

func (w *world) step(h *host) {
	other := pick(w, w.hosts)
	if !h.Rules().Active(h.Device()) && w.chance(70) {
		h, other = other, h
	}
	switch n := w.random.IntN(100); {
	case n < 25 && len(w.hosts) < len(w.links) || n < 15 && !other.Rules().Active(other.Device()):
		w.invite(h, other)
	case n < 32:
		w.talk(h)
	case n < 44:
		w.ruleTeam(h, other.Me())
	case n < 58:
		w.ruleSpace(h, other.Me().ID)
	case n < 90:
		w.flow(h, other)
	case n < 95:
		w.partition(h)
	case n < 97:
		var file bytes.Buffer
		w.must(h.Snapshot(&file, filepath.Dir(h.Path)))
		h.backup = file.Bytes()
	default:
		w.partition(h)
		w.must(h.Close())
		if h.backup != nil && w.chance(70) {
			w.t.Logf("%d is restored", h.n)
			w.must(os.WriteFile(h.Path, h.backup, 0o600))
		}
		h.Reopen()
		w.start(h)
	}
}

// try writes an event, unless the writer's own machine refuses it.
func (w *world) try(h *host, d room.Draft) bool {
	e, err := h.Write(d)
	if w.t.Logf("%d writes %s %s in %s: %v", h.n, d.Kind, e.ID.Short(), d.Stream.Space.Short(), err); errors.Is(err, store.ErrDamaged) {
		w.t.Fatal(err)
	}
	return err == nil
}

// invite adds a person or a second machine, or brings one back that is out.
func (w *world) invite(h, back *host) {
	key, login := back.Key, back.Me().Login
	anew := len(w.hosts) < len(w.links)
	if anew {
		key, login = crew.NewKey(), fmt.Sprint("p", len(w.hosts), "@example.com")
	}
	if _, known := h.Rules().Device(back.Device()); !anew && !known {
		return
	}
	guest := w.chance(20)
	d := crew.Rule(h.Member, room.TeamStream(), rules.Admitted, rules.Admission{Consent: h.Consent(login, key), Handle: fmt.Sprint("p", w.random.IntN(9)), Guest: guest})
	if anew && w.chance(20) || !anew && back.Me().ID == h.Me().ID {
		d, guest = crew.Rule(h.Member, room.TeamStream(), rules.Paired, rules.Pairing(h.Consent(h.Me().Login, key))), true
	}
	if !w.try(h, d) {
		return
	}
	device, _ := h.Rules().Device(room.DeviceOf(key))
	w.open[device.Person] = w.open[device.Person] || !guest
	if anew {
		o := h.Options
		o.Key, o.Now = key, w.clock()
		w.add(crew.Begin(w.t, o, h.Device(), h.Rules().Credentials(device.ID)))
	} else {
		back.was = append(back.was, device.Person)
		crew.Must(back.Ingest(h.Device(), h.Rules().Credentials(device.ID), nil))(w.t)
	}
}

func (w *world) talk(h *host) {
	space := pick(w, slices.DeleteFunc(h.Rules().SpacesOf(h.Me().ID), func(s rules.Space) bool { return s.Archived })).ID
	text := fmt.Sprint(textMark, w.random.Int())
	target := pick(w, crew.Look(h.Member, func(tx *store.Tx) []talk.Message { return talk.Onward(tx, talk.Where{Space: space}, nil, 99) }))
	on := crew.On(target.Event)
	switch n := w.random.IntN(12); {
	case space.IsZero():
	case n < 5 || target.Seq == 0:
		w.try(h, room.Said.Draft(room.Header{Stream: room.TalkIn(space)}, room.Message{Text: text}))
	case n < 7:
		w.try(h, room.Said.Draft(room.Header{Stream: target.Stream, Thread: target.Root()}, room.Message{Text: text}))
	case n == 7:
		w.try(h, room.Edited.Draft(on, room.Edit{Text: text}))
	case n == 8 && h.Rules().Active(h.Device()):
		w.try(h, room.Deleted.Draft(on, struct{}{}))
	case n == 9:
		w.try(h, room.Reacted.Draft(on, room.Reaction{Emoji: "👍", Off: w.chance(30)}))
	case n == 10:
		w.try(h, room.Pinned.Draft(on, room.Pin{Off: w.chance(30)}))
	default:
		w.must(h.Update(func(tx *store.Tx) error { return personal.MarkRead(tx, talk.Where{Space: space}, tx.Last()) }))
	}
}

func (w *world) ruleTeam(h *host, p rules.Person) {
	on := h.Rules().On(room.TeamStream())
	switch n := w.random.IntN(20); {
	case n < 9:
		role := pick(w, []rules.Role{rules.Admin, rules.Admin, rules.Admin, rules.Member, rules.Guest})
		if w.try(h, rules.Cast.Draft(on, rules.Casting{Person: p.ID, Role: role, Was: h.Rules().Person(p.ID).Role})) && role != rules.Guest {
			w.open[p.ID] = true
		}
	case n < 11 && (p.ID != h.Me().ID || w.chance(50)):
		w.try(h, rules.Removed.Draft(on, rules.Removal{Person: p.ID}))
	case n < 14:
		w.try(h, rules.TimedOut.Draft(on, rules.Timeout{Person: p.ID, Until: pick(w, []int64{0, h.Now().Add(5 * time.Minute).UnixMicro()})}))
	case n < 19:
		w.try(h, rules.Switched.Draft(on, rules.Switching{Role: pick(w, []rules.Role{rules.Member, rules.Guest}), Switch: pick(w, rules.AllSwitches()).Switch, On: w.chance(60)}))
	default:
		w.try(h, rules.Revoked.Draft(on, rules.Revocation{Device: pick(w, h.Rules().DevicesOf(h.Me().ID)).ID}))
	}
}

func (w *world) ruleSpace(h *host, other room.PersonID) {
	state, me := h.Rules(), h.Me().ID
	space := pick(w, state.SpacesOf(me)).ID
	on := state.On(room.RulesOf(space))
	var d room.Draft
	var let []room.PersonID
	switch n := w.random.IntN(20); {
	case !state.Person(other).In():
		return
	case n < 4 || space.IsZero():
		d, let = state.CreateSpace(me, rules.NewSpace{Name: fmt.Sprint("s", n%2), Private: w.chance(65), People: []room.PersonID{other}}), []room.PersonID{me, other}
	case n < 6:
		id, opening := rules.DirectOf(me, other)
		d, let = rules.DirectOpened.Draft(state.On(room.RulesOf(id)), opening), opening.People
	case n < 11:
		d, let = rules.Seated.Draft(on, rules.Seating{Person: other, In: true}), []room.PersonID{other}
	case n < 15:
		d = rules.Seated.Draft(on, rules.Seating{Person: other})
	case n < 17:
		d = rules.Archived.Draft(on, rules.Archiving{On: !state.Space(space).Archived})
	case n < 19:
		d = rules.Posted.Draft(on, rules.Posting{Admins: w.chance(60)})
	default:
		d = pick(w, []room.Draft{rules.SpaceNamed.Draft(on, rules.SpaceName{Name: "s0"}), rules.Closed.Draft(on, rules.Closing{})})
	}
	if w.try(h, d) {
		for _, p := range let {
			w.granted[grant{p, d.Stream.Space}] = true
		}
	}
}

func (w *world) partition(h *host) {
	for _, other := range w.hosts {
		w.links[h.n][other.n], w.links[other.n][h.n] = nil, nil
	}
}

// connect returns the link between two hosts, and has the first dial if it would.
func (w *world) connect(a, b *host) *link {
	if _, known := a.Rules().Device(b.Device()); w.links[a.n][b.n] == nil && a != b && known && a.mesh.wants(b.Device()) {
		l, err := join(a.mesh, b.mesh)
		if w.must(err); l != nil {
			l.watch = w.watch
		}
		w.links[a.n][b.n], w.links[b.n][a.n] = l, l
	}
	return w.links[a.n][b.n]
}

// work runs a job on a link, which ends with any error.
func (w *world) work(a, b *host, job func(*link) error) {
	if l := w.connect(a, b); l != nil {
		err := job(l)
		if w.t.Logf("%d and %d talk: %v", a.n, b.n, err); err != nil {
			w.links[a.n][b.n], w.links[b.n][a.n] = nil, nil
		}
		w.must(ended(err))
	}
}

func (w *world) flow(a, b *host) {
	w.work(a, b, func(l *link) error {
		if w.chance(15) {
			l.frames = w.random.IntN(12)
		}
		if w.chance(25) {
			return l.tell(w.random.IntN(2))
		}
		return l.settle()
	})
}

// heal connects all that would connect, until no store changes.
func (w *world) heal() {
	stored := func() (n store.Seq) {
		for _, h := range w.hosts {
			n += crew.Look(h.Member, (*store.Tx).Last)
		}
		return n
	}
	for before := store.Seq(0); before != stored(); {
		before = stored()
		for _, a := range w.hosts {
			w.partition(a)
			for _, b := range w.hosts {
				w.work(a, b, (*link).settle)
			}
		}
	}
}

// watch checks each frame against the naive fold of what its sender knows.
func (w *world) watch(from *session, f frame) {
	if f.Mail != nil {
		w.watchMail(from, f.Mail)
	}
	sealed := f.Push
	var streams []room.Stream
	if f.Answer != nil {
		sealed = f.Answer.Events
		for _, p := range f.Answer.Streams {
			streams = append(streams, p.Stream)
		}
	}
	for _, s := range sealed {
		// Someone who is out of a space is still sent the rules that say so.
		if e := crew.Must(room.Parse(s))(w.t); !e.IsRule() {
			streams = append(streams, e.Stream)
		}
	}
	if len(streams) == 0 {
		return
	}
	known := foldNaively(w.t, crew.Must(store.Read(from.mesh.store, func(tx *store.Tx) (all []store.Stored) {
		for _, stream := range tx.Streams() {
			if stream.Ruled() {
				all = slices.AppendSeq(all, tx.InOrder(stream, nil))
			}
		}
		return all
	}))(w.t))
	for _, stream := range streams {
		if !known.active[from.peer.ID] || !known.reads(known.owner[from.peer.ID], stream) {
			w.t.Fatalf("%s was sent some of %v, which the sender knew to be forbidden", from.peer.Person.Short(), stream)
		}
	}
}

func (w *world) check() {
	for _, h := range w.hosts {
		all, me := h.All(), h.Me().ID
		fresh := rules.New(h.Rules().Team).With(eventsOf(all)...)
		for _, e := range all {
			if v := fresh.Judge(e.Event); v != e.Held {
				w.t.Fatalf("%d holds %s %s as %q, and a fresh fold as %q", h.n, e.Kind, e.ID.Short(), e.Held, v)
			}
			if !w.wasEverAllowed(h, e.Stream) {
				w.t.Fatalf("%d holds %s %s of %v, which it was never allowed", h.n, e.Kind, e.ID.Short(), e.Stream)
			}
		}
		if got, want := shownBy(h.Member), foldNaively(w.t, all).shown(me); !slices.Equal(got, want) {
			w.t.Fatalf("%d shows\n%s\nand a naive fold\n%s", h.n, strings.Join(got, "\n"), strings.Join(want, "\n"))
		}
		w.checkFiles(h)
		for _, other := range w.hosts {
			w.checkPair(h, other)
		}
	}
	crew.Must(pick(w, w.hosts).Verify())(w.t)
}

func (w *world) wasEverAllowed(h *host, stream room.Stream) bool {
	return slices.ContainsFunc(append(h.was, h.Me().ID), func(p room.PersonID) bool { return w.everAllowed(p, stream) })
}

func (w *world) everAllowed(p room.PersonID, stream room.Stream) bool {
	if stream.Part == room.TeamRules || stream.Part == room.Personal {
		return stream == room.TeamStream() || stream == room.OwnStream(p)
	}
	private := slices.ContainsFunc(w.hosts, func(h *host) bool { return h.Rules().Space(stream.Space).Private })
	return w.granted[grant{p, stream.Space}] || w.open[p] && !private
}

// checkPair has two machines in the team agree on all that both may read.
func (w *world) checkPair(a, b *host) {
	state := a.Rules()
	if !state.Active(a.Device()) || !state.Active(b.Device()) {
		return
	}
	// A removal binds on arrival. So it stands even where the removed machine
	// holds a rule that would undo it, as when two revoke each other. When the last two admins leave at once,
	// a machine may likewise hold that its own leaving is the one that counts.
	if !b.Rules().Active(a.Device()) && !b.Rules().Active(b.Device()) {
		w.disputed = true
		return
	}
	for _, other := range w.hosts {
		for _, h := range []*host{a, b} {
			if theirs := other.Rules(); theirs.Active(other.Device()) && !theirs.Active(h.Device()) && h.Rules().Active(h.Device()) {
				w.disputed = true
				return
			}
		}
	}
	for _, stream := range crew.Look(a.Member, (*store.Tx).Streams) {
		if theirs := b.Rules(); theirs.Left(a.Me().ID, stream.Space) && !theirs.Serves(a.Device(), stream) {
			continue
		}
		digest := func(tx *store.Tx) room.Digest { return tx.Set(stream).Digest(nil, nil) }
		if x, y := crew.Look(a.Member, digest), crew.Look(b.Member, digest); x != y && state.Serves(a.Device(), stream) && state.Serves(b.Device(), stream) {
			w.t.Fatalf("%d has %d events of %v, and %d has %d", a.n, x.Count, stream, b.n, y.Count)
		}
	}
}

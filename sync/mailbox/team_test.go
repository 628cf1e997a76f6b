package mailbox

import (
	"context"
	"log/slog"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// team is rin, whose machine is the mailbox, and others who meet only that.
type team struct {
	t       testing.TB
	now     time.Time
	rin     *crew.Member
	dir     string
	carrier *Carrier
}

type machine struct {
	*crew.Member
	team      *team
	files     *blob.Files
	connected map[room.DeviceID]time.Time
	// requests is all that it has asked of the mailbox.
	requests []Request
}

func newTeam(t testing.TB, quota int64) *team {
	tm := &team{t: t, now: time.Date(2030, 1, 1, 0, 0, 0, 0, time.UTC), dir: t.TempDir()}
	views := append([]store.View{talk.View(), blob.View()}, Views()...)
	tm.rin = crew.FoundWith(t, "rin", store.Options{Views: views, Now: func() time.Time { return tm.now }})
	tm.rin.Do(TurnOn(quota))
	tm.restart()
	return tm
}

func (tm *team) restart() {
	tm.carrier = NewCarrier(tm.rin.Store, tm.dir, slog.New(slog.DiscardHandler))
}

func (tm *team) must(err error) {
	tm.t.Helper()
	if err != nil {
		tm.t.Fatal(err)
	}
}

// admitReleased adds a person whose machine publishes no key.
func (tm *team) admitReleased(handle string) *machine {
	m := &machine{Member: tm.rin.Admit(handle), team: tm, connected: map[room.DeviceID]time.Time{}}
	m.files = blob.New(tm.t.TempDir(), nil)
	return m
}

func (tm *team) admit(handle string) *machine {
	m := tm.admitReleased(handle)
	m.publishKey()
	return m
}

func (m *machine) identity() Identity { return crew.Must(NewIdentity(m.Rules().Team, m.Key))(m.team.t) }

func (m *machine) publishKey() {
	m.team.must(PublishKey(m.Store, m.identity()))
	m.syncTeam()
}

// syncTeam exchanges the team's stream with the mailbox.
func (m *machine) syncTeam() {
	copyStream := func(from, to *crew.Member) {
		var events []room.Sealed
		for _, e := range from.All() {
			if e.Stream == room.TeamStream() {
				events = append(events, e.Sealed)
			}
		}
		crew.Must(to.Ingest(from.Device(), events, nil))(m.team.t)
	}
	copyStream(m.Member, m.team.rin)
	copyStream(m.team.rin, m.Member)
	m.team.must(m.team.carrier.Sweep())
}

func (m *machine) client() *Client {
	return NewClient(Link{
		Store: m.Store, Identity: m.identity(), Files: m.files, Log: slog.New(slog.DiscardHandler), Mailbox: m.team.rin.Device(),
		Connected: func(id room.DeviceID) time.Time { return m.connected[id] },
		Ask: func(_ context.Context, request Request) (Reply, error) {
			m.requests = append(m.requests, request)
			return m.team.carrier.Answer(m.Device(), request), nil
		},
	})
}

var unlimited = Limits{Piece: MaxPiece}

func (m *machine) work(client *Client, limits Limits) Progress {
	for {
		if progress := crew.Must(client.Step(context.Background(), limits))(m.team.t); !progress.More {
			return progress
		}
	}
}

// visit connects to the mailbox, and does all that there is to do.
func (m *machine) visit() {
	m.syncTeam()
	m.work(m.client(), unlimited)
}

// write sends a direct message, with files of the given contents.
func (m *machine) write(to *machine, text string, contents ...string) room.Event {
	m.syncTeam()
	space, opening := rules.DirectOf(m.Me().ID, to.Me().ID)
	if m.Rules().Space(space).Direct == nil {
		m.Do(rules.DirectOpened.Draft(m.Rules().On(room.RulesOf(space)), opening))
	}
	message := room.Message{Text: text}
	for _, content := range contents {
		message.Files = append(message.Files, crew.Must(m.files.Add(m.Device(), "notes.txt", strings.NewReader(content)))(m.team.t))
	}
	return m.Do(room.Said.Draft(room.Header{Stream: room.TalkIn(space)}, message))
}

func (m *machine) state(e room.Event) State {
	return crew.Look(m.Member, func(tx *store.Tx) State {
		stored, _ := tx.Event(e.ID)
		return StateOf(tx, stored)
	})
}

func (m *machine) isDelivered(e room.Event) bool {
	stored := m.Stored(e.ID)
	return !crew.Look(m.Member, func(tx *store.Tx) bool { return tx.Undelivered(stored) })
}

func (m *machine) texts() (texts []string) {
	for _, e := range m.All() {
		if message, isMessage := room.Said.Read(e.Event); isMessage && e.Shown() {
			texts = append(texts, message.Text)
		}
	}
	return texts
}

func (m *machine) requireTexts(want ...string) {
	m.team.t.Helper()
	if got := m.texts(); !slices.Equal(got, want) {
		m.team.t.Fatalf("%s has %q, and not %q", m.Me().Handle, got, want)
	}
}

// file returns its copy of a message's first file, or nothing.
func (m *machine) file(e room.Event) string {
	message, _ := room.Said.Read(e)
	return string(m.files.Read(e.Device, message.Files[0], 0, MaxFileSize+1))
}

func (m *machine) dropped() Dropped { return crew.Look(m.Member, DroppedSoFar) }

// letters returns the mailbox's files by their paths.
func (tm *team) letters() map[string][]byte {
	letters := map[string][]byte{}
	for _, path := range crew.Must(filepath.Glob(filepath.Join(tm.dir, "*")))(tm.t) {
		letters[path] = crew.Must(os.ReadFile(path))(tm.t)
	}
	return letters
}

func (tm *team) putBack(letters map[string][]byte) {
	for path, envelope := range letters {
		tm.must(os.WriteFile(path, envelope, 0o600))
	}
	tm.restart()
}

func (tm *team) requireLetters(want int) {
	tm.t.Helper()
	if got := len(tm.letters()); got != want {
		tm.t.Fatalf("the mailbox holds %d letters, and not %d", got, want)
	}
}

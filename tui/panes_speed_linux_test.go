package tui_test

import (
	"crypto/ed25519"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/tui"
)

const backlogSpaces, backlogThreads, savedMessages, batchSize = 50, 200, 50, 1000

// history writes to a machine's store while its daemon is stopped.
type history struct {
	b      *testing.B
	store  *store.Store
	spaces []room.SpaceID
	// roots is the owner's newest messages.
	roots []room.Event
}

func deviceKey(b *testing.B, m *story.Machine) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(crew.Must(os.ReadFile(filepath.Join(filepath.Dir(m.Store()), "device.key")))(b))
}

func sampleText(n int) string {
	if n%5 == 0 {
		return fmt.Sprint("Try *this* with `go test`:\n```\nfunc main() {\n\tprintln(1)\n}\n```\nnumber ", n)
	}
	return fmt.Sprint("The build is green again, and the release goes out after lunch if nobody objects to it, number ", n)
}

func (h *history) update(change func(*store.Tx)) {
	err := h.store.Update(func(tx *store.Tx) error {
		change(tx)
		return nil
	})
	if err != nil {
		h.b.Fatal(err)
	}
}

// writeOwn has the owner say some thousands of things.
func (h *history) writeOwn(count int) {
	for done := 0; done < count; done += batchSize {
		h.roots = nil
		h.update(func(tx *store.Tx) {
			for n := done; n < done+batchSize; n++ {
				draft := room.Said.Draft(room.Header{Stream: room.TalkIn(h.spaces[n%len(h.spaces)])}, room.Message{Text: sampleText(n)})
				h.roots = append(h.roots, crew.Must(tx.Write(draft))(h.b))
			}
			for _, space := range h.spaces {
				for _, seq := range slices.Collect(tx.Outbox(room.TalkIn(space))) {
					tx.Delivered(room.TalkIn(space), seq)
				}
			}
		})
	}
}

// writeUnread has a teammate say things. One in five is a reply to the owner, one in twenty is direct, and one in 25 names them.
func (h *history) writeUnread(key ed25519.PrivateKey, direct room.SpaceID, count int) {
	state := h.store.Rules()
	device, _ := state.Device(room.DeviceOf(key))
	var sealed []room.Sealed
	for n := range count {
		header := room.Header{Stream: room.TalkIn(h.spaces[n%len(h.spaces)])}
		message := room.Message{Text: sampleText(n / 3)}
		switch {
		case n%5 == 1:
			root := h.roots[n/5%backlogThreads]
			header = room.Header{Stream: root.Stream, Thread: root.ID}
		case n%20 == 2:
			header.Stream = room.TalkIn(direct)
		case n%25 == 3:
			message.Mentions = []room.Mention{{Person: h.store.Me().ID}}
		}
		draft := room.Said.Draft(header, message)
		draft.Team, draft.Person, draft.Wall = state.Team, device.Person, time.Now().UnixMicro()
		draft.Clock = room.Clock(draft.Wall)
		sealed = append(sealed, crew.Must(room.Seal(key, draft))(h.b).Sealed)
	}
	for batch := range slices.Chunk(sealed, batchSize) {
		crew.Must(h.store.Ingest(device.ID, batch, nil))(h.b)
	}
}

// withBacklog returns a machine that has some messages, of which some are unread.
func withBacklog(b *testing.B, messages, unread int) *story.Machine {
	machines := story.Networked(b, "rin", "sam")
	story.Team(machines...)
	rin, sam := machines[0], machines[1]
	say(rin, api.Where{To: "sam"}, "hello")
	direct := story.Call(rin, api.Read, api.ReadInput{Where: api.Where{To: "sam"}}).SpaceID
	sam.Stop()
	rin.Stop()

	views := team.Views(&search.Index{}, func() []string { return nil })
	options := store.Options{Key: deviceKey(b, rin), Views: views, Changed: &wake.Signal{}, NoSync: true}
	h := &history{b: b, store: crew.Must(store.Open(rin.Store(), options))(b)}
	for n := range backlogSpaces {
		crew.Must(h.store.Write(h.store.Rules().CreateSpace(h.store.Me().ID, rules.NewSpace{Name: fmt.Sprint("space", n)})))(b)
	}
	for _, space := range h.store.Rules().Spaces() {
		if space.Direct == nil && space.Name != "general" {
			h.spaces = append(h.spaces, space.ID)
		}
	}
	h.writeOwn(messages - unread)
	h.writeUnread(deviceKey(b, sam), direct, unread)
	h.update(func(tx *store.Tx) {
		for _, message := range h.roots[:savedMessages] {
			if err := personal.Saved.Set(tx, message.ID, 1); err != nil {
				b.Fatal(err)
			}
		}
	})
	for crew.Must(search.WriteChunk(h.store))(b) {
		continue
	}
	if err := h.store.Close(); err != nil {
		b.Fatal(err)
	}
	rin.Start()
	// The daemon's followers first go through all that was written.
	for daemon, busy := rin.Daemon(), true; busy; {
		before := daemon.CPU()
		time.Sleep(time.Second)
		busy = daemon.CPU()-before > 20*time.Millisecond
	}
	return rin
}

// BenchmarkPanes times each pane from its key until its rows are drawn, and until the first row's conversation is too.
func BenchmarkPanes(b *testing.B) {
	for _, size := range [][2]int{{100_000, 5000}, {1_000_000, 5000}, {1_000_000, 50_000}} {
		b.Run(fmt.Sprint(size[0], "-", size[1]), func(b *testing.B) {
			rin := withBacklog(b, size[0], size[1])
			b.Run("overview", func(b *testing.B) { benchmarkOverview(b, rin) })
			l := &loop{posted: make(chan tea.Msg, 1024)}
			l.model = tui.NewModel(b.Context(), tui.Options{Client: rin.Client(), Env: rin.Env}, func(msg tea.Msg) { l.posted <- msg })
			l.model.Init()
			l.send(tea.WindowSizeMsg{Width: 160, Height: 45})
			l.until("Message #general")
			for _, pane := range []struct {
				name string
				key  rune
			}{{"UNREADS", 'a'}, {"THREADS", 't'}, {"ACTIVITY", 'm'}, {"DIRECT MESSAGES", 'k'}, {"LATER", 's'}} {
				b.Run(pane.name, func(b *testing.B) { benchmarkPane(b, l, pane.key, pane.name) })
			}
		})
	}
}

// conversationLine is a message's heading in the last column.
var conversationLine = regexp.MustCompile(`│[ ▌┃](rin|sam) \d\d:\d\d|│ ┄`)

func benchmarkPane(b *testing.B, l *loop, key rune, name string) {
	var untilRows time.Duration
	for b.Loop() {
		b.StopTimer()
		l.send(tea.KeyPressMsg{Code: 'x', Mod: tea.ModCtrl})
		b.StartTimer()
		began := time.Now()
		l.model.Update(tea.KeyPressMsg{Code: key, Text: string(key)})
		for l.frame = l.model.View().Content; !strings.Contains(l.frame, " "+name+" "); l.frame = l.model.View().Content {
			l.model.Update(<-l.posted)
		}
		untilRows += time.Since(began)
		for !conversationLine.MatchString(ansi.Strip(l.frame)) {
			l.send(<-l.posted)
		}

		b.StopTimer()
		l.send(tea.KeyPressMsg{Code: 'q', Text: "q"})
		l.until("Message #general")
		// The daemon finishes with what was closed.
		time.Sleep(20 * time.Millisecond)
		b.StartTimer()
	}
	b.ReportMetric(untilRows.Seconds()*1000/float64(b.N), "ms-to-rows")
}

// benchmarkOverview times a whole overview, from a client's request until it has been decoded.
func benchmarkOverview(b *testing.B, rin *story.Machine) {
	enough := errors.New("one is enough")
	for b.Loop() {
		err := api.WatchOverview.Stream(b.Context(), rin.Client(), api.OverviewInput{}, func(api.Overview) error { return enough })
		if !errors.Is(err, enough) {
			b.Fatal(err)
		}
	}
}

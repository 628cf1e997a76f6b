package blob_test

import (
	"context"
	"errors"
	"log/slog"
	"maps"
	"os"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const block = 4096

// holder is another machine, with its files.
type holder struct {
	*crew.Member
	files *blob.Files
}

// scene is sam's machine and its Prefetcher, with rin and theo as its sources. Its time is synctest's.
type scene struct {
	t         *testing.T
	sam       *crew.Member
	dir       string
	files     *blob.Files
	fetcher   *blob.Prefetcher
	stop      func()
	rin, theo holder

	mu      sync.Mutex
	budget  int64
	online  map[room.DeviceID]time.Time
	offers  map[room.DeviceID][]room.ID
	sent    map[room.ID]talk.Message
	asks    int
	latency time.Duration
}

func inScene(t *testing.T, budget int64, play func(*testing.T, *scene)) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin", talk.View(), blob.View())
		theo, sam := rin.Admit("theo"), rin.Admit("sam")
		theo.Take(rin)
		s := &scene{
			t: t, sam: sam, dir: t.TempDir(), budget: budget,
			rin: holder{rin, blob.New(t.TempDir(), nil)}, theo: holder{theo, blob.New(t.TempDir(), nil)},
			online: map[room.DeviceID]time.Time{}, sent: map[room.ID]talk.Message{},
		}
		s.start()
		defer func() { s.stop() }()
		play(t, s)
	})
}

func (s *scene) start() {
	s.files = blob.New(s.dir, s)
	s.fetcher = &blob.Prefetcher{Files: s.files, Store: s.sam.Store, Sources: s, Log: slog.New(slog.DiscardHandler), Budget: func() int64 {
		s.mu.Lock()
		defer s.mu.Unlock()
		return s.budget
	}}
	ctx, cancel := context.WithCancel(s.t.Context())
	var running sync.WaitGroup
	running.Go(func() { _ = s.sam.Follow(ctx, s.files.Follower()) })
	running.Go(func() {
		if err := s.fetcher.Run(ctx); err != nil {
			s.t.Error(err)
		}
	})
	s.stop = func() {
		cancel()
		running.Wait()
	}
	synctest.Wait()
}

func (s *scene) restart() {
	s.stop()
	s.start()
}

// change alters what the Prefetcher sees, and waits for it to do all that takes no time.
func (s *scene) change(alter func()) {
	s.mu.Lock()
	alter()
	s.mu.Unlock()
	s.sam.Changed().Fire()
	synctest.Wait()
}

func (s *scene) connect(h holder) {
	time.Sleep(time.Millisecond) // so that this connection is not the last
	s.change(func() { s.online[h.Device()] = time.Now() })
}

func (s *scene) disconnect(h holder) { s.change(func() { delete(s.online, h.Device()) }) }

func (s *scene) countAsks() int {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.asks
}

func (h holder) add(t *testing.T, size int) room.File {
	return crew.Must(h.files.Add(h.Device(), "f", strings.NewReader(strings.Repeat("x", size))))(t)
}

// post has a machine say something, and gives that to sam.
func (s *scene) post(h holder, said room.Message) blob.Attachment {
	time.Sleep(time.Millisecond)
	e := h.Do(room.Said.Draft(room.Header{Stream: h.General()}, said))
	message := talk.Message{Stored: store.Stored{Event: e}, Message: said}
	s.change(func() { s.sent[e.ID] = message })
	s.sam.Get(h.Member, e)
	synctest.Wait()
	return blob.Attachment{Message: message}
}

func (s *scene) send(h holder, size int) blob.Attachment {
	return s.post(h, room.Message{Files: []room.File{h.add(s.t, size)}})
}

// expect takes a letter for each file: y if sam has a sound copy, and n if not.
func (s *scene) expect(when, want string, files ...blob.Attachment) {
	s.t.Helper()
	got := ""
	for _, a := range files {
		if s.files.Check(a) == nil {
			got += "y"
		} else {
			got += "n"
		}
	}
	if got != want {
		s.t.Errorf("%s, sam has %s, want %s", when, got, want)
	}
}

func (s *scene) Ready() map[room.DeviceID]time.Time {
	s.mu.Lock()
	defer s.mu.Unlock()
	return maps.Clone(s.online)
}

// ask returns a machine's files and a message, after the link's latency.
func (s *scene) ask(device room.DeviceID, id room.ID) (files *blob.Files, message talk.Message, answered bool) {
	s.mu.Lock()
	s.asks++
	_, answered = s.online[device]
	message, latency := s.sent[id], s.latency
	s.mu.Unlock()
	time.Sleep(latency)
	if device == s.rin.Device() {
		return s.rin.files, message, answered
	}
	return s.theo.files, message, answered
}

func (s *scene) Piece(_ context.Context, from room.DeviceID, id room.ID, index int, offset, rest int64) ([]byte, bool) {
	files, message, answered := s.ask(from, id)
	if !answered {
		return nil, false
	}
	return files.Read(message.Device, message.Files[index], offset, int(max(block, rest/2))), true
}

func (s *scene) Holds(_ context.Context, device room.DeviceID, id room.ID, index int, _ int64) (holds, answered bool) {
	files, message, answered := s.ask(device, id)
	return answered && files.Intact(message.Device, message.Files[index]), answered
}

func (s *scene) Offers() (offers map[room.DeviceID][]room.ID) {
	s.mu.Lock()
	defer s.mu.Unlock()
	offers, s.offers = s.offers, nil
	return offers
}

func (*scene) Announce(room.Stream, room.ID) {}

func (s *scene) Chunk(_ context.Context, e room.Event, index int, offset int64, _ []room.DeviceID) ([]byte, room.DeviceID, bool) {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.rin.files.Read(e.Device, s.sent[e.ID].Files[index], offset, 1<<20), s.rin.Device(), false
}

// share gives one machine a copy of another's file.
func share(t *testing.T, a blob.Attachment, from, to holder) {
	file := crew.Must(os.Open(from.files.Path(a.Message.Device, a.File())))(t)
	if err := errors.Join(to.files.Put(a, file), file.Close()); err != nil {
		t.Fatal(err)
	}
}

func damage(t *testing.T, h holder, a blob.Attachment) {
	if err := os.WriteFile(h.files.Path(a.Message.Device, a.File()), make([]byte, a.File().Size), 0o600); err != nil {
		t.Fatal(err)
	}
}

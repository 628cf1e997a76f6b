package sync

import (
	"context"
	"log/slog"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	labnet "teamroom/internal/lab/tailnet"
	"teamroom/room"
	"teamroom/room/blob"
	"teamroom/room/talk"
)

// fileMachine is a machine with files, which may be in a call that nobody else knows of.
type fileMachine struct {
	machine
	files   *blob.Files
	calling *atomic.Bool
}

func fileTeam(t *testing.T, names ...string) (all []fileMachine) {
	members := []*crew.Member{crew.Found(t, names[0], talk.View(), blob.View())}
	for i, net := range labnet.InProcess(t, names...) {
		if i > 0 {
			members = append(members, members[0].Admit(names[i]))
		}
		m := members[i]
		mesh := nodeOn(t, net, m).NewMesh(m.Store, m.Key)
		files, calling := blob.New(t.TempDir(), mesh), &atomic.Bool{}
		mesh.Files = files
		mesh.Callers = func() map[room.DeviceID]bool { return map[room.DeviceID]bool{m.Device(): calling.Load()} }
		t.Cleanup(mesh.Start(t.Context()))
		if err := mesh.Check(t.Context()); err != nil {
			t.Fatal(err)
		}
		all = append(all, fileMachine{machine{m, mesh}, files, calling})
	}
	for _, m := range all {
		await.That(t, "all to meet", func() bool { return len(NewFileSources(m.Mesh).Ready()) == len(all)-1 })
	}
	return all
}

func (m fileMachine) prefetch(t *testing.T) {
	p := &blob.Prefetcher{
		Files: m.files, Store: m.Store, Sources: NewFileSources(m.Mesh),
		Budget: func() int64 { return 1e9 }, Log: slog.New(slog.DiscardHandler),
	}
	ctx, cancel := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() {
		if err := p.Run(ctx); err != nil {
			t.Error(err)
		}
	})
	t.Cleanup(func() {
		cancel()
		running.Wait()
	})
}

func (m fileMachine) attach(t *testing.T, stream room.Stream, size int) blob.Attachment {
	file := crew.Must(m.files.Add(m.Device(), "f", strings.NewReader(strings.Repeat("x", size))))(t)
	said := room.Message{Files: []room.File{file}}
	message := talk.Message{Message: said}
	message.Event = m.Do(room.Said.Draft(room.Header{Stream: stream}, said))
	return blob.Attachment{Message: message}
}

func (m fileMachine) setCalling(calling bool) {
	m.calling.Store(calling)
	m.Changed().Fire()
}

func (m fileMachine) awaitCopy(t *testing.T, a blob.Attachment) {
	t.Helper()
	await.That(t, "a copy", func() bool { return m.files.Check(a) == nil })
}

func TestACallAtEitherEndPausesFiles(t *testing.T) {
	t.Parallel()
	all := fileTeam(t, "rin", "sam")
	rin, sam := all[0], all[1]
	sam.setCalling(true)
	if ready := NewFileSources(sam.Mesh).Ready(); len(ready) > 0 {
		t.Errorf("in a call, sam would ask %v", ready)
	}
	sam.setCalling(false)

	rin.setCalling(true)
	sam.prefetch(t)
	a := rin.attach(t, rin.General(), 1<<20)
	await.That(t, "sam to be told to wait", func() bool {
		paused, _ := sam.session(rin.Device()).files.peerState()
		return paused
	})
	if sam.files.Check(a) == nil {
		t.Error("the file came during the call")
	}
	opened := rin.attach(t, rin.General(), 10)
	crew.Must(sam.files.Fetch(t.Context(), opened.Message, 0, func(int64) {}))(t)
	rin.setCalling(false)
	sam.awaitCopy(t, a)
}

func TestAMachineOffersAFileThatItWasAskedForInVain(t *testing.T) {
	t.Parallel()
	all := fileTeam(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	rin.setCalling(true) // so that only who opens the file gets it from rin
	sam.prefetch(t)
	theo.prefetch(t)
	a := rin.attach(t, rin.General(), 100_000)
	await.That(t, "sam to ask theo", func() bool {
		b := theo.session(sam.Device()).files
		b.mu.Lock()
		defer b.mu.Unlock()
		return len(b.awaited) > 0
	})
	theo.awaitEvent(t, a.Message.Event)
	crew.Must(theo.files.Fetch(t.Context(), a.Message, 0, func(int64) {}))(t)
	sam.awaitCopy(t, a)
}

func TestAPieceOrAWordOfACopyIsOnlyForItsReaders(t *testing.T) {
	t.Parallel()
	all := fileTeam(t, "rin", "sam", "theo")
	rin, sam, theo := all[0], all[1], all[2]
	a := rin.attach(t, room.TalkIn(rin.Create("plans", sam.Member)), 100_000)
	for m, reads := range map[fileMachine]bool{sam: true, theo: false} {
		sources := NewFileSources(m.Mesh)
		var data []byte
		var holds bool
		await.That(t, "answers", func() bool {
			var gave, told bool
			data, gave = sources.Piece(t.Context(), rin.Device(), a.Message.ID, 0, 0, a.File().Size)
			holds, told = sources.Holds(t.Context(), rin.Device(), a.Message.ID, 0, a.File().Size)
			return gave && told
		})
		if holds != reads || (len(data) > 0) != reads || len(data) == int(a.File().Size) {
			t.Errorf("%s got %d bytes, and the word %v", m.Me().Handle, len(data), holds)
		}
	}
}

func TestPiecesFitTheLink(t *testing.T) {
	for _, link := range []struct {
		bytesASecond int
		roundTrip    time.Duration
		least, most  int
	}{
		{32_000, 100 * time.Millisecond, 4 << 10, 8 << 10},
		{125_000, 50 * time.Millisecond, 4 << 10, 8 << 10},
		{1_250_000, 200 * time.Millisecond, 32 << 10, 64 << 10},
		{100_000_000, time.Millisecond, maxPiece, maxPiece},
	} {
		var p pace
		for i := range 50 {
			if size := p.next(); i > 10 && (size < link.least || size > link.most) {
				t.Fatalf("on %+v, a piece has %d bytes", link, size)
			}
			p.record(link.roundTrip + time.Duration(p.next())*time.Second/time.Duration(link.bytesASecond))
		}
	}
}

func TestAPeerThatSendsWholeChunksIsLeftToRest(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		rin := crew.Found(t, "rin")
		sam := offline(rin.Admit("sam"))
		s := sam.sessionWith(rin.Device())
		s.life, s.compared, sam.sessions[rin.Device()] = t.Context(), true, s
		sources := NewFileSources(sam)
		for took, rest := range map[time.Duration]time.Duration{
			10 * time.Millisecond: 90 * time.Millisecond, 2 * time.Second: 18 * time.Second, 5 * time.Second: time.Hour,
		} {
			s.request = func(context.Context, ask) (answer, error) {
				time.Sleep(took)
				return answer{Chunk: make([]byte, chunkSize)}, nil
			}
			began := time.Now()
			data, _ := sources.Piece(t.Context(), rin.Device(), room.ID{}, 0, 0, 2*chunkSize)
			err := sam.store.Changed().Until(t.Context(), func() (bool, error) { return len(sources.Ready()) > 0, nil })
			if rested := time.Since(began) - took; err != nil || len(data) != chunkSize || rested != rest {
				t.Errorf("after %d bytes in %v it rested for %v: %v", len(data), took, rested, err)
			}
		}
	})
}

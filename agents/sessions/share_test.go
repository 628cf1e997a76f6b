package sessions_test

import (
	"context"
	"errors"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/sessions"
	"teamroom/internal/lab/crew"
	"teamroom/room"
)

// wire is one machine's end of links that pass messages on in order.
type wire struct {
	*sessions.Sharing
	all *[]*wire
	cut *atomic.Bool
	in  chan func()
	got atomic.Int32
}

func (w *wire) Linked(room.DeviceID) time.Time {
	if w.cut.Load() {
		return time.Time{}
	}
	return time.Unix(1, 0)
}

func (w *wire) Send(to room.DeviceID, _ room.Stream, data []byte, _ bool) {
	for _, other := range *w.all {
		if other.Store.Device() == to && !w.cut.Load() {
			other.got.Add(1)
			other.in <- func() { other.Hear(w.Store.Device(), data) }
		}
	}
}

func TestWhoSeesAndSteersAndForHowLong(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		home, founder := t.TempDir(), crew.Found(t, "rin")
		path := filepath.Join(home, ".claude/projects/x/00000000-0000-0000-0000-00000000beef.jsonl")
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(`{"type":"user","cwd":"/code/weather","message":{"content":"fix it"}}`+"\n"), 0o600)); err != nil {
			t.Fatal(err)
		}
		ctx, stop := context.WithCancel(t.Context())
		var running sync.WaitGroup
		defer running.Wait()
		defer stop()
		var all []*wire
		var cut atomic.Bool
		members := []*crew.Member{founder, founder.Admit("sam"), founder.Admit("theo")}
		for _, m := range members {
			m.Take(founder)
			w := &wire{all: &all, cut: &cut, in: make(chan func(), 99)}
			w.Sharing = &sessions.Sharing{Local: sessions.NewLocal([]string{"HOME=" + home}, home+"/state"), Store: m.Store, Net: w}
			w.SpacesAt = func(dir string) []room.SpaceID {
				if dir != "/code/weather" {
					return nil
				}
				return []room.SpaceID{m.Store.Rules().SpacesOf(m.Me().ID)[0].ID}
			}
			w.Consent = func(ctx context.Context, _ room.PersonID, _ sessions.Session, _ string) error {
				<-ctx.Done()
				return context.Cause(ctx)
			}
			all = append(all, w)
		}
		for _, w := range all {
			running.Go(func() { _ = w.Run(ctx) })
			running.Go(func() {
				for ctx.Err() == nil {
					select {
					case hear := <-w.in:
						hear()
					case <-ctx.Done():
					}
				}
			})
		}
		rin, sam, theo := all[0], all[1], all[2]
		after := func(d time.Duration) sessions.Shared {
			time.Sleep(d)
			synctest.Wait()
			return append(sam.Others(), sessions.Shared{})[0]
		}
		if after(time.Minute); sam.got.Load() > 0 {
			t.Fatal("something is shared by default")
		}
		just := sessions.Audience{People: []room.PersonID{members[1].Me().ID}}
		_ = rin.Set(sessions.Terms{See: just})
		seen := after(time.Second)
		if seen.Title != "fix it" || seen.Folder != "weather" || seen.Turns != nil {
			t.Fatalf("sam sees %+v", seen)
		}
		// An altered client gains nothing.
		seen.MaySteer = true
		_, _ = sam.Steer(seen, "unasked")
		defer theo.Open(seen.ID)()
		defer sam.Open(seen.ID)()
		if now := after(time.Second); len(now.Turns) != 1 || len(now.Steers)+int(theo.got.Load()) > 0 {
			t.Fatalf("sam has %+v, and theo got %d messages", now, theo.got.Load())
		}

		_ = rin.Set(sessions.Terms{See: just, Steer: just})
		_, _ = sam.Steer(after(time.Second), "try again")
		if waiting, lapsed := after(sessions.SteerLife - time.Second).Steers[0], after(2 * time.Second).Steers[0]; waiting.Fate != sessions.Waiting || lapsed.Fate != sessions.Declined {
			t.Errorf("the line was %+v, and then %+v", waiting, lapsed)
		}

		cut.Store(true)
		if away, gone := after(29*time.Minute), after(2*time.Minute); away.State != sessions.Away || away.Turns != nil || gone.ID != "" {
			t.Errorf("out of reach it was %+v, and then %+v", away, gone)
		}
		cut.Store(false)
		if after(10*time.Second).ID == "" || rin.Set(sessions.Terms{}) != nil || after(0).ID != "" {
			t.Error("it did not come back, or taking it back did not hold at once")
		}
	})
}

//go:build e2e && linux

package bench

import (
	"context"
	"crypto/ed25519"
	"fmt"
	"io"
	"net"
	"path/filepath"
	"runtime"
	"slices"
	"strings"
	"sync"
	"time"

	bolt "go.etcd.io/bbolt"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/room/store"
)

// headSize is about the bytes that an event's signature covers.
const headSize = 256

// bareDelivery returns a trial that signs, commits, sends to sam's host, verifies and commits.
func (w *world) bareDelivery() func() time.Duration {
	b, key := w.b, crew.NewKey()
	address := crew.Must(w.sam.Host.Client.Status(b.Context()))(b).TailscaleIPs[0].String() + ":47000"
	var listener net.Listener
	var out net.Conn
	check(b, w.sam.Host.Do(func() (err error) { listener, err = net.Listen("tcp", address); return err }))
	check(b, w.rin.Host.Do(func() (err error) { out, err = net.Dial("tcp", address); return err }))
	in := crew.Must(listener.Accept())(b)
	commit := func() func([]byte) {
		db := crew.Must(bolt.Open(filepath.Join(b.TempDir(), "floor.db"), 0o600, nil))(b)
		b.Cleanup(func() { _ = db.Close() })
		return func(value []byte) {
			check(b, db.Update(func(tx *bolt.Tx) error {
				return crew.Must(tx.CreateBucketIfNotExists([]byte("events")))(b).Put(store.Seq(tx.ID()).Key(), value)
			}))
		}
	}
	here, there := commit(), commit()
	b.Cleanup(func() { _, _, _ = in.Close(), out.Close(), listener.Close() })
	return timed(func() {
		head := make([]byte, headSize)
		event := slices.Concat(head, ed25519.Sign(key, head))
		here(event)
		crew.Must(out.Write(event))(b)
		if crew.Must(io.ReadFull(in, event))(b); ed25519.Verify(key.Public().(ed25519.PublicKey), event[:headSize], event[headSize:]) {
			there(event)
		}
	})
}

func (w *world) delivery() {
	w.sam.AwaitPresence("rin", api.Here)
	rest(w.rin, w.sam)
	ctx, stop := context.WithCancel(w.b.Context())
	defer stop()
	ours, bare := story.Delivery(ctx, w.rin.Machine, w.sam.Machine), w.bareDelivery()
	spaced := func(trial func() time.Duration) func() time.Duration {
		return func() time.Duration { time.Sleep(5 * time.Millisecond); return trial() }
	}
	all := turns(300, spaced(ours), spaced(bare))
	against(w.b, "daemon to daemon", all[0].median(), "the floor", all[1].median())
}

// reconnecting turns sam's team on, until rin has heard him. Its bytes are all that either host takes in half a second.
func (w *world) reconnecting() {
	rins, sams := w.rin.Daemon(), w.sam.Daemon()
	sees := func(presence api.Presence) {
		for !slices.ContainsFunc(crew.Must(api.Members.List(w.b.Context(), w.rin.Client(), api.None{}))(w.b), func(p api.Member) bool { return p.Name == "sam" && p.Presence == presence }) {
			time.Sleep(time.Millisecond)
		}
	}
	var bytes []int
	took := turns(9, func() time.Duration {
		w.sam.Run("team", "off")
		sees(api.Offline)
		rest(w.rin, w.sam)
		before := rins.Received() + sams.Received()
		defer func() {
			time.Sleep(time.Second / 2)
			bytes = append(bytes, rins.Received()+sams.Received()-before)
		}()
		return timed(func() { story.Call(w.sam.Machine, api.TeamOn, api.SomeTeam{}); sees(api.Here) })()
	})
	slices.Sort(bytes)
	row(w.b, "reconnecting with nothing new", fmt.Sprintf("%s, %.1f KB", ms(took[0].median()), float64(bytes[len(bytes)/2])/1000), "")
}

// verifyRate is the signatures a second that some goroutines verify.
func verifyRate(cores int) float64 {
	const each = 5000
	key, head := crew.NewKey(), make([]byte, headSize)
	signature := ed25519.Sign(key, head)
	return float64(cores*each) / timed(func() {
		var all sync.WaitGroup
		for range cores {
			all.Go(func() {
				for range each {
					ed25519.Verify(key.Public().(ed25519.PublicKey), head, signature)
				}
			})
		}
		all.Wait()
	})().Seconds()
}

func (w *world) newcomer() {
	b, joiner := w.b, w.joiner
	rest(w.rin, w.sam)
	w.sam.Stop()
	w.say(w.rin, "welcome")
	one, all, code := verifyRate(1), verifyRate(runtime.NumCPU()), w.rin.Run("invite", "joiner")
	reads := func(space, text string) {
		await.That(b, "the newest in "+space, func() bool {
			newest, _ := api.Read.List(b.Context(), joiner.Client(), api.ReadInput{Where: api.Where{Space: space}, Last: new(20)})
			return len(newest) == 20 && strings.Contains(newest[19].Text, text)
		})
	}
	began := time.Now()
	joiner.Run("join", code)
	reads("general", "welcome")
	w.say(joiner, "hello")
	progress := func() *int { return story.Call(joiner.Machine, api.Status, api.StatusInput{Short: true}).Short.History }
	// Progress is rounded down, so the next per cent is taken to have arrived too.
	talks, toCome := time.Since(began), w.size*(99-*progress())/100
	for space := 1; space < spaces; space++ {
		reads(fmt.Sprint("space", space), "")
	}
	row(b, "a new member reads the newest and talks", fmt.Sprintf("%.2f s", talks.Seconds()), fmt.Sprintf("the newest of every space: %.2f s", time.Since(began).Seconds()))
	steps, memory := map[int]bool{}, 0
	for daemon := joiner.Daemon(); ; time.Sleep(200 * time.Millisecond) {
		arrived := progress()
		if memory = max(memory, daemon.Memory()); arrived == nil {
			break
		}
		steps[*arrived] = true
	}
	rate := float64(toCome) / (time.Since(began) - talks).Seconds()
	row(b, fmt.Sprintf("history then arrives, with %d steps of progress", len(steps)), fmt.Sprintf("%.0f a second", rate),
		fmt.Sprintf("verifying on one core: %.0f, %.0f%%; on all: %.0f, %.0f%%", one, 100*rate/one, all, 100*rate/all))
	rest(joiner)
	row(b, "the new member's disk", w.diskOf(joiner), "its daemon held up to "+mb(memory))
	joiner.Stop()
}

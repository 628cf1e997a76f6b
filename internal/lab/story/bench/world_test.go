//go:build e2e && linux

package bench

import (
	"crypto/ed25519"
	cryptorand "crypto/rand"
	"errors"
	"fmt"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/team"
	"teamroom/room"
	"teamroom/room/personal"
	"teamroom/room/rules"
	"teamroom/room/search"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const spaces, writers, textSize = 200, 10, 100

// world is a team on real hosts, with a history. All is measured on rin's machine.
type world struct {
	b    *testing.B
	size int
	// peers begins with sam. absent is an admin who was away for the whole history, and joiner has yet to join.
	rin, sam, absent, joiner story.Hosted
	peers                    []story.Hosted

	words []string
	zipf  *rand.Zipf
	// texts is a file of every message, a line each.
	texts string
	// edited is an early message of rin's with 200 edits, and editedText the last of them.
	edited     room.ID
	editedText string
}

func machines(hosts []story.Hosted) (all []*story.Machine) {
	for _, h := range hosts {
		all = append(all, h.Machine)
	}
	return all
}

func numbered(n int) (names []string) {
	for i := range n {
		names = append(names, fmt.Sprint("peer", i+1))
	}
	return names
}

func newWorld(b *testing.B, size, peers int) *world {
	hosts := story.OnHosts(b, tailnet.TUN, append([]string{"joiner", "absent", "rin", "sam"}, numbered(peers-1)...)...)
	w := &world{b: b, size: size, joiner: hosts[0], absent: hosts[1], rin: hosts[2], sam: hosts[3], peers: hosts[3:], texts: filepath.Join(b.TempDir(), "texts")}
	w.zipf = rand.NewZipf(rand.New(rand.NewPCG(1, 1)), 1.1, 2, 49_999)
	for rank := range 50_000 {
		w.words = append(w.words, fmt.Sprintf("%.3x", room.Hash("word", fmt.Append(nil, rank))))
	}
	story.Team(append(machines(hosts[2:]), w.absent.Machine)...)
	w.rin.Run("admin", "absent", "--yes")
	story.Await(w.absent.Machine, func(p api.Member) bool { return p.Name == "absent" && p.Role == "admin" }, "members")
	w.absent.Run("team", "off")
	w.absent.Run("timeout", "peer1", "2h", "--yes")
	for _, h := range hosts[1:] {
		h.Stop()
	}
	began := time.Now()
	w.write()
	row(b, "writing the history", time.Since(began).Round(time.Second).String(), "")
	return w
}

func keyOf(b *testing.B, h story.Hosted) ed25519.PrivateKey {
	return ed25519.NewKeyFromSeed(crew.Must(os.ReadFile(filepath.Join(filepath.Dir(h.Store()), "device.key")))(b))
}

// open opens rin's store, whose daemon is stopped.
func (w *world) open(index *search.Index) *store.Store {
	views := team.Views(index, func() []string { return nil })
	return crew.Must(store.Open(w.rin.Store(), store.Options{Key: keyOf(w.b, w.rin), Views: views, Changed: &wake.Signal{}, NoSync: true}))(w.b)
}

// text is words drawn by Zipf's law.
func (w *world) text() string {
	var text strings.Builder
	for text.Len() < textSize {
		text.WriteString(w.words[w.zipf.Uint64()] + " ")
	}
	return text.String()[:textSize-2] + "!."
}

// write has rin's messages go through Write, and the others' be signed with their keys and go through Ingest. Rin has read them all.
func (w *world) write() {
	const burst = 1000
	b, st := w.b, w.open(&search.Index{})
	for i := 1; i < spaces; i++ {
		crew.Must(st.Write(st.Rules().CreateSpace(st.Me().ID, rules.NewSpace{Name: fmt.Sprint("space", i)})))(b)
	}
	w.writeEdited(st)
	state, texts := st.Rules(), crew.Must(os.Create(w.texts))(b)
	drafts := func() (all []room.Draft) {
		var lines []string
		for i := range burst {
			lines = append(lines, w.text())
			all = append(all, room.Said.Draft(room.Header{Stream: room.TalkIn(state.Spaces()[i%spaces].ID)}, room.Message{Text: lines[i]}))
		}
		crew.Must(fmt.Fprintln(texts, strings.Join(lines, "\n")))(b)
		return all
	}
	for range w.size / burst / writers {
		check(b, st.Update(func(tx *store.Tx) (err error) {
			for _, d := range drafts() {
				_, failed := tx.Write(d.Keyed(strconv.FormatInt(time.Now().UnixMilli(), 36) + cryptorand.Text()[:12]))
				err = errors.Join(err, failed)
			}
			return err
		}))
		for _, peer := range w.peers[:writers-1] {
			key := keyOf(b, peer)
			device, _ := state.Device(room.DeviceOf(key))
			var sealed []room.Sealed
			for _, d := range drafts() {
				d.Team, d.Person, d.Wall = state.Team, device.Person, time.Now().UnixMicro()
				d.Clock = room.Clock(d.Wall)
				sealed = append(sealed, crew.Must(room.Seal(key, d))(b).Sealed)
			}
			crew.Must(st.Ingest(device.ID, sealed, nil))(b)
		}
		check(b, st.Update(func(tx *store.Tx) (err error) {
			for _, space := range state.Spaces() {
				err = errors.Join(err, personal.MarkRead(tx, talk.Where{Space: space.ID}, tx.Last()))
				for _, seq := range slices.Collect(tx.Outbox(room.TalkIn(space.ID))) {
					tx.Delivered(room.TalkIn(space.ID), seq)
				}
			}
			return err
		}))
		for crew.Must(search.WriteChunk(st))(b) {
			continue
		}
	}
	check(b, errors.Join(st.Close(), texts.Close()))
}

func (w *world) writeEdited(st *store.Store) {
	stream := room.TalkIn(st.Rules().Spaces()[1].ID)
	message := crew.Must(st.Write(room.Said.Draft(room.Header{Stream: stream}, room.Message{Text: w.text()})))(w.b)
	w.edited = message.ID
	for range 200 {
		w.editedText = w.text()
		crew.Must(st.Write(room.Edited.Draft(crew.On(message), room.Edit{Text: w.editedText})))(w.b)
	}
}

// rest waits until some daemons have nothing left to do.
func rest(hosts ...story.Hosted) {
	for _, h := range hosts {
		for daemon, busy := h.Daemon(), true; busy; {
			before := daemon.CPU()
			time.Sleep(200 * time.Millisecond)
			busy = daemon.CPU()-before > 10*time.Millisecond
		}
	}
}

// forgetOwner takes from rin's store the record of whose it is. With that, a peer would call its own key damaged.
func (w *world) forgetOwner() {
	st := w.open(&search.Index{})
	err := st.Update(func(tx *store.Tx) error {
		team.OwnDevice.Delete(tx, []byte("device.key"))
		return nil
	})
	check(w.b, errors.Join(err, st.Close()))
}

// spread gives each peer a copy of rin's store, which spares the run their catching up, and starts them all.
func (w *world) spread() {
	w.rin.Start()
	rest(w.rin)
	w.rin.Stop()
	w.forgetOwner()
	for _, peer := range w.peers {
		from, to := crew.Must(os.Open(w.rin.Store()))(w.b), crew.Must(os.Create(peer.Store()))(w.b)
		_, err := io.Copy(to, from)
		check(w.b, errors.Join(err, to.Sync(), from.Close(), to.Close()))
		peer.Start()
	}
	w.rin.Start()
	for _, peer := range w.peers {
		w.rin.AwaitPresence(peer.Name, api.Here)
	}
	rest(append(w.peers, w.rin)...)
}

// idle lasts a minute, in which each peer compares its streams once.
func (w *world) idle() {
	daemon := w.rin.Daemon()
	before := daemon.CPU()
	time.Sleep(time.Minute)
	row(w.b, "idle, 10 peers", fmt.Sprintf("%.2f%% of a core", 100*(daemon.CPU()-before).Seconds()/60), "the daemon holds "+mb(daemon.Memory()))
}

// dismissCrowd stops every peer but sam for good.
func (w *world) dismissCrowd() {
	for _, peer := range w.peers[1:] {
		peer.Stop()
		peer.Host.StopTailscale()
		check(w.b, os.Remove(peer.Store()))
	}
	w.peers = w.peers[:1]
}

func (w *world) say(from story.Hosted, text string) {
	story.Call(from.Machine, api.Say, api.SayInput{Text: text})
}

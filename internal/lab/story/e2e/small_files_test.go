//go:build e2e && linux

package e2e

import (
	"crypto/rand"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

func TestWorkIsReviewedWithItsOwnerOffline(t *testing.T) {
	c := newTrio(t, nil)
	rin, sam := c.rin, c.sam
	allow(t, rin)
	c.models[0].Play(write("card.txt", "gusts\n"), model.Say("Gusts show."))
	thread := story.Rows[api.Answer](rin.Machine, "ask", "--space", "weather", "claude", "gusts pls")[0].Thread.String()
	awaitWork(sam, thread, api.WorkReady, 1)
	sam.AwaitOutput(`of 1.0 GB"`, "doctor", "--json") // with none yet to fetch
	rin.Stop()
	c.theo.Stop()
	sam.AwaitPresence("rin", api.Offline)

	if diff := sam.Run("diff", thread); !strings.Contains(diff, "+gusts") {
		t.Errorf("the diff is\n%s", diff)
	}
	sam.Run("comment", thread, "card.txt:1", "Say how strong")
	own, _ := filepath.Rel(sam.Home, sam.Run("checkout", thread))
	if got := sam.Read(own + "/card.txt"); got != "gusts\n" {
		t.Errorf("the checkout has %q", got)
	}
}

// partSize is how much of the one file that is on its way to a machine has arrived.
func partSize(m story.Hosted) int64 {
	parts, _ := filepath.Glob(m.State("data", "*", "files", "*.part"))
	info, err := os.Stat(strings.Join(parts, ""))
	if err != nil {
		return 0
	}
	return info.Size()
}

// BenchmarkTalkBesideAFile times messages over a slow uplink: alone, beside a file that
// is fetched in the background, and beside the same file once it is opened.
func BenchmarkTalkBesideAFile(b *testing.B) {
	for _, kilobits := range []int{1000, 4000} {
		b.Run(fmt.Sprint(kilobits, "kbit"), func(b *testing.B) {
			hosts := story.OnHosts(b, tailnet.TUN, "rin", "sam")
			rin, sam := hosts[0], hosts[1]
			story.Team(rin.Machine, sam.Machine)
			rin.Run("space", "create", "files") // so that the file's message is no trial's
			rin.Host.Throttle(kilobits)
			deliver := story.Delivery(b.Context(), rin.Machine, sam.Machine)
			measure := func(what string) {
				var times []time.Duration
				began, had := time.Now(), partSize(sam)
				for ticks := time.Tick(170 * time.Millisecond); time.Since(began) < 8*time.Second; <-ticks {
					times = append(times, deliver())
				}
				slices.Sort(times)
				rate := float64(partSize(sam)-had) / time.Since(began).Seconds() / 1000
				b.Logf("%s: median %v, worst %v of %d; the file moved at %.0f KB/s", what, times[len(times)/2], slices.Max(times), len(times), rate)
			}
			measure("alone")

			content := make([]byte, 10_000_000)
			_, _ = rand.Read(content) // it never fails
			id := rin.Run("say", "--space", "files", "--file", rin.Write("large", string(content)))
			await.That(b, "the transfer to begin", func() bool { return partSize(sam) > 0 })
			measure("in the background")

			get := sam.Command("get", id)
			wait := sam.Begin(get)
			measure("opened")
			_ = get.Process.Kill()
			wait()
		})
	}
}

//go:build e2e && linux

package bench

import (
	"crypto/rand"
	"fmt"
	mathrand "math/rand/v2"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
)

// BenchmarkCrowd has 25 machines talk at once. Long messages show how often a body crosses, and short ones what else does.
func BenchmarkCrowd(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			w := newWorld(b, size, 24)
			w.spread()
			w.allTalk(20_000)
			w.allTalk(textSize)
		})
	}
}

func (w *world) allTalk(length int) {
	const each = 8
	b, hosts := w.b, append(slices.Clone(w.peers), w.rin)
	received := func() (sum int) {
		rest(hosts...)
		for _, h := range hosts {
			sum += h.Daemon().Received()
		}
		return sum
	}
	before, began, round, said := received(), time.Now(), rand.Text()[:4], each*len(hosts)
	var talking sync.WaitGroup
	for _, h := range hosts {
		talking.Go(func() {
			for range each {
				time.Sleep(mathrand.N(3 * time.Second))
				if _, err := api.Say.Call(b.Context(), h.Client(), api.SayInput{Text: round + strings.Repeat(" and", length/4-1)}); err != nil {
					b.Error(err)
				}
			}
		})
	}
	talking.Wait()
	talked, cost, rooms := time.Since(began), (received()-before)/said/(len(hosts)-1), map[string]bool{}
	for _, h := range hosts {
		var newest []api.Message
		await.That(b, h.Name+" to have it all", func() bool {
			newest = crew.Must(api.Read.List(b.Context(), h.Client(), api.ReadInput{Last: &said}))(b)
			return !slices.ContainsFunc(newest, func(m api.Message) bool { return !strings.HasPrefix(m.Text, round) })
		})
		var order string
		for _, m := range newest {
			order += m.ID.String()
		}
		rooms[order] = true
	}
	if len(rooms) != 1 {
		b.Fatal("the rooms differ")
	}
	row(b, fmt.Sprintf("25 agree on %d messages of %d B, in %.0f s", said, length, talked.Seconds()), fmt.Sprintf("%d B each for a machine", cost), fmt.Sprintf("%.2f× its text, all traffic counted", float64(cost)/float64(length)))
}

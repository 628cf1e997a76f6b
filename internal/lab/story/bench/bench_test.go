//go:build e2e && linux

// Package bench measures the real binary beside its peers and floors. .ci/bench runs it.
package bench

import (
	"fmt"
	"os/exec"
	"path/filepath"
	"slices"
	"testing"
	"time"

	"teamroom/internal/lab/story"
)

func TestMain(m *testing.M) { story.Main(m) }

var sizes = []int{100_000, 1_000_000}

// BenchmarkTargets goes through a team's day in order, as some steps change its room.
func BenchmarkTargets(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			w := newWorld(b, size, 10)
			w.disk()
			w.search()
			w.spread()
			w.idle()
			w.dismissCrowd()
			w.commands()
			w.firstFrames()
			w.delivery()
			w.reconnecting()
			w.screens()
			w.deletion()
			w.newcomer()
			w.lateRule()
		})
	}
}

// BenchmarkStore is only the rows of BenchmarkTargets on deleting and on catching up.
func BenchmarkStore(b *testing.B) {
	for _, size := range sizes {
		b.Run(fmt.Sprint(size), func(b *testing.B) {
			w := newWorld(b, size, writers-1)
			w.dismissCrowd()
			w.spread()
			w.deletion()
			w.newcomer()
		})
	}
}

// BenchmarkScreens is only the screen's rows of BenchmarkTargets, at the smaller size.
func BenchmarkScreens(b *testing.B) {
	w := newWorld(b, sizes[0], writers-1)
	w.dismissCrowd()
	w.spread()
	w.firstFrames()
	w.screens()
}

// row prints a figure, and what it is held against.
func row(b *testing.B, what, figure, beside string) {
	fmt.Printf("%s | %-48s | %-28s | %s\n", time.Now().Format(time.TimeOnly), filepath.Base(b.Name())+": "+what, figure, beside)
}

func ms(d time.Duration) string { return fmt.Sprintf("%.3g ms", float64(d)/1e6) }

func mb(bytes int) string { return fmt.Sprintf("%.0f MB", float64(bytes)/1e6) }

// against prints a time beside another's, and their ratio.
func against(b *testing.B, what string, ours time.Duration, peer string, theirs time.Duration) {
	row(b, what, ms(ours), fmt.Sprintf("%s: %s; %.2f×", peer, ms(theirs), float64(ours)/float64(theirs)))
}

type times []time.Duration

func (t times) percentile(p int) time.Duration {
	return slices.Sorted(slices.Values(t))[min(len(t)*p/100, len(t)-1)]
}

func (t times) median() time.Duration { return t.percentile(50) }

// turns has some trials take turns, so that the machine's moods reach them all alike.
func turns(n int, trials ...func() time.Duration) []times {
	all := make([]times, len(trials))
	for range n {
		for i, trial := range trials {
			all[i] = append(all[i], trial())
		}
	}
	return all
}

func timed(f func()) func() time.Duration {
	return func() time.Duration {
		began := time.Now()
		f()
		return time.Since(began)
	}
}

func check(b *testing.B, err error) {
	if b.Helper(); err != nil {
		b.Fatal(err)
	}
}

// floor builds one of the programs in this folder.
func floor(b *testing.B, name string) string {
	path := filepath.Join(b.TempDir(), name)
	if out, err := exec.Command("go", "build", "-o", path, "./"+name).CombinedOutput(); err != nil {
		b.Fatalf("%v: %s", err, out)
	}
	return path
}

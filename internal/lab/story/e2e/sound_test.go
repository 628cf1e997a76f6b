//go:build e2e && linux

package e2e

import (
	"fmt"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"teamroom/calls/audio"
	"teamroom/internal/lab/sound"
	"teamroom/internal/lab/tailnet"
)

// BenchmarkMouthToEar gives two machines one rig, and mutes the second. Each round is twenty beeps.
func BenchmarkMouthToEar(b *testing.B) {
	for _, mode := range []tailnet.Mode{tailnet.TUN, tailnet.Userspace} {
		b.Run(string(mode), func(b *testing.B) {
			rig := sound.NewRig(b)
			all := callers(b, mode, func(_ int, c caller) { c.use(rig) }, "rin", "sam")
			meet("general", all...)
			all[1].Run("call", "mute")
			rig.Say(sound.Beeps(6))
			var took []time.Duration
			for b.Loop() {
				rig.Forget()
				rig.Say(sound.Beeps(20))
				var said, heard sound.Onsets
				mouth, ear := rig.Recorded()
				said.Hear(mouth)
				heard.Hear(ear)
				for _, at := range said.At {
					if i, _ := slices.BinarySearch(heard.At, at); i < len(heard.At) {
						took = append(took, time.Duration(heard.At[i]-at)*time.Second/audio.Rate)
					}
				}
			}
			report(b, took)
		})
	}
}

// BenchmarkACallOfFour has all four talk at once, and reports the busiest daemon.
func BenchmarkACallOfFour(b *testing.B) {
	all := callers(b, tailnet.TUN, nil, "rin", "sam", "theo", "uma")
	meet("general", all...)
	voice := spoken(b, strings.Join(sentences, ". "))
	used := func() (each []float64) {
		for _, c := range all {
			each = append(each, 100*c.Daemon().CPU().Seconds())
		}
		return each
	}
	before, most := used(), 0.0
	for b.Loop() {
		var talking sync.WaitGroup
		for i, c := range all {
			talking.Go(func() { c.rig.Say(slices.Concat(voice[i*audio.Rate:], voice[:i*audio.Rate])) })
		}
		talking.Wait()
	}
	for i, after := range used() {
		most = max(most, after-before[i])
	}
	b.ReportMetric(most/b.Elapsed().Seconds(), "%-of-a-core")
}

var sentences = []string{
	"the build is green and we can ship it today", "what did we decide about the weather report", "please look at the second test before lunch",
	"we will keep the old page for one more week", "nobody has seen that problem since last summer", "send me the numbers when you have a moment",
	"the server was slow again this morning", "i think we should write it down first",
}

// BenchmarkRecognition counts the words that pocketsphinx finds again, in order, after a simulated link.
func BenchmarkRecognition(b *testing.B) {
	for _, wire := range []sound.Wire{{}, {Loss: 0.1, Jitter: 30 * time.Millisecond}} {
		b.Run(fmt.Sprint("loss ", wire.Loss, " jitter ", wire.Jitter), func(b *testing.B) {
			var found, all float64
			for b.Loop() {
				for _, sentence := range sentences {
					wire.Seed++
					heard := recognise(b, wire.Pass(b, append(make([]float32, audio.Rate), spoken(b, sentence)...)))
					found += float64(wordsFound(sentence, heard))
					all += float64(len(strings.Fields(sentence)))
				}
			}
			b.ReportMetric(100*found/all, "%-of-words")
		})
	}
}

// wordsFound counts the most words of a sentence that are in what was recognised, in order.
func wordsFound(sentence, recognised string) int {
	heard := strings.Fields(recognised)
	// most has the count for each beginning of what was heard.
	most := make([]int, len(heard)+1)
	for word := range strings.FieldsSeq(sentence) {
		before := slices.Clone(most)
		for i := range heard {
			most[i+1] = max(before[i+1], most[i])
			if heard[i] == word {
				most[i+1] = before[i] + 1
			}
		}
	}
	return most[len(heard)]
}

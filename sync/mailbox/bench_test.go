package mailbox

import (
	"fmt"
	"strings"
	"testing"
	"time"
)

// BenchmarkMail times each side's work on the mail of a long absence. The network is left out, and the mailbox's disk is not.
func BenchmarkMail(b *testing.B) {
	for _, load := range []struct{ messages, fileSize int }{{1000, 0}, {10_000, 0}, {1, 1_000_000}, {1, MaxFileSize}} {
		b.Run(fmt.Sprint(load.messages, "x", load.fileSize), func(b *testing.B) {
			spent := map[string]time.Duration{}
			timed := func(what string, m *machine) {
				began := time.Now()
				m.visit()
				spent[what] += time.Since(began)
			}
			for b.Loop() {
				tm := newTeam(b, DefaultQuota)
				sam, kim := tm.admit("sam"), tm.admit("kim")
				first := sam.write(kim, "the first", strings.Repeat("x", load.fileSize))
				for i := 1; i < load.messages; i++ {
					sam.SayIn(first.Stream.Space, fmt.Sprint("message ", i))
				}
				timed("leave", sam)
				timed("reconnect", sam)
				timed("collect", kim)
				if len(kim.texts()) != load.messages || len(kim.file(first)) != load.fileSize {
					b.Fatalf("kim has %d messages", len(kim.texts()))
				}
			}
			for what, total := range spent {
				b.ReportMetric(float64(total.Microseconds())/1000/float64(b.N), what+"-ms")
			}
		})
	}
}

package story_test

import (
	"fmt"
	"testing"
	"time"

	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
)

// BenchmarkIdleWithOpenBranches has 300 threads whose work is ready. Every twentieth changes the same file.
func BenchmarkIdleWithOpenBranches(b *testing.B) {
	const branches, span = 300, 30 * time.Second
	rin := story.Alone(b, "rin")
	scripted := rin.AddEndpoint()
	rin.Dir = rin.Repo("weather")
	rin.Run("space", "add", "weather", ".")
	// One agent sends at most 30 messages a minute.
	const specialists = 10
	for n := range specialists {
		rin.Run("specialist", "add", fmt.Sprint("scribe", n), "--duties", "Write", "--boundaries", "None", "--engine", "small")
	}
	for n := range branches {
		path := fmt.Sprintf("day%d.txt", n)
		if n%20 == 0 {
			path = "card.txt"
		}
		scripted.Play(model.Use("write", map[string]string{"path": path, "content": fmt.Sprintln("day", n)}), model.Say("Written."))
		rin.Run("ask", fmt.Sprint("scribe", n%specialists), fmt.Sprint("show day ", n))
	}
	rin.AwaitOutput("conflicts with 14 others", "work")
	daemon := rin.Daemon()
	before := daemon.CPU()
	for b.Loop() {
		time.Sleep(span)
	}
	b.ReportMetric(100*float64(daemon.CPU()-before)/float64(b.Elapsed()), "%-of-a-core")
}

package story

import (
	"context"
	"slices"
	"testing"
	"time"

	"teamroom/internal/api"
)

// Deliver measures the time from say on one daemon's socket to a subscriber on
// another's, and reports its median and 95th percentile.
func Deliver(b *testing.B, from, to *Machine) {
	ctx, cancel := context.WithCancel(b.Context())
	defer cancel()
	arrived := make(chan time.Time, 1)
	from.Run("say", "first")
	go func() {
		_ = api.Read.Stream(ctx, to.Client(), api.ReadInput{Last: new(1), Follow: true}, func(api.Message) error {
			arrived <- time.Now()
			return nil
		})
	}()
	<-arrived
	var times []time.Duration
	for b.Loop() {
		began := time.Now()
		if _, err := api.Say.Call(ctx, from.Client(), api.SayInput{Text: "The build is green, and the release goes out after lunch."}); err != nil {
			b.Fatal(err)
		}
		times = append(times, (<-arrived).Sub(began))
	}
	slices.Sort(times)
	b.ReportMetric(times[len(times)/2].Seconds()*1000, "median-ms")
	b.ReportMetric(times[len(times)*95/100].Seconds()*1000, "p95-ms")
}

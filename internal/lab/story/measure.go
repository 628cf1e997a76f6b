package story

import (
	"context"
	"time"

	"teamroom/internal/api"
)

// Delivery returns a trial of the time from say on one daemon's socket to a subscriber on another's.
func Delivery(ctx context.Context, from, to *Machine) func() time.Duration {
	arrived := make(chan time.Time, 1)
	to.AwaitOutput(from.Run("say", "first")[:8], "read", "-n", "1")
	go func() {
		_ = api.Read.Stream(ctx, to.Client(), api.ReadInput{Last: new(1), Follow: true}, func(api.Message) error {
			arrived <- time.Now()
			return nil
		})
	}()
	<-arrived
	return func() time.Duration {
		began := time.Now()
		Call(from, api.Say, api.SayInput{Text: "The build is green, and the release goes out after lunch."})
		return (<-arrived).Sub(began)
	}
}

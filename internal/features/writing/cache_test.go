package writing

import (
	"context"
	"errors"
	"slices"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/internal/base/wake"
)

func TestACacheGivesWhatItHasAndThenWhatIsNew(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		loads := 0
		numbers := newCache(time.Minute, func(ctx context.Context, _ string) (int, error) {
			loads++
			wake.Sleep(ctx, time.Second)
			return loads, ctx.Err()
		})
		go func() { _ = numbers.run(t.Context()) }()
		expect := func(when string, want ...int) {
			t.Helper()
			var got []int
			err := numbers.each(t.Context(), "key", func(number int) error {
				got = append(got, number)
				return nil
			})
			if err != nil || !slices.Equal(got, want) {
				t.Fatalf("%s it gave %v and %v, want %v", when, got, err, want)
			}
		}

		hasty, cancel := context.WithTimeout(t.Context(), time.Millisecond)
		defer cancel()
		if _, err := numbers.reload(hasty, "key"); !errors.Is(err, context.DeadlineExceeded) {
			t.Fatalf("a request that ended got %v", err)
		}
		expect("during the load of a request that has ended", 1)
		expect("while fresh", 1)
		time.Sleep(time.Minute)
		expect("when stale", 1, 2)
		time.Sleep(2 * keptFor)
		expect("when forgotten", 3)
	})
}

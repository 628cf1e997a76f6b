package writing

import (
	"context"
	"fmt"
	"maps"
	"sync"
	"time"

	"golang.org/x/sync/singleflight"

	"teamroom/internal/base/wake"
)

// keptFor is how long a value stays in memory after it was loaded, at least.
const keptFor = 10 * time.Minute

// cache keeps values that are slow to load. A load belongs to no request, so it goes on when the next key ends that.
type cache[K comparable, V any] struct {
	freshFor time.Duration
	load     func(context.Context, K) (V, error)
	loading  singleflight.Group
	// life is the context of every load, which stop ends.
	life context.Context
	stop context.CancelFunc

	mu     sync.Mutex
	loaded map[K]cached[V]
}

// cached is a key's last load that worked.
type cached[V any] struct {
	value V
	at    time.Time
}

func newCache[K comparable, V any](freshFor time.Duration, load func(context.Context, K) (V, error)) *cache[K, V] {
	life, stop := context.WithCancel(context.Background())
	return &cache[K, V]{freshFor: freshFor, load: load, life: life, stop: stop, loaded: map[K]cached[V]{}}
}

// run forgets old values until ctx ends, and then stops the loads.
func (c *cache[K, V]) run(ctx context.Context) error {
	defer c.stop()
	for wake.Sleep(ctx, keptFor) {
		c.mu.Lock()
		maps.DeleteFunc(c.loaded, func(_ K, last cached[V]) bool { return time.Since(last.at) > keptFor })
		c.mu.Unlock()
	}
	return nil
}

// last returns the value that was loaded last, however old it is.
func (c *cache[K, V]) last(key K) (cached[V], bool) {
	c.mu.Lock()
	defer c.mu.Unlock()
	last, found := c.loaded[key]
	return last, found
}

// each gives use the last value at once, if there is one, and then a new one unless that was fresh.
func (c *cache[K, V]) each(ctx context.Context, key K, use func(V) error) error {
	if last, found := c.last(key); found {
		if err := use(last.value); err != nil || time.Since(last.at) < c.freshFor {
			return err
		}
	}
	value, err := c.reload(ctx, key)
	if err != nil {
		return err
	}
	return use(value)
}

// reload waits for the load that is under way, or for a new one.
func (c *cache[K, V]) reload(ctx context.Context, key K) (V, error) {
	done := c.loading.DoChan(fmt.Sprintf("%#v", key), func() (any, error) {
		value, err := c.load(c.life, key)
		if err == nil {
			c.mu.Lock()
			c.loaded[key] = cached[V]{value: value, at: time.Now()}
			c.mu.Unlock()
		}
		return value, err
	})
	select {
	case result := <-done:
		return result.Val.(V), result.Err
	case <-ctx.Done():
		var none V
		return none, ctx.Err()
	}
}

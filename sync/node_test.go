package sync

import (
	"context"
	"errors"
	"log/slog"
	"net"
	"net/http"
	"net/netip"
	"os"
	"path/filepath"
	"sync"
	"sync/atomic"
	"testing"
	"testing/synctest"
	"time"

	"tailscale.com/paths"

	"teamroom/internal/lab/crew"
	"teamroom/sync/tailnet"
)

// countingTransport counts the requests to Tailscale.
type countingTransport struct {
	http.RoundTripper
	requests atomic.Int32
}

func (c *countingTransport) RoundTrip(req *http.Request) (*http.Response, error) {
	c.requests.Add(1)
	return c.RoundTripper.RoundTrip(req)
}

// during returns how many are made as a time passes.
func (c *countingTransport) during(d time.Duration) int32 {
	before := c.requests.Load()
	time.Sleep(d)
	synctest.Wait()
	return c.requests.Load() - before
}

// runWithout runs a node and a team on a system that has no Tailscale, for long enough to settle.
func runWithout(t *testing.T, system tailnet.System) *countingTransport {
	network := tailnet.On(system)
	counter := &countingTransport{RoundTripper: network.Client.Transport}
	network.Client.Transport = counter
	rin := crew.Found(t, "rin")
	rin.Admit("sam")
	node := NewNode(network, "", rin.Changed(), slog.New(slog.DiscardHandler))
	ctx, stop := context.WithCancel(t.Context())
	var running sync.WaitGroup
	running.Go(func() { node.Run(ctx) })
	running.Go(node.NewMesh(rin.Store, rin.Key).Start(ctx))
	t.Cleanup(func() {
		stop()
		running.Wait()
	})
	counter.during(2 * time.Minute)
	if down := node.Reach().Down; !errors.Is(down, tailnet.ErrNotInstalled) {
		t.Fatalf("the node is down for %v", down)
	}
	return counter
}

func TestAnAbsentTailscaleIsAskedOnceAMinuteAndAtItsFirstSign(t *testing.T) {
	for _, goos := range []string{"linux", "darwin"} {
		synctest.Test(t, func(t *testing.T) {
			var hasAddress atomic.Bool
			system := tailnet.System{OS: goos, Root: t.TempDir(), Addresses: func() ([]net.Addr, error) {
				if !hasAddress.Load() {
					return nil, nil
				}
				return []net.Addr{&net.IPNet{IP: netip.MustParseAddr("100.64.0.1").AsSlice()}}, nil
			}}
			counter := runWithout(t, system)
			for minute := range 10 {
				if requests := counter.during(time.Minute); requests != 1 {
					t.Fatalf("%s: %d requests in minute %d", goos, requests, minute)
				}
			}

			if goos == "darwin" {
				hasAddress.Store(true)
			} else if err := os.MkdirAll(filepath.Join(system.Root, paths.DefaultTailscaledSocket()), 0o700); err != nil {
				t.Fatal(err)
			}
			if counter.during(lookEvery) == 0 {
				t.Errorf("%s: a sign of Tailscale brought no request", goos)
			}
		})
	}
}

func TestAPeerThatCannotDialIsTriedOften(t *testing.T) {
	for failure, want := range map[error]time.Duration{tailnet.ErrIdle: slowRetry, errIdleOneWay: oneWayRetry} {
		if got := retryAfter(failure, briskRetry, 0, time.Hour); got != want {
			t.Errorf("after an hour the wait is %v, want %v", got, want)
		}
	}
}

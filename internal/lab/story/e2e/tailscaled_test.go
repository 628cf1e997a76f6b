//go:build e2e && linux

package e2e

import (
	"bytes"
	"crypto/rand"
	"io"
	"net"
	"slices"
	"sync/atomic"
	"testing"
	"time"

	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// statusProxy stands between a daemon and its tailscaled, and can spoil the answers to status requests.
type statusProxy struct {
	slow, failing atomic.Bool
}

func proxyTailscaled(t testing.TB, h story.Hosted) *statusProxy {
	proxy := &statusProxy{}
	socket := h.Host.Socket + "-proxy"
	listener := crew.Must(net.Listen("unix", socket))(t)
	t.Cleanup(func() { _ = listener.Close() })
	go func() {
		for {
			client, err := listener.Accept()
			if err != nil {
				return
			}
			go proxy.forward(client, h.Host.Socket)
		}
	}()
	h.Env = h.Env.Without("TS_SOCKET").With("TS_SOCKET=" + socket)
	return proxy
}

// forward passes bytes both ways until either side hangs up.
func (p *statusProxy) forward(client net.Conn, socket string) {
	defer client.Close()
	server, err := net.Dial("unix", socket)
	if err != nil {
		return
	}
	defer server.Close()
	go func() {
		defer client.Close()
		_, _ = io.Copy(client, server)
	}()
	buffer := make([]byte, 32<<10)
	for err == nil {
		var n int
		n, err = client.Read(buffer)
		asksStatus := bytes.HasPrefix(buffer[:n], []byte("GET /localapi/v0/status"))
		switch {
		case err != nil, asksStatus && p.slow.Load():
		case asksStatus && p.failing.Load():
			_, err = io.WriteString(client, "HTTP/1.1 500 Internal Server Error\r\nContent-Length: 0\r\n\r\n")
		default:
			_, err = server.Write(buffer[:n])
		}
	}
}

// exchange waits until each of two machines has heard from the other. It runs no command that asks Tailscale anything.
func exchange(a, b story.Hosted) {
	mark := rand.Text()
	a.Run("say", a.Name+mark)
	b.Run("say", b.Name+mark)
	a.AwaitText("general", b.Name+mark)
	b.AwaitText("general", a.Name+mark)
}

func proxiedPair(t testing.TB, mode tailnet.Mode) (rin, sam story.Hosted, proxy *statusProxy) {
	hosts := story.OnHosts(t, mode, "rin", "sam")
	proxy = proxyTailscaled(t, hosts[1])
	story.Team(hosts[0].Machine, hosts[1].Machine)
	return hosts[0], hosts[1], proxy
}

func TestASlowOrFailingTailscaledLeavesNobodyOffline(t *testing.T) {
	rin, sam, proxy := proxiedPair(t, tailnet.TUN)

	// Peers are kept for as long as it is slow.
	proxy.slow.Store(true)
	sam.Try("status")
	exchange(rin, sam)
	proxy.slow.Store(false)

	// A daemon that has had no answer yet asks again by itself.
	sam.Stop()
	proxy.failing.Store(true)
	sam.AwaitOutput("Tailscale does not answer", "doctor")
	proxy.failing.Store(false)
	exchange(rin, sam)
}

// BenchmarkBackOnline measures the time from when tailscaled can answer again until two machines have
// heard from each other, after outages of several lengths.
func BenchmarkBackOnline(b *testing.B) {
	for _, mode := range []tailnet.Mode{tailnet.TUN, tailnet.Userspace} {
		for _, fault := range []string{"slow", "failing", "paused", "restarted"} {
			b.Run(string(mode)+"/"+fault, func(b *testing.B) {
				begin, end, exchange := outage(b, mode, fault)
				var times []time.Duration
				for b.Loop() {
					for _, length := range []time.Duration{3 * time.Second, 13 * time.Second, 30 * time.Second} {
						begin()
						time.Sleep(length)
						end()
						ended := time.Now()
						exchange()
						times = append(times, time.Since(ended))
					}
				}
				b.Log(times)
				b.ReportMetric(slices.Max(times).Seconds(), "worst-s")
			})
		}
	}
}

// outage returns how to begin and end a fault of one machine's tailscaled, and how to wait until that machine is online.
func outage(b *testing.B, mode tailnet.Mode, fault string) (begin, end, awaitOnline func()) {
	if fault == "paused" || fault == "restarted" {
		hosts := team(b, mode, "rin", "sam")
		awaitOnline = func() { exchange(hosts[0], hosts[1]) }
		if fault == "paused" {
			return hosts[1].Host.PauseTailscale, hosts[1].Host.ResumeTailscale, awaitOnline
		}
		return hosts[1].Host.StopTailscale, hosts[1].Host.StartTailscale, awaitOnline
	}
	rin, sam, proxy := proxiedPair(b, mode)
	spoiled := &proxy.failing
	if fault == "slow" {
		spoiled = &proxy.slow
	}
	// The daemon starts during the fault, or it would never go offline.
	begin = func() {
		sam.Stop()
		spoiled.Store(true)
		sam.Start()
	}
	return begin, func() { spoiled.Store(false) }, func() { exchange(rin, sam) }
}

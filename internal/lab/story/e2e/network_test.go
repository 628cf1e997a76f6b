//go:build e2e && linux

package e2e

import (
	"bytes"
	"context"
	"crypto/rand"
	"errors"
	"net/netip"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"syscall"
	"testing"
	"time"

	"tailscale.com/client/local"
	"tailscale.com/tailcfg"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

func team(t testing.TB, mode tailnet.Mode, names ...string) []story.Hosted {
	t.Helper()
	hosts := story.OnHosts(t, mode, names...)
	machines := make([]*story.Machine, len(hosts))
	for i, h := range hosts {
		machines[i] = h.Machine
	}
	story.Team(machines...)
	return hosts
}

func TestTheRoomSurvivesWhatNetworksDo(t *testing.T) {
	hosts := team(t, tailnet.TUN, "rin", "sam", "theo")
	rin, sam, theo := hosts[0], hosts[1], hosts[2]
	theo.Stop()
	rin.Run("say", "while theo is off")
	story.Await(rin.Machine, func(m api.Message) bool { return m.Delivered }, "read")
	rin.Stop()
	theo.Start()
	theo.AwaitText("general", "while theo is off")

	theo.Host.Cut()
	sam.Run("space", "create", "ship")
	theo.Run("space", "create", "ship")
	theo.Run("say", "--space", "ship", "from behind the cut")
	theo.AwaitPresence("sam", api.Offline)
	theo.Host.Heal()
	sam.AwaitText("ship-2", "from behind the cut")

	sam.Host.StopTailscale()
	sam.Run("say", "with no tailscaled")
	sam.Host.StartTailscale()
	theo.AwaitText("general", "with no tailscaled")

	// A stopped process sees what one in a sleeping machine does: a leap in time.
	pid := story.Rows[api.Report](sam.Machine, "status")[0].PID
	_ = syscall.Kill(pid, syscall.SIGSTOP)
	theo.AwaitPresence("sam", api.Offline)
	theo.Run("say", "while sam sleeps")
	_ = syscall.Kill(pid, syscall.SIGCONT)
	sam.AwaitText("general", "while sam sleeps")
	await.That(t, "the sleep to be noticed", func() bool {
		return bytes.Contains(crew.Must(os.ReadFile(sam.State("daemon.log")))(t), []byte("msg=woke"))
	})
}

// firstPing gives the time at which one of a stream of pings is first answered through the tunnel.
func firstPing(b *testing.B, from story.Hosted, to netip.Addr) <-chan time.Time {
	ctx, cancel := context.WithCancel(b.Context())
	client, answered := &local.Client{Socket: from.Host.Socket, UseSocketOnly: true}, make(chan time.Time, 1)
	first := sync.OnceFunc(func() { answered <- time.Now(); cancel() })
	go func() {
		for ok := true; ok; ok = wake.Sleep(ctx, 100*time.Millisecond) {
			go func() {
				if r, err := client.Ping(ctx, to, tailcfg.PingTSMP); err == nil && r.Err == "" {
					first()
				}
			}()
		}
	}()
	return answered
}

// BenchmarkHeal measures the time from a link's return until each side has what
// the other wrote meanwhile, after cuts of several lengths. Its floor is when Tailscale carries packets again.
func BenchmarkHeal(b *testing.B) {
	for _, mode := range []tailnet.Mode{tailnet.TUN, tailnet.Userspace} {
		b.Run(string(mode), func(b *testing.B) {
			hosts := team(b, mode, "rin", "sam")
			var times, over []time.Duration
			for b.Loop() {
				for _, cut := range []time.Duration{1, 4, 7, 9, 12, 16, 23, 45} {
					mark := rand.Text()
					hosts[1].Host.Cut()
					for _, h := range hosts {
						h.Run("say", h.Name+mark)
					}
					time.Sleep(cut * time.Second)
					hosts[1].Host.Heal()
					healed, carried := time.Now(), firstPing(b, hosts[0], netip.MustParseAddr("100.64.0.2"))
					hosts[0].AwaitText("general", "sam"+mark)
					hosts[1].AwaitText("general", "rin"+mark)
					agreed := time.Now()
					times, over = append(times, agreed.Sub(healed)), append(over, agreed.Sub(<-carried))
				}
			}
			b.Log(times, over)
			slices.Sort(times)
			b.ReportMetric(times[len(times)/2].Seconds(), "median-s")
			b.ReportMetric(times[len(times)-1].Seconds(), "worst-s")
			b.ReportMetric(slices.Max(over).Seconds(), "worst-s-over-floor")
		})
	}
}

func TestAFullDiskRefusesAndRecovers(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	disk := story.SmallDisk(t, 4<<20)
	sam.Env = sam.Env.With("TEAMROOM_HOME=" + filepath.Join(disk, "teamroom"))
	t.Cleanup(sam.Stop)
	story.Team(rin.Machine, sam.Machine)
	filler := filepath.Join(disk, "filler")
	if err := os.WriteFile(filler, make([]byte, 4<<20), 0o600); !errors.Is(err, syscall.ENOSPC) {
		t.Fatalf("the disk did not fill: %v", err)
	}
	long := strings.Repeat("x", 60000)
	sam.AwaitRefusal("the disk is full, so nothing was saved", "say", long)
	rin.Run("say", "while sam's disk is full "+long)
	sam.Stop()
	before := len(story.Rows[api.Message](sam.Machine, "read"))

	if err := os.Remove(filler); err != nil {
		t.Fatal(err)
	}
	sam.Run("say", "room again")
	rin.AwaitText("general", "room again")
	sam.AwaitText("general", "disk is full")
	if after := len(story.Rows[api.Message](sam.Machine, "read")); after > before+2 {
		t.Errorf("a refused message was kept: %d, then %d", before, after)
	}
	sam.Run("verify")
}

func TestAnAgentMovesToAnotherMachine(t *testing.T) {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam", "rin-server")
	desk, sam, server := hosts[0], hosts[1], hosts[2]
	atDesk, atServer := desk.InstallClaude(), server.InstallClaude()
	story.Team(desk.Machine, sam.Machine)
	server.Run("join", desk.Run("invite", "--device"))
	server.Run("agents")
	atDesk.Play(model.Say("from the desk"))
	atServer.Play(model.Say("from the server"))
	if got := sam.Run("ask", "@rin.claude", "where?"); got != "from the desk" {
		t.Errorf("got %q", got)
	}
	desk.Run("agent", "move", "claude", "rin-server")
	desk.Run("say", "moved")
	sam.AwaitText("general", "moved")
	desk.Stop()
	if got := sam.Run("ask", "@rin.claude", "where?"); got != "from the server" || len(atDesk.Requests())+len(atServer.Requests()) != 2 {
		t.Errorf("got %q", got)
	}
	sam.Run("space", "create", "mine", "--private")
	sam.Refused("rin is not in #mine", "say", "--space", "mine", "@rin.claude hello")
	server.Env = server.Env.Without("ANTHROPIC_API_KEY")
	server.Stop()
	server.AwaitOutput("fail  agents: your claude is signed out; sign in with", "doctor")
}

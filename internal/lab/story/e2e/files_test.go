//go:build e2e && linux

package e2e

import (
	"crypto/sha256"
	"io"
	"math/rand/v2"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// peakMemory is the most kilobytes that a machine's daemon has held.
func peakMemory(m *story.Machine) int { return m.Daemon().PeakMemory() >> 10 }

func TestTheLargestFileCrossesACutLink(t *testing.T) {
	const size = 200_000_000
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	story.Team(rin.Machine, sam.Machine)
	file, sent, got := crew.Must(os.Create(filepath.Join(rin.Home, "big")))(t), sha256.New(), sha256.New()
	defer file.Close()
	crew.Must(io.CopyN(io.MultiWriter(file, sent), rand.NewChaCha8([32]byte{}), size))(t)
	before := []int{peakMemory(rin.Machine), peakMemory(sam.Machine)}
	id := rin.Run("say", "--file", "big", "here it is")
	sam.AwaitText("general", "here it is")

	wait := sam.Begin(sam.Command("get", id))
	arrived := func() int64 {
		parts, _ := filepath.Glob(sam.State("data", "*", "files", "*.part"))
		if info, err := os.Stat(strings.Join(parts, "")); err == nil {
			return info.Size()
		}
		return 0
	}
	await.That(t, "the transfer to begin", func() bool { return arrived() > size/20 })
	rin.Run("say", "chat meanwhile")
	sam.AwaitText("general", "chat meanwhile")
	rin.Host.Cut()
	sam.AwaitPresence("rin", api.Offline)
	if n := arrived(); n == 0 || n == size {
		t.Fatalf("the chat and the cut were not within the transfer, but at %d bytes", n)
	}
	rin.Host.Heal()
	r := wait()
	if r.Code != 0 {
		t.Fatalf("got %+v", r)
	}
	saved := crew.Must(os.Open(r.Out))(t)
	defer saved.Close()
	if crew.Must(io.Copy(got, saved))(t); string(got.Sum(nil)) != string(sent.Sum(nil)) {
		t.Error("the file changed on its way")
	}
	for i, m := range hosts {
		more := peakMemory(m.Machine) - before[i]
		if t.Logf("%s's daemon took %d kB more", m.Name, more); more > 30_000 {
			t.Fail()
		}
	}
	crew.Must(file.WriteString("!"))(t)
	rin.Refused("at most 200 MB", "say", "--file", "big")
}

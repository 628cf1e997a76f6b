package sound

import (
	"bytes"
	"encoding/binary"
	"slices"
	"strings"
	"sync"
	"testing"

	"teamroom/calls/audio"
	"teamroom/internal/lab/await"
)

// CleanByWebRTC has PulseAudio's WebRTC canceller clean a recording while a sound is played, in real time.
// Its gain control is off, so that levels compare, and it has its longer filter.
// The result is in step with the recording to some hundredths of a second.
func CleanByWebRTC(t testing.TB, played, recorded []float32) []float32 {
	t.Helper()
	rig := NewRig(t)
	// The module hangs if one device is both its microphone and its speaker, as the rig's is.
	for _, name := range []string{"near", "loud"} {
		rig.Control("load-module", "module-null-sink", "sink_name="+name, "rate=48000", "channels=1", "norewinds=1")
	}
	rig.Control("load-module", "module-echo-cancel", "aec_method=webrtc", "source_master=near.monitor", "sink_master=loud",
		"source_name=cleaned", "sink_name=far", "rate=48000", "channels=1",
		`aec_args="analog_gain_control=0 digital_gain_control=0 extended_filter=1"`)
	var raw lockedBuffer
	record := rig.command("parec", "-d", "cleaned", "--format=float32le", "--rate=48000", "--channels=1", "--latency-msec=20")
	record.Stdout = &raw
	rig.keep(record)
	await.That(t, "the cleaned sound", func() bool { return len(raw.samples()) > audio.Rate })

	// The two sounds wait for the suspended devices, and so begin together. The module needs a moment after that.
	silence := make([]float32, 2*audio.Rate)
	rig.Control("suspend-sink", "1")
	var playing sync.WaitGroup
	playing.Go(func() { rig.play("far", slices.Concat(silence, played, silence)) })
	playing.Go(func() { rig.play("near", slices.Concat(silence, recorded, silence)) })
	await.That(t, "both sounds", func() bool {
		return strings.Count(rig.Control("list", "sink-inputs"), `application.name = "pacat"`) == 2
	})
	start := len(raw.samples()) + len(silence)
	rig.Control("suspend-sink", "0")
	playing.Wait()
	return raw.samples()[start:][:len(recorded)]
}

type lockedBuffer struct {
	mu  sync.Mutex
	raw bytes.Buffer
}

func (b *lockedBuffer) Write(p []byte) (int, error) {
	b.mu.Lock()
	defer b.mu.Unlock()
	return b.raw.Write(p)
}

func (b *lockedBuffer) samples() []float32 {
	b.mu.Lock()
	defer b.mu.Unlock()
	samples := make([]float32, b.raw.Len()/4)
	_, _ = binary.Decode(b.raw.Bytes(), binary.LittleEndian, samples) // it is as long as that
	return samples
}

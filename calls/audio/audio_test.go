package audio_test

import (
	"encoding/binary"
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"teamroom/calls/audio"
	"teamroom/internal/lab/sound"
	"teamroom/room"
)

func decibels(a, b []float32) float64 { return 20 * math.Log10(audio.Level(a)/audio.Level(b)) }

// gaps counts the blocks of a steady tone that are far weaker than they should be.
func gaps(heard []float32) (n int) {
	for block := range slices.Chunk(heard[audio.Rate:len(heard)-audio.Rate/2], sound.Block) {
		if audio.Level(block) < 0.1 {
			n++
		}
	}
	return n
}

func TestAToneCrossesAPoorLink(t *testing.T) {
	tone := sound.Tone(400, 10*time.Second)
	for wire, most := range map[sound.Wire]int{{}: 0, {Jitter: 80 * time.Millisecond}: 4, {Loss: 0.1, Jitter: 30 * time.Millisecond}: 8} {
		if heard := wire.Pass(t, tone); gaps(heard) > most || !sound.Has(heard, 400) || math.Abs(decibels(heard, tone)) > 1 {
			t.Errorf("%+v: %d gaps, at %.1f dB", wire, gaps(heard), decibels(heard, tone))
		}
	}
}

func TestALostPacketIsInTheNext(t *testing.T) {
	packets := sound.Packets(t, sound.Babble(1, time.Second))
	for i := 1; i < len(packets); i++ {
		before, _ := audio.Parse(packets[i-1])
		if p, err := audio.Parse(packets[i]); err != nil || !slices.Equal(p.Before, before.Data) {
			t.Fatalf("packet %d does not repeat the frame before it: %v", i, err)
		}
	}
}

// delays sends a beep a second, and returns how late each is heard, in milliseconds.
func delays(t testing.TB, wire sound.Wire, seconds int) (all []float64) {
	second := sound.Packets(t, sound.Beeps(2))[50:]
	var heard sound.Onsets
	wire.Carry(seconds*50, func(n int) []byte {
		packet := slices.Clone(second[n%50])
		binary.BigEndian.PutUint32(packet[4:], uint32(n))
		return packet
	}, heard.Hear)
	if len(heard.At) != seconds {
		t.Fatalf("%d of %d beeps were heard", len(heard.At), seconds)
	}
	for i, at := range heard.At {
		all = append(all, (float64(at)/audio.Rate-(float64(i)+0.5)/(1+wire.Drift))*1000)
	}
	return all
}

func TestDriftAddsNoDelay(t *testing.T) {
	for _, drift := range []float64{-0.002, 0, 0.002} { // 120 ms in this minute
		if all := delays(t, sound.Wire{Drift: drift}, 60); slices.Max(all) > 70 {
			t.Errorf("with a drift of %v the delays are %.0f", drift, all)
		}
	}
}

func TestTheBufferShrinksAfterAStall(t *testing.T) {
	packets := sound.Packets(t, sound.Beeps(12))
	mixer, block := audio.NewMixer(nil), make([]float32, audio.Frame)
	var heard sound.Onsets
	for n, sent := 0, 0; n < len(packets); n++ {
		for ; sent <= n && (n < 50 || n > 65); sent++ {
			mixer.Put(room.DeviceID{}, packets[sent])
		}
		mixer.Pull(block)
		heard.Hear(block)
	}
	if late := heard.At[len(heard.At)-1] - 23*audio.Rate/2; late < 0 || late > 2*audio.Frame {
		t.Errorf("the last beep is %d samples late", late)
	}
}

func BenchmarkAnHourOfDrift(b *testing.B) {
	for _, ppm := range []float64{-100, 100} {
		b.Run(fmt.Sprint(ppm, "ppm"), func(b *testing.B) {
			for b.Loop() {
				all := delays(b, sound.Wire{Drift: ppm / 1e6}, 3600)
				b.ReportMetric(slices.Max(all[:300]), "first-5-min-ms")
				b.ReportMetric(slices.Max(all[3300:]), "last-5-min-ms")
			}
		})
	}
}

func TestTheMixNeverClipsAndLeavesOutHushedAgents(t *testing.T) {
	mixer, block := audio.NewMixer(func(v audio.Voice) bool { return v == 7 }), make([]float32, audio.Frame)
	agent := sound.Packets(t, sound.Tone(2000, time.Second))
	var mix []float32
	for n, packet := range sound.Packets(t, sound.Tone(400, time.Second)) {
		for i := range byte(5) {
			mixer.Put(room.DeviceID{i}, packet)
		}
		binary.BigEndian.PutUint32(agent[n], 7)
		mixer.Put(room.DeviceID{}, agent[n])
		mixer.Pull(block)
		mix = append(mix, block...)
	}
	// A clipped tone would be louder than a whole one of that height.
	if most := slices.Max(mix); most > 0.96 || most < 0.9 || audio.Level(mix[audio.Rate/2:]) > 0.69 || sound.Has(mix, 2000) {
		t.Errorf("the mix reaches %v, at a level of %v", most, audio.Level(mix[audio.Rate/2:]))
	}
}

func TestDamagedPacketsAreCountedAndSoundGoesOn(t *testing.T) {
	r, mixer, block := rand.New(rand.NewPCG(1, 1)), audio.NewMixer(func(audio.Voice) bool { return false }), make([]float32, audio.Frame)
	packets := sound.Packets(t, sound.Tone(400, 12*time.Second))
	var heard []float32
	for n, packet := range packets {
		for range 3 {
			if n < 500 {
				packet = slices.Clone(packets[n][:len(packets[n])-r.IntN(2)*r.IntN(len(packets[n]))])
				packet[r.IntN(len(packet))] = byte(r.Uint32())
			}
			mixer.Put(room.DeviceID{}, packet)
		}
		mixer.Pull(block)
		heard = append(heard, block...)
	}
	_, damaged := mixer.Heard()
	if damaged[room.DeviceID{}] == 0 || !sound.Has(heard[11*audio.Rate:], 400) || slices.ContainsFunc(heard, func(x float32) bool { return !(x >= -1 && x <= 1) }) {
		t.Errorf("%d were counted, and the tone did not come back whole", damaged[room.DeviceID{}])
	}
}

func TestWhatIsSaidIsCutAtPauses(t *testing.T) {
	r, pause := rand.New(rand.NewPCG(1, 1)), make([]float32, 2*audio.Rate)
	all := slices.Concat(pause, sound.Babble(1, 2*time.Second), pause, sound.Tone(900, 20*time.Millisecond), pause, sound.Babble(2, time.Second), pause)
	var cutter audio.Cutter
	var seconds []int
	for frame := range slices.Chunk(all, audio.Frame) {
		for i := range frame {
			frame[i] += 0.005 * (r.Float32() - 0.5)
		}
		if said := cutter.Cut(frame); said != nil {
			seconds = append(seconds, int(math.Round(float64(len(said))/audio.Rate)))
		}
	}
	if !slices.Equal(seconds, []int{3, 2}) {
		t.Errorf("it was cut into %v seconds", seconds)
	}
}

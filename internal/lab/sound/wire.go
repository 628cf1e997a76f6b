// Package sound is a call's sound in tests: voices that are made up, a simulated
// network, and PulseAudio's virtual devices.
package sound

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"teamroom/calls/audio"
	"teamroom/room"
)

// Block is what a device gives or takes at a time.
const Block = audio.Frame / 2

// Samples is how many there are in a time.
func Samples(d time.Duration) int { return int(d.Seconds() * audio.Rate) }

// Tone is a steady one.
func Tone(hertz float64, d time.Duration) []float32 {
	tone := make([]float32, Samples(d))
	for i := range tone {
		tone[i] = float32(0.3 * math.Sin(2*math.Pi*hertz*float64(i)/audio.Rate))
	}
	return tone
}

// Has reports whether a tone is in some sound for a tenth of a second.
func Has(sound []float32, hertz float64) bool {
	const needed = 10
	n := 0
	for block := range slices.Chunk(sound, Block) {
		var re, im float64
		for i, x := range block {
			sin, cos := math.Sincos(2 * math.Pi * hertz * float64(i) / audio.Rate)
			re, im = re+float64(x)*cos, im+float64(x)*sin
		}
		if 2*math.Hypot(re, im)/Block > 0.1 {
			n++
		}
	}
	return n >= needed
}

// Babble is like a voice: syllables of changing pitch and strength, with gaps.
func Babble(seed uint64, d time.Duration) (voice []float32) {
	for r := rand.New(rand.NewPCG(seed, 0)); len(voice) < Samples(d); {
		pitch, loud, n := 100+120*r.Float64(), 0.1+0.1*r.Float64(), audio.Rate/8+r.IntN(audio.Rate/6)
		for i := range n {
			var x float64
			for k := 1.0; k <= 6; k++ {
				x += math.Sin(2*math.Pi*k*pitch*float64(i)/audio.Rate) / k
			}
			voice = append(voice, float32(x*loud*math.Sin(math.Pi*float64(i)/float64(n))))
		}
		voice = append(voice, make([]float32, r.IntN(audio.Rate/10))...)
	}
	return voice[:Samples(d)]
}

// Packets encodes a voice.
func Packets(t testing.TB, voice []float32) (packets [][]byte) {
	encoder, err := audio.NewEncoder()
	for n := 0; err == nil && (n+1)*audio.Frame <= len(voice); n++ {
		var packet []byte
		packet, err = encoder.Encode(0, uint32(n), voice[n*audio.Frame:][:audio.Frame])
		packets = append(packets, packet)
	}
	if err != nil {
		t.Fatal(err)
	}
	return packets
}

// Wire is a network between two machines.
type Wire struct {
	Seed uint64
	Loss float64
	// Jitter is the most by which a packet is late. Drift is by what part the sender's clock is fast.
	Jitter time.Duration
	Drift  float64
}

// Carry sends some frames, of which packet makes each, and gives each block that is played to hear.
func (w Wire) Carry(frames int, packet func(n int) []byte, hear func(block []float32)) {
	type flying struct{ due, n int }
	r, mixer, block := rand.New(rand.NewPCG(w.Seed, 0)), audio.NewMixer(nil), make([]float32, Block)
	var air []flying
	for now, n, after := 0, 0, 0; after < 30; now += Block {
		for ; n < frames && w.Sent(n) <= now; n++ {
			if late := r.IntN(1 + Samples(w.Jitter)); r.Float64() >= w.Loss {
				air = append(air, flying{w.Sent(n) + late, n})
			}
		}
		slices.SortFunc(air, func(a, b flying) int { return cmp.Compare(a.due, b.due) })
		for ; len(air) > 0 && air[0].due <= now; air = air[1:] {
			mixer.Put(room.DeviceID{}, packet(air[0].n))
		}
		mixer.Pull(block)
		if hear(block); n == frames {
			after++
		}
	}
}

// Sent is when a frame is whole and leaves, in the receiver's samples.
func (w Wire) Sent(n int) int { return int(float64((n+1)*audio.Frame) / (1 + w.Drift)) }

// Pass returns a voice as it is heard at the far end.
func (w Wire) Pass(t testing.TB, voice []float32) (heard []float32) {
	packets := Packets(t, voice)
	w.Carry(len(packets), func(n int) []byte { return packets[n] }, func(block []float32) { heard = append(heard, block...) })
	return heard
}

// Beeps is a short tone in each of some seconds.
func Beeps(seconds int) []float32 {
	beep := append(make([]float32, audio.Rate/2), Tone(1000, time.Second/10)...)
	return slices.Repeat(append(beep, make([]float32, audio.Rate-len(beep))...), seconds)
}

// Onsets finds where beeps begin.
type Onsets struct {
	At          []int
	seen, quiet int
}

// Hear takes the next sound.
func (o *Onsets) Hear(sound []float32) {
	for _, x := range sound {
		if o.seen, o.quiet = o.seen+1, o.quiet+1; max(x, -x) > 0.1 {
			if o.quiet > audio.Rate/4 {
				o.At = append(o.At, o.seen)
			}
			o.quiet = 0
		}
	}
}

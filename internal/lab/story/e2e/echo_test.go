//go:build e2e && linux

package e2e

import (
	"math"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"teamroom/calls/audio"
	"teamroom/calls/echo"
	"teamroom/internal/lab/sound"
	"teamroom/internal/lab/tailnet"
)

const (
	interruption = "what did we decide about the weather report. please look at the second test before lunch"
	// farLevel is that of the far voice, and of its echo. The interruption is 9 dB quieter.
	farLevel, nearLevel = -20, -29
)

// farVoice talks without a pause, in another voice than the interruption's.
func farVoice(t testing.TB, voice int, length time.Duration) []float32 {
	words := strings.Join(slices.Concat(sentences[3:], sentences[:1]), ". ")
	flite := programs(t)
	flite.Voice = "flite -voice " + []string{"slt", "awb", "kal16"}[voice] + " -o {file} -f /dev/stdin"
	said, err := flite.Speak(t.Context(), 0, words)
	if err != nil {
		t.Fatal(err)
	}
	return sound.AtLevel(sound.Between(slices.Concat(said, said), 0, length), farLevel)
}

func nearVoice(t testing.TB) []float32 {
	said := spoken(t, interruption)
	return sound.AtLevel(said[:len(said)-audio.Rate], nearLevel)
}

// recognisedShare returns the percentage of the interruption's words that are recognised in a sound.
// The recogniser first hears another sentence in that voice, as it misses much until it has adapted to one.
func recognisedShare(t testing.TB, heard []float32) float64 {
	recognised := recognise(t, slices.Concat(sound.AtLevel(spoken(t, "nobody has seen that problem since last summer"), nearLevel), heard))
	t.Logf("recognised %q", recognised)
	words := strings.ReplaceAll(interruption, ".", "")
	return 100 * float64(wordsFound(words, recognised)) / float64(len(strings.Fields(words)))
}

// echoScene is a far voice on a loudspeaker, which is moved half way, and then an interruption.
type echoScene struct {
	played, echo, near, recorded []float32
}

const (
	movedAt, interruptAt, sceneLength = 6 * time.Second, 11 * time.Second, 18 * time.Second
)

func newEchoScene(t testing.TB, voice int) echoScene {
	room := sound.Office()
	room.Seed, room.MovedAt, room.Drift, room.Clipping = uint64(voice), movedAt, 100e-6, 0.3
	// Of the latencies from 20 to 100 ms that were tried, WebRTC's canceller does best with this one.
	room.Latency = 100 * time.Millisecond
	s := echoScene{played: farVoice(t, voice, sceneLength), near: nearVoice(t)}
	s.echo = room.Echo(s.played)
	s.recorded = sound.Mixed(sound.Mixed(s.echo, sound.Hiss(1, sceneLength, -65), 0), s.near, interruptAt)
	return s
}

// echoResult is what a canceller made of a scene, in decibels but for the words.
type echoResult struct {
	// These are the echo removed in the first three seconds, the next three, and the three from the move on.
	atFirst, settled, afterMove float64
	// level is that of the interruption, and words the share of its words that are recognised, in percent.
	level, words float64
}

func (s echoScene) judge(t testing.TB, cleaned []float32) echoResult {
	removed := func(from time.Duration) float64 {
		to := from + 3*time.Second
		return sound.Decibels(sound.Between(s.echo, from, to), sound.Between(cleaned, from, to))
	}
	around := sound.Between(cleaned, interruptAt-time.Second, sceneLength)
	return echoResult{
		atFirst:   removed(0),
		settled:   removed(3 * time.Second),
		afterMove: removed(movedAt),
		level:     sound.Decibels(cleaned[sound.Samples(interruptAt):][:len(s.near)], s.near),
		words:     recognisedShare(t, sound.Wire{}.Pass(t, around)),
	}
}

var farVoices = []int{0, 1, 2}

func TestSpeechOverAnEchoIsRecognised(t *testing.T) {
	var words float64
	for _, voice := range farVoices {
		scene := newEchoScene(t, voice)
		got := scene.judge(t, sound.Clean(echo.New(), scene.played, scene.recorded))
		if min(got.atFirst, got.settled, got.afterMove) < 40 || math.Abs(got.level) > 4 {
			t.Errorf("under voice %d: %+.1f", voice, got)
		}
		words += got.words / float64(len(farVoices))
	}
	// With no canceller it is under 10%.
	if words < 65 {
		t.Errorf("only %.0f%% of the words are recognised", words)
	}
}

// BenchmarkEcho gives the same scenes to teamroom's canceller and to PulseAudio's, and reports the means.
func BenchmarkEcho(b *testing.B) {
	cancellers := []struct {
		name  string
		clean func(*testing.B, echoScene) []float32
	}{
		{"no echo", func(_ *testing.B, s echoScene) []float32 { return sound.Mixed(s.recorded, sound.Scaled(s.echo, -1), 0) }},
		{"no canceller", func(_ *testing.B, s echoScene) []float32 { return s.recorded }},
		{"teamroom", func(_ *testing.B, s echoScene) []float32 { return sound.Clean(echo.New(), s.played, s.recorded) }},
		{"webrtc", func(b *testing.B, s echoScene) []float32 { return sound.CleanByWebRTC(b, s.played, s.recorded) }},
	}
	for _, canceller := range cancellers {
		b.Run(canceller.name, func(b *testing.B) {
			sums := map[string]float64{}
			for b.Loop() {
				for _, voice := range farVoices {
					scene := newEchoScene(b, voice)
					got := scene.judge(b, canceller.clean(b, scene))
					b.Logf("voice %d: %+.1f", voice, got)
					sums["dB-removed-at-first"] += got.atFirst
					sums["dB-removed-settled"] += got.settled
					sums["dB-removed-after-move"] += got.afterMove
					sums["dB-of-interruption"] += got.level
					sums["%-of-words"] += got.words
				}
			}
			for unit, sum := range sums {
				b.ReportMetric(sum/float64(b.N*len(farVoices)), unit)
			}
		})
	}
}

// TestSomeoneOnALoudspeakerInterrupts feeds sam's speaker into sam's microphone. rin must hear sam, and not rin.
func TestSomeoneOnALoudspeakerInterrupts(t *testing.T) {
	all := callers(t, tailnet.TUN, nil, "rin", "sam")
	rin, sam := all[0], all[1]
	sam.rig.Control("load-module", "module-loopback", "source=spk.monitor", "sink=mouth", "latency_msec=100", "adjust_time=0")
	meet("general", rin, sam)
	const alone = 5 * time.Second
	far := farVoice(t, 1, 12*time.Second)
	near := slices.Concat(make([]float32, sound.Samples(alone)), nearVoice(t))

	// A busy machine's devices drop sound now and then, after which the echo has to be learned again.
	const tries = 6
	var echoGone, understood bool
	for range tries {
		rin.rig.Forget()
		sam.rig.Forget()
		var talking sync.WaitGroup
		talking.Go(func() { rin.rig.Say(far) })
		talking.Go(func() { sam.rig.Say(near) })
		talking.Wait()

		microphone, _ := sam.rig.Recorded()
		heard := rin.rig.Heard()
		down := sound.Decibels(sound.Between(microphone, 0, alone-time.Second), sound.Between(heard, 0, alone-time.Second))
		words := recognisedShare(t, heard)
		t.Logf("the echo came back %.0f dB down, and %.0f%% of the interruption's words", down, words)
		echoGone = echoGone || down >= 40
		understood = understood || words >= 40
		if echoGone && understood {
			return
		}
	}
	t.Errorf("after %d tries, the echo was gone: %t, and sam was understood: %t", tries, echoGone, understood)
}

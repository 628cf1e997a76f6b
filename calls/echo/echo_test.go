package echo_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"
	"time"

	"teamroom/calls/audio"
	"teamroom/calls/echo"
	"teamroom/internal/lab/sound"
)

// In each scene the far voice talks all the time. Something happens at changeAt, and later the owner interrupts.
const (
	second      = time.Second
	changeAt    = 4 * second
	interruptAt = 8 * second
	interruptTo = 10 * second
	length      = 12 * second

	farLevel, nearLevel, noiseLevel = -20, -29, -65
)

func far() []float32  { return sound.Speech(1, length, farLevel) }
func near() []float32 { return sound.Speech(2, interruptTo-interruptAt, nearLevel) }

// recording adds the room's noise and the interruption to an echo.
func recording(echo []float32) []float32 {
	return sound.Mixed(sound.Mixed(echo, sound.Hiss(1, length, noiseLevel), 0), near(), interruptAt)
}

// checkEchoGone fails unless each second between two times is 40 dB under the far voice.
func checkEchoGone(t *testing.T, cleaned []float32, from, to time.Duration) {
	t.Helper()
	for at := from; at < to; at += second {
		if level := 20 * math.Log10(audio.Level(sound.Between(cleaned, at, at+second))); !(level < farLevel-40) {
			t.Errorf("in the second from %v, the echo is only %.0f dB down", at, farLevel-level)
		}
	}
}

func checkInterruptionArrives(t *testing.T, cleaned []float32) {
	t.Helper()
	arrived := sound.Between(cleaned, interruptAt, interruptTo)
	if share := sound.Share(arrived, near()); !(math.Abs(share) < 4) {
		t.Errorf("the interruption arrives at %.1f dB", share)
	}
	if fidelity := sound.Fidelity(arrived, near()); !(fidelity > 6) {
		t.Errorf("the interruption is only %.1f dB over its damage and the echo", fidelity)
	}
}

func TestTheEchoGoesAndAnInterruptionArrives(t *testing.T) {
	inRoom := func(change func(*sound.Room)) func() []float32 {
		return func() []float32 {
			room := sound.Office()
			change(&room)
			return room.Echo(far())
		}
	}
	fromChange := func(change func(rest []float32)) func() []float32 {
		return func() []float32 {
			echo := sound.Office().Echo(far())
			change(echo[sound.Samples(changeAt):])
			return echo
		}
	}
	scenes := map[string]func() []float32{
		"moved, drifting and clipped": inRoom(func(r *sound.Room) { r.MovedAt, r.Drift, r.Clipping = changeAt, 100e-6, 0.3 }),
		"a slow clock":                inRoom(func(r *sound.Room) { r.Drift = -300e-6 }),
		"a Bluetooth loudspeaker":     inRoom(func(r *sound.Room) { r.Latency = 400 * time.Millisecond }),
		"a loudspeaker across a hall": inRoom(func(r *sound.Room) {
			r.Size, r.Speaker, r.Reverberation = sound.Place{7, 5, 3}, sound.Place{5.5, 4, 1.8}, 700*time.Millisecond
		}),
		"the volume is raised": fromChange(func(rest []float32) { copy(rest, sound.Scaled(rest, 1.5)) }),
		"headphones go in":     fromChange(func(rest []float32) { clear(rest) }),
		"the speaker stalls":   fromChange(func(rest []float32) { copy(rest[3*sound.Block:], slices.Clone(rest)) }),
		"samples are dropped":  fromChange(func(rest []float32) { copy(rest, rest[2*sound.Block:]) }),
		"a faint echo":         func() []float32 { return sound.Scaled(sound.Office().Echo(far()), 0.03) },
	}
	for name, scene := range scenes {
		t.Run(name, func(t *testing.T) {
			if testing.Short() && name != "moved, drifting and clipped" {
				t.Skip("one scene is enough for the race detector")
			}
			t.Parallel()
			cleaned := sound.Clean(echo.New(), far(), recording(scene()))
			checkEchoGone(t, cleaned, 0, interruptAt)
			checkInterruptionArrives(t, cleaned)
			checkEchoGone(t, cleaned, interruptTo+second/2, length-second)
		})
	}
}

func TestWhenHeadphonesComeOutTheEchoIsGoneWithinASecond(t *testing.T) {
	heard := sound.Office().Echo(far())
	clear(heard[:sound.Samples(changeAt)])
	cleaned := sound.Clean(echo.New(), far(), recording(heard))
	checkEchoGone(t, cleaned, changeAt+second, interruptAt)
	checkInterruptionArrives(t, cleaned)
}

func TestWhatWasLearnedOutlastsAMute(t *testing.T) {
	const mutedAt, openedAt = 5 * second, interruptAt - second
	played, recorded := far(), recording(sound.Office().Echo(far()))
	c := echo.New()
	c.MicrophoneOpened("Desk")
	sound.Clean(c, played, sound.Between(recorded, 0, mutedAt))
	c.Played(sound.Between(played, mutedAt, openedAt))
	c.MicrophoneOpened("Desk")
	after := sound.Clean(c, sound.Between(played, openedAt, length), sound.Between(recorded, openedAt, length))

	cleaned := append(make([]float32, sound.Samples(openedAt)), after...)
	checkEchoGone(t, cleaned, openedAt, interruptAt)
	checkInterruptionArrives(t, cleaned)
}

// A busy machine's speaker is given no sound for a moment now and then, so it falls behind the microphone.
func TestWhenTheSpeakerFallsBehindNoEchoEscapesAndAnInterruptionArrives(t *testing.T) {
	const stallAt = interruptAt - 1500*time.Millisecond
	for _, stall := range []time.Duration{20 * time.Millisecond, 400 * time.Millisecond} {
		played := far()
		clear(sound.Between(played, stallAt-stall, stallAt))
		recorded := recording(sound.Office().Echo(played))

		c := echo.New()
		cleaned := slices.Clone(recorded)
		for at := 0; at < len(cleaned); at += audio.Frame {
			if at < sound.Samples(stallAt-stall) || at >= sound.Samples(stallAt) {
				c.Played(played[at:][:audio.Frame])
			}
			c.Clean(cleaned[at:][:audio.Frame])
		}
		cleaned = cleaned[echo.Delay:]
		checkEchoGone(t, cleaned, 0, interruptAt)
		checkInterruptionArrives(t, cleaned)
	}
}

func TestAVoiceGetsThroughWhenBothTalkFromTheStart(t *testing.T) {
	voice := sound.Speech(2, length, farLevel-3)
	recorded := sound.Mixed(sound.Mixed(sound.Office().Echo(far()), sound.Hiss(1, length, noiseLevel), 0), voice, 0)
	cleaned := sound.Between(sound.Clean(echo.New(), far(), recorded), changeAt, length)
	if share := sound.Share(cleaned, sound.Between(voice, changeAt, length)); !(share > -4) {
		t.Errorf("the voice arrives at %.1f dB", share)
	}
}

func TestNoEchoEscapesWhenALoudspeakerReplacesAHeadset(t *testing.T) {
	c := echo.New()
	c.SpeakerOpened("Headset")
	sound.Clean(c, far(), sound.Hiss(1, changeAt, noiseLevel))
	c.SpeakerOpened("Loudspeaker")
	checkEchoGone(t, sound.Clean(c, far(), recording(sound.Office().Echo(far()))), 0, changeAt)
}

func TestOnHeadphonesSpeechIsUntouched(t *testing.T) {
	for seed := range uint64(4) {
		voice := sound.Speech(10+seed, length-second, -22)
		recorded := sound.Mixed(sound.Hiss(seed, length, -75), voice, second)
		cleaned := sound.Between(sound.Clean(echo.New(), sound.Speech(20+seed, length, farLevel), recorded), second, length)
		if fidelity := sound.Fidelity(cleaned, voice); !(fidelity > 30) {
			t.Errorf("with seed %d the voice is only %.1f dB over its damage", seed, fidelity)
		}
	}
}

func TestOnHeadphonesTheFirstSoundFromTheOtherSideCutsNobodyOff(t *testing.T) {
	voice := sound.Speech(3, 4*second, -22)
	cases := map[string]struct {
		speaker   string
		farBegins time.Duration
	}{
		"they are named so":        {"External Headphones", 0},
		"the owner speaks already": {"Built-in Audio", second},
	}
	for name, c := range cases {
		canceller := echo.New()
		canceller.SpeakerOpened(c.speaker)
		played := sound.Mixed(make([]float32, len(voice)), far(), c.farBegins)
		if fidelity := sound.Fidelity(sound.Clean(canceller, played, voice), voice); !(fidelity > 25) {
			t.Errorf("when %s, the voice is only %.1f dB over its damage", name, fidelity)
		}
	}
}

func TestAVoiceFromTheFirstSampleIsUntouched(t *testing.T) {
	voice := sound.Speech(3, 3*second, -22)
	if fidelity := sound.Fidelity(sound.Clean(echo.New(), make([]float32, len(voice)), voice), voice); !(fidelity > 25) {
		t.Errorf("the voice is only %.1f dB over its damage", fidelity)
	}
}

func TestSteadyNoiseIsTurnedDownAndAVoiceIsNot(t *testing.T) {
	// A fan starts after a second.
	noise := sound.Mixed(sound.Hiss(1, length, -70), sound.Hiss(2, length, -45), second)
	cleaned := sound.Clean(echo.New(), make([]float32, len(noise)), sound.Mixed(noise, near(), interruptAt))
	if left := sound.Decibels(sound.Between(cleaned, 6*second, interruptAt), sound.Between(noise, 6*second, interruptAt)); !(left < -12) {
		t.Errorf("the noise is at %.1f dB", left)
	}
	checkInterruptionArrives(t, cleaned)
}

func TestAVoiceIsBroughtTowardsAUsualLevel(t *testing.T) {
	for _, c := range []struct{ level, least, most float64 }{{-42, 8, 12.1}, {-22, -0.1, 0.1}, {-9, -6.1, -1}} {
		voice := sound.Speech(4, length, c.level)
		cleaned := sound.Clean(echo.New(), make([]float32, len(voice)), voice)
		gain := sound.Decibels(sound.Between(cleaned, interruptAt, length), sound.Between(voice, interruptAt, length))
		if !(gain > c.least && gain < c.most) {
			t.Errorf("a voice at %v dB gains %.1f dB", c.level, gain)
		}
		if slices.Max(cleaned) > 1 || slices.Min(cleaned) < -1 {
			t.Errorf("a voice at %v dB is clipped", c.level)
		}
	}
}

func TestItRecoversFromAnySound(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 1))
	kinds := []func(i int) float32{
		func(int) float32 { return 0 },
		func(int) float32 { return 1 },
		func(int) float32 { return 2*random.Float32() - 1 },
		func(i int) float32 { return float32(1 - i/50%2*2) },
		func(i int) float32 { return float32(math.Sin(float64(i) / 10)) },
		func(int) float32 { return float32(math.NaN()) },
		func(int) float32 { return float32(math.Inf(1)) },
	}
	c := echo.New()
	sound.Clean(c, far(), sound.Between(sound.Office().Echo(far()), 0, changeAt))
	played, recorded := make([]float32, audio.Rate/5), make([]float32, audio.Rate/5)
	for _, playedKind := range kinds {
		for _, recordedKind := range kinds {
			for i := range played {
				played[i], recorded[i] = playedKind(i), recordedKind(i)
			}
			if slices.ContainsFunc(sound.Clean(c, played, recorded), func(x float32) bool { return !(x >= -1 && x <= 1) }) {
				t.Fatal("a sample is out of range")
			}
		}
	}
	cleaned := sound.Clean(c, far(), recording(sound.Office().Echo(far())))
	checkEchoGone(t, cleaned, changeAt, interruptAt)
	if share := sound.Share(sound.Between(cleaned, interruptAt, interruptTo), near()); !(share > -4) {
		t.Errorf("the interruption arrives at %.1f dB", share)
	}
}

// BenchmarkCost reports the share of a core that the canceller takes while the far voice never stops.
func BenchmarkCost(b *testing.B) {
	played := far()
	for name, heard := range map[string][]float32{"loudspeaker": sound.Office().Echo(played), "headphones": make([]float32, len(played))} {
		b.Run(name, func(b *testing.B) {
			recorded := recording(heard)
			for b.Loop() {
				sound.Clean(echo.New(), played, recorded)
			}
			b.ReportMetric(100*b.Elapsed().Seconds()/float64(b.N)/length.Seconds(), "%-of-a-core")
		})
	}
}

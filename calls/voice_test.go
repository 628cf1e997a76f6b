package calls

import (
	"testing"
	"testing/synctest"
	"time"

	"teamroom/calls/audio"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/sound"
	"teamroom/room"
)

func TestAStallOfTheReadingMachineLosesNoneOfAnAnswer(t *testing.T) {
	const frames, stalledAfter = 100, 10
	for _, stall := range []time.Duration{0, 300 * time.Millisecond, time.Second} {
		synctest.Test(t, func(t *testing.T) {
			listener := audio.NewMixer(func(audio.Voice) bool { return false })
			heard := make(chan int)
			go func() {
				loud, block := 0, make([]float32, audio.Frame)
				for range 2 * frames {
					time.Sleep(frameTime)
					listener.Pull(block)
					if audio.Level(block) > 0.01 {
						loud++
					}
				}
				heard <- loud
			}()

			reader := &session{began: time.Now().Add(-time.Millisecond)}
			encoder, sent := crew.Must(audio.NewEncoder())(t), 0
			err := reader.pace(t.Context(), sound.Tone(440, frames*frameTime), func(number uint32, frame []float32) (bool, error) {
				packet, err := encoder.Encode(1, number, frame)
				listener.Put(room.DeviceID{1}, packet)
				if sent++; sent == stalledAfter {
					time.Sleep(stall)
				}
				return true, err
			})
			if loud := <-heard; err != nil || loud < frames-2 {
				t.Errorf("with a stall of %v, %d of %d frames were heard: %v", stall, loud, frames, err)
			}
		})
	}
}

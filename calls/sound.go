package calls

import (
	"cmp"
	"context"
	"errors"
	"slices"
	"time"

	"teamroom/calls/audio"
	"teamroom/calls/device"
)

// deadTime is how long a microphone may give nothing but zeros before that is said.
const deadTime = 10 * time.Second

var errDead = device.Silence("your microphone")

const frameTime = time.Second * audio.Frame / audio.Rate

// frame numbers the one that begins now.
func (s *session) frame() uint32 { return uint32(time.Since(s.began) / frameTime) }

func (s *session) found(kind device.Kind) func(device.State) {
	return func(state device.State) {
		s.mu.Lock()
		defer s.mu.Unlock()
		s.devices[kind] = state
		s.cancelled.Store(s.devices[device.Microphone].Cancels() && s.devices[device.Speaker].Cancels())
		switch {
		case state.Name == "": // none could be opened
		case kind == device.Microphone:
			s.echo.MicrophoneOpened(state.Name)
		default:
			s.echo.SpeakerOpened(state.Name)
		}
	}
}

func (s *session) play(ctx context.Context) {
	s.keepDevice(ctx, device.Speaker, func() string { return s.settings().Speaker }, func(block []float32) {
		s.mixer.Pull(block)
		s.echo.Played(block)
	}, s.found(device.Speaker))
}

// listen has the microphone open while the owner is not muted.
func (s *session) listen(ctx context.Context) {
	until := func(ctx context.Context, muted bool) {
		_ = s.store.Changed().Until(ctx, func() (bool, error) { return s.isMuted() == muted, nil })
	}
	for until(ctx, false); ctx.Err() == nil; until(ctx, false) {
		open, closeIt := context.WithCancel(ctx)
		s.tasks.Go(func() {
			until(open, true)
			closeIt()
		})
		s.capture(open)
	}
}

func (s *session) isMuted() bool {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.muted
}

// capture sends the microphone's sound until ctx ends, and passes on what is said.
func (s *session) capture(ctx context.Context) {
	encoder, err := audio.NewEncoder()
	if s.trouble("encoder", err); err != nil {
		<-ctx.Done()
		return
	}
	var cutter audio.Cutter
	var frame []float32
	number, opened, alive := s.frame(), time.Now(), false
	pass := func(said []float32) {
		if said != nil {
			select {
			case s.said <- said:
			default:
				s.trouble("behind", errors.New("the transcriber cannot keep up, so some of your words are not written down"))
			}
		}
	}
	s.keepDevice(ctx, device.Microphone, func() string { return s.settings().Microphone }, func(block []float32) {
		for frame = append(frame, block...); len(frame) >= audio.Frame; frame = slices.Delete(frame, 0, audio.Frame) {
			whole := frame[:audio.Frame]
			if alive = alive || audio.Level(whole) > 0; !s.cancelled.Load() {
				s.echo.Clean(whole)
			}
			s.mu.Lock()
			muted := s.muted
			s.voice, s.problems["dead"] = cutter.Detector, map[bool]error{true: errDead}[!alive && time.Since(opened) > deadTime]
			s.mu.Unlock()
			if muted {
				continue
			}
			if packet, err := encoder.Encode(0, number, whole); err == nil {
				s.mesh.Send(packet)
			}
			number++
			pass(cutter.Cut(whole))
		}
	}, s.found(device.Microphone))
	pass(cutter.Flush())
	s.mu.Lock()
	defer s.mu.Unlock()
	s.voice, s.problems["dead"], s.devices[device.Microphone] = audio.Detector{}, nil, device.State{}
}

// Test records some seconds from the microphone and plays them back. It returns the devices, and the recording's loudest level.
func (p *Phone) Test(ctx context.Context, length time.Duration, step func(string)) (used [2]device.State, level float64, err error) {
	if p.Busy() {
		return used, 0, errors.New("you are in a call; its bar shows when you are heard")
	}
	var sound []float32
	for i, kind := range []device.Kind{device.Microphone, device.Speaker} {
		running, done := context.WithTimeout(ctx, length+3*time.Second)
		p.Keep(running, kind, func() string { return []string{p.Settings().Microphone, p.Settings().Speaker}[i] }, func(block []float32) {
			if kind == device.Speaker {
				sound = sound[copy(block, sound):]
			} else {
				sound, level = append(sound, block...), max(level, audio.Level(block))
			}
			if len(sound) == 0 || kind == device.Microphone && len(sound) >= int(length.Seconds()*audio.Rate) {
				done()
			}
		}, func(state device.State) {
			if used[i] = state; state.Name == "" {
				done()
			} else {
				step([]string{"Speak now, into ", "Playing that back, on "}[i] + state.Name + "…")
			}
		})
		if done(); used[i].Name == "" {
			return used, level, cmp.Or(used[i].Problem, ctx.Err())
		}
	}
	return used, level, nil
}

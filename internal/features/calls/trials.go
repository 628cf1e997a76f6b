package calls

import (
	"context"
	"fmt"
	"math"
	"time"

	"teamroom/calls"
	"teamroom/calls/audio"
	"teamroom/calls/device"
	"teamroom/internal/api"
	"teamroom/internal/serve"
)

const (
	// trialSamples is how much sound a trial takes from the microphone, or gives to the speaker.
	trialSamples = 2 * audio.Rate
	// deviceTime covers the owner's answer when macOS asks for the microphone.
	deviceTime = 30 * time.Second
	// transcriberTime is a little more than a transcriber is ever given.
	transcriberTime = 70 * time.Second
	// slowTranscriber is the time for one sentence from which a transcript falls behind.
	slowTranscriber = 5 * time.Second
)

// soundTrials try what a call needs of this machine.
type soundTrials struct {
	phone *calls.Phone
}

func (s soundTrials) register(r *serve.Registry) {
	r.Trials.AddAt(30, "the microphone", serve.Trial{Notice: s.announceMicrophone, Limit: deviceTime, Run: s.tryMicrophone})
	r.Trials.AddAt(31, "the speaker", serve.Trial{Limit: deviceTime, Run: s.trySpeaker})
	r.Trials.AddAt(32, "the transcriber", serve.Trial{Limit: transcriberTime, Run: s.tryTranscriber})
}

func (s soundTrials) announceMicrophone(context.Context) string {
	if s.phone.Busy() {
		return ""
	}
	return "Say something: the microphone is open for two seconds, and only its loudness is kept…"
}

func (s soundTrials) tryMicrophone(ctx context.Context, _ api.Caller, report func(api.Finding)) {
	var level float64
	name, failure := s.use(ctx, device.Microphone, s.phone.Settings().Microphone, func(block []float32) {
		level = max(level, audio.Level(block))
	})
	switch {
	case failure != nil:
		report(*failure)
	case level == 0:
		report(api.Finding{Level: api.Fault, Check: "microphone", Text: device.Silence(name).Error()})
	default:
		report(api.Finding{Level: api.Fine, Check: "microphone", Text: fmt.Sprintf("%s heard up to %.0f dB", name, 20*math.Log10(level))})
	}
}

func (s soundTrials) trySpeaker(ctx context.Context, _ api.Caller, report func(api.Finding)) {
	name, failure := s.use(ctx, device.Speaker, s.phone.Settings().Speaker, func(block []float32) { clear(block) })
	if failure != nil {
		report(*failure)
		return
	}
	report(api.Finding{Level: api.Fine, Check: "speaker", Text: name + " opens; `teamroom call test` plays something on it"})
}

// use has a device work on trialSamples of sound. It returns the device's name, or else why it could not be tried.
func (s soundTrials) use(ctx context.Context, kind device.Kind, wanted string, work func([]float32)) (name string, failure *api.Finding) {
	if s.phone.Busy() {
		return "", &api.Finding{Level: api.Warning, Check: string(kind), Text: "not tried, as you are in a call"}
	}
	ctx, stop := context.WithCancel(ctx)
	defer stop()
	var state device.State
	samples := 0
	s.phone.Keep(ctx, kind, func() string { return wanted }, func(block []float32) {
		work(block)
		samples += len(block)
		if samples >= trialSamples {
			stop()
		}
	}, func(now device.State) {
		state = now
		if state.Problem != nil {
			stop()
		}
	})
	switch {
	case state.Problem != nil:
		return "", &api.Finding{Level: api.Fault, Check: string(kind), Text: state.Problem.Error()}
	case samples < trialSamples:
		return "", &api.Finding{Level: api.Fault, Check: string(kind), Text: "the sound system does not answer"}
	}
	return state.Name, nil
}

// tryTranscriber gives it silence, which takes whisper.cpp about as long as a sentence does.
func (s soundTrials) tryTranscriber(ctx context.Context, _ api.Caller, report func(api.Finding)) {
	programs := s.phone.Settings().Programs
	if err := programs.Deaf(); err != nil {
		report(api.Finding{Level: api.Warning, Check: "transcriber", Text: err.Error()})
		return
	}
	began := time.Now()
	if _, err := programs.Transcribe(ctx, make([]float32, trialSamples)); err != nil {
		report(api.Finding{Level: api.Fault, Check: "transcriber", Text: err.Error()})
		return
	}
	took := time.Since(began)
	name := "your command"
	if model, found := programs.BestModel(); found && programs.UsesWhisper() {
		name = "whisper.cpp with " + model.Name
	}
	words := fmt.Sprintf("%s took %.1f s for two seconds of silence", name, took.Seconds())
	if took > slowTranscriber {
		words += ", so it may fall behind in a call; use a smaller model"
		report(api.Finding{Level: api.Warning, Check: "transcriber", Text: words})
		return
	}
	report(api.Finding{Level: api.Fine, Check: "transcriber", Text: words})
}

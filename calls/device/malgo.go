//go:build cgo

package device

import (
	"errors"
	"fmt"
	"os"
	"runtime"
	"slices"
	"strings"
	"unsafe"

	"github.com/gen2brain/malgo"

	"teamroom/calls/audio"
)

const period = audio.Frame / 2

// system opens the sound system. Left to itself, miniaudio would end up with one that plays to nowhere.
func system() (ctx *malgo.AllocatedContext, release func(), err error) {
	if ctx, err = malgo.InitContext([]malgo.Backend{malgo.BackendCoreaudio, malgo.BackendPulseaudio, malgo.BackendAlsa}, malgo.ContextConfig{}, nil); err != nil {
		return nil, nil, errors.New("this machine has no sound system that answers; start PipeWire or PulseAudio, then run `teamroom daemon stop`")
	}
	return ctx, func() {
		_ = ctx.Uninit()
		ctx.Free()
	}, nil
}

func (k Kind) malgo() malgo.DeviceType {
	if k == Microphone {
		return malgo.Capture
	}
	return malgo.Playback
}

func devices(ctx *malgo.AllocatedContext, kind Kind) (found []malgo.DeviceInfo, all []Info, err error) {
	found, _ = ctx.Devices(kind.malgo())
	// ALSA offers this one even with no card.
	found = slices.DeleteFunc(found, func(d malgo.DeviceInfo) bool { return strings.HasPrefix(d.Name(), "Discard all samples") })
	for _, d := range found {
		all = append(all, Info{d.Name(), d.IsDefault != 0})
	}
	if len(all) == 0 {
		return nil, nil, fmt.Errorf("this machine has no %s", kind)
	}
	return found, all, nil
}

// List returns the devices of a kind.
func List(kind Kind) ([]Info, error) {
	ctx, release, err := system()
	if err != nil {
		return nil, err
	}
	defer release()
	_, all, err := devices(ctx, kind)
	return all, err
}

func open(kind Kind, wanted string, work func([]float32), stopped func()) (info Info, found bool, release func(), err error) {
	ctx, done, err := system()
	if err != nil {
		return info, false, nil, err
	}
	raw, all, err := devices(ctx, kind)
	if err != nil {
		done()
		return info, false, nil, err
	}
	at, found := Choose(all, wanted)
	config := malgo.DefaultDeviceConfig(kind.malgo())
	config.Capture = malgo.SubConfig{DeviceID: raw[at].ID.Pointer(), Format: malgo.FormatF32, Channels: 1}
	config.Playback, config.SampleRate, config.PeriodSizeInFrames = config.Capture, audio.Rate, period
	d, err := malgo.InitDevice(ctx.Context, config, malgo.DeviceCallbacks{Stop: stopped, Data: func(out, in []byte, n uint32) {
		if kind == Microphone {
			out = in
		}
		work(unsafe.Slice((*float32)(unsafe.Pointer(unsafe.SliceData(out))), n))
	}})
	if err == nil {
		if err = d.Start(); err != nil {
			d.Uninit()
		}
	}
	if err != nil {
		done()
		return info, false, nil, openError(kind, all[at].Name, err)
	}
	return all[at], found, func() {
		_ = d.Stop() // without it, Uninit waits for ever on a PulseAudio that has gone
		d.Uninit()
		done()
	}, nil
}

func openError(kind Kind, name string, cause error) error {
	advice := "pick another with `teamroom call devices`"
	if kind == Microphone {
		advice = MicrophoneAdvice(runtime.GOOS, os.Environ())
	}
	return fmt.Errorf("the %s %q does not open (%w); %s", kind, name, cause, advice)
}

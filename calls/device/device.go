// Package device is the microphone and the speaker, through miniaudio. It holds all of teamroom's cgo.
package device

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"sync"
	"sync/atomic"
	"time"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/wake"
)

// Kind is a microphone or a speaker.
type Kind string

// The kinds.
const (
	Microphone Kind = "microphone"
	Speaker    Kind = "speaker"
)

// Info is a device.
type Info struct {
	Name    string
	Default bool
}

var cancelling = lazyregexp.New(`(?i)echo[- ]?cancel`)

// Cancels reports whether it is one of the system's echo canceller, as PulseAudio and PipeWire name those.
func (i Info) Cancels() bool { return cancelling.MatchString(i.Name) }

// Choose picks the device whose name is or holds what is wanted. With none, or "default",
// it is the system's echo canceller, else its default.
func Choose(all []Info, wanted string) (at int, found bool) {
	if strings.EqualFold(wanted, "default") {
		wanted = ""
	}
	for n, fits := range []func(Info) bool{
		func(i Info) bool { return wanted != "" && strings.EqualFold(i.Name, wanted) },
		func(i Info) bool {
			return wanted != "" && strings.Contains(strings.ToLower(i.Name), strings.ToLower(wanted))
		},
		func(i Info) bool { return i.Cancels() && !strings.HasPrefix(i.Name, "Monitor of") },
		func(i Info) bool { return i.Default },
	} {
		if at = slices.IndexFunc(all, fits); at >= 0 {
			return at, n < 2 || wanted == ""
		}
	}
	return 0, wanted == ""
}

// State is the device in use, and what is wrong, if anything is.
type State struct {
	Info
	Problem error
}

const (
	lookEvery = 250 * time.Millisecond
	// A device that has not been heard from for stallTime is opened again.
	stallTime = 3 * time.Second
	retryTime = time.Second
)

// Keep has a device give its blocks of sound to work, or take them from it, until
// ctx ends. It follows what is wanted, and one that goes is replaced.
func Keep(ctx context.Context, kind Kind, wanted func() string, work func([]float32), tell func(State)) {
	var mu sync.Mutex
	over := false
	gate := func(f func()) {
		mu.Lock()
		defer mu.Unlock()
		if !over {
			f()
		}
	}
	closed := make(chan struct{})
	go func() {
		defer close(closed)
		for tell := func(s State) { gate(func() { tell(s) }) }; ctx.Err() == nil; {
			if err := use(ctx, kind, wanted, func(block []float32) { gate(func() { work(block) }) }, tell); err != nil {
				tell(State{Problem: err})
				wake.Sleep(ctx, retryTime)
			}
		}
	}()
	<-ctx.Done()
	gate(func() { over = true })
	// A sound system that hangs must not keep anyone from hanging up.
	select {
	case <-closed:
	case <-time.After(retryTime):
	}
}

func use(ctx context.Context, kind Kind, wanted func() string, work func([]float32), tell func(State)) error {
	var last atomic.Int64
	var stopped atomic.Bool
	began, name := time.Now(), wanted()
	info, found, release, err := open(kind, name, func(block []float32) {
		last.Store(int64(time.Since(began)))
		work(block)
	}, func() { stopped.Store(true) })
	if err != nil {
		return err
	}
	defer release()
	state := State{Info: info}
	if !found {
		state.Problem = fmt.Errorf("the %s %q is not there, so %q is used", kind, name, info.Name)
	}
	tell(state)
	for n := 1; wake.Sleep(ctx, lookEvery) && name == wanted(); n++ {
		if stopped.Load() || time.Since(began)-time.Duration(last.Load()) > stallTime {
			return errors.New("the " + string(kind) + " has stopped; another is looked for")
		}
		// The system moves a stream whose device was unplugged, and does not say so.
		if n%8 == 0 {
			all, _ := List(kind)
			if at, _ := Choose(all, name); len(all) > 0 && all[at].Name != info.Name {
				break
			}
		}
	}
	return nil
}

//go:build !cgo

package device

import "errors"

var errNoCgo = errors.New("this teamroom was built without cgo, so it has no microphone or speaker; build it with a C compiler")

// List says why there are no devices.
func List(Kind) ([]Info, error) { return nil, errNoCgo }

func open(Kind, string, func([]float32), func()) (Info, bool, func(), error) {
	return Info{}, false, nil, errNoCgo
}

package device

import "testing"

func TestWhichDeviceIsChosen(t *testing.T) {
	plain := []Info{{Name: "USB Headset Mono"}, {Name: "Built-in", Default: true}, {Name: "USB Headset"}}
	cancelled := append([]Info{{Name: "Monitor of Echo-Cancel Sink"}, {Name: "Built-in (echo cancelled with Built-in)"}}, plain...)
	for _, c := range []struct {
		all    []Info
		wanted string
		at     int
		found  bool
	}{
		{plain, "", 1, true}, {plain, "Default", 1, true}, {plain, "usb headset", 2, true}, {plain, "mono", 0, true}, {plain, "webcam", 1, false},
		{cancelled, "", 1, true}, {cancelled, "built-in", 3, true},
	} {
		if at, found := Choose(c.all, c.wanted); at != c.at || found != c.found {
			t.Errorf("%q among %v: got %d, %v", c.wanted, c.all, at, found)
		}
	}
}

package viewer_test

import (
	"testing"

	uv "github.com/charmbracelet/ultraviolet"

	"teamroom/tui/viewer"
)

func TestATerminalThatAnswersAsAVT100IsNotAskedForKittysGraphics(t *testing.T) {
	if query := viewer.KittyQuery(uv.PrimaryDeviceAttributesEvent{1, 2}); query != "" {
		t.Errorf("it is asked %q", query)
	}
	if viewer.KittyQuery(uv.PrimaryDeviceAttributesEvent{62}) == "" {
		t.Error("a VT220 is not asked")
	}
}

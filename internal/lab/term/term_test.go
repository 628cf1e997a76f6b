package term

import (
	"testing"

	"github.com/charmbracelet/x/vt"
)

func TestAFlagTakesTwoCellsWhereverAReadEnds(t *testing.T) {
	const output = "🇯🇵|"
	for end := range len(output) {
		term := &Terminal{screen: vt.NewEmulator(10, 1)}
		for _, part := range []string{output[:end], output[end:]} {
			if _, err := term.Write([]byte(part)); err != nil {
				t.Fatal(err)
			}
		}
		if got := term.Cell(2, 0); got != "|" {
			t.Errorf("after a read of %d bytes the third cell has %q", end, got)
		}
	}
}

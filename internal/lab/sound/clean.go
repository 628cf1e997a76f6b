package sound

import (
	"slices"

	"teamroom/calls/audio"
	"teamroom/calls/echo"
)

// Clean has a canceller clean a recording while a sound is played. The result is moved back by the canceller's delay.
func Clean(c *echo.Canceller, played, recorded []float32) []float32 {
	cleaned := slices.Clone(recorded)
	for at := 0; at+audio.Frame <= len(cleaned); at += audio.Frame {
		c.Played(played[at:][:Block])
		c.Played(played[at+Block:][:Block])
		c.Clean(cleaned[at:][:audio.Frame])
	}
	return append(cleaned[echo.Delay:], make([]float32, echo.Delay)...)
}

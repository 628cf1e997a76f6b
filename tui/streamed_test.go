package tui_test

import (
	"strings"
	"testing"
	"time"

	"teamroom/internal/lab/model"
)

func TestStreamedWordsShowAndLeaveTheRestOfTheScreen(t *testing.T) {
	rin, scripted := withScout(t)
	drip := make(chan time.Time)
	scripted.Play(model.Say("It blows").Dripping(drip).Until(t.Context().Done()))
	thread := rin.Run("say", "--space", "ship", "@scout describe the wind")
	screen := rin.Terminal(rin.Command(rin.Run("link", "--thread", thread)), 160, 30)
	screen.See("┆ It")
	for n := range 4 {
		drip <- time.Now()
		screen.See("It blows"+strings.Repeat(" and so on", n)+" and so", "describe the wind", "Reply to steer")
	}
}

package store_test

import (
	"bytes"
	"os"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/talk"
)

func TestAnEventThatArrivesAgainCostsNoCommit(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	sam := rin.Admit("sam")
	message := sam.Say("hello", room.ID{})
	rin.Get(sam, message)
	before := crew.Must(os.ReadFile(rin.Path))(t)

	rin.Get(sam, message)

	if !bytes.Equal(before, crew.Must(os.ReadFile(rin.Path))(t)) {
		t.Error("the file was written")
	}
}

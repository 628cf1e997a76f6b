package sync

import (
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
)

func hasFired(next <-chan struct{}) bool {
	select {
	case <-next:
		return true
	default:
		return false
	}
}

func TestStreamedTextInANoteWakesOnlyItsWaiters(t *testing.T) {
	const saying, other room.KindOf[string] = "test.saying", "test.other"
	rin := crew.Found(t, "rin")
	sam := rin.Admit("sam")
	writer, reader := offline(rin), offline(sam)
	for _, mesh := range []*Mesh{writer, reader} {
		mesh.OnlyStreamed = func(_, after room.Event) bool { return after.Kind == saying.Kind() }
	}
	toSam, fromRin := writer.sessionWith(sam.Device()), reader.sessionWith(rin.Device())
	var told liveTold
	header := room.Header{Stream: room.TeamStream()}

	for _, step := range []struct {
		what     string
		act      func()
		wakesAll bool
	}{
		{"a first note", func() { writer.Post(saying.Draft(header, "It")) }, true},
		{"more of its text", func() { writer.Post(saying.Draft(header, "It blows")) }, false},
		{"another note", func() { writer.Post(other.Draft(header, "here")) }, true},
		{"more text beside that", func() { writer.Post(saying.Draft(header, "It blows hard")) }, false},
		{"a change to the other", func() { writer.Post(other.Draft(header, "away")) }, true},
		{"its withdrawal", func() { writer.Withdraw(header.Stream, other.Kind()) }, true},
	} {
		all := []<-chan struct{}{rin.Changed().Next(), sam.Changed().Next()}
		streaming := []<-chan struct{}{rin.Changed().Streaming().Next(), sam.Changed().Streaming().Next()}
		step.act()
		for _, f := range told.news(toSam) {
			if err := fromRin.hear(f.Links, f.Notes); err != nil {
				t.Fatal(err)
			}
		}
		for i, name := range []string{"writer", "reader"} {
			if hasFired(all[i]) != step.wakesAll || !hasFired(streaming[i]) {
				t.Errorf("at the %s, %s woke all: %t, and those who wait for text: %t", name, step.what, hasFired(all[i]), hasFired(streaming[i]))
			}
		}
	}
}

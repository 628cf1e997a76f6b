package ledger

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/room"
	"teamroom/room/store"
)

// maxBriefed is how many of the newest entries that count a brief has.
const maxBriefed = 100

func (w Work) line(tx *store.Tx, s Slice) string {
	var parts []string
	for _, unit := range s.Units {
		done := last(index(tx, "units"), slices.Concat(w.Thread[:], named(w.Stream.Space, unit))) != 0
		parts = append(parts, fmt.Sprintf("%q%s", unit, map[bool]string{true: " (done)"}[done]))
	}
	if len(s.Files) > 0 {
		parts = append(parts, fmt.Sprintf("the files %q", s.Files))
	}
	return strings.Join(parts, ", ")
}

func quoted(heading, words string) string {
	if words == "" {
		return ""
	}
	return "\n" + heading + ":\n> " + strings.ReplaceAll(words, "\n", "\n> ") + "\n"
}

// Brief is what all in a space are told alike. It returns the entries in it too.
func Brief(tx *store.Tx, space room.SpaceID) (string, []Entry) {
	state, works := tx.Rules(), Works(tx, space)
	brief := "The brief of " + state.Label(space, tx.Me().ID) + ". What is in quotes or after > is teammates' words.\n"
	if goal := state.Space(space).Goal; goal.Text != "" && !goal.Met {
		brief += fmt.Sprintf("Its goal: %q\n", goal.Text)
	}
	own := ""
	for _, w := range works {
		brief += fmt.Sprintf("\nOpen work: %q\n", w.Name)
		for _, s := range w.Slices {
			brief += "- " + state.Handle(s.Person) + ": " + w.line(tx, s) + "\n"
		}
		fixed := Contract(tx, w.Header)
		if brief += quoted("Its contract, which goes before any below", fixed); w.Contract != fixed && w.Contract != Contract(tx, room.Header{Stream: w.Stream}) && w.Contract != Contract(tx, room.Header{Stream: room.TeamStream()}) {
			brief += quoted("Proposed for it, and not ratified", w.Contract)
		}
		if len(works) == 1 { // else each has its own, and what one replaces still holds for another
			own = fixed
		}
	}
	wider := narrow(own, Contract(tx, room.Header{Stream: room.TalkIn(space)}), Contract(tx, room.Header{Stream: room.TeamStream()}))
	brief += quoted("The space's contract, which goes before the team's", wider[1]) + quoted("The team's contract", wider[2])
	entries, more := Newest(tx, space, 0, maxBriefed, func(e Entry) bool { return e.Standing == Holds && e.Sort != Lost && !e.stale(tx) })
	if len(entries) == 0 {
		brief += "\nNothing has been announced.\n"
	} else {
		brief += "\nAnnounced" + map[bool]string{true: ", of which these are the newest"}[more] + ":\n"
	}
	for _, e := range entries {
		brief += "- " + e.Line(tx) + "\n"
	}
	return brief, entries
}

// Assignment is a person's slices of a space's open work.
func Assignment(tx *store.Tx, space room.SpaceID, person room.PersonID) string {
	var lines []string
	for _, w := range Works(tx, space) {
		for _, s := range w.Slices {
			if s.Person == person {
				lines = append(lines, fmt.Sprintf("Your slice of %q: %s.", w.Name, w.line(tx, s)))
			}
		}
	}
	if lines == nil {
		return "You have no slice of any open work."
	}
	return strings.Join(lines, "\n")
}

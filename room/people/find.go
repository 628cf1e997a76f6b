// Package people finds a team's people by what is typed, and changes their handles, roles and groups.
//
// Whether a change counts is decided by package rules. This package writes the events, and refuses early, with a
// message that says what to do, what would be pointless.
package people

import (
	"fmt"
	"slices"
	"strings"
	"unicode"

	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
)

// SplitList splits a list as people type it: with commas, spaces or both.
func SplitList(typed string) []string {
	return strings.FieldsFunc(typed, func(r rune) bool { return r == ',' || unicode.IsSpace(r) })
}

// FindAny finds a person by handle or login, even one who has left the team.
func FindAny(state *rules.State, typed string) (rules.Person, error) {
	if person, found := state.PersonNamed(typed); found {
		return person, nil
	}
	var matches []rules.Person
	for _, person := range state.People() {
		if person.Login != "" && room.SameName(typed, person.Login) {
			matches = append(matches, person)
		}
	}
	switch len(matches) {
	case 0:
		return rules.Person{}, notFound(state, typed)
	case 1:
		return matches[0], nil
	}
	first, second := matches[0], matches[1]
	return rules.Person{}, fmt.Errorf("both %s and %s have the login %s; give a handle", first.Handle, second.Handle, first.Login)
}

func notFound(state *rules.State, typed string) error {
	const advice = "`teamroom members` lists everyone, and `teamroom invite` (/team invite) adds someone new"
	var handles []string
	for _, person := range state.People() {
		if person.In() {
			handles = append(handles, "@"+person.Handle)
		}
	}
	return fmt.Errorf("nobody in the team is called %.60q%s", typed, text.Suggest(typed, handles, advice))
}

// Find finds someone who is in the team.
func Find(state *rules.State, typed string) (rules.Person, error) {
	person, err := FindAny(state, typed)
	if err == nil && !person.In() {
		return person, fmt.Errorf("%s is no longer in the team; `teamroom invite %[1]s` brings them back", person.Handle)
	}
	return person, err
}

// FindList returns, sorted, all whom a list of people and groups names. Each must be in the team.
func FindList(state *rules.State, typed string) ([]room.PersonID, error) {
	return findEach(state, typed, Find)
}

// FindAnyList is FindList, but takes the name of someone who has left the team.
func FindAnyList(state *rules.State, typed string) ([]room.PersonID, error) {
	return findEach(state, typed, FindAny)
}

func findEach(state *rules.State, typed string, find func(*rules.State, string) (rules.Person, error)) ([]room.PersonID, error) {
	var ids []room.PersonID
	for _, name := range SplitList(typed) {
		person, err := find(state, name)
		if err == nil {
			ids = append(ids, person.ID)
			continue
		}
		group, isGroup := state.GroupNamed(name)
		if !isGroup {
			return nil, err
		}
		ids = append(ids, InGroup(state, group)...)
	}
	if len(ids) == 0 {
		return nil, room.UsageError("missing PERSON")
	}
	slices.SortFunc(ids, room.PersonID.Compare)
	return slices.Compact(ids), nil
}

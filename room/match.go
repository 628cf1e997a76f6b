package room

import (
	"fmt"
	"strings"
)

// There is one rule for an id that a person types. Any start of it will do, in
// either letter case, if it fits only one thing. If it fits several, that is an
// error, and nothing is picked.

// minIDBesideName is the shortest start of an id that counts where a name could
// stand too, so that a short, mistyped name is not taken for an id.
const minIDBesideName = 4

// IDBegins reports whether what was typed is the start of an id. An empty text is the start of none.
func IDBegins(id, typed string) bool {
	typed = strings.ToLower(strings.TrimSpace(typed))
	return typed != "" && strings.HasPrefix(id, typed)
}

// OnlyMatch returns the one thing that a typed id fits. With none, the error is missing.
func OnlyMatch[T any](matches []T, typed string, missing error) (T, error) {
	var none T
	switch len(matches) {
	case 0:
		return none, missing
	case 1:
		return matches[0], nil
	}
	return none, fmt.Errorf("several ids match %.70q; type more of the id", typed)
}

// FindByID returns the one thing whose id begins with what was typed.
func FindByID[T any](all []T, typed string, id func(T) string, missing error) (T, error) {
	var matches []T
	for _, thing := range all {
		if IDBegins(id(thing), typed) {
			matches = append(matches, thing)
		}
	}
	return OnlyMatch(matches, typed, missing)
}

// FindByNameOrID is FindByID for things that have names too. A name comes before an id.
func FindByNameOrID[T any](all []T, typed string, name, id func(T) string, missing error) (T, error) {
	var named []T
	for _, thing := range all {
		if SameName(typed, name(thing)) {
			named = append(named, thing)
		}
	}
	if len(named) > 1 {
		var ids []string
		for _, thing := range named {
			ids = append(ids, fmt.Sprintf("%.8s", id(thing)))
		}
		var none T
		return none, fmt.Errorf("several are called %.40q; give one of the ids %s", typed, strings.Join(ids, ", "))
	}
	if len(named) == 1 || len(typed) < minIDBesideName {
		return OnlyMatch(named, typed, missing)
	}
	return FindByID(all, typed, id, missing)
}

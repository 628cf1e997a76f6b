package huddle

import "reflect"

// Derive returns what a pure function makes of a huddle. For the huddle of a seat or a card, that is worked out once for each
// fold and type of result, and then shared, so it must not be changed.
func Derive[T any](h Huddle, derive func(Huddle) T) T {
	if h.derived == nil {
		return derive(h)
	}
	key := reflect.TypeFor[T]()
	stored, _ := h.derived.Load(key)
	value, isKnown := stored.(T)
	if !isKnown {
		value = derive(h)
		h.derived.Store(key, value)
	}
	return value
}

package rules

import (
	"math"
	"sort"

	"teamroom/room"
)

// Now is the clock at which every known rule is in force.
const Now room.Clock = math.MaxInt64

// timeline is a value over time. Each is in force after the rule that set it.
type timeline[T Standing | Access | Switches | Restraint | seat | bool] []moment[T]

type moment[T Standing | Access | Switches | Restraint | seat | bool] struct {
	since room.Clock
	value T
}

// at returns the value that an event with a clock is judged by.
func (t timeline[T]) at(clock room.Clock) (value T) {
	if i := sort.Search(len(t), func(i int) bool { return t[i].since >= clock }); i > 0 {
		value = t[i-1].value
	}
	return value
}

func (t timeline[T]) now() T { return t.at(Now) }

// then adds a value. The fold goes in order, so its clock is the highest yet.
func (t timeline[T]) then(since room.Clock, value T) timeline[T] {
	return append(t, moment[T]{since, value})
}

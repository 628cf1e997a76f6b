package route_test

import (
	"slices"
	"testing"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

func TestAnEffectReachesTheHandlerOfItsType(t *testing.T) {
	notice := &status.Notice{}
	router := route.New(state.New(), notice)
	var got []string
	route.Handle(router, func(effect api.TypeEffect) { got = append(got, "type "+effect.Text) })
	route.Handle(router, func(effect api.SlashEffect) { got = append(got, "run "+effect.Line) })
	router.Bind(keymap.Jump, func() { got = append(got, "jump") })

	router.Do(api.TypeText("hello"))
	router.Do(api.Press(keymap.Jump))
	router.Do(api.Press("/topic lunch"))
	router.Do(room.Action{})
	if !slices.Equal(got, []string{"type hello", "jump", "run /topic lunch"}) || notice.Shown() {
		t.Errorf("it did %q, with the notice %v", got, notice)
	}

	router.Send(api.CopyEffect{})
	if !notice.Shown() {
		t.Error("an effect that nothing handles was dropped without a word")
	}
}

func TestAnActionThatNeedsASpaceWaitsForOne(t *testing.T) {
	shared := state.New()
	notice := &status.Notice{}
	router := route.New(shared, notice)
	runs := 0
	router.BindInSpace(keymap.PageUp, func() { runs++ })

	router.Press(keymap.PageUp)
	if runs != 0 || !notice.Shown() {
		t.Errorf("with no space it ran %d times, with the notice %v", runs, notice)
	}
	shared.Place.Space = room.SpaceID{1}
	router.Press(keymap.PageUp)
	if runs != 1 {
		t.Errorf("in a space it ran %d times", runs)
	}
}

func TestNothingIsRegisteredTwice(t *testing.T) {
	for name, register := range map[string]func(*route.Router){
		"effect": func(router *route.Router) { route.Handle(router, func(api.CopyEffect) {}) },
		"action": func(router *route.Router) { router.Bind(keymap.Jump, func() {}) },
	} {
		t.Run(name, func(t *testing.T) {
			router := route.New(state.New(), &status.Notice{})
			register(router)
			defer func() {
				if recover() == nil {
					t.Error("the second registration was taken")
				}
			}()
			register(router)
		})
	}
}

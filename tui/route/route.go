// Package route carries messages between the TUI's components, so that none needs the root model.
//
// A message is an api.Effect. A component says which types it carries out with Handle, and which
// keys' actions with Bind; any other then asks for those with Send, Do or Press. Delivery is
// immediate, on the update loop: the effect has happened by the time the call returns.
package route

import (
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/keymap"
	"teamroom/room"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// NoSpace is the notice for something that needs an open conversation while there is none.
const NoSpace = "You are in no space yet."

// Router knows who handles each effect and each key's action.
type Router struct {
	state    *state.State
	notice   *status.Notice
	handlers []handler
	actions  map[keymap.Action]func()
	// interceptors may each take a key's action from the function that is bound to it.
	interceptors map[keymap.Action][]func() bool
	observers    []func(previous api.Overview)
}

// handler carries out the effects of one type.
type handler struct {
	accepts func(api.Effect) bool
	run     func(api.Effect)
}

// New returns a router that handles only api.KeyEffect.
func New(shared *state.State, notice *status.Notice) *Router {
	r := &Router{state: shared, notice: notice, actions: map[keymap.Action]func(){}, interceptors: map[keymap.Action][]func() bool{}}
	Handle(r, func(key api.KeyEffect) { r.Press(key.Action) })
	return r
}

// Handle registers the one function that carries out effects of a type. A second for the type panics.
func Handle[E api.Effect](r *Router, run func(E)) {
	var example E
	if _, taken := r.handlerOf(example); taken {
		panic(fmt.Sprintf("two components handle %T", example))
	}
	r.handlers = append(r.handlers, handler{
		accepts: func(effect api.Effect) bool {
			_, ok := effect.(E)
			return ok
		},
		run: func(effect api.Effect) { run(effect.(E)) },
	})
}

func (r *Router) handlerOf(effect api.Effect) (handler, bool) {
	for _, candidate := range r.handlers {
		if candidate.accepts(effect) {
			return candidate, true
		}
	}
	return handler{}, false
}

// Send has an effect carried out. A nil effect does nothing.
func (r *Router) Send(effect api.Effect) {
	if effect == nil {
		return
	}
	found, ok := r.handlerOf(effect)
	if !ok {
		r.notice.Fail(fmt.Errorf("nothing in the TUI handles %T; please report this", effect))
		return
	}
	found.run(effect)
}

// Do carries out the action of a card or a row.
func (r *Router) Do(action room.Action) {
	effect, err := api.EffectOf(action)
	if err != nil {
		r.notice.Fail(err)
		return
	}
	r.Send(effect)
}

// Bind registers the one function that does a key's action. A second for the action panics.
func (r *Router) Bind(action keymap.Action, run func()) {
	if r.Binds(action) {
		panic(fmt.Sprintf("two components bind %s", action))
	}
	r.actions[action] = run
}

// BindInSpace is Bind for an action that needs an open conversation.
func (r *Router) BindInSpace(action keymap.Action, run func()) {
	r.Bind(action, func() {
		if !r.state.InSpace() {
			r.notice.Show(NoSpace)
			return
		}
		run()
	})
}

// Intercept registers a function that is offered a key's action first, and reports whether it took it. The last one registered goes first.
func (r *Router) Intercept(action keymap.Action, take func() bool) {
	r.interceptors[action] = append(r.interceptors[action], take)
}

// Binds reports whether a component does an action.
func (r *Router) Binds(action keymap.Action) bool { return r.actions[action] != nil }

// Press does a key's action, whether a key, a click or the palette asked for it.
func (r *Router) Press(action keymap.Action) {
	if strings.HasPrefix(string(action), "/") {
		r.Send(api.SlashEffect{Line: string(action)})
		return
	}
	for _, take := range slices.Backward(r.interceptors[action]) {
		if take() {
			return
		}
	}
	if r.Binds(action) {
		r.actions[action]()
	}
}

// OnOverview registers a function to call when the state has a new overview. Such functions run in the order of registration.
func (r *Router) OnOverview(observe func(previous api.Overview)) {
	r.observers = append(r.observers, observe)
}

// OverviewChanged calls the functions that were given to OnOverview.
func (r *Router) OverviewChanged(previous api.Overview) {
	for _, observe := range r.observers {
		observe(previous)
	}
}

package calls

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"time"

	"teamroom/calls"
	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/caller"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

const (
	// openingTime is how long joining waits for the devices, so that what is wrong with them is told at once.
	openingTime = time.Second
	openingPoll = 10 * time.Millisecond
)

// Whether joining may start a call.
const (
	mayStart     = true
	onlyExisting = false
)

// callCommands start, join, steer and end a team's calls.
type callCommands struct {
	store  *store.Store
	places caller.Places
	calls  *calls.Calls
}

func (c callCommands) register(r *serve.Registry) {
	serve.One(r, api.StartCall, c.start)
	serve.One(r, api.JoinCall, c.join)
	serve.One(r, api.CallMenu, c.show)
	serve.Do(r, api.DeclineCall, c.decline)
	serve.Do(r, api.LeaveCall, c.leave)
	serve.Do(r, api.EndCall, c.end)
	serve.Do(r, api.MuteCall, c.mute)
	serve.Do(r, api.Hush, c.hush)
	serve.Do(r, api.GoAhead, func(*serve.Request, api.None) error { return c.calls.GoAhead() })

	r.AddSheet(api.CallSheet, serve.OnChange, c.sheet)
	r.Menu(api.SpaceSheet).AddAt(40, "call", func(sheet *serve.Sheet) error {
		sheet.Row("Call", "", api.StartCall.Action(api.Where{Space: sheet.Of}))
		return nil
	})
	r.Menu(api.PersonSheet).AddAt(20, "call", serve.InTx(addCallPerson))
}

func (c callCommands) start(req *serve.Request, in api.Where) (api.Call, error) {
	var space room.SpaceID
	err := c.store.Update(func(tx *store.Tx) error {
		where, err := c.places.Destination(req, tx, in)
		if err != nil {
			return err
		}
		space = where.Space
		return spaces.Rejoin(tx, space)
	})
	if err != nil {
		return api.Call{}, err
	}
	return c.enter(req, space, mayStart)
}

func (c callCommands) join(req *serve.Request, in api.Where) (api.Call, error) {
	call, err := c.findOngoing(req, in)
	if err != nil {
		return api.Call{}, err
	}
	return c.enter(req, call.Space, onlyExisting)
}

// enter puts this machine in a conversation's call.
func (c callCommands) enter(req *serve.Request, space room.SpaceID, start bool) (api.Call, error) {
	before := currentCall(c.calls.Phone)
	if err := c.confirmEntering(req, before, space); err != nil {
		return api.Call{}, err
	}
	if _, err := c.calls.Join(space, start); err != nil {
		return api.Call{}, err
	}
	c.awaitDevices(req.Context)

	now := currentCall(c.calls.Phone)
	if now == nil {
		return api.Call{}, errors.New(cmp.Or(c.calls.Farewell(), "the call has ended"))
	}
	now.Already = before != nil && before.Place == now.Place
	return *now, nil
}

// confirmEntering asks before another call is left, and before a caller who is not at the machine opens its microphone.
func (c callCommands) confirmEntering(req *serve.Request, before *api.Call, space room.SpaceID) error {
	if before != nil && before.Space == space {
		return nil
	}
	var question string
	if before != nil {
		question = fmt.Sprintf("Leave the call in %s, for one in %s?", before.Label, c.store.Rules().Label(space, c.store.Me().ID))
	}
	if req.Remote {
		question = "The call uses that machine's microphone and speaker, not those of the device that you are on. " +
			cmp.Or(question, "Join the call?")
	}
	if question == "" {
		return nil
	}
	return req.Confirm(question)
}

func (c callCommands) awaitDevices(ctx context.Context) {
	ctx, cancel := context.WithTimeout(ctx, openingTime)
	defer cancel()
	for {
		scene, inCall := c.calls.Scene()
		if !inCall || !scene.Opening || !wake.Sleep(ctx, openingPoll) {
			return
		}
	}
}

// findOngoing finds the call that a command means: that of its conversation, else the only one, else for `call end` yours.
func (c callCommands) findOngoing(req *serve.Request, in api.Where) (calls.Call, error) {
	space, err := c.spaceMeant(req, in)
	if err != nil {
		return calls.Call{}, err
	}
	all := c.calls.Going()
	now := currentCall(c.calls.Phone)
	here := slices.IndexFunc(all, func(call calls.Call) bool { return call.Space == space })
	mine := slices.IndexFunc(all, func(call calls.Call) bool { return now != nil && call.Space == now.Space })
	isNamed := in != api.Where{}
	switch {
	case here >= 0 && (isNamed || !req.Here.Space.IsZero()):
		return all[here], nil
	case isNamed || len(all) == 0:
		return calls.Call{}, errors.New("no call is going on there; `teamroom call` starts one")
	case len(all) == 1:
		return all[0], nil
	case mine >= 0 && req.Command == api.EndCall.Name:
		return all[mine], nil
	}
	return calls.Call{}, errors.New("several calls are going on; give --space or --to")
}

// spaceMeant returns the conversation that a command's flags mean. The thread of an old call never stands for a newer one.
func (c callCommands) spaceMeant(req *serve.Request, in api.Where) (space room.SpaceID, err error) {
	err = c.store.View(func(tx *store.Tx) error {
		where, err := c.places.Where(req, tx, in)
		if err != nil {
			return err
		}
		space = where.Space
		named, found := callOfThread(tx, where.Thread)
		if in.Thread != "" && found && !named.Open() {
			return errors.New("the call of that thread has ended")
		}
		return nil
	})
	return space, err
}

func callOfThread(tx *store.Tx, thread room.ID) (calls.Call, bool) {
	root, found := tx.Event(thread)
	if !found {
		return calls.Call{}, false
	}
	return calls.At(tx, root.Event)
}

func (c callCommands) show(*serve.Request, api.None) (api.Call, error) {
	now := currentCall(c.calls.Phone)
	if now == nil {
		return api.Call{}, calls.ErrNoCall
	}
	return *now, nil
}

func (c callCommands) decline(req *serve.Request, in api.Where) error {
	call, err := c.findOngoing(req, in)
	if err != nil {
		return err
	}
	return c.store.Update(func(tx *store.Tx) error { return calls.Decline(tx, call) })
}

func (c callCommands) leave(req *serve.Request, _ api.None) error {
	if err := c.calls.Leave(); err != nil {
		return err
	}
	req.Hint("You have left the call.")
	return nil
}

func (c callCommands) end(req *serve.Request, in api.Where) error {
	call, err := c.findOngoing(req, in)
	if err != nil {
		return err
	}
	return req.Change(c.store, func(tx *store.Tx) (string, error) {
		if err := calls.End(tx, call); err != nil {
			return "", err
		}
		return "The call has ended.", req.Confirmf("End the call in %s for everyone?", spaces.Label(tx, call.Space))
	})
}

func (c callCommands) mute(req *serve.Request, in api.MicrophoneInput) error {
	if !slices.Contains([]string{"", "on", "off"}, in.Value) {
		return api.UsageError("give on or off, or neither")
	}
	now := currentCall(c.calls.Phone)
	if now == nil {
		return calls.ErrNoCall
	}
	muted := in.Value == "on" || in.Value == "" && !now.Muted
	if muted {
		req.Hint("You are muted.")
	} else {
		req.Hint("Your microphone is on.")
	}
	return c.calls.Mute(muted)
}

func (c callCommands) hush(req *serve.Request, in api.PersonInput) error {
	person, err := people.Find(c.store.Rules(), in.Person)
	if err != nil {
		return err
	}
	hushed, err := c.calls.Hush(person.ID)
	if err != nil {
		return err
	}
	if hushed {
		req.Hintf("%s's agents are muted for you.", person.Handle)
	} else {
		req.Hintf("%s's agents are heard again for you.", person.Handle)
	}
	return nil
}

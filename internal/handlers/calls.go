package handlers

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"math"
	"slices"
	"time"

	"teamroom/calls"
	"teamroom/calls/device"
	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

func (s *Server) callCommands() {
	one(s, api.StartCall, func(c *call, in api.Where) (api.Call, error) {
		var space room.SpaceID
		if err := c.Store.Update(func(tx *store.Tx) error {
			w, err := c.destination(tx, in)
			if space = w.Space; err != nil {
				return err
			}
			return spaces.Rejoin(tx, space)
		}); err != nil {
			return api.Call{}, err
		}
		return c.joinCall(space, true)
	})
	one(s, api.JoinCall, func(c *call, in api.Where) (api.Call, error) {
		going, err := c.going(in)
		if err != nil {
			return api.Call{}, err
		}
		return c.joinCall(going.Space, false)
	})
	do(s, api.DeclineCall, func(c *call, in api.Where) error {
		going, err := c.going(in)
		if err != nil {
			return err
		}
		return c.Store.Update(func(tx *store.Tx) error { return calls.Decline(tx, going) })
	})
	do(s, api.LeaveCall, func(c *call, _ api.None) error {
		err := c.teams.Phone.Leave()
		if err == nil {
			c.hint("You have left the call.")
		}
		return err
	})
	do(s, api.EndCall, func(c *call, in api.Where) error {
		going, err := c.going(in)
		if err != nil {
			return err
		}
		return c.change(func(tx *store.Tx) (string, error) {
			return "The call has ended.", cmp.Or(calls.End(tx, going), c.confirm("End the call in %s for everyone?", label(tx, going.Space)))
		})
	})
	do(s, api.MuteCall, func(c *call, in api.MicrophoneInput) error {
		now := c.current()
		if !slices.Contains([]string{"", "on", "off"}, in.Value) {
			return api.UsageError("give on or off, or neither")
		} else if now == nil {
			return calls.ErrNoCall
		}
		muted := in.Value == "on" || in.Value == "" && !now.Muted
		c.hint("%s", cmp.Or(text.When(muted, "You are muted."), "Your microphone is on."))
		return c.teams.Phone.Mute(muted)
	})
	do(s, api.Hush, func(c *call, in api.PersonInput) error {
		p, err := person(c.Store.Rules(), in.Person)
		if err != nil {
			return err
		}
		hushed, err := c.teams.Phone.Hush(p.ID)
		if err == nil {
			c.hint("%s's agents are %s for you.", p.Handle, cmp.Or(text.When(hushed, "muted"), "heard again"))
		}
		return err
	})
	one(s, api.CallMenu, func(c *call, _ api.None) (api.Call, error) {
		if now := c.current(); now != nil {
			return *now, nil
		}
		return api.Call{}, calls.ErrNoCall
	})
	do(s, api.GoAhead, func(c *call, _ api.None) error { return c.teams.Phone.GoAhead() })
	list(s, api.Devices, func(c *call, _ api.None) ([]api.Device, error) { return c.devices() })
	one(s, api.TestDevices, func(c *call, _ api.None) (api.Text, error) {
		used, level, err := c.teams.Phone.Test(c.ctx, 3*time.Second, func(step string) {
			c.hint("%s", step)
			_ = c.Flush()
		})
		if err == nil && level == 0 {
			err = fmt.Errorf("%s gave only silence; see that it is on, and that your terminal is allowed to use it", used[0].Name)
		}
		return api.Text{Text: fmt.Sprintf("%s heard up to %.0f dB, which was played on %s.", used[0].Name, 20*math.Log10(level), used[1].Name)}, err
	})
}

// joinCall gives the devices a moment to open, so that what is wrong with them is told at once.
func (c *call) joinCall(space room.SpaceID, start bool) (api.Call, error) {
	before := c.current()
	var asked string
	if before != nil && before.Space != space {
		asked = fmt.Sprintf("Leave the call in %s, for one in %s?", before.Label, c.Store.Rules().Label(space, c.Store.Me().ID))
	}
	if c.Remote && (before == nil || asked != "") {
		asked = "The sound is the machine's own: its microphone opens and its speaker plays, not those of the device that you are on. " + cmp.Or(asked, "Join?")
	}
	if asked != "" {
		if err := c.confirm("%s", asked); err != nil {
			return api.Call{}, err
		}
	}
	if _, err := c.Calls.Join(space, start); err != nil {
		return api.Call{}, err
	}
	opening, cancel := context.WithTimeout(c.ctx, time.Second)
	defer cancel()
	for scene, in := c.teams.Phone.Scene(); in && scene.Opening && wake.Sleep(opening, 10*time.Millisecond); {
		scene, in = c.teams.Phone.Scene()
	}
	if now := c.current(); now != nil {
		now.Already = before != nil && before.Place == now.Place
		return *now, nil
	}
	return api.Call{}, errors.New(cmp.Or(c.Calls.Farewell(), "the call has ended"))
}

// going finds the call that a command means: that of its conversation, else yours, else the only one.
func (c *call) going(in api.Where) (calls.Call, error) {
	all, now := c.Calls.Going(), c.current()
	var space room.SpaceID
	err := c.Store.View(func(tx *store.Tx) error {
		w, err := c.where(tx, in)
		if err != nil {
			return err
		}
		space = w.Space
		if named, found := callOfThread(tx, w.Thread); in.Thread != "" && found && !named.Open() {
			return errors.New("the call of that thread has ended")
		}
		return nil
	})
	if err != nil {
		return calls.Call{}, err
	}
	here := slices.IndexFunc(all, func(call calls.Call) bool { return call.Space == space })
	mine := slices.IndexFunc(all, func(call calls.Call) bool { return now != nil && call.Space == now.Space })
	switch named := in != (api.Where{}); {
	case here >= 0 && (named || !c.Here.Space.IsZero()):
		return all[here], nil
	case named || len(all) == 0:
		return calls.Call{}, errors.New("no call is going on there; `teamroom call` starts one")
	case len(all) == 1:
		return all[0], nil
	case mine >= 0 && c.Command == api.EndCall.Name:
		return all[mine], nil
	}
	return calls.Call{}, errors.New("several calls are going on; give --space or --to")
}

// current returns the call that this machine is in, or nil.
func (c *call) current() *api.Call {
	scene, in := c.teams.Phone.Scene()
	if !in {
		return nil
	}
	row := &api.Call{
		Team: scene.Team, Place: api.Place{Space: scene.Space, Thread: scene.Thread}, Label: scene.Label, Since: scene.Since, Muted: scene.People[0].Muted,
		NoMicrophone: scene.People[0].NoMicrophone,
		Reading:      append([]string{}, scene.Reading...), Hands: []string{}, Problems: append([]string{}, scene.Problems...),
	}
	for _, p := range scene.People {
		row.People = append(row.People, api.InCall{Name: p.Name, Speaking: p.Speaking, Muted: p.Muted, Away: p.Away, Written: p.Written, State: p.State()})
	}
	for _, hand := range scene.Hands {
		row.Hands = append(row.Hands, hand.Agent+": "+hand.Why)
	}
	return row
}

func (c *call) devices() (rows []api.Device, err error) {
	config := c.teams.Settings.Config()
	for i, kind := range []device.Kind{device.Microphone, device.Speaker} {
		all, failed := device.List(kind)
		chosen, _ := device.Choose(all, []string{config.Microphone, config.Speaker}[i])
		for n, d := range all {
			rows = append(rows, api.Device{Kind: string(kind), Name: d.Name, Chosen: n == chosen})
		}
		err = cmp.Or(err, failed)
	}
	if len(rows) > 0 && err != nil {
		c.hint("Note: %v.", err)
		return rows, nil
	}
	return rows, err
}

func (s *sheet) deviceRows() error {
	s.Title = "Microphone and speaker"
	all, err := s.devices()
	for i, d := range all {
		if i == 0 || d.Kind != all[i-1].Kind {
			s.heading(text.Capital(d.Kind))
			s.row("The system's own", "", api.Do(api.Config.Name, "--", d.Kind, "default"))
		}
		s.row(d.Name, text.When(d.Chosen, "in use"), api.Do(api.Config.Name, "--", d.Kind, d.Name))
	}
	s.row("Test them", "", api.Do(api.TestDevices.Name))
	return err
}

func (s *sheet) inCall() error {
	if len(s.scene.People) == 0 {
		return calls.ErrNoCall
	}
	config, in := s.teams.Settings.Config(), "--thread="+s.scene.Thread.String()
	toggle := func(label, setting string, on bool) {
		s.setter(label, cmp.Or(text.When(on, "on"), "off"), api.Do(api.Config.Name, setting, cmp.Or(text.When(on, "off"), "on")))
	}
	s.Title = "The call in " + s.scene.Label
	s.setter(cmp.Or(text.When(s.scene.People[0].Muted, "Unmute"), "Mute"), "", api.Do(api.MuteCall.Name))
	s.row("Leave", "", api.Do(api.LeaveCall.Name))
	for _, hand := range s.scene.Hands[:min(1, len(s.scene.Hands))] {
		s.row("Go ahead, "+hand.Agent, hand.Why, api.Do(api.GoAhead.Name))
	}
	s.row("Notes and action items", "", api.Do(api.CallNotes.Name, in))
	s.row("The whole transcript", "", api.Do(api.Transcript.Name, in))
	s.row("Microphone and speaker", "", api.Show(api.DevicesSheet, ""))
	toggle("Write my words", "write_my_words", config.WriteWords)
	toggle("Read agents to me", "read_agents", config.ReadAgents)
	toggle("My agent may raise its hand", "raise_hands", config.RaiseHands)
	for _, p := range s.scene.People {
		s.setter("Hear "+p.Name+"'s agents", cmp.Or(text.When(p.Hushed, "off"), "on"), api.Do(api.Hush.Name, p.Name))
	}
	s.row("End it for everyone", "", api.Do(api.EndCall.Name, in))
	return nil
}

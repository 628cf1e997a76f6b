package handlers

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/sshd"
	"teamroom/internal/webhook"
	"teamroom/room"
	"teamroom/room/store"
)

// doorCommands keep the daemon's further ports: that for SSH, and that for webhooks.
func (s *Server) doorCommands() {
	do(s, api.SSHOn, sshOn)
	do(s, api.SSHOff, func(c *call, _ api.None) error { return c.told(c.teams.SSH.Turn(false), "The SSH port is shut.") })
	list(s, api.SSHList, func(c *call, _ api.None) (rows []api.PairedDevice, _ error) {
		for _, d := range c.teams.SSH.Devices() {
			rows = append(rows, api.PairedDevice{Name: d.Name, Since: d.Since, Code: d.Code})
		}
		c.hint("The SSH port is %s.", api.OnOff(c.teams.SSH.On()))
		return rows, nil
	})
	do(s, api.SSHApprove, func(c *call, in api.JoinInput) error {
		d, err := c.teams.SSH.Approve(in.Code)
		return c.told(err, d.Name+" is paired. Connect from it again.")
	})
	do(s, api.SSHRevoke, func(c *call, in api.NameInput) error {
		d, err := c.teams.SSH.Revoke(in.Name)
		return c.told(err, d.Name+" is shut out.")
	})
	one(s, api.HookMake, func(c *call, in api.HookInput) (api.Hook, error) {
		return c.renewHook(func(tx *store.Tx) (webhook.Hook, error) {
			space, err := c.space(tx, in.Space)
			name, taken := c.BotName(tx, in.Name)
			if _, there := webhook.Hooks.Get(tx, []byte(name)); there {
				taken = fmt.Errorf("the hook %s is there already; `teamroom hook rotate %[1]s` gives it a new address", name)
			} else if _, err := c.teams.Apps.Named(name); err == nil {
				taken = fmt.Errorf("%s is an app's name; choose another", name)
			}
			return webhook.Hook{Name: name, Space: space.ID, Wakes: in.Wakes}, cmp.Or(err, taken)
		})
	})
	one(s, api.HookRotate, func(c *call, in api.NameInput) (api.Hook, error) {
		return c.renewHook(func(tx *store.Tx) (webhook.Hook, error) { return hookNamed(tx, in.Name) })
	})
	list(s, api.HookList, func(c *call, _ api.None) ([]api.Hook, error) {
		return store.Read(c.Store, func(tx *store.Tx) (rows []api.Hook) {
			for _, h := range webhook.Hooks.All(tx) {
				rows = append(rows, hookRow(tx, h))
			}
			return rows
		})
	})
	do(s, api.HookRevoke, func(c *call, in api.NameInput) error {
		return cmp.Or(c.change(func(tx *store.Tx) (string, error) {
			h, err := hookNamed(tx, in.Name)
			webhook.Hooks.Delete(tx, []byte(h.Name))
			return "Revoked.", err
		}), c.teams.KeepHooks())
	})
	do(s, api.HookWakes, func(c *call, in api.WakesInput) error {
		if in.Value != "on" && in.Value != "off" {
			return api.UsageError("give on or off")
		}
		return c.change(func(tx *store.Tx) (string, error) {
			h, err := hookNamed(tx, in.Name)
			if h.Wakes = in.Value == "on"; err == nil {
				webhook.Hooks.Put(tx, []byte(h.Name), h)
			}
			return h.Name + cmp.Or(text.When(h.Wakes, " wakes an agent that it names, in a lent turn."), " wakes no agent."), err
		})
	})
}

func sshOn(c *call, _ api.None) error {
	reach := c.teams.Node.Look(c.ctx)
	if reach.Down != nil {
		return reach.Down
	}
	fingerprint, err := c.teams.SSH.Fingerprint()
	if err == nil {
		err = c.teams.SSH.Turn(true)
	}
	return c.told(err, fmt.Sprintf("From a device that is on Tailscale as %s: ssh -p %d %s\nThe host's key is %s. Each device is paired once, here.",
		reach.Self.Login, sshd.Port, reach.Self.Address.IP, fingerprint))
}

func hookNamed(tx *store.Tx, name string) (webhook.Hook, error) {
	h, found := webhook.Hooks.Get(tx, []byte(strings.ToLower(room.Bare(name))))
	if !found {
		return h, errors.New("you have no hook of that name; `teamroom hook list` shows them")
	}
	return h, nil
}

func hookRow(tx *store.Tx, h webhook.Hook) api.Hook {
	return api.Hook{Name: h.Name, Space: spaceName(tx.Rules(), h.Space, tx.Me().ID), Wakes: h.Wakes, Made: h.Made}
}

// renewHook gives a hook a new secret, once the port is open.
func (c *call) renewHook(find func(*store.Tx) (webhook.Hook, error)) (row api.Hook, err error) {
	var path string
	reach := c.teams.Node.Look(c.ctx)
	if err = c.teams.Hooks.Want(true); err == nil {
		err = c.Store.Update(func(tx *store.Tx) error {
			h, err := find(tx)
			if path = h.Renew(tx.Now()); err == nil {
				webhook.Hooks.Put(tx, []byte(h.Name), h)
				row = hookRow(tx, h)
			}
			return err
		})
	}
	if err != nil {
		_ = c.teams.KeepHooks() // it shuts a port that no hook needs
		return row, err
	}
	row.URL, row.Local = c.teams.Hooks.URLs(path)
	c.hint("It posts in %s as %s. The address is its secret, and is shown only now. %s", api.Label(row.Space), room.Speaker(c.Store.Me().Handle, row.Name),
		cmp.Or(text.When(reach.Down != nil, "This machine is on no tailnet, so it works only here."), "On this machine, 127.0.0.1 does as its host."))
	return row, nil
}

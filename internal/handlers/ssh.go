package handlers

import (
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/sshd"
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

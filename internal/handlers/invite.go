package handlers

import (
	"cmp"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	peers "teamroom/sync"
	"teamroom/sync/invite"
	"teamroom/sync/tailnet"
)

func makeInvite(c *call, in api.InviteInput) (api.Invitation, error) {
	whom, err := c.invitee(in)
	if err != nil {
		return api.Invitation{}, err
	}
	if c.Off() {
		return api.Invitation{}, c.Problem()
	}
	code, err := c.Mesh.Invite(c.ctx, whom)
	if err != nil {
		return api.Invitation{}, err
	}
	if in.Device {
		c.hint(`This code adds one machine of your own, within 24 hours.
1. There, install teamroom and log in to Tailscale as %s.
2. Keep this machine awake, and run there: teamroom join CODE`, c.Store.Me().Login)
	} else {
		c.hint(`This code admits one person, as %[1]s, within 24 hours.
1. %[1]s installs Tailscale and teamroom.
2. If %[1]s is not in your tailnet, share this machine with them at login.tailscale.com/admin/machines.
3. If your tailnet's policy limits traffic, allow the ports TCP %[2]d and UDP %[3]d between the team's machines.
4. Send the code privately, and keep this machine awake while %[1]s runs: teamroom join CODE`, whom.Handle, tailnet.Port, tailnet.Port+1)
	}
	if p, known := c.Store.Rules().PersonNamed(whom.Handle); known {
		c.hint("%s comes back as themselves from a machine that they had in the team. From any other, they are a new person with a numbered handle.", p.Handle)
	}
	// The newcomer should find this machine's agents there at once.
	return api.Invitation{Code: code.String()}, c.Agents.Roster.Check(c.ctx)
}

func (c *call) invitee(in api.InviteInput) (whom peers.Invitee, err error) {
	switch {
	case in.Device && in.Handle+in.Guest != "":
		return whom, api.UsageError("--device is for a machine of your own, and takes no HANDLE or --guest")
	case in.Device:
		return whom, nil
	case in.Handle == "":
		return whom, api.UsageError("missing HANDLE")
	}
	if whom.Handle, err = room.ParseHandle(in.Handle); err != nil || in.Guest == "" {
		return whom, err
	}
	var question error
	whom.Spaces, question, err = c.guestSpaces(c.Store.Rules(), in.Guest, rules.Person{Handle: whom.Handle})
	return whom, cmp.Or(err, question)
}

func (s *Server) join(c *call, in api.JoinInput) (api.Identity, error) {
	code, err := invite.Parse(in.Code)
	if err != nil {
		return api.Identity{}, err
	}
	s.joins.Add(1)
	defer s.joins.Add(-1)
	t, err := c.teams.Join(c.ctx, code)
	if err != nil {
		return api.Identity{}, err
	}
	if len(c.teams.All()) > 1 {
		c.hint("Your other teams are kept; `teamroom teams` lists them, and --team picks one.")
	}
	return identity(t), nil
}

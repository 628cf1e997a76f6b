package teams

import (
	"context"
	"time"

	"teamroom/calls/mesh"
	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/spaces"
	"teamroom/room/store"
	peers "teamroom/sync"
	"teamroom/sync/invite"
	"teamroom/sync/tailnet"
)

// leaveTimeout is how long `leave` waits for another machine to hear of it.
const leaveTimeout = 5 * time.Second

const stepsForMachine = `This code adds one machine of your own, within 24 hours.
1. There, install teamroom and log in to Tailscale as %s, in the same tailnet.
2. Keep this machine awake, and run there: teamroom join CODE`

const stepsForPerson = `This code admits one person, as %[1]s, within 24 hours.
1. %[1]s installs Tailscale and teamroom.
2. Invite %[1]s to the team's tailnet at %[4]s, and have them log in to it. Everyone then reaches everyone.
   Or share this machine with them at %[5]s. With three or more people, each pair then needs a share;
   a pair without one talks only in spaces with someone who reaches both, while that person is on.
   ` + "`teamroom doctor`" + ` names each share that is missing.
3. If your tailnet's policy limits traffic, allow the ports TCP %[2]d and UDP %[3]d between the team's machines.
4. Send the code privately, and keep this machine awake while %[1]s runs: teamroom join CODE`

func (d Deps) invite(req *serve.Request, in api.InviteInput) (api.Invitation, error) {
	invitee, err := d.invitee(req, in)
	if err != nil {
		return api.Invitation{}, err
	}
	if d.Team.Off() {
		return api.Invitation{}, d.Team.Problem()
	}
	code, err := d.Mesh.Invite(req.Context, invitee)
	if err != nil {
		return api.Invitation{}, err
	}

	if in.Device {
		req.Hintf(stepsForMachine, d.Team.Store.Me().Login)
	} else {
		req.Hintf(stepsForPerson, invitee.Handle, tailnet.PortOf(code.Address), mesh.Port, tailnet.UsersPage, tailnet.MachinesPage)
	}
	if code.Address.Port != 0 {
		req.Hintf("Port %d was taken here, so the code names port %d, and needs a teamroom newer than v0.1.0.", tailnet.Port, code.Address.Port)
	}
	if person, known := d.Team.Store.Rules().PersonNamed(invitee.Handle); known {
		req.Hintf("%s comes back as themselves from a machine that they had in the team. "+
			"From any other, they are a new person with a numbered handle.", person.Handle)
	}
	// The newcomer should find this machine's agents there at once.
	return api.Invitation{Code: code.String()}, d.PublishAgents(req.Context)
}

// invitee checks whom an invite is for. The zero Invitee is another machine of the owner's.
func (d Deps) invitee(req *serve.Request, in api.InviteInput) (peers.Invitee, error) {
	switch {
	case in.Device && (in.Handle != "" || in.Guest != ""):
		return peers.Invitee{}, api.UsageError("--device is for a machine of your own, and takes no HANDLE or --guest")
	case in.Device:
		return peers.Invitee{}, nil
	case in.Handle == "":
		return peers.Invitee{}, api.UsageError("missing HANDLE")
	}
	handle, err := room.ParseHandle(in.Handle)
	if err != nil || in.Guest == "" {
		return peers.Invitee{Handle: handle}, err
	}
	wanted, err := spaces.FindGuestSpaces(d.Team.Store.Rules(), d.Team.Store.Me().ID, in.Guest, rules.Person{Handle: handle})
	if err == nil && wanted.Question != "" {
		err = req.Confirm(wanted.Question)
	}
	return peers.Invitee{Handle: handle, Spaces: wanted.IDs}, err
}

func (d Deps) join(req *serve.Request, in api.JoinInput) (api.Identity, error) {
	code, err := invite.Parse(in.Code)
	if err != nil {
		return api.Identity{}, err
	}
	d.Joining.Add(1)
	defer d.Joining.Add(-1)
	team, err := d.Teams.Join(req.Context, code)
	if err != nil {
		return api.Identity{}, err
	}
	if len(d.Teams.All()) > 1 {
		req.Hint("Your other teams are kept; `teamroom teams` lists them, and --team picks one.")
	}
	return identity(team), nil
}

func (d Deps) leave(req *serve.Request, _ api.None) error {
	st := d.Team.Store
	err := req.Change(st, func(tx *store.Tx) (string, error) {
		name := tx.Rules().Name
		if err := people.Leave(tx, req.Key); err != nil {
			return "", err
		}
		hint := "You left " + name + ". What you said stays, and you can still read its history here."
		return hint, req.Confirmf("Leave %s, on all your machines? Your agents stop there, and it takes a new invite to come back.", name)
	})
	if err != nil {
		return err
	}

	ctx, cancel := context.WithTimeout(req.Context, leaveTimeout)
	defer cancel()
	err = st.Changed().Until(ctx, func() (bool, error) {
		untold, err := store.Read(st, peers.Leaving)
		return !untold, err
	})
	if err != nil {
		req.Hint("No teammate could be reached; they will be told once one can.")
	}
	return nil
}

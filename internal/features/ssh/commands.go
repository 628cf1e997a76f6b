package ssh

import (
	"context"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room"
	peers "teamroom/sync"
)

// Deps is what the feature uses.
type Deps struct {
	// Server is the machine's, for all its teams.
	Server *Server
	// Reach asks the tailnet how this machine stands on it.
	Reach func(context.Context) peers.Reach
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Do(r, api.SSHOn, d.turnOn)
	serve.Do(r, api.SSHOff, d.turnOff)
	serve.List(r, api.SSHList, d.list)
	serve.Do(r, api.SSHApprove, d.approve)
	serve.Do(r, api.SSHRevoke, d.revoke)

	r.Overview.Add("devices to pair", serve.Section(d.addCards))
	r.Glance.Add("devices to pair", func(glance *api.Glance) error {
		glance.Approvals += len(d.Server.pairing.waiting())
		return nil
	})
	r.QuickChecks.AddAt(70, "ssh", serve.Faults("reach", func(context.Context) []error { return []error{d.Server.openOrClose()} }))
}

func (d Deps) turnOn(req *serve.Request, _ api.None) error {
	reach := d.Reach(req.Context)
	if reach.Down != nil {
		return reach.Down
	}
	fingerprint, err := d.Server.fingerprint()
	if err != nil {
		return err
	}
	if err := d.Server.turn(true); err != nil {
		return err
	}
	req.Hintf("From a device that is on Tailscale as %s: ssh -p %d %s\nThe host's key is %s. Each device is paired once, here.",
		reach.Self.Login, Port, reach.Self.Address.IP, fingerprint)
	return nil
}

func (d Deps) turnOff(req *serve.Request, _ api.None) error {
	if err := d.Server.turn(false); err != nil {
		return err
	}
	req.Hint("The SSH port is closed.")
	return nil
}

func (d Deps) list(req *serve.Request, _ api.None) ([]api.PairedDevice, error) {
	var rows []api.PairedDevice
	for _, known := range d.Server.pairing.devices() {
		rows = append(rows, api.PairedDevice{Name: known.Name, Since: known.Since, Code: known.Code})
	}
	req.Hintf("The SSH port is %s.", api.OnOff(d.Server.pairing.isOn()))
	return rows, nil
}

func (d Deps) approve(req *serve.Request, in api.JoinInput) error {
	approved, err := d.Server.pairing.approve(in.Code)
	if err != nil {
		return err
	}
	req.Hint(approved.Name + " is paired. Connect from it again.")
	return nil
}

func (d Deps) revoke(req *serve.Request, in api.NameInput) error {
	revoked, err := d.Server.pairing.revoke(in.Name)
	if err != nil {
		return err
	}
	req.Hint(revoked.Name + " is shut out.")
	return nil
}

// addCards adds a card for each device that waits. A TUI that is itself served over SSH gets none, as it may pair nothing.
func (d Deps) addCards(req *serve.Request, overview *api.Overview) error {
	if req.Served {
		return nil
	}
	for _, waiting := range d.Server.pairing.waiting() {
		overview.Cards = append(overview.Cards, pairingCard(waiting))
	}
	return nil
}

func pairingCard(waiting device) room.Card {
	approve := api.SSHApprove.Action(api.JoinInput{Code: waiting.Code}).Labelled("Pair it")
	decline := api.SSHRevoke.Action(api.NameInput{Name: waiting.ID}).Labelled("Don't pair")
	decline.Declines = true
	return room.Card{
		ID:      "pair " + waiting.ID,
		Waiting: true,
		Title:   "Pair " + waiting.Name + "?",
		Body:    "Its code: " + waiting.Code,
		Note:    "Only if it shows this code. Whoever has that device can then read, write and approve as you.",
		Actions: []room.Action{approve, decline},
	}
}

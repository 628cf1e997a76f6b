// Package doctor runs every feature's checks of this machine, and has those of its way to the rest of the team.
// With --try it runs every feature's trials instead. Each finding that is not fine names the cause and the fix.
package doctor

import (
	"context"
	"fmt"
	"net/netip"

	"teamroom/internal/api"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	peers "teamroom/sync"
)

// Deps is what the feature uses.
type Deps struct {
	Team *serve.Team
	Node *peers.Node
	Mesh *peers.Mesh
	// Version is this daemon's.
	Version string
	// Env is the daemon's environment, and Home teamroom's folder.
	Env  proc.Env
	Home string
	// Secrets knows the keys of this machine.
	Secrets func() text.Secrets
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.Stream(r, api.Doctor, d.runChecks)
	r.Checks.AddAt(10, "connection", d.checkConnection)
	r.Checks.AddAt(11, "tailscale", d.checkTailscale)
	r.Checks.AddAt(20, "admins", d.checkAdmins)
	r.Status.AddAt(60, "shields", d.noteShields)
	r.Trials.AddAt(0, "this machine", serve.Trial{Limit: factsTime, Run: d.reportFacts})
	r.Trials.AddAt(1, "Tailscale", serve.Trial{Limit: factsTime, Run: d.tryTailscale})
	r.Trials.AddAt(20, "the clipboard", serve.Trial{Limit: clipboardTime, Run: d.tryClipboard})
}

// runChecks sends each finding as it comes, and fails if any is a fault.
func (d Deps) runChecks(req *serve.Request, in api.DoctorInput, give func(api.Finding)) error {
	if in.Try && req.Served {
		return serve.ErrAtMachine
	}
	faults := 0
	report := func(finding api.Finding) {
		if finding.Level == api.Fault {
			faults++
		}
		give(finding)
		_ = req.Flush() // the checks stop by their context if the client has gone
	}

	outdated := d.Team.Store.Rules().Outdated()
	switch {
	case in.Try:
		d.runTrials(req, report)
	case outdated != nil:
		report(api.Finding{Level: api.Fault, Check: "version", Text: outdated.Error()})
	default:
		for _, check := range d.Team.Registry.Checks.All() {
			check(req.Context, report)
		}
		for _, check := range d.Team.Registry.QuickChecks.All() {
			check(req.Context, report)
		}
	}
	if faults > 0 {
		return fmt.Errorf("%s failed", text.Count(faults, "check", "checks"))
	}
	return nil
}

func (d Deps) checkConnection(ctx context.Context, report func(api.Finding)) {
	_ = d.Mesh.Check(ctx) // the team's Problem tells of a failure
	reach := d.Node.Reach()
	if err := d.Team.Problem(); err != nil {
		report(api.Finding{Level: api.Fault, Check: "connection", Text: err.Error()})
	} else {
		where := fmt.Sprintf("on Tailscale as %s, listening at %s", reach.Self.Login, netip.AddrPortFrom(reach.Self.Address.IP, reach.Port))
		report(api.Finding{Level: api.Fine, Check: "connection", Text: where})
	}

	state := d.Team.Store.Rules()
	if reach.Down != nil || d.Team.Off() || !state.Active(d.Team.Store.Device()) {
		return
	}
	contacts := d.Mesh.Contacts(ctx)
	checkMachines(state, contacts, d.Mesh.Online(), d.whyUndialled(ctx), report)
	checkClocks(state, contacts, report)
	checkVersions(state, contacts, d.Version, report)
}

func (d Deps) checkAdmins(_ context.Context, report func(api.Finding)) {
	state := d.Team.Store.Rules()
	if state.Admins() == 1 && len(state.People()) > 1 {
		report(api.Finding{Level: api.Warning, Check: "team", Text: "it has only one admin, and can never have another " +
			"if their machines are lost; they can add one with `teamroom admin PERSON`"})
	}
}

package doctor

import (
	"context"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/serve"
	"teamroom/sync/tailnet"
)

// checkTailscale warns of what may keep others from dialling a machine that is on its tailnet.
func (d Deps) checkTailscale(ctx context.Context, report func(api.Finding)) {
	reach := d.Node.Reach()
	if reach.Problem() != nil {
		return
	}
	if d.Node.HasShieldsUp(ctx) {
		report(api.Finding{Level: api.Warning, Check: "connection", Text: tailnet.ErrShieldsUp.Error()})
	}
	if reach.Port != tailnet.Port {
		words := fmt.Sprintf("port %d was taken, so this machine listens on %d; a tailnet's policy must allow that too, "+
			"and teamroom v0.1.0 cannot dial it", tailnet.Port, reach.Port)
		report(api.Finding{Level: api.Warning, Check: "connection", Text: words})
	}
}

// whyUndialled says why nobody can dial this machine, if nobody can.
func (d Deps) whyUndialled(ctx context.Context) error {
	if deaf := d.Node.Reach().Deaf; deaf != nil {
		return deaf
	}
	if d.Node.HasShieldsUp(ctx) {
		return tailnet.ErrShieldsUp
	}
	return nil
}

// noteShields has `status` name the shields of a machine that reaches none of its team. One that dials out has no need to hear of them.
func (d Deps) noteShields(req *serve.Request, report *api.Report) error {
	isAlone := len(d.Team.Store.Rules().Devices()) > 1 && len(d.Mesh.Online()) <= 1
	if isAlone && !d.Team.Off() && d.Node.Reach().Problem() == nil && d.Node.HasShieldsUp(req.Context) {
		report.Problems = append(report.Problems, tailnet.ErrShieldsUp.Error())
	}
	return nil
}

// tryTailscale reports which Tailscale runs here and how, with no login, name or address.
func (d Deps) tryTailscale(ctx context.Context, _ api.Caller, report func(api.Finding)) {
	reach := d.Node.Look(ctx)
	build := d.Node.DescribeTailscale(ctx)
	if reach.Down != nil {
		report(api.Finding{Level: api.Warning, Check: "tailscale", Text: text.When(build != "", build+": ") + reach.Down.Error()})
		return
	}
	mode := "in userspace"
	if reach.Self.TUN {
		mode = "with a TUN device"
	}
	level, listening := api.Fine, fmt.Sprintf("teamroom listens on port %d", reach.Port)
	switch {
	case reach.Deaf != nil:
		level, listening = api.Fault, "teamroom cannot listen, and `teamroom doctor` says why"
	case d.Node.HasShieldsUp(ctx):
		level, listening = api.Warning, "its shields are up"
	}
	report(api.Finding{Level: level, Check: "tailscale", Text: text.When(build != "", build+", ") + mode + "; " + listening})
}

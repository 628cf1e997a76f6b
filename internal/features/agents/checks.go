package agents

import (
	"context"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/serve"
)

func (d Deps) registerChecks(r *serve.Registry) {
	r.QuickChecks.AddAt(10, "agents", serve.Faults("agents", func(context.Context) []error { return d.Machine.Drivers.Problems() }))
	r.QuickChecks.AddAt(20, "folders", serve.Faults("folders", d.Agents.Projects.LostFolders))
	r.Checks.AddAt(30, "agents", d.checkAgents)
}

// checkAgents looks for the owner's agents anew, and tries the sandbox if anything would use it.
func (d Deps) checkAgents(ctx context.Context, report func(api.Finding)) {
	drivers := d.Machine.Drivers
	drivers.Recheck(ctx)
	_ = d.Agents.Roster.Check(ctx) // a failure to save shows in any command that writes
	for _, name := range drivers.Working() {
		report(api.Finding{Level: api.Fine, Check: "agents", Text: name + " is signed in"})
	}
	missing := drivers.NotFound()
	if len(missing) > 0 {
		warning := "no agent was found (looked for " + strings.Join(missing, ", ") + "); install one, or put its folder on the PATH, " +
			"then run `teamroom daemon stop`. To only chat, run `teamroom config agents none`"
		report(api.Finding{Level: api.Warning, Check: "agents", Text: warning})
	}

	if len(drivers.Working()) == 0 && !d.HasModels() {
		return
	}
	if err := d.Machine.CheckSandbox(ctx); err != nil {
		report(api.Finding{Level: api.Warning, Check: "sandbox", Text: err.Error()})
		return
	}
	report(api.Finding{Level: api.Fine, Check: "sandbox", Text: "it starts"})
}

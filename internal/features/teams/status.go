package teams

import (
	"os"

	"teamroom/internal/api"
	"teamroom/internal/serve"
)

// status gathers what every feature has to report.
func (d Deps) status(req *serve.Request, in api.StatusInput) (api.Report, error) {
	report := api.Report{PID: os.Getpid(), Problems: []string{}}
	if in.Short {
		glance, err := d.glance()
		report.Identity = identity(d.Team)
		report.Short = &glance
		return report, err
	}

	_ = d.Mesh.Check(req.Context) // the team's Problem tells of a failure
	for _, fill := range d.Team.Registry.Status.All() {
		if err := fill(req, &report); err != nil {
			return report, err
		}
	}
	report.Identity = identity(d.Team)
	report.History = d.Mesh.Progress()
	for _, check := range d.Team.Registry.QuickChecks.All() {
		check(req.Context, func(finding api.Finding) { report.Problems = append(report.Problems, finding.Text) })
	}
	if problem := d.Team.Problem(); problem != nil {
		report.Problems = append(report.Problems, problem.Error())
	}
	return report, nil
}

func (d Deps) glance() (api.Glance, error) {
	glance := api.Glance{History: d.Mesh.Progress()}
	for _, team := range d.Teams.All() {
		for _, count := range team.Registry.TeamGlance.All() {
			if err := count(&glance); err != nil {
				return glance, err
			}
		}
	}
	for _, fill := range d.Team.Registry.Glance.All() {
		if err := fill(&glance); err != nil {
			return glance, err
		}
	}
	return glance, nil
}

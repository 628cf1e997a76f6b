package handlers

import (
	"context"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

func (s *Server) upkeepParts() {
	machine := s.teams
	s.doorCommands()
	s.appCommands()
	s.scriptCommands()

	s.Bots.AddAt(20, "an app", func(_ *store.Tx, name string) bool {
		_, err := machine.Apps.Named(name)
		return err == nil
	})
	s.AddSheet(api.AppsSheet, serve.OnChange, s.stored((*sheet).appRows))
	s.AddSheet(api.AppListSheet, serve.Never, s.slow((*sheet).appList))
	s.AddSheet(api.ScriptsSheet, serve.Never, s.slow((*sheet).scriptSheet))
	s.Menu(api.YouSheet).AddAt(50, "apps", serve.FixedRow("Apps", "", api.Show(api.AppsSheet, "")))
	s.Menu(api.YouSheet).AddAt(60, "scripts", serve.FixedRow("Scripts", "", api.Show(api.ScriptsSheet, "")))

	s.section(0, "snippets, extras and pairing", func(c *call, o *api.Overview) error {
		o.Extras = c.extras()
		if !c.Served {
			o.Cards = append(o.Cards, c.teams.SSH.Cards()...)
		}
		return nil
	})
	s.Glance.Add("devices to pair", func(g *api.Glance) error {
		g.Approvals += len(machine.SSH.Waiting())
		return nil
	})

	s.QuickChecks.AddAt(70, "ssh", serve.Faults("reach", func(context.Context) []error { return []error{machine.SSH.Keep()} }))
	s.QuickChecks.AddAt(100, "apps", func(_ context.Context, tell func(api.Finding)) {
		for _, app := range machine.Apps.All() {
			if !app.Off && machine.Apps.Altered(app.ID) {
				tell(api.Finding{Level: api.Warning, Check: "apps", Text: fmt.Sprintf("%s is stopped, as its files have changed; `teamroom app reload %[1]s` approves them", app.ID)})
			}
		}
	})
}

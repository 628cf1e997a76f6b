package handlers

import (
	"context"
	"fmt"

	"teamroom/internal/api"
	"teamroom/internal/serve"
	"teamroom/room/store"
)

func (s *Server) upkeepParts() {
	t, machine := s.team, s.teams
	s.careCommands()
	s.historyCommands()
	s.selfCommands()
	s.doorCommands()
	s.appCommands()
	s.scriptCommands()
	s.serviceCommands()
	do(s, api.Dismiss, dismiss)

	s.Guards.Add("damage", func(req *serve.Request, spec api.Spec) error {
		if err := t.KeyDamage(); err != nil && !worksWithoutKey(spec) {
			return err
		}
		s.call(req).warnIfRefilled(spec)
		return nil
	})
	s.Bots.AddAt(20, "an app", func(_ *store.Tx, name string) bool {
		_, err := machine.Apps.Named(name)
		return err == nil
	})
	s.AddSheet(api.SelfSheet, serve.OnChange, s.stored((*sheet).ownFiles))
	s.AddSheet(api.SnippetsSheet, serve.OnChange, s.stored((*sheet).snippetRows))
	s.AddSheet(api.AppsSheet, serve.OnChange, s.stored((*sheet).appRows))
	s.AddSheet(api.AppListSheet, serve.Never, s.slow((*sheet).appList))
	s.AddSheet(api.ScriptsSheet, serve.Never, s.slow((*sheet).scriptSheet))
	s.Menu(api.YouSheet).AddAt(40, "own files",
		serve.FixedRow("Your own files", "what your agents are told, snippets, routines", api.Show(api.SelfSheet, "")))
	s.Menu(api.YouSheet).AddAt(50, "apps", serve.FixedRow("Apps", "", api.Show(api.AppsSheet, "")))
	s.Menu(api.YouSheet).AddAt(60, "scripts", serve.FixedRow("Scripts", "", api.Show(api.ScriptsSheet, "")))

	s.section(0, "snippets, extras and pairing", func(c *call, o *api.Overview) error {
		o.Snippets, o.Extras = c.snippets(), c.extras()
		if !c.Served {
			o.Cards = append(o.Cards, c.teams.SSH.Cards()...)
		}
		return nil
	})
	s.Overview.AddAt(20, "advice", func(req *serve.Request) func(*api.Overview) error {
		c := s.call(req)
		// An error only means that the caller is in no repository to offer.
		repo, _ := c.teams.Git.Discover(c.ctx, c.Dir)
		_, passing := c.lastingProgram()
		offers := &offers{repo: repo.Dir, service: passing == nil && c.service().Possible() && !c.Served}
		return func(o *api.Overview) error {
			off, checkouts := c.teams.Machine.Drivers.Problems(), offers.checkouts(c)
			return c.Store.View(func(tx *store.Tx) error {
				o.Cards = append(o.Cards, c.advice(tx, offers, checkouts, o.Problem, off)...)
				return nil
			})
		}
	})
	s.Glance.Add("devices to pair", func(g *api.Glance) error {
		g.Approvals += len(machine.SSH.Waiting())
		return nil
	})
	s.complete(api.OfRoutine, func(c *call) (names []string) {
		for _, r := range c.teams.Self.Lists().Routines {
			names = append(names, r.Name)
		}
		return names
	})

	s.QuickChecks.AddAt(40, "your files", serve.Faults("your files", func(context.Context) []error { return machine.Self.Load() }))
	s.QuickChecks.AddAt(50, "key", serve.Faults("key", func(context.Context) []error { return []error{t.CheckKeyFile()} }))
	s.QuickChecks.AddAt(70, "ssh", serve.Faults("reach", func(context.Context) []error { return []error{machine.SSH.Keep()} }))
	s.QuickChecks.AddAt(100, "apps", func(_ context.Context, tell func(api.Finding)) {
		for _, app := range machine.Apps.All() {
			if !app.Off && machine.Apps.Altered(app.ID) {
				tell(api.Finding{Level: api.Warning, Check: "apps", Text: fmt.Sprintf("%s is stopped, as its files have changed; `teamroom app reload %[1]s` approves them", app.ID)})
			}
		}
	})
	s.QuickChecks.AddAt(110, "stores set aside", func(_ context.Context, tell func(api.Finding)) {
		for _, path := range t.SetAside() {
			tell(api.Finding{Level: api.Warning, Check: "store", Text: "a damaged store was set aside as " + path +
				"; what was readable is kept and teammates send the rest, but what only this machine had may need `teamroom restore`"})
		}
	})
}

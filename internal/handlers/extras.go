package handlers

import (
	"cmp"
	"fmt"
	"path"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/apps"
)

// extras lists what apps and scripts add to the TUI. None takes the name of one of teamroom's commands.
func (c *call) extras() (all []api.Extra) {
	for _, app := range c.teams.Apps.All() {
		for _, p := range app.Parts {
			name := app.ID + "/" + p.Name
			extra := api.Extra{Name: p.Name, Help: cmp.Or(p.Description, p.Title), Do: api.Do(api.AppRun.Name, "--", name, api.Asked)}
			switch p.Kind {
			case apps.List:
				extra.Do = api.Show(api.AppListSheet, name+" "+api.Asked)
			case apps.Action:
				extra.Help, extra.OnMessage, extra.Do = p.Title, true, api.Do(api.AppRun.Name, "--message", api.Asked, "--", name)
			}
			if p.Kind != apps.Tool && !app.Off {
				all = append(all, extra)
			}
		}
	}
	for _, s := range c.teams.Scripts.Known() {
		all = append(all, scriptExtra(s))
	}
	for i := range all {
		all[i].Name = slashName(all[i].Name)
		for n, plain := 2, all[i].Name; slices.ContainsFunc(all[:i], func(e api.Extra) bool { return e.Name == all[i].Name && e.OnMessage == all[i].OnMessage }); n++ {
			all[i].Name = fmt.Sprint(plain, "-", n)
		}
	}
	return all
}

// typedAs is the name in the field of an app's part or of a script.
func (c *call) typedAs(name string) string { return typedAmong(c.extras(), name) }

// typedAmong is typedAs for a caller that asks for many names.
func typedAmong(extras []api.Extra, name string) string {
	for _, e := range extras {
		if slices.Contains(e.Do.Args, name) || slices.Contains(e.Do.Args, name+" "+api.Asked) {
			return "/" + e.Name
		}
	}
	return "/" + slashName(path.Base(name))
}

func slashName(name string) string {
	if name = strings.ToLower(name); slices.ContainsFunc(api.All(), func(d api.Definition) bool {
		return d.Describe().Slash == name || d.Describe().Name == name || slices.Contains(d.Describe().Aliases, name)
	}) {
		return "my-" + name
	}
	return name
}

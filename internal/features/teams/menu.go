package teams

import (
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/keymap"
)

func (d Deps) registerMenu(r *serve.Registry) {
	r.AddSheet(api.TeamSheet, serve.OnChange, func(sheet *serve.Sheet) error {
		sheet.Title = d.Team.Store.Rules().Name
		return sheet.AddMenu(api.TeamSheet)
	})
	leave := serve.FixedRow("Leave the team", "", api.Leave.Action(api.None{}))

	r.Menu(api.TeamSheet).AddAt(100, "keys", serve.FixedRow("Keyboard shortcuts", "", api.Press(keymap.Keys)))
	r.Menu(api.TeamSheet).AddAt(110, "other teams", d.addOtherTeams)
	r.Menu(api.TeamSheet).AddAt(120, "leave", leave)
	r.Menu(api.YouSheet).AddAt(80, "quit", serve.FixedRow("Quit", "sync and agents keep running", api.Press(keymap.Quit)))
	r.Menu(api.YouSheet).AddAt(90, "leave", leave)
}

func (d Deps) addOtherTeams(sheet *serve.Sheet) error {
	if len(d.Teams.All()) > 1 {
		sheet.Row("Switch team", "", api.Press(keymap.Jump))
	}
	sheet.Row("Join another team", "", rows.JoinAction())
	if d.Team.Off() {
		sheet.Setter("Turn this team on", "", api.TeamOn.Action(api.SomeTeam{}))
	} else {
		sheet.Setter("Turn this team off", "on this machine", api.TeamOff.Action(api.SomeTeam{}))
	}
	return nil
}

package apps

import (
	"cmp"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
)

// extras lists what the apps that are on add to the TUI.
func (d Deps) extras() []serve.Extra {
	var extras []serve.Extra
	for _, app := range d.Host.all() {
		for _, part := range app.Parts {
			if part.Kind != Tool && !app.Off {
				extras = append(extras, serve.Extra{Key: app.fullName(part), Extra: extraOf(app, part)})
			}
		}
	}
	return extras
}

func extraOf(app App, part Part) api.Extra {
	name := api.NameInput{Name: app.fullName(part)}
	extra := api.Extra{Name: part.Name, Help: cmp.Or(part.Description, part.Title)}
	switch part.Kind {
	case List:
		extra.Do = api.Show(api.AppListSheet, name.Name+" "+api.Asked)
	case Action:
		extra.Help = part.Title
		extra.OnMessage = true
		extra.Do = api.AppRun.Action(api.AppRunInput{NameInput: name, Message: api.Asked})
	default:
		extra.Do = api.AppRun.Action(api.AppRunInput{NameInput: name, Text: api.Asked})
	}
	return extra
}

func (d Deps) appsSheet(sheet *serve.Sheet) error {
	sheet.Title = "Apps"
	extras := d.AllExtras()
	for _, app := range d.Host.all() {
		sheet.Heading(app.ID + " " + string(app.Version) + ": " + app.Description)
		name := api.NameInput{Name: app.ID}
		switch {
		case app.Off:
			sheet.Row("Turn on "+app.ID, "", api.AppReload.Action(name))
			continue
		case d.Host.isAltered(app):
			sheet.Row("Approve the changes to "+app.ID, "", api.AppReload.Action(name))
		default:
			addSlashCommands(sheet, app, extras)
			sheet.Row("Reload "+app.ID, "", api.AppReload.Action(name))
		}
		sheet.Setter("Turn off "+app.ID, "", api.AppDisable.Action(name))
	}
	sheet.NoteIfEmpty("There are none. /app install FOLDER adds one, and /app new FOLDER makes one.")
	return nil
}

func addSlashCommands(sheet *serve.Sheet, app App, extras serve.Extras) {
	for _, part := range app.Parts {
		if part.isSlashCommand() {
			typed := extras.TypedAs(app.fullName(part))
			sheet.Row(typed, part.Description, api.TypeText(typed+" "))
		}
	}
}

// listSheet shows an app's list. The sheet is of the list's name, and any text that was typed after that.
func (d Deps) listSheet(sheet *serve.Sheet) error {
	name, words, _ := strings.Cut(sheet.Of, " ")
	part, answered, err := d.runPart(sheet.Request, api.AppRunInput{NameInput: api.NameInput{Name: name}, Text: words})
	sheet.Title = cmp.Or(part.Title, name)
	if err != nil {
		return err
	}
	sheet.Note = rows.Snippet(answered.Text)
	for _, item := range answered.Items {
		row := api.SheetRow{Label: cmp.Or(rows.Snippet(item.Title), "·"), Value: rows.Snippet(item.Detail), Text: rows.Snippet(item.Text)}
		if strings.HasPrefix(item.Link, "http") || room.IsLink(item.Link) {
			row.Do = api.FollowLink(item.Link)
		} else if item.Fill != "" {
			row.Do = api.TypeText(text.Clean(item.Fill))
		}
		sheet.Rows = append(sheet.Rows, row)
	}
	sheet.NoteIfEmpty(cmp.Or(sheet.Note, "This list is empty."))
	return nil
}

// Package config has the command and the sheet that show and change the owner's settings, and gives a TUI those that
// it goes by. The files are read and written by package settings.
package config

import (
	"cmp"
	"context"
	"errors"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/settings"
	"teamroom/internal/serve"
)

// Deps is what the feature uses.
type Deps struct {
	Settings *settings.Settings
}

// Register adds the feature to a team.
func Register(r *serve.Registry, d Deps) {
	serve.List(r, api.Config, d.configure)
	r.AddSheet(api.SettingsSheet, serve.OnChange, d.sheet)
	r.Menu(api.YouSheet).AddAt(25, "settings", serve.FixedRow("Settings", "", api.Show(api.SettingsSheet, "")))
	r.Overview.Add("look", serve.Section(d.fillLook))
	r.Completers.Add(string(api.OfSetting), d.completeName)
	r.QuickChecks.AddAt(30, "settings", serve.Faults("settings", func(context.Context) []error { return d.Settings.Problems() }))
}

func (d Deps) all() []settings.Setting {
	config := d.Settings.Config()
	return config.Settings()
}

// configure changes a setting if it is given a value, and then lists that setting, or all.
func (d Deps) configure(req *serve.Request, in api.ConfigInput) ([]api.ConfigRow, error) {
	d.Settings.Reload()
	if err := d.change(req, in); err != nil {
		return nil, err
	}

	listed := d.all()
	if in.Name != "" {
		config := d.Settings.Config()
		setting, err := config.Setting(in.Name)
		if err != nil {
			return nil, err
		}
		listed = []settings.Setting{setting}
	}
	if err := errors.Join(d.Settings.Problems()...); err != nil && in.Value == "" {
		return nil, err
	}
	var rows []api.ConfigRow
	for _, setting := range listed {
		rows = append(rows, api.ConfigRow{Name: setting.Name, Value: setting.Value, Help: setting.Help})
	}
	return rows, nil
}

func (d Deps) change(req *serve.Request, in api.ConfigInput) error {
	switch {
	case req.Served && in.Value != "" && settings.Runs(in.Name):
		return serve.ErrAtMachine
	case in.Clear:
		return d.Settings.Set(in.Name)
	case in.Value != "":
		return d.Settings.Set(in.Name, in.Value)
	}
	return nil
}

func (d Deps) sheet(sheet *serve.Sheet) error {
	sheet.Title = "Settings"
	config := d.Settings.Config()
	for _, group := range settings.Groups() {
		sheet.Heading(group.Title)
		for _, entry := range group.Entries {
			setting, err := config.Setting(entry.Name)
			if err != nil {
				return err
			}
			sheet.Rows = append(sheet.Rows, settingRow(entry.Label, setting))
		}
	}
	file := api.SheetRow{Label: "Settings file", Value: settings.ConfigFile, Help: d.Settings.Path(settings.ConfigFile)}
	sheet.Rows = append(sheet.Rows, file)
	return nil
}

// settingRow ends its help with the setting's name, by which it can then be found here and in the file.
func settingRow(label string, setting settings.Setting) api.SheetRow {
	prompt := api.Prompt{Question: label, Of: api.Subject(strings.Join(setting.Choices, "|"))}
	if setting.Choices == nil && !setting.Secret {
		prompt.Given = setting.Value
	}
	return api.SheetRow{
		Label: label,
		Value: cmp.Or(setting.Value, "not set"),
		Help:  setting.Help + " (" + setting.Name + ")",
		Do:    prompt.For(api.Config.Action(api.ConfigInput{Name: setting.Name, Value: api.Asked})),
		Stay:  true,
	}
}

func (d Deps) fillLook(_ *serve.Request, overview *api.Overview) error {
	config := d.Settings.Config()
	overview.Look = api.Look{Theme: config.Theme, Glyphs: config.Glyphs, Mouse: config.Mouse, Keys: d.Settings.Keys()}
	for _, problem := range d.Settings.Problems() {
		overview.Look.Problems = append(overview.Look.Problems, problem.Error())
	}
	return nil
}

func (d Deps) completeName(*serve.Request, string) ([]string, error) {
	var names []string
	for _, setting := range d.all() {
		names = append(names, setting.Name)
	}
	return names, nil
}

// Package config has the command and the sheet that show and change the owner's settings, and gives a TUI those that
// it goes by. The files are read and written by package settings.
package config

import (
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
	r.Menu(api.YouSheet).AddAt(70, "settings", serve.FixedRow("Settings", "", api.Show(api.SettingsSheet, "")))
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
	sheet.Note = "They are kept in " + d.Settings.Path(settings.ConfigFile) + "."
	for _, setting := range d.all() {
		prompt := api.Prompt{Question: setting.Help, Of: api.Subject(strings.Join(setting.Choices, "|"))}
		if setting.Choices == nil && !setting.Secret {
			prompt.Given = setting.Value
		}
		sheet.Setter(setting.Name, setting.Value, prompt.For(api.Config.Action(api.ConfigInput{Name: setting.Name, Value: api.Asked})))
	}
	return nil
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

package config_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestASettingIsChangedFromItsSheetAndASecretOneIsNotShown(t *testing.T) {
	m := harness.New(t)
	m.Choose(m.Sheet(api.SettingsSheet, ""), "Theme", "night")
	if theme := m.Overview().Look.Theme; theme != "night" {
		t.Errorf("the theme is %s", theme)
	}
	m.Refuse("config theme purple", "is not one of")
	m.Expect("config theme --clear", "terminal")

	m.Run("config klipy_key made-up")
	for _, row := range m.Sheet(api.SettingsSheet, "").Rows {
		if row.Label == "KLIPY key for GIFs" && (row.Value != "(set)" || row.Do.Given != "") {
			t.Errorf("the row is %+v", row)
		}
	}
}

func TestEverySettingHasOneLabelledRowWhoseHelpNamesIt(t *testing.T) {
	m := harness.New(t)
	rows := m.Sheet(api.SettingsSheet, "").Rows
	if !rows[0].Heading {
		t.Errorf("it begins with %+v", rows[0])
	}
	for _, setting := range harness.List(m, api.Config, api.ConfigInput{}) {
		own := slices.DeleteFunc(slices.Clone(rows), func(row api.SheetRow) bool { return !strings.HasSuffix(row.Help, "("+setting.Name+")") })
		if len(own) != 1 || own[0].Label == setting.Name || own[0].Value == "" {
			t.Errorf("%s has the rows %+v", setting.Name, own)
		}
	}
}

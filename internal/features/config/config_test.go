package config_test

import (
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestASettingIsChangedFromItsSheetAndASecretOneIsNotShown(t *testing.T) {
	m := harness.New(t)
	m.Choose(m.Sheet(api.SettingsSheet, ""), "theme", "night")
	if theme := m.Overview().Look.Theme; theme != "night" {
		t.Errorf("the theme is %s", theme)
	}
	m.Refuse("config theme purple", "is not one of")
	m.Expect("config theme --clear", "terminal")

	m.Run("config klipy_key made-up")
	for _, row := range m.Sheet(api.SettingsSheet, "").Rows {
		if row.Label == "klipy_key" && (row.Value != "(set)" || row.Do.Given != "") {
			t.Errorf("the row is %+v", row)
		}
	}
}

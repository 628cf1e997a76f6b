package settings_test

import (
	"fmt"
	"os"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/base/settings"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
	"teamroom/keymap"
)

func load(t *testing.T) (s *settings.Settings, write func(name, text string)) {
	s = crew.Must(settings.Load(t.TempDir(), &wake.Signal{}))(t)
	return s, func(name, text string) {
		if err := os.WriteFile(s.Path(name), []byte(text), 0o600); err != nil {
			t.Fatal(err)
		}
		s.Reload()
	}
}

func TestABrokenFileIsNamedAndTheLastGoodOneStays(t *testing.T) {
	s, write := load(t)
	write(settings.ConfigFile, "\ufeff# mine\r\nTheme: Night\r\nmouse: no\r\nkeywords:\r\n  - no\r\n  - 1.10\r\n")
	write(settings.KeysFile, "jump: Ctrl-O\n/status lunch: [f5]\nsearch:\nsearch-here: []\n")
	for _, c := range [][3]string{
		{settings.ConfigFile, "\nthem: night", `line 2: there is no setting "them"`}, {settings.ConfigFile, "theme: pink", "not one of terminal"},
		{settings.ConfigFile, "theme:night", "a space after the colon"}, {settings.ConfigFile, "theme: [", "line 1"},
		{settings.ConfigFile, "turns_at_once: 0", "from 1 to 16"}, {settings.ConfigFile, "turns_at_once: 17", "from 1 to 16"},
		{settings.ConfigFile, "turns_at_once: 2.5", "not a whole number"},
		{settings.KeysFile, "jump: ctrl+g", "ctrl+g for jump clashes with search"}, {settings.KeysFile, "jump: ctrl+x", "clashes"},
		{settings.KeysFile, "jump: ctrl+a", "needed for editing in the message box"},
		{settings.KeysFile, "jmup: f2", `no action "jmup"`}, {settings.KeysFile, "jump: hyper+banana", "is no key"},
	} {
		write(c[0], c[1])
		if got := fmt.Sprint(s.Problems()); !strings.Contains(got, c[2]) {
			t.Errorf("%q: got %s, want %s", c[1], got, c[2])
		}
	}
	if c := s.Config(); c.Theme != "night" || c.Mouse || !slices.Equal(c.Keywords, []string{"no", "1.10"}) {
		t.Errorf("got %+v", c)
	}
	keys := crew.Must(keymap.Default().With(s.Keys()))(t)
	for key, want := range map[string]keymap.Action{"ctrl+o": keymap.Jump, "ctrl+k": "", "ctrl+g": keymap.SearchAll, "ctrl+f": "", "f5": "/status lunch"} {
		if got, _ := keys.Find(key, keymap.Anywhere); got != want {
			t.Errorf("%s does %q, want %q", key, got, want)
		}
	}
}

func TestSettingOneKeepsTheRest(t *testing.T) {
	s, write := load(t)
	write(settings.ConfigFile, "# mine\ntheme: night # easy on the eyes\nkeywords:\n  - a\n  - b\nmouse: off\n")
	for _, c := range [][2]string{{"theme", "paper"}, {"keywords", "#1"}, {"away-after", "5m"}} {
		if err := s.Set(c[0], c[1]); err != nil {
			t.Fatal(err)
		}
	}
	want := "# mine\ntheme: paper # easy on the eyes\nkeywords: \"#1\"\nmouse: off\naway_after: 5m\n"
	if got := string(crew.Must(os.ReadFile(s.Path(settings.ConfigFile)))(t)); got != want {
		t.Errorf("got\n%s", got)
	}
}

func TestEverySettingCanBeCleared(t *testing.T) {
	s, _ := load(t)
	for _, setting := range new(s.Config()).Settings() {
		if err := s.Set(setting.Name); err != nil {
			t.Errorf("%s: %v", setting.Name, err)
		}
	}
	if fresh, _ := load(t); fmt.Sprint(s.Config()) != fmt.Sprint(fresh.Config()) {
		t.Errorf("got %+v", s.Config())
	}
}

package text

import (
	"strings"
	"testing"
)

func TestSuggestNamesWhatIsNear(t *testing.T) {
	names := []string{"#general", "#weather", "#leather", "#eng", "#infrastructure", "#größe"}
	for typed, want := range map[string]string{
		"wether":   "#weather",
		"#WAETHER": "#weather",
		"leathe":   "#leather",
		"neg":      "#eng",
		"infra":    "#infrastructure",
		"gröse":    "#größe",
		"ops":      "",
		"e":        "",
		"":         "",

		strings.Repeat("weather", 100_000): "",
	} {
		ending := "; list them"
		if want != "" {
			ending = ". Did you mean " + want + "?"
		}
		if got := Suggest(typed, names, "list them"); got != ending {
			t.Errorf("for %.20q got %q, want %q", typed, got, ending)
		}
	}
}

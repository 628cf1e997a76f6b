package rows_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/rows"
)

func TestASearchHitShowsItsMatchWithoutMarkup(t *testing.T) {
	for typed, want := range map[string]string{
		"**Strong** `gusts` :tada:":                               "Strong gusts 🎉",
		"**The forecast for the whole of the coast** has _gusts_": "…le of the coast has gusts",
		strings.Repeat("A line.\n", 200) + "## On **gusts**":      "…On gusts",
		strings.Repeat("x", 2000) + " and `gusts`":                "…xxxxxxxxxxxxxx and gusts",
	} {
		at := strings.Index(typed, "gusts")
		row := rows.Listed(api.Message{Text: typed}, [][2]int{{at, at + len("gusts")}})
		if row.Text != want || len(row.Marks) != 1 || row.Text[row.Marks[0][0]:row.Marks[0][1]] != "gusts" {
			t.Errorf("got %q with %v, want %q", row.Text, row.Marks, want)
		}
	}
}

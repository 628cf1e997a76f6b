package talk_test

import (
	"reflect"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/harness"
)

func TestTheSearchSheetOffersACorrectedQuery(t *testing.T) {
	m := harness.New(t)
	m.Say("migrating the databases")
	sheet := harness.First(m, api.WatchSheet, api.SheetInput{Name: api.SearchSheet, Query: "in:#general databses"})
	want := []api.SheetRow{{Label: "Did you mean in:#general databases?", Do: api.Show(api.SearchSheet, "in:#general databases")}}
	if !reflect.DeepEqual(sheet.Rows, want) {
		t.Errorf("the sheet has %+v", sheet.Rows)
	}
	if sheet := m.Sheet(api.SearchSheet, "xylophone"); len(sheet.Rows) > 0 || sheet.Note != "No results." {
		t.Errorf("with nothing near, the sheet is %+v", sheet)
	}
}

func TestThreadTitlesAreFoundByPlainWords(t *testing.T) {
	m := harness.New(t)
	m.Run("say --thread " + m.Say("is rm -rf safe or not") + " no")
	for query, want := range map[string]int{"rm -rf": 1, "safe OR not": 1, "safe OR unknown": 0, `"is:safe`: 1} {
		if sheet := harness.First(m, api.WatchSheet, api.SheetInput{Name: api.TitlesSheet, Query: query}); len(sheet.Rows) != want {
			t.Errorf("%s gave %+v", query, sheet)
		}
	}
}

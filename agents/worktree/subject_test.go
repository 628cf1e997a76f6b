package worktree

import "testing"

func TestASubjectIsWrittenFromAChange(t *testing.T) {
	absent, present := entry{"000000", "0000000000000000000000000000000000000000"}, entry{"100644", "1"}
	added := func(path string) edit { return edit{path: path, old: absent, new: present} }
	changed := func(path string) edit { return edit{path: path, old: present, new: present} }
	removed := edit{path: "old.go", old: present, new: absent}
	many := []edit{added("tui/a/a.go"), changed("tui/a/b.go"), changed("tui/b/c.go"), changed("tui/d.go")}
	for _, c := range []struct {
		earlier []string
		edits   []edit
		want    string
	}{
		{nil, []edit{changed("card/card.go")}, "Update card.go"},
		{[]string{"Show wind", "fix: a typo"}, []edit{removed, changed("a.go"), added("b\n.go")}, "Add b .go, update a.go, remove old.go"},
		{[]string{"feat(card): show wind", "fix: a typo", "Begin"}, many, "chore: add 1 file, update 3 files in tui"},
		{[]string{"show wind"}, []edit{added("a.go"), added("b.go")}, "add a.go and b.go"},
	} {
		if got := inStyleOf(c.earlier, summarise(c.edits)); got != c.want {
			t.Errorf("got %q, want %q", got, c.want)
		}
	}
}

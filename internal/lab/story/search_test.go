package story_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
)

func TestSearchFromTheShellForgivesExcludesAndSuggests(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	const staging, nginx, forced = "deploying to staging", "deploy nginx and TestGustRounding", "git push --force, then rm -rf"
	for _, text := range []string{staging, nginx, forced} {
		rin.Run("say", text)
	}
	for query, want := range map[string][]string{
		"deployment": {nginx, staging}, "Rounding": {nginx}, "deploy -staging": {nginx}, "-nginx deploy": {staging},
		"deploy -hotfix -n 1": {nginx}, "-n1 deploy -in:general OR gust": {nginx}, "staging OR push": {forced, staging},
		"-- --force": {forced}, `"-rf"`: {forced}, "-deploy": {forced},
	} {
		var got []string
		for line := range strings.Lines(rin.Run(strings.Fields("search " + query)...)) {
			_, text, _ := strings.Cut(strings.TrimSpace(line), "rin: ")
			got = append(got, text)
		}
		if !slices.Equal(got, want) {
			t.Errorf("search %s found %q", query, got)
		}
	}
	if hits := story.Rows[api.Hit](rin, "search", "rounded", "-staging"); len(hits) != 1 || hits[0].Marks[0] != [2]int{25, 33} {
		t.Errorf("with --json it found %+v", hits)
	}
	if r := rin.Try("search", "deploy", "--jsno"); r.Code != 2 || !strings.Contains(r.Err, "Did you mean --json?") {
		t.Errorf("a mistyped flag gave %+v", r)
	}

	for query, hint := range map[string]string{
		"delpoy ngnix --json": "No results for delpoy ngnix. Did you mean deploy nginx?\n",
		"rm -rf":              "No results for rm -rf. Did you mean rm \"-rf\"?\n",
		"xylophone":           "",
	} {
		if r := rin.Try(strings.Fields("search " + query)...); r != (story.Result{Err: hint}) {
			t.Errorf("search %s gave %+v", query, r)
		}
	}
}

func TestSearchPrintsALineForEachHitOnATerminalAndWholeTextsToAPipe(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("say", "# Report\n"+strings.Repeat("A line of it.\n", 60)+"The **gusts** are `rounded`.\n"+strings.Repeat("More of it.\n", 60))

	screen := rin.Terminal(rin.Command("search", "gust"), 200, 24)
	screen.See("#general  rin: …The gusts are rounded. More of it.")
	screen.Exit()
	if shown := strings.TrimSpace(screen.Screen()); strings.Contains(shown, "\n") {
		t.Errorf("the terminal shows\n%s", shown)
	}
	if piped := rin.Run("search", "gust"); !strings.Contains(piped, "rin: # Report\n") || !strings.Contains(piped, "**gusts**") {
		t.Errorf("a pipe got\n%s", piped)
	}
}

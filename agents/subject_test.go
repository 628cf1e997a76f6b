package agents

import "testing"

func TestAnAnswerNamesItsCommit(t *testing.T) {
	const inCode = "Write this:\n```\nCommit: an example\n```"
	for answer, want := range map[string][2]string{
		"Done.\n\nCommit: Show gusts":                       {"Show gusts", "Done."},
		"Done.\n\n**Commit:** `fix: gusts`\nSuggestion: go": {"fix: gusts", "Done.\n\nSuggestion: go"},
		"Commit: One\nCommit: Two":                          {"Two", "Commit: One"},
		"The Commit: field is gone.":                        {"", "The Commit: field is gone."},
		inCode:                                              {"", inCode},
	} {
		if subject, rest := cutSubject(answer); subject != want[0] || rest != want[1] {
			t.Errorf("%q gives %q and %q, want %q", answer, subject, rest, want)
		}
	}
}

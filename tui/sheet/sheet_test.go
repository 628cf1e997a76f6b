package sheet_test

import (
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"teamroom/tui/sheet"
	"teamroom/tui/theme"
)

func allows(typed string) (allowed bool) {
	m := sheet.New(theme.Named(""), sheet.Sheet{Choices: []sheet.Choice{{Label: "Allow", Do: func() { allowed = true }}, {Label: "Deny"}}})
	for _, r := range typed {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if special, ok := map[rune]rune{'\n': tea.KeyEnter, '↓': tea.KeyDown}[r]; ok {
			key = tea.KeyPressMsg{Code: special}
		}
		if closed, chosen := m.Update(key); closed {
			if chosen != nil {
				chosen()
			}
			break
		}
	}
	return allowed
}

func TestOnlyADeliberateChoiceAllows(t *testing.T) {
	for typed, want := range map[string]bool{
		"1\n": true, "↓\n": true, "oops↓\n": true,
		"\n\n": false, "y\n": false, "1": false, "see step 1\n": false, "1 more thing\n": false, "+1\n": false, "21\n": false, " 1\n": false, "2\n": false,
	} {
		if allows(typed) != want {
			t.Errorf("typing %q: allowed is %v", typed, !want)
		}
	}
}

func TestANarrowTableBreaksBetweenWords(t *testing.T) {
	lines, _ := sheet.New(theme.Named("mono"), sheet.Sheet{Body: "  theo  theo@example.com  member  offline", Prose: true}).View(40, 10)
	if got := strings.Join(lines, "\n"); !strings.Contains(got, "   theo  theo@example.com  member") || !strings.Contains(got, "offline") {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyASkimmableCardIsAllowedUnread(t *testing.T) {
	for _, skimmable := range []bool{true, false} {
		m := sheet.New(theme.Named("mono"), sheet.Sheet{
			Card: "7c01", Body: strings.Repeat("a line\n", 100), Note: "The risk.", Skimmable: skimmable, Choices: []sheet.Choice{{Label: "Allow"}},
		})
		lines, _ := m.View(45, 20)
		m.Update(tea.KeyPressMsg{Code: '1', Text: "1"})
		closed, _ := m.Update(tea.KeyPressMsg{Code: tea.KeyEnter})
		if closed != skimmable || strings.Contains(strings.Join(lines, "\n"), "The risk.") != skimmable || len(lines) > 20 {
			t.Errorf("skimmable is %v, closed is %v, and it showed\n%s", skimmable, closed, strings.Join(lines, "\n"))
		}
	}
}

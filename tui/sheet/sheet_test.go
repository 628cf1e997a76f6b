package sheet_test

import (
	"fmt"
	"regexp"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"

	"teamroom/tui/sheet"
	"teamroom/tui/theme"
)

func allows(typed string) (allowed bool) {
	choices := []sheet.Choice{{Label: "Allow", Do: func() { allowed = true }}, {Label: "Deny"}}
	m := sheet.New(new(theme.Named("")), sheet.Sheet{Choices: choices})
	typeOn(m, typed)
	return allowed
}

// typeOn types until the sheet closes, and does what was chosen.
func typeOn(m *sheet.Model, typed string) {
	for _, r := range typed {
		key := tea.KeyPressMsg{Code: r, Text: string(r)}
		if special, ok := map[rune]rune{'\n': tea.KeyEnter, '↓': tea.KeyDown}[r]; ok {
			key = tea.KeyPressMsg{Code: special}
		}
		if closed, chosen := m.Update(key); closed {
			if chosen != nil {
				chosen()
			}
			return
		}
	}
}

func TestSeveralChoicesAreChecked(t *testing.T) {
	for typed, want := range map[string]string{
		"31\n": "[0 2]", "1, 3\n": "[0 2]", "131\n": "[2]", "↓ ↓ \n": "[0 1]", "↓\n": "only the first",
		"1↓↓↓↓\n": "none of them", "\n": "", "13": "",
	} {
		var got string
		typeOn(sheet.New(new(theme.Named("")), sheet.Sheet{
			Choices: []sheet.Choice{
				{Checkbox: true, Do: func() { got = "only the first" }}, {Checkbox: true}, {Checkbox: true}, {Do: func() { got = "none of them" }},
			},
			DoChecked: func(indexes []int) { got = fmt.Sprint(indexes) },
		}), typed)
		if got != want {
			t.Errorf("typing %q chose %q, want %q", typed, got, want)
		}
	}
}

func TestOneOfTenChoicesIsPickedByItsNumber(t *testing.T) {
	chosen := false
	choices := make([]sheet.Choice, 10)
	choices[1].Do = func() { chosen = true }
	typeOn(sheet.New(new(theme.Named("")), sheet.Sheet{Choices: choices}), "2\n")
	if !chosen {
		t.Error("the second was not chosen")
	}
}

func TestOnlyADeliberateChoiceAllows(t *testing.T) {
	for typed, want := range map[string]bool{
		"1\n": true, "↓\n": true, "oops↓\n": true, "/allow\n\n": true, "oops\n/Allow\n\n": true,
		"/allow\n": false, "allow\n\n": false, "/a\n\n": false, "see /allow\n\n": false, "/allow it\n\n": false, "1/close\n": false,
		"\n\n": false, "y\n": false, "1": false, "see step 1\n": false, "1 more thing\n": false, "+1\n": false, "21\n": false, " 1\n": false, "2\n": false,
	} {
		if allows(typed) != want {
			t.Errorf("typing %q: allowed is %v", typed, !want)
		}
	}
}

func TestANarrowTableBreaksBetweenWords(t *testing.T) {
	lines, _ := sheet.New(new(theme.Named("mono")), sheet.Sheet{Body: "  theo  theo@example.com  member  offline", Prose: true}).View(40, 10)
	if got := strings.Join(lines, "\n"); !strings.Contains(got, "   theo  theo@example.com  member") || !strings.Contains(got, "offline") {
		t.Errorf("got\n%s", got)
	}
}

func TestOnlyASkimmableCardIsAllowedUnread(t *testing.T) {
	for _, skimmable := range []bool{true, false} {
		m := sheet.New(new(theme.Named("mono")), sheet.Sheet{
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

func TestAPhoneIsToldOfAWayOutThatItHas(t *testing.T) {
	choices := []sheet.Choice{{Label: "Allow", Do: t.Fail}, {Label: "Deny", Do: t.Fail}}
	for _, content := range []sheet.Sheet{
		{Body: strings.Repeat("a line\n", 30)},
		{Body: strings.Repeat("a line\n", 30), Choices: choices},
		{Choices: []sheet.Choice{{Checkbox: true}}, DoChecked: func([]int) { t.Fail() }},
	} {
		for _, typed := range []string{"", "1", "some words", "some words\n"} {
			m := sheet.New(new(theme.Named("mono")), content)
			m.View(45, 18)
			typeOn(m, typed)
			lines, _ := m.View(45, 18)
			shown := strings.Join(lines, "\n")
			if !strings.Contains(shown, "/close") || regexp.MustCompile(`esc|pgup|↑↓`).MatchString(shown) {
				t.Errorf("after %q it shows\n%s", typed, shown)
			}
			typeOn(m, "/close")
			if closed, chosen := m.Update(tea.KeyPressMsg{Code: tea.KeyEnter}); !closed || chosen != nil {
				t.Errorf("after %q, /close did not just close\n%s", typed, shown)
			}
		}
	}
}

func TestAQuestionThatIsTooLongForTheBorderIsShownWhole(t *testing.T) {
	const question = "Land the branch of the weather card on main, in your checkout?"
	lines, _ := sheet.New(new(theme.Named("mono")), sheet.Sheet{Title: question, Asks: true}).View(45, 18)
	if shown := strings.Join(lines, "\n"); !strings.Contains(shown, "Land the branch") || !strings.Contains(shown, "checkout?") {
		t.Errorf("it shows\n%s", shown)
	}
}

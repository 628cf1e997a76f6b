package picker_test

import (
	"slices"
	"strings"
	"testing"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/keymap"
	"teamroom/tui/picker"
	"teamroom/tui/theme"
)

func open(rows ...picker.Row) *picker.Model {
	m := picker.New(new(theme.Named("mono")), keymap.Default(), "Title", "", "")
	m.Source = func(query string) []picker.Row { return picker.Filter(rows, query, false) }
	m.Refresh()
	return m
}

func view(m *picker.Model, width int) []string {
	lines, _ := m.View(width, 20)
	return strings.Split(ansi.Strip(strings.Join(lines, "\n")), "\n")
}

func typeOn(m *picker.Model, typed string) {
	for _, r := range typed {
		m.Update(tea.KeyPressMsg{Code: r, Text: string(r)})
	}
}

func TestNamesRankAboveDescriptions(t *testing.T) {
	rows := []picker.Row{{Label: "/pause", Detail: "Mute all"}, {Label: "/unmute"}, {Label: "/call mute"}, {Label: "/muted"}, {Label: "/mute"}}
	var got []string
	for _, row := range picker.Filter(rows, "mute", false) {
		got = append(got, row.Label)
	}
	if want := []string{"/mute", "/muted", "/call mute", "/unmute", "/pause"}; !slices.Equal(got, want) {
		t.Errorf("the order is %q", got)
	}
}

func TestDetailsLineUpBesideTheirLabelsInABoxThatStaysStill(t *testing.T) {
	m := open(picker.Row{Label: "Topic", Detail: strings.Repeat("x", 50)}, picker.Row{Label: "Slow mode", Detail: "off"})
	before := view(m, 84)
	shown := strings.Join(before, "\n")
	if !strings.Contains(shown, "Topic      xxx") || !strings.Contains(shown, "Slow mode  off") || ansi.StringWidth(before[0]) != 67 {
		t.Errorf("it shows\n%s", shown)
	}
	typeOn(m, "slow")
	if after := view(m, 84); after[0] != before[0] {
		t.Errorf("its top edge became\n%s", after[0])
	}
}

func TestOnlyTheHelpOfTheRowUnderTheCursorShows(t *testing.T) {
	m := open(picker.Row{Label: "Theme", Help: "The colours"}, picker.Row{Label: "Mouse", Help: "The wheel", Current: true})
	m.GoToCurrent()
	shown := strings.Join(view(m, 45), "\n")
	if !strings.Contains(shown, "› Mouse  ✓ current") || !strings.Contains(shown, "The wheel") || strings.Contains(shown, "The colours") {
		t.Errorf("it shows\n%s", shown)
	}
}

func TestSlashCloseLeavesWhateverTheRowsAre(t *testing.T) {
	for name, prepare := range map[string]func(*picker.Model){
		"any text is an answer":  func(m *picker.Model) { m.Source = func(string) []picker.Row { return []picker.Row{{Do: t.Fail}} } },
		"no row is picked":       func(m *picker.Model) { m.Source = func(string) []picker.Row { return []picker.Row{{NeedsPick: true}} } },
		"the rows will not come": func(m *picker.Model) { m.Waiting = true },
	} {
		m := open()
		prepare(m)
		typeOn(m, "some words/close")
		if closed, chosen := m.Update(tea.KeyPressMsg{Code: tea.KeyEnter}); !closed || chosen != nil {
			t.Errorf("%s: closed is %v, and something was chosen is %v", name, closed, chosen != nil)
		}
	}
}

func TestRowsOfOneLabelAreToldApartByTheirHeadings(t *testing.T) {
	rows := []picker.Row{
		{Label: "Members may", Heading: true}, {Label: "Post", Detail: "on"},
		{Label: "Guests may", Heading: true}, {Label: "Post", Detail: "off"},
	}
	if got := picker.Filter(rows, "guests may po", false); len(got) != 1 || got[0].Detail != "off" {
		t.Errorf("it finds %+v", got)
	}
}

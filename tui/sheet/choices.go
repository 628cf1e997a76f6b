package sheet

import (
	"fmt"
	"slices"
	"strconv"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/text"
	"teamroom/tui/render"
)

// Choice is something that a sheet offers.
type Choice struct {
	// Detail follows Label, as far as there is room.
	Label, Detail string
	// Declines marks a choice of a card that may be made before all of it is read.
	Declines bool
	// Checkbox lets it be chosen together with others, for Sheet.DoChecked.
	Checkbox bool
	Do       func()
}

// numberOf returns the number of the choice that a key names, or 0.
func (m *Model) numberOf(key string) int {
	number, err := strconv.Atoi(key)
	if err != nil || number > len(m.Choices) {
		return 0
	}
	return number
}

func (m *Model) hasCheckboxes() bool {
	return slices.ContainsFunc(m.Choices, func(choice Choice) bool { return choice.Checkbox })
}

// isCheckbox reports whether there is a choice with a number, and it has a checkbox.
func (m *Model) isCheckbox(number int) bool { return number > 0 && m.Choices[number-1].Checkbox }

// pressOnCheckbox has a number, or Space on the picked choice, turn a checkbox. It reports whether it has taken the key.
func (m *Model) pressOnCheckbox(key string) bool {
	number := m.numberOf(key)
	switch {
	case m.isCheckbox(number):
		m.toggle(number - 1)
		// With nothing picked, the space of "1, 3" turns nothing.
		m.picked = 0
	case key == "space" && m.isCheckbox(m.picked):
		m.toggle(m.picked - 1)
	default:
		return false
	}
	return true
}

func (m *Model) toggle(index int) {
	at, isChecked := slices.BinarySearch(m.checked, index)
	if isChecked {
		m.checked = slices.Delete(m.checked, at, at+1)
	} else {
		m.checked = slices.Insert(m.checked, at, index)
	}
}

// enterSendsChecked reports whether any checkbox is checked, and no choice of another kind is picked.
func (m *Model) enterSendsChecked() bool {
	return len(m.checked) > 0 && (m.picked == 0 || m.isCheckbox(m.picked))
}

// Click turns the checkbox on a line, or picks its choice, or confirms that if it was picked.
// With some checked, a click on the line under the choices sends them.
func (m *Model) Click(y int) (closed bool, chosen func()) {
	enter := tea.KeyPressMsg{Code: tea.KeyEnter}
	number := y - m.first + 1
	switch {
	case number == len(m.Choices)+1 && m.enterSendsChecked():
		return m.Update(enter)
	case number < 1 || number > len(m.Choices):
	case m.isCheckbox(number):
		m.toggle(number - 1)
		m.picked = 0
	case number == m.picked:
		return m.Update(enter)
	default:
		m.picked = number
	}
	return false, nil
}

// choiceLines returns a line for each choice, and then the picked one's detail if its line has cut that.
func (m *Model) choiceLines(width int) []string {
	const maxDetailLines = 3
	var lines, wholeDetail []string
	for i, choice := range m.Choices {
		label := text.Line(choice.Label)
		if choice.Checkbox && slices.Contains(m.checked, i) {
			label = "[x] " + label
		} else if choice.Checkbox {
			label = "[ ] " + label
		}
		detail := text.When(choice.Detail != "", "  "+text.Line(choice.Detail))
		if i+1 != m.picked {
			lines = append(lines, m.theme.Accent.Paint(fmt.Sprint(" ", i+1))+" "+label+m.theme.Dim.Paint(detail))
			continue
		}
		line := fmt.Sprint("›", i+1, " ", label, detail)
		lines = append(lines, m.theme.Chosen.Paint(render.Fit(line, width)))
		if ansi.StringWidth(line) > width {
			wholeDetail = render.Wrap(choice.Detail, width)
		}
	}
	return append(lines, wholeDetail[:min(len(wholeDetail), maxDetailLines)]...)
}

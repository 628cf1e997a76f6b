package sheet

import (
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/tui/popup"
)

// wheelLines is how far one step of the wheel scrolls.
const wheelLines = 3

// Update takes a key. Once closed, it returns what was chosen, if anything.
func (m *Model) Update(msg tea.Msg) (closed bool, chosen func()) {
	if wheel, ok := msg.(tea.MouseWheelMsg); ok && wheel.Button == tea.MouseWheelUp {
		m.top -= wheelLines
	} else if ok {
		m.top += wheelLines
	}
	key, ok := msg.(tea.KeyPressMsg)
	if !ok {
		return false, nil
	}
	name := key.String()
	switch {
	case name == "enter":
		return m.enter()
	case name == "esc" || name == "ctrl+c" || name == "q" && len(m.Choices) == 0:
		return true, nil
	case key.Text == "":
		m.typed = ""
	default:
		m.typed += key.Text
	}
	if !m.pressOnCheckbox(name) && !m.scroll(name) {
		m.pick(name)
	}
	return false, nil
}

func (m *Model) enter() (closed bool, chosen func()) {
	typed := m.typed
	m.typed = ""
	named := m.numberNamed(typed)
	switch {
	case popup.Closes(typed) || strings.HasSuffix(typed, "q"):
		return true, nil
	case m.isCheckbox(named):
		m.toggle(named - 1)
	case named > 0:
		m.picked = named
	case m.enterSendsChecked():
		return true, func() { m.DoChecked(m.checked) }
	case len(m.Choices) == 0 && m.below <= 0:
		return true, nil
	case m.picked > 0 && !m.mustReadOn():
		return true, m.Choices[m.picked-1].Do
	default:
		m.top += m.page()
	}
	return false, nil
}

// numberNamed returns the number of the first choice that a line names, or 0. The line must be a slash
// and the start of the choice's label, with at least all of its first word.
func (m *Model) numberNamed(line string) int {
	name, slashed := strings.CutPrefix(strings.ToLower(strings.TrimSpace(line)), "/")
	if !slashed || name == "" {
		return 0
	}
	return 1 + slices.IndexFunc(m.Choices, func(choice Choice) bool {
		return strings.HasPrefix(strings.ToLower(choice.Label), name) && len(name) >= len(firstWord(choice.Label))
	})
}

func firstWord(label string) string {
	word, _, _ := strings.Cut(strings.ToLower(label), " ")
	return strings.TrimRight(word, ",.:…")
}

func (m *Model) page() int { return max(1, m.visible-1) }

// scroll does what a key that scrolls does, and reports whether it is one. With choices, only paging keys are.
func (m *Model) scroll(key string) bool {
	switch {
	case key == "pgdown" || key == "space" && m.below > 0:
		m.top += m.page()
		m.picked = 0
	case key == "pgup":
		m.top -= m.page()
	case len(m.Choices) > 0:
		return false
	case key == "down" || key == "j":
		m.top++
	case key == "up" || key == "k":
		m.top--
	case key == "home" || key == "g":
		m.top = 0
	case key == "end" || key == "G":
		m.top = m.end
	case m.Diff && (key == "n" || key == "p"):
		m.toFile(key == "n")
	}
	return true
}

// pick moves to the choice that an arrow or a number means. Any other key lets go of the choice.
func (m *Model) pick(key string) {
	count := len(m.Choices)
	switch {
	case key == "down":
		m.picked, m.typing = m.picked%count+1, false
	case key == "up":
		m.picked, m.typing = (max(m.picked, 1)+count-2)%count+1, false
	case m.numberOf(key) > 0 && !m.typing:
		m.picked, m.typing = m.numberOf(key), true
	default:
		m.picked, m.typing = 0, true
	}
}

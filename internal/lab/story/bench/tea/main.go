// Tea is the floor for a key's echo: a Bubble Tea program that only shows what is typed.
package main

import (
	"log"

	tea "charm.land/bubbletea/v2"
)

type typed string

func (typed) Init() tea.Cmd { return nil }

func (t typed) Update(msg tea.Msg) (tea.Model, tea.Cmd) {
	if key, ok := msg.(tea.KeyPressMsg); ok && key.Text == "" {
		t = ""
	} else if ok {
		t += typed(key.Text)
	}
	return t, nil
}

func (t typed) View() tea.View {
	v := tea.NewView("ready\n" + string(t))
	v.AltScreen = true
	return v
}

func main() {
	if _, err := tea.NewProgram(typed(""), tea.WithFPS(120)).Run(); err != nil {
		log.Fatal(err)
	}
}

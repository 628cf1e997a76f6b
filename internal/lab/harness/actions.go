package harness

import (
	"context"
	"errors"
	"fmt"
	"net"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/room"
)

// Overview returns what a TUI would be sent now, and checks the actions of its cards and extras.
func (m *Machine) Overview() api.Overview {
	m.t.Helper()
	overview := First(m, api.WatchOverview, api.OverviewInput{})
	for _, card := range overview.Cards {
		for _, action := range card.Actions {
			m.check(fmt.Sprintf("%q of the card %q", action.Label, card.Title), action)
		}
	}
	for _, extra := range overview.Extras {
		m.check("/"+extra.Name, extra.Do)
	}
	return overview
}

// Card returns the one card whose title holds a text.
func (m *Machine) Card(title string) room.Card {
	m.t.Helper()
	cards := m.Overview().Cards
	matching := slices.DeleteFunc(slices.Clone(cards), func(card room.Card) bool { return !strings.Contains(card.Title, title) })
	if len(matching) != 1 {
		m.t.Fatalf("%d cards have %q in their title: %+v", len(matching), title, cards)
	}
	return matching[0]
}

// Sheet returns a sheet as it is now, and checks the actions of its rows.
func (m *Machine) Sheet(name api.SheetName, of string) api.Sheet {
	m.t.Helper()
	sheet := First(m, api.WatchSheet, api.SheetInput{Name: name, Of: of, Query: of})
	for _, row := range sheet.Rows {
		m.check(fmt.Sprintf("%q of the sheet %s", row.Label, name), row.Do)
	}
	return sheet
}

// Labels returns those of a sheet's rows, parted by " | ".
func Labels(sheet api.Sheet) string {
	var labels []string
	for _, row := range sheet.Rows {
		labels = append(labels, row.Label)
	}
	return strings.Join(labels, " | ")
}

// Choose runs the command of the row with a label, with an answer if it asks for one, and says yes to any question.
func (m *Machine) Choose(sheet api.Sheet, label, answer string) {
	m.t.Helper()
	at := slices.IndexFunc(sheet.Rows, func(row api.SheetRow) bool { return row.Label == label })
	if at < 0 {
		m.t.Fatalf("the sheet has no row %q: %s", label, Labels(sheet))
	}
	m.Act(sheet.Rows[at].Do, answer)
}

// Act runs the command of an action, with an answer if it asks for one, and says yes to any question.
func (m *Machine) Act(action room.Action, answer string) {
	m.t.Helper()
	client := m.Client
	client.Yes = true
	if err := runAction(m.t.Context(), client, action, answer); err != nil {
		m.t.Fatalf("%s %q: %v", action.Command, action.Args, err)
	}
}

func runAction(ctx context.Context, client api.Client, action room.Action, answer string) error {
	command := api.Find(action.Command)
	if command == nil {
		return errors.New("there is no such command")
	}
	args := action.Args
	if action.Ask != "" || slices.Contains(args, api.Asked) {
		args = api.WithAnswer(args, answer)
	}
	return api.Bind(command).RunArgs(ctx, client, args, func(api.Row) error { return nil })
}

func (m *Machine) check(what string, action room.Action) {
	m.t.Helper()
	if err := m.CheckAction(action); err != nil {
		m.t.Errorf("the action %s is %s %q: %v", what, action.Command, action.Args, err)
	}
}

// CheckAction says why a TUI could not carry out an action, if it could not. It carries out nothing.
func (m *Machine) CheckAction(action room.Action) error {
	effect, err := api.EffectOf(action)
	if err != nil {
		return err
	}
	switch effect := effect.(type) {
	case api.SheetEffect:
		if !m.Teams.Current().Registry().HasSheet(effect.Name) {
			return errors.New("there is no such sheet")
		}
	case api.RunEffect:
		// A client dials only once it has read the arguments.
		wouldRun := errors.New("the command would run")
		client := api.Client{Dial: func(context.Context, bool) (net.Conn, error) { return nil, wouldRun }}
		if err := runAction(m.t.Context(), client, action, "1"); !errors.Is(err, wouldRun) {
			return err
		}
	}
	return nil
}

// WalkSheets reads each sheet that can be reached from one, and so checks all their actions. It returns their names.
func (m *Machine) WalkSheets(name api.SheetName, of string) map[api.SheetName]bool {
	m.t.Helper()
	names := map[api.SheetName]bool{}
	queue := []api.SheetEffect{{Name: name, Of: of}}
	for next := 0; next < len(queue); next++ {
		current := queue[next]
		names[current.Name] = true
		rows := m.Sheet(current.Name, current.Of).Rows
		if current.Name == api.FolderSheet {
			continue // it leads to every folder of the machine
		}
		for _, row := range rows {
			effect, _ := api.EffectOf(row.Do) // Sheet has reported any error
			if shown, isSheet := effect.(api.SheetEffect); isSheet && !slices.Contains(queue, shown) {
				queue = append(queue, shown)
			}
		}
	}
	return names
}

package sidebar

import (
	"fmt"
	"maps"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/theme"
)

// numberedRows is how many rows a digit opens.
const numberedRows = 9

// list is the rows of the sidebar, and its cursor.
type list struct {
	theme       theme.Theme
	overview    api.Overview
	open        api.Place
	arrangement api.Arrangement

	// rows is every row of every section. shown is what is not folded away: first the top rows, and then each heading with its rows.
	rows, shown []entry
	// cursor is the key of a row. While the list has the focus, no row changes its place or is folded away by itself.
	cursor  string
	focused bool

	view viewport
}

// Set fills the list from an overview.
func (l *list) Set(th theme.Theme, overview api.Overview, open api.Place) {
	isOtherTeam := overview.Team.ID != l.overview.Team.ID
	if open != l.open {
		l.view.reveal = true
	}
	l.theme, l.overview, l.open = th, overview, open
	if isOtherTeam {
		// From here on the list is ahead of the daemon, whose overview may not have the newest choice yet.
		l.Arrange(overview.Arrangement)
		return
	}
	rows := sortIntoSections(th, overview, open, l.arrangement.Order)
	var staying []entry
	if l.focused {
		keepPlaces(rows, l.rows)
		staying = l.shown
	}
	l.rows = rows
	l.show(staying)
}

// Arrange lays the list out anew.
func (l *list) Arrange(arrangement api.Arrangement) {
	l.arrangement = arrangement
	l.rows = sortIntoSections(l.theme, l.overview, l.open, arrangement.Order)
	l.show(nil)
}

// SetFocus says whether the list has the keys. When it loses them, its rows go where they belong by now.
func (l *list) SetFocus(focused bool) {
	if focused != l.focused {
		l.focused = focused
		l.Arrange(l.arrangement)
	}
}

// Fold folds a row's section, or opens it.
func (l *list) Fold(e entry) {
	if e.section == "" {
		return
	}
	// The map is not changed in place, as the last one may still be on its way to the daemon.
	folded := map[string]bool{}
	maps.Copy(folded, l.arrangement.Folded)
	folded[string(e.section)] = !l.isFolded(e.section)
	l.arrangement.Folded = folded
	l.cursor = l.heading(e.section).key
	l.show(slices.DeleteFunc(slices.Clone(l.shown), func(other entry) bool { return other.section == e.section }))
}

func (l *list) isFolded(s section) bool {
	if folded, chosen := l.arrangement.Folded[string(s)]; chosen {
		return folded
	}
	return s.beginsFolded()
}

func (l *list) isOpen(e entry) bool {
	return !e.place.Space.IsZero() && (e.place == l.open || e.place == api.Place{Space: l.open.Space})
}

// show works out which rows are shown, and numbers them. Those that are staying are shown whatever has become of them.
func (l *list) show(staying []entry) {
	stays := map[string]bool{}
	for _, e := range staying {
		stays[e.key] = true
	}
	cursorAt := l.indexOf(l.cursor)
	l.shown = l.topRows()
	numbered := 0
	for _, e := range l.rows {
		isTuckedAway := l.isFolded(e.section) || l.arrangement.UnreadOnly
		isShown := !isTuckedAway || e.needsYou() || l.isOpen(e) || stays[e.key]
		if l.shown[len(l.shown)-1].section != e.section && (isShown || !l.arrangement.UnreadOnly) {
			l.shown = append(l.shown, l.heading(e.section))
		}
		if !isShown {
			continue
		}
		if numbered < numberedRows {
			numbered++
			e.number = fmt.Sprint(numbered)
		}
		l.shown = append(l.shown, e)
	}
	if cursorAt >= 0 && l.indexOf(l.cursor) < 0 {
		l.cursor = l.shown[min(cursorAt, len(l.shown)-1)].key
	}
	l.view.lines = nil
}

// topRows returns those that are in no section, and do not scroll.
func (l *list) topRows() []entry {
	o, dim := l.overview, l.theme.Dim
	teamSheet := api.Show(api.TeamSheet, "")
	top := []entry{
		{key: teamKey, name: text.Line(o.Team.Name) + " ▾", do: teamSheet, about: teamSheet},
		{key: "for you", name: "For you", unread: o.ForYou, do: api.Press(keymap.Activity), mark: "◆", markStyle: dim},
		{key: "work", name: "Work", unread: o.Work, do: api.Press(keymap.Board), mark: "⚒", markStyle: dim},
	}
	if l.arrangement.UnreadOnly {
		showAll := api.Press(keymap.UnreadOnly)
		top = append(top, entry{key: "unread only", name: "Unread only", do: showAll, mark: "✕", markStyle: dim, muted: true})
	}
	return top
}

// teamKey is the key of the first row.
const teamKey = "team"

func (l *list) heading(s section) entry {
	e := entry{key: "section " + string(s), section: s, isHeading: true, name: string(s), mark: "▾", markStyle: l.theme.Dim}
	e.about = api.Press(keymap.SortList)
	if l.isFolded(s) {
		e.mark = "▸"
	}
	if s == agents {
		e.aside = agentsSummary(l.overview.Agents)
	}
	return e
}

// indexOf returns where the row with a key is among those shown, or -1.
func (l *list) indexOf(key string) int {
	return slices.IndexFunc(l.shown, func(e entry) bool { return e.key == key })
}

// Numbered returns the row with a digit.
func (l *list) Numbered(digit string) (entry, bool) {
	i := slices.IndexFunc(l.shown, func(e entry) bool { return e.number == digit })
	if i < 0 || digit == "" {
		return entry{}, false
	}
	return l.shown[i], true
}

// Point puts the cursor on the open conversation.
func (l *list) Point() {
	for _, e := range l.shown {
		if l.isOpen(e) {
			l.cursor = e.key
		}
	}
	l.Move(0)
}

// Chosen returns the row under the cursor.
func (l *list) Chosen() entry { return l.shown[max(0, l.indexOf(l.cursor))] }

// Move moves the cursor.
func (l *list) Move(by int) {
	to := max(0, min(len(l.shown)-1, l.indexOf(l.cursor)+by))
	l.cursor = l.shown[to].key
	l.view.lines = nil
	l.view.byHand = false
}

// Beside returns the nearest conversation in a direction, going round the ends.
func (l *list) Beside(by int, unreadOnly bool) (api.Place, bool) {
	n := len(l.shown)
	at := slices.IndexFunc(l.shown, func(e entry) bool { return e.place == l.open })
	if at < 0 {
		at = slices.IndexFunc(l.shown, l.isOpen)
	}
	for step := 1; step <= n; step++ {
		e := l.shown[(at+by*step+2*n)%n]
		if !e.place.Space.IsZero() && (e.hasNews() || !unreadOnly) {
			return e.place, true
		}
	}
	return api.Place{}, false
}

// Unread counts what is unread and not muted.
func (l *list) Unread() (n int) {
	for _, e := range l.rows {
		if !e.muted {
			n += e.unread - e.broadcasts
		}
	}
	return n
}

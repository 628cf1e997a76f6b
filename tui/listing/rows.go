package listing

import (
	"cmp"
	"fmt"
	"slices"

	"teamroom/internal/api"
)

// row is a sheet's row, with what tells it from the others.
type row struct {
	api.SheetRow
	key string
}

// target returns where the row leads, if that is a conversation.
func (r row) target() (api.GoEffect, bool) {
	effect, _ := api.EffectOf(r.Do) // an action that cannot be read says so when it is run
	target, goes := effect.(api.GoEffect)
	return target, goes
}

// rowList is a pane's rows and its cursor.
type rowList struct {
	all []row
	// at is the index of the chosen row.
	at int
	// lingering is the key of a row that is listed only because it is chosen.
	lingering string
}

func keyed(sheetRows []api.SheetRow) []row {
	rows := make([]row, len(sheetRows))
	heading := ""
	for i, sheetRow := range sheetRows {
		name := cmp.Or(sheetRow.Key, fmt.Sprint(sheetRow.Do.Command, sheetRow.Do.Args))
		if sheetRow.Heading {
			heading = sheetRow.Label
		}
		rows[i] = row{SheetRow: sheetRow, key: heading + "\n" + name}
	}
	return rows
}

// update takes the sheet's rows. Those that were listed keep their order, so that none is skipped or met twice on the
// way down, and a new one goes after the row that the sheet has before it. A chosen row that has been read stays.
func (l *rowList) update(sheetRows []api.SheetRow) {
	chosen, _ := l.chosen()
	incoming := keyed(sheetRows)
	unplaced := map[string]row{}
	for _, r := range incoming {
		unplaced[r.key] = r
	}

	var merged []row
	wasLingering := l.lingering
	l.lingering = ""
	for _, old := range l.all {
		if old.key == chosen.key {
			// Should the row have gone, the cursor is on the next.
			l.at = len(merged)
		}
		current, stays := unplaced[old.key]
		_, isConversation := old.target()
		switch {
		case stays:
			merged = append(merged, current)
			delete(unplaced, old.key)
		case old.key == chosen.key && isConversation && (old.Fresh || old.key == wasLingering):
			read := api.SheetRow{Label: old.Label, Do: old.Do}
			merged = append(merged, row{SheetRow: read, key: old.key})
			l.lingering = old.key
		}
	}
	l.all = merged
	l.insert(incoming, unplaced)
	if !l.choose(chosen.key) {
		l.settle()
	}
}

// insert adds those of the sheet's rows that are new, each after the one before it.
func (l *rowList) insert(incoming []row, isNew map[string]row) {
	for i, r := range incoming {
		if _, lacking := isNew[r.key]; !lacking {
			continue
		}
		position := 0
		if i > 0 {
			position = l.indexOf(incoming[i-1].key) + 1
		}
		l.all = slices.Insert(l.all, position, r)
	}
}

func (l *rowList) indexOf(key string) int {
	return slices.IndexFunc(l.all, func(r row) bool { return r.key == key })
}

// settle moves the cursor to the nearest row that can be chosen.
func (l *rowList) settle() {
	l.at = max(0, min(l.at, len(l.all)-1))
	if _, found := l.chosen(); !found && !l.step(1) {
		l.step(-1)
	}
}

func (l *rowList) chosen() (row, bool) {
	if l.at >= len(l.all) || l.all[l.at].Heading {
		return row{}, false
	}
	return l.all[l.at], true
}

// choose moves the cursor to a row, and reports whether that is listed.
func (l *rowList) choose(key string) bool {
	index := l.indexOf(key)
	if index < 0 {
		return false
	}
	l.at = index
	if key != l.lingering {
		l.dropLingering()
	}
	return true
}

// dropLingering removes the row that was kept for the cursor's sake.
func (l *rowList) dropLingering() {
	index := l.indexOf(l.lingering)
	l.lingering = ""
	if index < 0 {
		return
	}
	l.all = slices.Delete(l.all, index, index+1)
	if index < l.at {
		l.at--
	}
	l.settle()
}

// step moves the cursor to the row after it, or with -1 the row before, and reports whether there is one.
func (l *rowList) step(direction int) bool {
	for i := l.at + direction; i >= 0 && i < len(l.all); i += direction {
		if !l.all[i].Heading {
			return l.choose(l.all[i].key)
		}
	}
	return false
}

// toFresh moves the cursor to the first unread row from an index on, and from the top after that. It reports whether there is one.
func (l *rowList) toFresh(from int) bool {
	for offset := range len(l.all) {
		if r := l.all[(from+offset)%len(l.all)]; r.Fresh {
			return l.choose(r.key)
		}
	}
	return false
}

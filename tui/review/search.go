package review

import (
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"

	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
)

// maxQuery is how many bytes a search may have.
const maxQuery = 200

// search is what is sought in the code. It ignores case unless it has a capital.
type search struct {
	query    string
	pattern  *regexp.Regexp
	isTyping bool
}

func (p *pane) beginSearch() {
	p.setQuery("")
	p.search.isTyping = true
}

func (p *pane) setQuery(query string) {
	p.search.query = text.Head(query, maxQuery)
	p.search.pattern = nil
	if p.search.query != "" {
		p.search.pattern = regexp.MustCompile(text.When(query == strings.ToLower(query), "(?i)") + regexp.QuoteMeta(p.search.query))
	}
	p.drawn = nil
}

func (p *pane) updateSearch(msg tea.Msg) {
	if pasted, isPaste := msg.(tea.PasteMsg); isPaste {
		p.setQuery(p.search.query + text.Line(pasted.Content))
	}
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return
	}
	letters := []rune(p.search.query)
	switch key.String() {
	case "enter":
		p.search.isTyping = false
		p.findMatch(1)
	case "esc", "ctrl+c":
		p.search.isTyping = false
		p.setQuery("")
	case "backspace":
		p.setQuery(string(letters[:max(0, len(letters)-1)]))
	default:
		p.setQuery(p.search.query + key.Text)
	}
}

func (s search) matches(line diff.Line) bool { return s.pattern.MatchString(line.Text) }

// isIn reports whether a row has a match. That of a folded file stands for all of its lines.
func (s search) isIn(r row, isSplit bool) bool {
	switch r.kind {
	case codeRow:
		return s.matches(r.code()) || isSplit && r.partner != noLine && s.matches(r.hunk.Lines[r.partner])
	case fileRow:
		hasMatch := func(hunk diff.Hunk) bool { return slices.ContainsFunc(hunk.Lines, s.matches) }
		return r.file.isFolded && slices.ContainsFunc(r.file.Hunks, hasMatch)
	default:
		return false
	}
}

// findMatch goes to the next match in a direction, round the end if need be, and unfolds its file.
func (p *pane) findMatch(direction int) {
	if p.search.pattern == nil || len(p.rows) == 0 {
		return
	}
	isMatch := func(r row) bool { return p.search.isIn(r, p.isSplit) }
	found := p.at
	if p.rows[p.at].kind != fileRow || !isMatch(p.rows[p.at]) {
		found = p.rows.next(p.at, direction, isMatch)
	}
	if found == noRow && direction > 0 {
		found = p.rows.next(-1, 1, isMatch)
	} else if found == noRow {
		found = p.rows.next(len(p.rows), -1, isMatch)
	}
	if found == noRow {
		p.Notice.Show("No line has “" + p.search.query + "”.")
		return
	}
	p.jumpTo(found)
	if p.rows[found].kind == fileRow {
		p.toggleFold()
		p.jumpTo(p.rows.next(p.at, 1, isMatch))
	}
}

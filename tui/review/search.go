package review

import (
	"regexp"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
)

// maxQuery is how many bytes a search may have.
const maxQuery = 200

// search is what is sought in the code. It ignores case unless it has a capital.
type search struct {
	query    string
	pattern  *regexp.Regexp
	isTyping bool
	// redraw is called when the query has changed.
	redraw func()
}

func (s *search) begin() {
	s.setQuery("")
	s.isTyping = true
}

func (s *search) setQuery(query string) {
	s.query = text.Head(query, maxQuery)
	s.pattern = nil
	if s.query != "" {
		s.pattern = regexp.MustCompile(text.When(query == strings.ToLower(query), "(?i)") + regexp.QuoteMeta(s.query))
	}
	s.redraw()
}

// update takes what is typed, and reports whether that was Enter.
func (s *search) update(msg tea.Msg) (isEntered bool) {
	if pasted, isPaste := msg.(tea.PasteMsg); isPaste {
		s.setQuery(s.query + text.Line(pasted.Content))
	}
	key, isKey := msg.(tea.KeyPressMsg)
	if !isKey {
		return false
	}
	letters := []rune(s.query)
	switch key.String() {
	case "enter":
		s.isTyping = false
		return true
	case "esc", "ctrl+c":
		s.isTyping = false
		s.setQuery("")
	case "backspace":
		s.setQuery(string(letters[:max(0, len(letters)-1)]))
	default:
		s.setQuery(s.query + key.Text)
	}
	return false
}

func (s *search) view(width int) ([]string, *tea.Cursor) {
	typed := " /" + clipStart(text.Clean(s.query), width-3)
	return []string{render.Fit(typed, width)}, tea.NewCursor(ansi.StringWidth(typed), 0)
}

func (s *search) matches(line diff.Line) bool { return s.pattern.MatchString(line.Text) }

// isIn reports whether a row has a match. That of a folded file stands for all of its lines.
func (s *search) isIn(r row, isSplit bool) bool {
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
	if p.search.pattern == nil || len(p.viewport.rows) == 0 {
		return
	}
	isMatch := func(r row) bool { return p.search.isIn(r, p.viewport.isSplit) }
	found := p.viewport.at
	if p.viewport.rows[p.viewport.at].kind != fileRow || !isMatch(p.viewport.rows[p.viewport.at]) {
		found = p.viewport.rows.next(p.viewport.at, direction, isMatch)
	}
	if found == noRow && direction > 0 {
		found = p.viewport.rows.next(-1, 1, isMatch)
	} else if found == noRow {
		found = p.viewport.rows.next(len(p.viewport.rows), -1, isMatch)
	}
	if found == noRow {
		p.Notice.Show("No matches for “" + p.search.query + "”.")
		return
	}
	p.viewport.jumpTo(found)
	if p.viewport.rows[found].kind == fileRow {
		p.toggleFold()
		p.viewport.jumpToNext(1, isMatch)
	}
}

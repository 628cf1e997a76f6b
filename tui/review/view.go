package review

import (
	"fmt"
	"path"
	"slices"
	"strings"

	tea "charm.land/bubbletea/v2"
	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
)

const (
	headingLines = 2
	// From listedWidth columns on the files are listed beside the diff, and from splitWidth on that can be side by side.
	listedWidth, splitWidth = 100, 100
	// Side by side, the list needs splitListedWidth.
	splitListedWidth = 150
	maxListWidth     = 34
	// maxCommentWidth keeps a comment's lines short enough to read.
	maxCommentWidth = 100
)

// View implements overlay.Overlay.
func (p *pane) View(width, height int) ([]string, *tea.Cursor) {
	if !p.isLoaded {
		return render.Block([]string{p.State.Theme.Dim.Paint(" Loading the diff…")}, width, height), nil
	}
	foot, cursor := p.foot(width)
	listWidth := p.listWidth(width)
	p.resize(width-listWidth, max(1, height-headingLines-len(foot)), p.splitsAt(width))
	body := p.body()
	if listWidth > 0 {
		for i, listed := range p.files.drawList(p.State.Theme, p.viewport.current(), listWidth-1, p.viewport.height) {
			body[i] = listed + p.State.Theme.Dim.Paint("│") + body[i]
		}
	}
	if cursor != nil {
		cursor.Y += headingLines + len(body)
	}
	return slices.Concat(p.heading(width), body, foot), cursor
}

// splitsAt reports whether the diff is side by side in a pane of some width.
func (p *pane) splitsAt(width int) bool { return p.wantsSplit && width >= splitWidth }

func (p *pane) resize(width, height int, isSplit bool) {
	p.viewport.resize(width, height)
	if isSplit != p.viewport.isSplit {
		p.viewport.isSplit = isSplit
		p.layOut()
	}
}

// listWidth is that of the list of files with its rule, or 0 if there is no room for it.
func (p *pane) listWidth(width int) int {
	if width < listedWidth || p.wantsSplit && width < splitListedWidth || len(p.files.all) == 0 {
		return 0
	}
	return min(maxListWidth, width/4)
}

func (p *pane) heading(width int) []string {
	styles := p.State.Theme
	viewed := p.files.countViewed()
	title := " " + styles.Strong.Paint(text.Line(p.page.Title))
	scope := styles.Accent.Paint(text.Line(p.page.Scope.Label) + " ▾")
	progress := fmt.Sprintf("%d of %s viewed ", viewed, text.Count(len(p.files.all), "file", "files"))
	if p.listWidth(width) == 0 && width < twoNumbersWidth {
		title = render.Spread(title, styles.Dim.Paint(fmt.Sprintf("%d/%d viewed ", viewed, len(p.files.all))), width)
		return []string{title, render.Spread(" "+scope, p.standing(width-ansi.StringWidth(scope)-2), width)}
	}
	title += styles.Dim.Paint(" · ") + scope
	return []string{render.Spread(title, styles.Dim.Paint(progress), width), render.Fit(" "+p.standing(width), width)}
}

// standing says how the work stands, or which file the cursor is in where there is little room.
func (p *pane) standing(width int) string {
	styles := p.State.Theme
	work := p.page.Work
	switch {
	case p.hasMovedOn():
		return styles.Waiting.Paint(text.Clip("Newer changes: press "+p.State.Keys.Hint(keymap.ReviewReload), width-1)) + " "
	case width < twoNumbersWidth && p.viewport.current() != nil:
		return styles.Dim.Paint(text.Clip(path.Base(p.viewport.current().Path()), width-1)) + " "
	}
	parts := []string{work.Label(p.State.Overview.Team.You), work.Changes(), work.Reviews()}
	parts = slices.DeleteFunc(parts, func(s string) bool { return s == "" })
	return styles.Dim.Paint(text.Clip(strings.Join(parts, " · "), width-1)) + " "
}

// body draws the rows in sight, or says that there are none.
func (p *pane) body() []string {
	styles := p.State.Theme
	if len(p.viewport.rows) > 0 {
		return p.viewport.view(styles.Accent.Paint("▌"))
	}
	words := "No changes to show. Press " + p.State.Keys.Hint(keymap.ReviewScope) + " to choose the whole branch or another turn."
	return render.Block(render.Painted(styles.Dim, render.Wrap(" "+words, p.viewport.width)), p.viewport.width, p.viewport.height)
}

// drawRow returns a row's lines, each exactly as wide as given.
func (p *pane) drawRow(r row, width int) []string {
	var lines []string
	switch r.kind {
	case fileRow:
		lines = p.files.drawHeading(p.State.Theme, r.file, width)
	case hunkRow:
		lines = []string{p.State.Theme.Dim.Paint(hunkRule(r.hunk.Heading, width))}
	case codeRow:
		lines = p.code.draw(r, width, p.viewport.isSplit)
	case commentRow:
		lines = p.drawComment(r, width)
	}
	return render.Block(lines, width, len(lines))
}

// hunkRule is the line above a hunk, with the function that it is in.
func hunkRule(heading string, width int) string {
	const lead = "┄┄┄┄"
	rule := lead
	if heading != "" {
		rule += " " + text.Clip(heading, width-2*ansi.StringWidth(lead)) + " "
	}
	return rule + strings.Repeat("┄", max(0, width-ansi.StringWidth(rule)))
}

// clipStart fits a path to a width by leaving out its start.
func clipStart(name string, width int) string {
	over := ansi.StringWidth(name) - width
	if over <= 0 {
		return name
	}
	return ansi.TruncateLeft(name, over+1, "…")
}

func (p *pane) drawComment(r row, width int) []string {
	styles := p.State.Theme
	comment := r.comment
	indent := strings.Repeat(" ", width/16)
	width = min(width-len(indent), maxCommentWidth)
	title := text.Line(comment.Author)
	if r.isAdrift && comment.Path != "" {
		title += " on " + comment.Place()
	} else if comment.To > comment.From {
		title += fmt.Sprintf(" on lines %d-%d", comment.From, comment.To)
	}
	state := text.When(comment.Status() != string(api.CommentOpen), " · "+strings.TrimPrefix(comment.Status(), "open, "))
	if comment.State == api.CommentResolved {
		return []string{indent + styles.Dim.Paint(text.Clip("✓ "+title+state+" · "+comment.Text, width))}
	}
	border := styles.Dim
	if comment.State == api.CommentOpen {
		border = styles.Waiting
	}
	title = text.Clip(title, width-ansi.StringWidth(state)-render.BoxMargin)
	lines := render.Box(border, styles.Strong.Paint(title)+styles.Dim.Paint(state), render.Wrap(comment.Text, width-render.BoxMargin), width)
	for i := range lines {
		lines[i] = indent + lines[i]
	}
	return lines
}

// foot is the box for a comment, the search that is being typed, or the keys.
func (p *pane) foot(width int) ([]string, *tea.Cursor) {
	switch {
	case p.box.isOpen:
		return p.box.view(width)
	case p.search.isTyping:
		return p.search.view(width)
	}
	return []string{p.hints(width)}, nil
}

package review

import (
	"fmt"
	"slices"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/render"
)

// phoneKey matches the keys that every phone has.
var phoneKey = lazyregexp.New(`^([a-zA-Z/]|enter)$`)

// offer is a key that the foot names if it works now.
type offer struct {
	action keymap.Action
	label  string
	works  bool
}

// hints names the keys that work now, as many as fit.
func (p *pane) hints(width int) string {
	line, used := "", 0
	for _, offer := range slices.Concat(p.firstOffers(width), p.furtherOffers(width)) {
		key := p.keyFor(offer.action)
		if size := len(key) + len(offer.label) + 3; offer.works && key != "" && used+size <= width {
			line += " " + key + " " + p.State.Theme.Dim.Paint(offer.label) + " "
			used += size
		}
	}
	return render.Fit(line, width)
}

// keyFor returns the key to name for an action. On a narrow screen that is one which a phone has, or none.
func (p *pane) keyFor(action keymap.Action) string {
	if !p.State.Narrow() {
		return p.State.Keys.Hint(action)
	}
	for _, binding := range p.State.Keys.In(keymap.InReview) {
		if at := slices.IndexFunc(binding.Keys, phoneKey.MatchString); binding.Action == action && at >= 0 {
			return binding.Keys[at]
		}
	}
	return ""
}

// isWorkOpen reports whether the work can still be changed.
func (p *pane) isWorkOpen() bool {
	return p.page.Work.State != api.WorkLanded && p.page.Work.State != api.WorkDiscarded
}

// firstOffers is the keys that a review cannot do without.
func (p *pane) firstOffers(width int) []offer {
	comment := p.viewport.selectedComment()
	current := p.viewport.current()
	isOpen := p.isWorkOpen()
	sendLabel := p.sendLabel(width)
	return []offer{
		{keymap.ReviewClose, "close", true},
		{keymap.ReviewKeys, "keys", true},
		{keymap.ReviewNext, "next match", p.search.query != ""},
		{keymap.ReviewComment, "comment", p.viewport.isOn(codeRow) && isOpen},
		{keymap.ReviewResolve, "resolve", comment != nil && comment.State != api.CommentResolved},
		{keymap.ReviewResolve, "reopen", comment != nil && comment.State == api.CommentResolved},
		{keymap.ReviewFold, "unfold", current != nil && current.isFolded},
		{keymap.ReviewFix, sendLabel, sendLabel != "" && isOpen},
		{keymap.ReviewFiles, "files", p.listWidth(width) == 0 && len(p.files.all) > 1},
		{keymap.ReviewViewed, "viewed", current != nil},
		{keymap.ReviewLand, "land", p.page.Work.CanLand && isOpen},
	}
}

// furtherOffers is the keys to name if there is room.
func (p *pane) furtherOffers(width int) []offer {
	work := p.page.Work
	isOpen := p.isWorkOpen()
	onCode := p.viewport.isOn(codeRow)
	hasRows := len(p.viewport.rows) > 0
	// During a search, the keys for files go to its matches.
	byFile := p.search.query == "" && p.viewport.current() != nil
	listed := slices.Index(p.files.all, p.viewport.current())
	return []offer{
		{keymap.ReviewNext, "next file", byFile && listed < len(p.files.all)-1},
		{keymap.ReviewPrevious, "previous file", byFile && listed > 0},
		{keymap.ReviewSelect, "select", onCode && isOpen},
		{keymap.ReviewNextHunk, "next hunk", hasRows},
		{keymap.ReviewSearch, "search", hasRows},
		{keymap.ReviewSplit, "side by side", width >= splitWidth && !p.wantsSplit},
		{keymap.ReviewSplit, "unified", p.splitsAt(width)},
		{keymap.ReviewMore, "more lines", p.page.HasProject && onCode},
		{keymap.ReviewApprove, "approve", isOpen && work.Files > 0 && !slices.Contains(work.ApprovedBy, p.State.Overview.Team.You)},
	}
}

// sendLabel says what `fix` would send, if anything. The work's count of comments leaves out those that tell of failed checks.
func (p *pane) sendLabel(width int) string {
	open := 0
	for _, comment := range p.page.Comments {
		if comment.State == api.CommentOpen {
			open++
		}
	}
	switch {
	case open == 0:
		return ""
	case width < twoNumbersWidth:
		return fmt.Sprint("send ", open)
	case open > p.page.Work.Comments:
		return "send failures" + text.When(p.page.Work.Comments > 0, " and comments")
	}
	return "send " + text.Count(open, "comment", "comments")
}

package review

import (
	"fmt"
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/diff"
	"teamroom/internal/base/text"
	"teamroom/tui/render"
	"teamroom/tui/theme"
)

// file is one of the diff's, as the reader has arranged it.
type file struct {
	diff.File
	// given is its change as the diff has it, and context how many unchanged lines are shown around that now.
	given          diff.File
	context        int
	added, removed int
	isGenerated    bool
	isFolded       bool
	// isReplaced marks the old half of a file that has become a link, or the reverse. The path's comments are on the new half.
	isReplaced bool
}

// version names the file with its content, so that a viewed mark goes when that changes.
func (f *file) version() string { return f.Path() + " " + f.New.Blob }

// fileSet is the diff's files, with which of them have been viewed and how many comments each has.
type fileSet struct {
	all []*file
	// viewed is by a file's version, and unresolved by its path.
	viewed     map[string]bool
	unresolved map[string]int
}

// set takes the files of a diff, and more versions that have been viewed.
func (s *fileSet) set(files []diff.File, viewed []string) {
	for _, version := range viewed {
		s.viewed[version] = true
	}
	s.all = make([]*file, len(files))
	for i, change := range files {
		f := &file{File: change, given: change, context: diff.Context, added: change.Count(diff.Added), removed: change.Count(diff.Removed)}
		f.isGenerated = change.IsGenerated()
		f.isFolded = f.isGenerated || s.isViewed(f)
		f.isReplaced = i+1 < len(files) && files[i+1].Path() == change.Path()
		s.all[i] = f
	}
}

func (s *fileSet) countComments(comments []api.Comment) {
	s.unresolved = map[string]int{}
	for _, comment := range comments {
		if comment.State != api.CommentResolved {
			s.unresolved[comment.Path]++
		}
	}
}

// commentsOn counts a file's that are not resolved.
func (s *fileSet) commentsOn(f *file) int {
	if f.isReplaced {
		return 0
	}
	return s.unresolved[f.Path()]
}

func (s *fileSet) unfoldCommented() {
	for _, f := range s.all {
		f.isFolded = f.isFolded && s.commentsOn(f) == 0
	}
}

func (s *fileSet) isViewed(f *file) bool { return s.viewed[f.version()] }

// setViewed also folds or unfolds the file.
func (s *fileSet) setViewed(f *file, isViewed bool) {
	s.viewed[f.version()] = isViewed
	f.isFolded = isViewed
}

func (s *fileSet) countViewed() int {
	count := 0
	for _, f := range s.all {
		if s.isViewed(f) {
			count++
		}
	}
	return count
}

// countsOf is such as "+12 −2 ✎1", where the last counts comments.
func (s *fileSet) countsOf(f *file) string {
	counts := strings.TrimSpace(text.When(f.added > 0, fmt.Sprint("+", f.added)) + text.When(f.removed > 0, fmt.Sprint(" −", f.removed)))
	if comments := s.commentsOn(f); comments > 0 {
		counts += fmt.Sprint(" ✎", comments)
	}
	return counts
}

func (s *fileSet) drawHeading(styles theme.Theme, f *file, width int) []string {
	arrow := "▾ "
	if f.isFolded {
		arrow = "▸ "
	}
	notes := f.Notes()
	if f.isGenerated {
		notes = append(notes, "generated")
	}
	if s.isViewed(f) {
		notes = append(notes, "viewed")
	}
	counts := " " + s.countsOf(f) + " "
	name := arrow + clipStart(text.Line(f.Path()), width-ansi.StringWidth(arrow+counts)-1) + " "
	note := text.When(len(notes) > 0, text.Line(strings.Join(notes, ", "))+" ")
	var below []string
	if ansi.StringWidth(name+note+counts) > width {
		below = render.Painted(styles.Dim, render.Wrap(note, width))
		note = ""
	}
	rule := strings.Repeat("─", max(0, width-ansi.StringWidth(name+note+counts)))
	return append([]string{styles.Strong.Paint(name) + styles.Dim.Paint(note+rule) + counts}, below...)
}

// firstListed is the file at the top of the list, which keeps the current one in its middle where it can.
func (s *fileSet) firstListed(current *file, height int) int {
	return max(0, min(slices.Index(s.all, current)-height/2, len(s.all)-height))
}

func (s *fileSet) drawList(styles theme.Theme, current *file, width, height int) []string {
	first := s.firstListed(current, height)
	var lines []string
	for _, f := range s.all[first:min(len(s.all), first+height)] {
		counts := s.countsOf(f) + " "
		mark, name := "  ", clipStart(text.Line(f.Path()), width-ansi.StringWidth(counts)-4)
		if s.isViewed(f) {
			mark, name = styles.Good.Paint("✓ "), styles.Dim.Paint(name)
		}
		if f == current {
			mark, name = styles.Accent.Paint("› "), styles.Strong.Paint(name)
		}
		lines = append(lines, render.Spread(" "+mark+name, styles.Dim.Paint(counts), width))
	}
	return render.Block(lines, width, height)
}

package composer

import (
	"slices"
	"strings"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
	"teamroom/tui/picker"
)

// pathAtEnd is a word after an @ that may have what no name has, such as a slash.
var pathAtEnd = lazyregexp.New("(?:^|[\\s(,])(@[^\\s`]+)$")

// offerPaths adds the paths that the word after an @ may mean, under any names. A whole name means no path.
func (s *Suggestions) offerPaths(line string) {
	if s.offer.typed == "" {
		match := pathAtEnd.FindStringSubmatch(lineEnd(line))
		if match == nil {
			return
		}
		s.offer.typed = match[1]
	}
	letters, isAt := strings.CutPrefix(s.offer.typed, "@")
	isWholeName := slices.ContainsFunc(s.offer.rows, func(row picker.Row) bool { return isNameOf(letters, row.Label[1:]) })
	if !isAt || letters == "" || isWholeName || !s.state.InSpace() {
		return
	}
	s.offer.asksPaths = true
	inCode := strings.Count(line, "`")%2 == 1
	for _, path := range s.paths.ask(api.PathQuery{Letters: letters}) {
		s.offer.rows = append(s.offer.rows, picker.Row{Label: path, Fill: quotePath(path, inCode)})
		s.offer.pathRows++
	}
}

// isNameOf reports whether what was typed is all of a name, or all of an agent's name without its owner's.
func isNameOf(typed, name string) bool {
	_, agent, _ := strings.Cut(name, room.AgentMark)
	return strings.EqualFold(strings.Replace(typed, ".", room.AgentMark, 1), name) || strings.EqualFold(typed, agent)
}

// quotePath returns a path as code, in which nothing is a mention, an emoji or a file to attach.
// inCode says that a backtick before it has not been closed.
func quotePath(path string, inCode bool) string {
	switch {
	case !inCode:
		return "`" + path + "` "
	case strings.Contains(path, "@"):
		// The open backtick may never be closed, and would pair with a single one.
		return "``" + path + "`` "
	}
	return path
}

// fitPath shortens a path at its start, as its end says most.
func fitPath(path string, width int) string {
	const ellipsis = "…"
	excess := ansi.StringWidth(path) - width
	if excess <= 0 {
		return path
	}
	// One more column goes, as a cut within a wide character keeps all of it.
	return ansi.TruncateLeft(path, excess+ansi.StringWidth(ellipsis)+1, ellipsis)
}

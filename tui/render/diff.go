package render

import (
	"fmt"
	"strconv"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/tui/theme"
)

var hunkHeader = lazyregexp.New(`^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@`)

// hunkSide is the old or the new file's part of a hunk.
type hunkSide struct{ next, left int }

func sideOf(start, count string) hunkSide {
	next, err := strconv.Atoi(start)
	if err != nil {
		return hunkSide{}
	}
	left, err := strconv.Atoi(count)
	if err != nil {
		left = 1 // a count of one is left out
	}
	return hunkSide{next, left}
}

func (s *hunkSide) take() int {
	s.next++
	s.left--
	return s.next - 1
}

// lineNumbers returns the number of each line of a diff in its file: in the old one for a
// removed line, and otherwise in the new one. A line outside a hunk has 0.
func lineNumbers(lines []string) (numbers []int, highest int) {
	var before, after hunkSide
	for _, line := range lines {
		number := 0
		switch header := hunkHeader.FindStringSubmatch(line); {
		case header != nil:
			before, after = sideOf(header[1], header[2]), sideOf(header[3], header[4])
		case strings.HasPrefix(line, "-") && before.left > 0:
			number = before.take()
		case strings.HasPrefix(line, "+") && after.left > 0:
			number = after.take()
		case strings.HasPrefix(line, " ") && after.left > 0:
			before.take()
			number = after.take()
		}
		numbers = append(numbers, number)
		highest = max(highest, number)
	}
	return numbers, highest
}

// NumberedDiff draws a diff in colour, with each line's number beside it. A long line goes on below.
func NumberedDiff(th theme.Theme, diff string, width int) []string {
	lines := strings.Split(strings.TrimSuffix(diff, "\n"), "\n")
	numbers, highest := lineNumbers(lines)
	digits := len(strconv.Itoa(highest))
	var drawn []string
	for i, line := range lines {
		style := diffStyle(th, line)
		if numbers[i] == 0 {
			drawn = append(drawn, Painted(style, Exact(line, width))...)
			continue
		}
		gutter := fmt.Sprintf("%*d ", digits, numbers[i])
		for _, part := range Painted(style, Exact(line, max(1, width-len(gutter)))) {
			drawn = append(drawn, th.Dim.Paint(gutter)+part)
			gutter = strings.Repeat(" ", len(gutter))
		}
	}
	return drawn
}

func diffStyle(th theme.Theme, line string) theme.Style {
	switch {
	case strings.HasPrefix(line, "+"):
		return th.Good
	case strings.HasPrefix(line, "-"):
		return th.Bad
	case strings.HasPrefix(line, "@@"), strings.HasPrefix(line, `\`):
		return th.Dim
	case strings.HasPrefix(line, " "):
		var plain theme.Style
		return plain
	}
	return th.Strong
}

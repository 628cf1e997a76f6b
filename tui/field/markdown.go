package field

import (
	"fmt"
	"strconv"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/markup"
)

// fenceCheck is the last text that was parsed for fences, and whether it ends within code.
type fenceCheck struct {
	text string
	open bool
}

// InCode reports whether the cursor is within a fenced block of code.
func (m *Model) InCode() bool {
	if !strings.Contains(m.text, "```") {
		return false
	}
	deciding := throughLastFence(m.text[:m.cursor])
	if deciding != m.fence.text {
		m.fence = fenceCheck{text: deciding, open: markup.InOpenFence(deciding)}
	}
	return m.fence.open
}

// throughLastFence cuts a text after its last line that may open or close a block of code.
func throughLastFence(written string) string {
	rest := written
	for _, fence := range []string{"```", "~~~"} {
		for strings.Contains(rest, fence) {
			_, rest, _ = strings.Cut(rest, fence)
		}
	}
	if len(rest) == len(written) {
		return ""
	}
	restOfLine, _, _ := strings.Cut(rest, "\n")
	return written[:len(written)-len(rest)+len(restOfLine)]
}

// Continue makes a new line where Enter asks for one: within code, and in place of a backslash before the cursor.
func (m *Model) Continue() bool {
	if m.InCode() {
		m.Insert("\n")
		return true
	}
	if !strings.HasSuffix(m.BeforeCursor(), `\`) {
		return false
	}
	m.Replace(`\`, "\n")
	return true
}

// Surround puts marks around the selection, or else the word at the cursor.
// With neither it leaves the cursor between them, and before them it steps over them.
func (m *Model) Surround(open, shut string) {
	from, to := m.selection()
	if from == to {
		if strings.HasPrefix(m.text[m.cursor:m.lineEnd()], shut) {
			m.moveTo(m.cursor + len(shut))
			return
		}
		from = len(strings.TrimRightFunc(m.text[:m.cursor], isInWord))
		to = len(m.text) - len(strings.TrimLeftFunc(m.text[m.cursor:], isInWord))
	}
	inner := m.text[from:to]
	m.replace(from, to, "")
	if strings.HasPrefix(open, "```") && strings.TrimSpace(m.BeforeCursor()) != "" {
		open = "\n" + open
	}
	m.Insert(open + inner + shut)
	if inner == "" {
		m.moveTo(m.cursor - len(shut))
	} else if strings.HasSuffix(shut, "()") {
		m.moveTo(m.cursor - len(")"))
	}
}

var listMark = lazyregexp.New(`^(> |- |\d+\. )`)

// Begin gives the cursor's line the mark of a quote or a list, or takes it away.
func (m *Model) Begin(mark string) {
	const firstNumber = "1. "
	start := m.lineStart()
	had := listMark.FindString(m.text[start:])
	above := strings.TrimSuffix(m.text[:start], "\n")
	previous, followsNumber := itemNumber(above[strings.LastIndexByte(above, '\n')+1:])
	_, hadNumber := itemNumber(had)
	switch {
	case had == mark || hadNumber && mark == firstNumber:
		mark = ""
	case followsNumber && mark == firstNumber:
		mark = fmt.Sprint(previous+1, ". ")
	}
	afterMark := max(0, m.cursor-start-len(had))
	m.replace(start, start+len(had), mark)
	m.moveTo(m.cursor + afterMark)
}

// itemNumber returns the number of a line of a numbered list.
func itemNumber(line string) (number int, ok bool) {
	number, err := strconv.Atoi(strings.TrimSuffix(listMark.FindString(line), ". "))
	return number, err == nil
}

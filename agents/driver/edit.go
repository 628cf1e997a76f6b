package driver

import (
	"os"
	"strings"
)

// maxEdited is the size of the largest file in which an edit's place is looked for.
const maxEdited = 16 << 20

// Replaced is Changed for an edit that replaces a text in a file, so it has the file's own
// line numbers and the lines around. It shows every place that has the text.
func Replaced(path, from, to string) string {
	if from == "" {
		return Written(path, to)
	}
	content, readable := fileContent(path)
	// Agents read a file with plain line ends, and keep its own.
	if !strings.Contains(from+to, "\r") {
		content = strings.ReplaceAll(content, "\r\n", "\n")
	}
	if !readable || !strings.Contains(content, from) {
		return "\n(its place in the file was not found)" + Marked("-", from) + Marked("+", to)
	}
	return Changed(content, strings.ReplaceAll(content, from, to))
}

// Marked returns each line of a text after a line break and a diff's mark.
func Marked(mark, text string) string {
	var marked strings.Builder
	for line := range strings.Lines(text) {
		marked.WriteString("\n" + mark + strings.TrimSuffix(line, "\n"))
	}
	return marked.String()
}

// ChangedLines returns an edit's detail without the lines that are there only as context.
func ChangedLines(detail string) string {
	var changed strings.Builder
	for line := range strings.Lines(detail) {
		if !strings.HasPrefix(line, " ") {
			changed.WriteString(line)
		}
	}
	return changed.String()
}

func fileContent(path string) (content string, readable bool) {
	info, err := os.Stat(path)
	if err != nil || !info.Mode().IsRegular() || info.Size() > maxEdited {
		return "", false
	}
	raw, err := os.ReadFile(path)
	return string(raw), err == nil
}

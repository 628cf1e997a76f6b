package text

import (
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// A private key's lines are found from either of its marks, as the other may have
// been cut off. Each line is a secret of its own, so a masked diff keeps its shape.

const (
	// maxKeySize is more than the text of the largest keys in use.
	maxKeySize = 16 << 10
	// minKeyLine is the shortest line of a key, but for its last.
	minKeyLine = 40
	// maxHeaders is the most bytes between a mark and the key, and maxIndent the most between two of its lines.
	maxHeaders, maxIndent = 160, 80
)

var (
	keyMark   = lazyregexp.New(`(BEGIN|END) [A-Z0-9 ]*$`)
	base64Run = lazyregexp.New(`(?:\\n|\+)?([A-Za-z0-9/][A-Za-z0-9+/]{3,}=*)`)
)

// findPrivateKeys returns the lines of the private keys in a text. A mark alone, as a parser has, is none.
func findPrivateKeys(s string) []span {
	var found []span
	marks := indexes(s, "PRIVATE KEY")
	for i, at := range marks {
		before := s[max(0, at-len("BEGIN ENCRYPTED OPENSSH ")):at]
		mark := keyMark.FindString(before)
		from, to := max(0, at-maxKeySize), min(len(s), at+maxKeySize)
		if i > 0 {
			from = max(from, marks[i-1])
		}
		if i+1 < len(marks) {
			to = min(to, marks[i+1])
		}
		if strings.HasPrefix(mark, "BEGIN") {
			found = append(found, keyLines(s, base64Runs(s, at, to), at)...)
		}
		if strings.HasPrefix(mark, "END") && from < at-len(mark) {
			found = append(found, linesBeforeEnd(s, from, at-len(mark))...)
		}
	}
	return found
}

func base64Runs(s string, from, to int) []span {
	var runs []span
	for _, groups := range base64Run.FindAllStringSubmatchIndex(s[from:to], -1) {
		runs = append(runs, span{from + groups[2], from + groups[3], true})
	}
	return runs
}

// linesBeforeEnd returns the lines of the key whose closing mark is at an index.
func linesBeforeEnd(s string, from, mark int) []span {
	runs := base64Runs(s, from, mark)
	slices.Reverse(runs)
	lines := keyLines(s, runs, mark)
	if len(lines) > 0 && lines[0] != runs[0] {
		// The last line is too short to know by its value elsewhere.
		lines = append(lines, span{runs[0].start, runs[0].end, runs[0].end-runs[0].start >= minRandom})
	}
	return lines
}

// keyLines returns the long runs that follow one another, going away from a mark.
func keyLines(s string, runs []span, mark int) []span {
	var lines []span
	last, reach := span{start: mark, end: mark}, maxHeaders
	for _, run := range runs {
		if max(run.start-last.end, last.start-run.end) > reach {
			break
		}
		line := s[run.start:run.end]
		if len(line) >= minKeyLine && kindChanges(line) >= minChanges {
			lines = append(lines, run)
			last, reach = run, maxIndent
		}
	}
	return lines
}

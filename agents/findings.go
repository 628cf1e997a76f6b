package agents

import (
	"fmt"
	"strconv"
	"strings"

	"teamroom/internal/base/diff"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// A reviewer names each fault in a line of its answer. Those that are on lines of the diff are posted as review comments.

const (
	findingsBriefing = "then give each fault a line of its own, as `PATH:LINE: what is wrong`, with the line's number in the new file."
	// maxFindings is how many comments one review posts. Any more stay in its answer.
	maxFindings = 20
)

// findingLine allows for the bullets, bold and code marks that models put around a place.
var findingLine = lazyregexp.New(
	"^(?:[-*] +|\\d+[.)] +)?[*`]*([^*`:\\s][^*`:]*):(\\d{1,7})(?:[-–](\\d{1,7}))?[*`]*(?::| +[-–—])[*`]* +(\\S.*)$",
)

type finding struct {
	span  diff.Span
	words string
}

// cutFindings returns the faults that an answer names on lines of a diff, and the answer without them.
func cutFindings(answer string, files []diff.File) (findings []finding, rest string) {
	var kept strings.Builder
	inCode, inFinding := false, false
	for line := range strings.Lines(answer) {
		if inFinding && (strings.HasPrefix(line, "  ") || strings.HasPrefix(line, "\t")) {
			findings[len(findings)-1].words += "\n" + strings.TrimPrefix(strings.TrimRight(line, "\r\n"), "  ")
			continue
		}
		if strings.HasPrefix(line, "```") {
			inCode = !inCode
		}
		found, isFinding := readFinding(strings.TrimRight(line, "\r\n"), files)
		inFinding = isFinding && !inCode && len(findings) < maxFindings
		if inFinding {
			findings = append(findings, found)
		} else {
			kept.WriteString(line)
		}
	}
	return findings, strings.TrimSpace(kept.String())
}

func readFinding(line string, files []diff.File) (finding, bool) {
	match := findingLine.FindStringSubmatch(line)
	if match == nil {
		return finding{}, false
	}
	from, _ := strconv.Atoi(match[2]) // the pattern allows only a few digits
	to, _ := strconv.Atoi(match[3])   // 0 if there is none
	span := diff.Span{Path: strings.TrimPrefix(match[1], "./"), From: from, To: max(from, to)}
	file, _ := diff.Find(files, span.Path)
	_, isShown := file.Lines(span)
	return finding{span: span, words: match[4]}, isShown
}

// postFindings posts those of a review's answer as comments, and returns what is left to say.
func (t *turn) postFindings(tx *store.Tx, answer string) (string, error) {
	task := t.request.Task
	if task.Job != ReviewJob || len(task.Bundles) == 0 {
		return answer, nil
	}
	findings, rest := cutFindings(answer, t.prompter.reviewed)
	if len(findings) == 0 {
		return answer, nil
	}
	for i, found := range findings {
		anchor := room.Anchor{
			Diff: task.Bundles[len(task.Bundles)-1], Commit: task.Work, Path: found.span.Path, From: found.span.From, To: found.span.To,
		}
		draft, err := t.poster.draft(tx, anchor.Comment(found.words), "")
		if err != nil {
			return "", err
		}
		if _, err := tx.Write(t.request.final(draft, fmt.Sprint("finding ", i))); err != nil {
			return "", err
		}
	}
	return strings.TrimSpace(rest + "\n\nI left " + text.Count(len(findings), "comment", "comments") + " on its lines."), nil
}

package agents

import (
	"context"
	"fmt"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/workspace"
	"teamroom/agents/worktree"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
)

// An agent names its turn's commit in a line of its answer, as it knows why it made the change.

const subjectBriefing = "If you have changed files, end with a line `Commit: ` " +
	"and a commit's subject for that change, in the project's style. "

var subjectLine = lazyregexp.New("(?m)^(?:\\*\\*)?Commit:(?:\\*\\*)? +`?([^\\s`][^\\n]{0,300}?)`? *$")

// cutSubject returns the subject that an answer's last such line gives, and the answer without that line.
func cutSubject(answer string) (subject, rest string) {
	all := subjectLine.FindAllStringSubmatchIndex(answer, -1)
	if len(all) == 0 {
		return "", answer
	}
	match := all[len(all)-1]
	isInCode := strings.Count(answer[:match[0]], "```")%2 == 1
	if isInCode {
		return "", answer
	}
	before := strings.TrimRight(answer[:match[0]], "\n")
	return answer[match[2]:match[3]], strings.TrimSpace(before + "\n" + answer[match[1]:])
}

// commitSubject returns the subject that the agent or the turn's task gives its commit. It is empty if neither does.
func (t *turn) commitSubject(fromAnswer string) string {
	switch {
	case fromAnswer != "":
		return text.Clip(t.masker.mask(fromAnswer), 2*worktree.MaxSubject)
	case t.request.Task.Title != "":
		return workspace.Subject(t.request.Task.Title)
	}
	return ""
}

// commitStyle quotes the project's recent subjects for a conversation that begins, and may change files.
func (p *prompter) commitStyle(ctx context.Context, record workspace.Record) string {
	mayEdit := record.Kind == driver.Yours || record.Kind == driver.Lent
	if !mayEdit || record.Session != "" {
		return ""
	}
	subjects, err := record.Tree.History().RecentSubjects(ctx, p.git)
	if err != nil {
		p.log.printf("The project's commits were not read: %v", err)
		return ""
	}
	return fmt.Sprintf("The subjects of the project's last commits, quoted for their style: %q\n\n", subjects)
}

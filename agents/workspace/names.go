package workspace

import (
	"cmp"
	"strings"

	"teamroom/agents/worktree"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
)

const (
	// A branch's name has about maxBranchWords bytes of words, and branchIDDigits of an id.
	maxBranchWords = 28
	branchIDDigits = 6
)

var notWords = lazyregexp.New(`@\S+|[^a-z0-9@]+|@`)

// BranchName returns the name of a branch under teamroom/folder, made of the first of some words and an id.
func BranchName(folder, words string, id room.ID) string {
	name := ""
	for word := range strings.FieldsSeq(notWords.ReplaceAllString(strings.ToLower(words), " ")) {
		if len(name)+len(word) > maxBranchWords {
			break
		}
		name += word + "-"
	}
	return "teamroom/" + folder + "/" + name + id.Short()[:branchIDDigits]
}

// Subject returns a request's title: its first line, less the name that it begins with.
func Subject(words string) string {
	line, _, _ := strings.Cut(strings.TrimSpace(words), "\n")
	if strings.HasPrefix(line, "@") {
		_, line, _ = strings.Cut(line, " ")
	}
	return cmp.Or(text.Clip(text.Secrets{}.MaskFile(line), worktree.MaxSubject), "Work from a teamroom thread")
}

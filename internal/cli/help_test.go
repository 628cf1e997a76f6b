package cli

import (
	"os"
	"slices"
	"strings"
	"testing"

	"github.com/spf13/cobra"

	"teamroom/internal/api"
)

// wholeTree has every command, with those that cobra adds as it runs.
func wholeTree() *cobra.Command {
	root := (&app{}).root("help")
	root.InitDefaultCompletionCmd()
	return root
}

func TestTheFirstPageOfHelpFitsOneScreen(t *testing.T) {
	const maxLines, path = 45, "testdata/help.txt"
	page := helpOf(wholeTree())
	if os.Getenv("UPDATE_DOCS") != "" {
		if err := os.WriteFile(path, []byte(page), 0o644); err != nil {
			t.Fatal(err)
		}
	}
	want, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	if page != string(want) {
		t.Errorf("--help differs from %s, which UPDATE_DOCS=1 rewrites:\n%s", path, page)
	}
	if lines := strings.Count(page, "\n"); lines > maxLines {
		t.Errorf("--help has %d lines, and may have %d", lines, maxLines)
	}
	checkWidth(t, page)
}

func checkWidth(t *testing.T, page string) {
	t.Helper()
	for line := range strings.SplitSeq(page, "\n") {
		isExample := strings.HasPrefix(line, "  ") && strings.Contains(line, "teamroom ") && !strings.Contains(line[2:], "  ")
		if len(line) > helpWidth && !isExample {
			t.Errorf("this line of help is over %d columns: %s", helpWidth, line)
		}
	}
}

func TestEveryCommandIsInOneTopicAndHasAPage(t *testing.T) {
	root := wholeTree()
	all, err := helpFor(root, []string{allTopics})
	if err != nil {
		t.Fatal(err)
	}
	checkWidth(t, all)
	var seen []string
	var visit func(*cobra.Command)
	visit = func(cmd *cobra.Command) {
		name := strings.TrimPrefix(cmd.CommandPath(), "teamroom ")
		if slices.Contains(seen, name) {
			t.Errorf("there are two commands %s; name it before its subcommands in api.Chapters", name)
		}
		seen = append(seen, name)
		page, err := helpFor(root, strings.Fields(name))
		if err != nil || !strings.Contains(page, "Usage:\n  "+cmd.CommandPath()) {
			t.Errorf("help %s gives %q, %v", name, page, err)
		}
		isGroup := api.Groups[name] != "" && api.Find(name) == nil
		if times := strings.Count(all, "\n  "+name+"  "); times != 1 && !isGroup {
			t.Errorf("%s is in %d topics", name, times)
		}
		if name == "completion" { // cobra's own pages, one for each shell
			return
		}
		checkWidth(t, page)
		for _, sub := range cmd.Commands() {
			visit(sub)
		}
	}
	for _, cmd := range root.Commands() {
		visit(cmd)
	}
}

func TestATopicListsItsOwnCommands(t *testing.T) {
	root := wholeTree()
	for _, chapter := range api.Chapters() {
		page, err := helpFor(root, []string{chapter.Topic})
		if err != nil || !strings.HasPrefix(page, chapter.Title+":\n  "+chapter.Commands[0].Describe().Name+" ") {
			t.Errorf("help %s gives %q, %v", chapter.Topic, page, err)
		}
	}
}

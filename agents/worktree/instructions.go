package worktree

import (
	"cmp"
	"context"
	"fmt"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
)

const (
	// maxInstructions is the most bytes of instructions in all, and maxNested that of those below the root.
	maxInstructions, maxNested = 128 << 10, 32 << 10
	// maxImportDepth is how many @imports in a row Claude Code follows.
	maxImportDepth = 5
	// maxInstructionReads bounds the calls of git, and the files that are only named.
	maxInstructionReads = 100
)

var (
	instructionNames = []string{"CLAUDE.md", "AGENTS.md", "AGENTS.override.md", "GEMINI.md"}

	importMark   = lazyregexp.New(`(?:^|\s)@((?:\\ |[^\s#])+)`)
	markdownCode = lazyregexp.New("(?s)```.*?```|`[^`\n]*`")
)

// Instructions returns the project's instruction files with all that they import,
// as the base commit has them. They are read through git, so neither an import nor
// a link leads out of the project. Those of the root come first, then those on the
// way to a folder, and files that do not fit are named for the agent to read.
func (t Tree) Instructions(ctx context.Context, g git.Runner, folder string) (string, error) {
	listed, err := g.List(ctx, t.Repo, "ls-tree", "-r", "-z", "--name-only", t.Base)
	if err != nil {
		return "", err
	}
	files := slices.DeleteFunc(listed, func(name string) bool { return !holdsInstructions(name) })
	slices.SortStableFunc(files, func(a, b string) int { return cmp.Compare(distance(a, folder), distance(b, folder)) })

	reader := instructionReader{tree: t, git: g, seen: map[string]bool{}}
	limit := maxInstructions
	for _, name := range files {
		if distance(name, folder) == elsewhere {
			limit = min(limit, reader.text.Len()+maxNested)
		}
		reader.add(ctx, name, limit, 0)
	}
	if unread := reader.unread; len(unread) > 0 {
		fmt.Fprintf(&reader.text, "These hold instructions too. Read each before you work in its folder: %q\n", unread[:min(len(unread), maxInstructionReads)])
	}
	return strings.TrimSpace(reader.text.String()), ctx.Err()
}

// holdsInstructions reports whether the agent CLIs read a file by themselves, in whichever folder it is.
func holdsInstructions(name string) bool {
	if path.Ext(name) != ".md" {
		return false
	}
	return slices.Contains(instructionNames, path.Base(name)) || strings.Contains("/"+name, "/.claude/rules/")
}

// How near an instruction file is to the work.
const (
	atRoot = iota
	onTheWay
	elsewhere
)

func distance(name, folder string) int {
	scope, _, _ := strings.Cut(path.Dir("/"+name)+"/", "/.claude/")
	scope = strings.Trim(scope, "/")
	switch {
	case scope == "":
		return atRoot
	case strings.HasPrefix(folder+"/", scope+"/"):
		return onTheWay
	}
	return elsewhere
}

type instructionReader struct {
	tree Tree
	git  git.Runner
	text strings.Builder
	// seen has each name that was tried, and each content of a folder that was added.
	seen   map[string]bool
	reads  int
	unread []string
}

// add appends a file and its imports, as far as the whole text stays within a limit.
func (r *instructionReader) add(ctx context.Context, name string, limit, depth int) {
	if r.seen[name] || !filepath.IsLocal(name) || strings.Contains(name, "\n") {
		return
	}
	r.seen[name] = true
	r.reads++
	if r.reads > maxInstructionReads {
		r.unread = append(r.unread, name)
		return
	}
	// The answer is "ID blob SIZE" and the content, or a line that says why there is none.
	const longestHeader = 128
	request := strings.NewReader(r.tree.Base + ":" + name + "\n")
	answer, err := r.git.Fed(request).Read(ctx, r.tree.Repo, max(0, limit-r.text.Len())+longestHeader, "cat-file", "--batch", "--follow-symlinks")
	if err != nil {
		r.unread = append(r.unread, name)
		return
	}
	header, content, _ := strings.Cut(string(answer), "\n")
	fields := strings.Fields(header)
	if len(fields) != 3 || fields[1] != "blob" || strings.Contains(content, "\x00") {
		return
	}
	// CLAUDE.md is often a link to AGENTS.md, or a copy of it.
	copyKey := path.Dir(name) + "\x00" + fields[0]
	if r.seen[copyKey] {
		return
	}
	r.seen[copyKey] = true
	fmt.Fprintf(&r.text, "%s:\n\n%s\n\n", name, strings.TrimSpace(strings.ToValidUTF8(content, "�")))
	if depth == maxImportDepth {
		return
	}
	for _, imported := range importsOf(content) {
		r.add(ctx, path.Join(path.Dir(name), imported), limit, depth+1)
	}
}

// importsOf returns the relative paths that a file imports as @path, outside its code.
func importsOf(content string) []string {
	var paths []string
	for _, match := range importMark.FindAllStringSubmatch(markdownCode.ReplaceAllString(content, " "), -1) {
		imported := strings.TrimRight(strings.ReplaceAll(match[1], `\ `, " "), ".,;:)")
		if imported != "" && !strings.ContainsAny(imported[:1], "/~") {
			paths = append(paths, imported)
		}
	}
	return paths
}

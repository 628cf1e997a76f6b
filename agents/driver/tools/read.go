package tools

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"path/filepath"
	"regexp"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
)

// maxFound is how many lines a search returns.
const maxFound = 200

func (s *Set) read(ctx context.Context, in map[string]string) (string, error) {
	file, err := s.find(in["path"])
	if err != nil {
		return "", err
	}
	defer file.close()
	if file.outside && s.turn.Kind == driver.Yours {
		asked := driver.Permission{Tool: "read", Title: "Read outside its worktree", Detail: file.shown()}
		if err := s.askHost(ctx, asked); err != nil {
			return "", err
		}
	}
	s.host.Step("Reading " + filepath.Base(file.name))
	if info, err := file.Stat(file.name); err == nil && info.IsDir() {
		return list(file)
	}
	content, err := text.ReadFile(file.OpenFile, file.name, maxFile)
	from, _ := strconv.Atoi(in["line"]) // without a number, it is read from the start
	lines := strings.SplitAfter(content, "\n")
	return strings.Join(lines[max(0, min(from-1, len(lines))):], ""), err
}

func list(folder place) (string, error) {
	entries, err := fs.ReadDir(folder.FS(), folder.name)
	var lines []string
	for _, entry := range entries {
		lines = append(lines, fs.FormatDirEntry(entry))
	}
	return strings.Join(lines, "\n"), err
}

func (s *Set) search(ctx context.Context, in map[string]string) (string, error) {
	pattern, err := regexp.Compile(in["pattern"])
	if err != nil {
		return "", err
	}
	glob, inTree := s.nameInTree(s.withHome(in["glob"]))
	if !inTree {
		return "", guardRefusal{errors.New("only your worktree can be searched; for another folder, run grep")}
	}
	if glob == "." {
		glob = "**"
	}
	if !doublestar.ValidatePattern(glob) {
		return "", fmt.Errorf("%q is not a glob", glob)
	}
	wanted := func(name string) bool {
		return strings.HasPrefix(name, glob+"/") || doublestar.MatchUnvalidated(glob, name) || doublestar.MatchUnvalidated(glob, filepath.Base(name))
	}
	s.host.Step("Searching")
	var found []string
	err = fs.WalkDir(s.tree.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		switch {
		case err != nil || entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir
		case len(found) > maxFound:
			return fs.SkipAll
		case entry.Type().IsRegular() && name != ".git" && wanted(name):
			found = append(found, s.matchingLines(name, pattern)...)
		}
		return ctx.Err()
	})
	if len(found) > maxFound {
		found = append(found[:maxFound], "(There are more.)")
	}
	return strings.Join(found, "\n"), err
}

// matchingLines returns a file's lines that match, each after its name and number. What is no text has none.
func (s *Set) matchingLines(name string, pattern *regexp.Regexp) []string {
	content, err := text.ReadFile(s.tree.OpenFile, name, maxFile)
	if err != nil || content == "" {
		return nil
	}
	var found []string
	for n, line := range strings.Split(content, "\n") {
		if pattern.MatchString(line) {
			found = append(found, fmt.Sprintf("%s:%d: %s", name, n+1, text.Head(line, 300)))
		}
	}
	return found
}

package endpoint

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strconv"
	"strings"

	"github.com/bmatcuk/doublestar/v4"

	"teamroom/agents/driver"
	"teamroom/internal/git"
	"teamroom/internal/text"
	"teamroom/room/blob"
)

const (
	maxFile  = 4096 // KiB
	maxFound = 200
)

// files is the tools that work on the worktree.
type files struct {
	*run
	tree *os.Root
}

// place is a file, by its name within a root that nothing can lead out of.
type place struct {
	*os.Root
	name, shown string
	outside     bool
}

func (p place) close() {
	if p.outside {
		_ = p.Close()
	}
}

func (p place) path() string { return filepath.Join(p.Name(), p.name) }

// find places a path. A relative one stays in the tree, whatever its dots and links.
// An absolute one elsewhere is taken to where it really leads, for the owner to see.
func (f files) find(path string) (place, error) {
	name, inTree := strings.CutPrefix(path+"/", f.Dir+"/")
	if name = filepath.Clean(name); inTree || !filepath.IsAbs(path) {
		if !driver.Inside(f.Dir, filepath.Join(f.Dir, name)) {
			return place{}, errors.New("that leads out of your worktree")
		}
		return place{Root: f.tree, name: name, shown: name}, nil
	}
	path = git.Real(filepath.Clean(path))
	hides := func(folder string) bool { return blob.Under(path, git.Real(folder)) }
	if f.Kind != driver.Yours || slices.ContainsFunc(slices.Concat(f.Hidden, []string{"/proc"}), hides) {
		return place{}, errors.New("that is closed to you")
	}
	root, err := os.OpenRoot(filepath.Dir(path))
	return place{root, filepath.Base(path), path, err == nil}, err
}

func (f files) read(ctx context.Context, in map[string]string) (string, error) {
	p, err := f.find(in["path"])
	defer p.close()
	if p.outside {
		err = f.host.Permit(ctx, driver.Permission{Tool: "read", Title: "Read outside its worktree", Detail: p.shown})
	}
	if err != nil {
		return "", err
	}
	f.host.Step("Reading " + filepath.Base(p.name))
	var lines []string
	if info, err := p.Stat(p.name); err == nil && info.IsDir() {
		entries, err := fs.ReadDir(p.FS(), p.name)
		for _, entry := range entries {
			lines = append(lines, fs.FormatDirEntry(entry))
		}
		return strings.Join(lines, "\n"), err
	}
	content, err := text.ReadFile(p.OpenFile, p.name, maxFile)
	from, _ := strconv.Atoi(in["line"])
	lines = strings.SplitAfter(content, "\n")
	return strings.Join(lines[max(0, min(from-1, len(lines))):], ""), err
}

func (f files) search(ctx context.Context, in map[string]string) (string, error) {
	pattern, err := regexp.Compile(in["pattern"])
	if err != nil {
		return "", err
	}
	f.host.Step("Searching")
	var found []string
	err = fs.WalkDir(f.tree.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		wanted := func(name string) bool { ok, _ := doublestar.Match(cmp.Or(in["glob"], "*"), name); return ok }
		switch {
		case err != nil || entry.IsDir() && entry.Name() == "node_modules":
			return fs.SkipDir
		case len(found) > maxFound:
			return fs.SkipAll
		case !entry.Type().IsRegular() || name == ".git" || !wanted(name) && !wanted(entry.Name()):
			return ctx.Err()
		}
		content, _ := text.ReadFile(f.tree.OpenFile, name, maxFile) // what is no text has no lines
		for n, line := range strings.Split(content, "\n") {
			if content != "" && pattern.MatchString(line) {
				found = append(found, fmt.Sprintf("%s:%d: %s", name, n+1, text.Head(line, 300)))
			}
		}
		return nil
	})
	if len(found) > maxFound {
		found = append(found[:maxFound], "(There are more.)")
	}
	return strings.Join(found, "\n"), err
}

// change asks for an edit, and then makes the file what a function makes of it.
func (f files) change(ctx context.Context, path, title string, diff func(place) string, edited func(place) (string, error)) (string, error) {
	p, err := f.find(path)
	if err != nil {
		return "", err
	}
	defer p.close()
	if p.outside {
		title += " outside its worktree"
	}
	if err := f.host.Permit(ctx, driver.Permission{Tool: "edit", Title: title, Detail: p.shown + diff(p), Writes: []string{p.path()}, Free: true}); err != nil {
		return "", err
	} else if info, err := p.Stat(p.name); err == nil && !info.Mode().IsRegular() {
		return "", errors.New("that is no ordinary file")
	}
	f.host.Step(driver.Editing(p.name))
	content, err := edited(p)
	if err != nil {
		return "", err
	}
	return "Done.", cmp.Or(p.MkdirAll(filepath.Dir(p.name), 0o755), p.WriteFile(p.name, []byte(content), 0o644))
}

func (f files) write(ctx context.Context, in map[string]string) (string, error) {
	return f.change(ctx, in["path"], "Write a file", func(p place) string { return driver.Written(p.path(), in["content"]) },
		func(place) (string, error) { return in["content"], nil })
}

func (f files) edit(ctx context.Context, in map[string]string) (string, error) {
	from, to := in["old"], in["new"]
	return f.change(ctx, in["path"], "Edit a file", func(p place) string { return driver.Replaced(p.path(), from, to) }, func(p place) (string, error) {
		raw, err := p.ReadFile(p.name)
		content := string(raw)
		// It was read with plain line ends, and keeps its own.
		if strings.Contains(content, "\r\n") && !strings.Contains(from+to, "\r") {
			from, to = strings.ReplaceAll(from, "\n", "\r\n"), strings.ReplaceAll(to, "\n", "\r\n")
		}
		if n := strings.Count(content, from); err == nil && n != 1 {
			err = fmt.Errorf("the file has that text %d times, and must have it once", n)
		}
		return strings.Replace(content, from, to, 1), err
	})
}

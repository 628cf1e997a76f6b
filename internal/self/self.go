// Package self keeps the owner's own Markdown files: those that their agents are
// told, and their lists. The folder is a git repository with a commit for each change.
package self

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"

	"github.com/google/renameio/v2"

	"teamroom/internal/base/git"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
)

// File is one of the owner's.
type File struct {
	Name, About string
	// Told says that agents get it, and Open that they may change it.
	Told, Open bool
	kib        int
}

// The lists.
const (
	Snippets = "SNIPPETS.md"
	Links    = "LINKS.md"
	Routines = "ROUTINES.md"
)

// All lists the files.
var All = []File{
	{"SOUL.md", "The tone that your agents take", true, false, 16},
	{"RULES.md", "What they must and must not do", true, false, 16},
	{"USER.md", "Who you are", true, true, 16},
	{"MEMORY.md", "What they are to remember", true, true, 16},
	{Snippets, "Texts for the field, each under a heading that names it", false, true, 256},
	{Links, "Quick links for the field, a line each: - NAME: ADDRESS", false, true, 256},
	{Routines, "Lists of commands, each under a heading that names it", false, true, 256},
}

// Named returns a file, by its name with or without .md.
func Named(name string) (File, error) {
	var names []string
	for _, f := range All {
		if names = append(names, f.Name); strings.EqualFold(name, f.Name) || strings.EqualFold(name+".md", f.Name) {
			return f, nil
		}
	}
	return File{}, fmt.Errorf("there is no file %.40q; there are %s", name, strings.Join(names, ", "))
}

// Files is the folder.
type Files struct {
	Dir string
	Git git.Runner
	// Check says why a routine's line is no command, if it is not.
	Check   func(line string) error
	Changed *wake.Signal

	mu    sync.Mutex
	lists Lists

	keeping sync.Mutex
	kept    string // how the folder looked when it was last committed
	writers int    // how many are between Writing and its done
}

// Path is where a file is, in whichever letter case it was saved.
func (s *Files) Path(f File) string {
	entries, _ := os.ReadDir(s.Dir)
	for _, entry := range entries {
		if strings.EqualFold(entry.Name(), f.Name) {
			return filepath.Join(s.Dir, entry.Name())
		}
	}
	return filepath.Join(s.Dir, f.Name)
}

// Read returns a file's text.
func (s *Files) Read(f File) (string, error) {
	words, err := text.ReadOptional(os.OpenFile, s.Path(f), f.kib)
	if err != nil {
		err = fmt.Errorf("%s: %w", s.Path(f), err)
	}
	return words, err
}

// Write replaces a file, unless that would leave more of it unreadable.
func (s *Files) Write(ctx context.Context, f File, words, by string) error {
	old, _ := s.Read(f) // one that cannot be read is still in its last commit
	switch before, after := s.parse(f, old, &Lists{}), s.parse(f, words, &Lists{}); {
	case len(words) > f.kib<<10:
		return fmt.Errorf("%s may have at most %d KiB", f.Name, f.kib)
	case text.LooksLikeKey(words):
		return errors.New("that text seems to contain a secret key, which these files must not hold; take it out")
	case len(after) > len(before):
		return errors.Join(after...)
	}
	s.CommitByHand(ctx)
	defer s.Writing(ctx, by)()
	return renameio.WriteFile(git.Real(s.Path(f)), []byte(strings.TrimRight(words, "\n")+"\n"), 0o600)
}

// Told is what an agent gets on its owner's own turn.
func (s *Files) Told() (told string) {
	for _, f := range All {
		if !f.Told {
			break
		} else if words, _ := s.Read(f); strings.TrimSpace(words) != "" { // doctor tells of one that cannot be read
			told += fmt.Sprintf("Your owner's %s (%s):\n%s\n\n", f.Name, strings.ToLower(f.About), strings.TrimSpace(words))
		}
	}
	return told
}

// Lists returns those that could be read.
func (s *Files) Lists() Lists {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.lists
}

// Load reads the files now, and names each line that it could not.
func (s *Files) Load() (problems []error) {
	s.mu.Lock()
	defer s.mu.Unlock()
	var lists Lists
	for _, f := range All {
		words, err := s.Read(f)
		problems = append(append(problems, err), s.parse(f, words, &lists)...)
	}
	if fmt.Sprint(lists) != fmt.Sprint(s.lists) {
		s.lists = lists
		s.Changed.Fire()
	}
	return slices.DeleteFunc(problems, func(err error) bool { return err == nil })
}

// look tells one state of the folder from another.
func (s *Files) look() (state string) {
	_ = fs.WalkDir(os.DirFS(s.Dir), ".", func(name string, entry fs.DirEntry, _ error) error {
		if entry == nil || name == ".git" {
			return fs.SkipDir
		} else if info, err := entry.Info(); err == nil && !entry.IsDir() {
			state += fmt.Sprintln(name, info.Size(), info.ModTime().UnixNano())
		}
		return nil
	})
	return state
}

// CommitByHand loads what has changed, and records it as the owner's unless someone else is writing.
func (s *Files) CommitByHand(ctx context.Context) {
	s.keeping.Lock()
	defer s.keeping.Unlock()
	if s.writers > 0 {
		s.Load()
		return
	}
	s.commit(ctx, "you")
}

// Writing tells that someone is about to change files. done loads and records the changes in their name.
func (s *Files) Writing(ctx context.Context, by string) (done func()) {
	s.keeping.Lock()
	defer s.keeping.Unlock()
	s.writers++
	return func() {
		s.keeping.Lock()
		defer s.keeping.Unlock()
		s.writers--
		s.commit(ctx, by)
	}
}

// commit loads and records what has changed. Without git the files work all the same. The caller holds keeping.
func (s *Files) commit(ctx context.Context, by string) {
	s.Load()
	now := s.look()
	if now == s.kept {
		return
	}
	ctx, s.kept = context.WithoutCancel(ctx), now
	g, repo := s.Git.As(by, "teamroom@localhost"), git.Repo{Dir: s.Dir, GitDir: filepath.Join(s.Dir, ".git")}
	if _, err := os.Stat(repo.GitDir); err != nil {
		_, _ = g.Init(ctx, s.Dir)
	}
	changed, _ := g.Run(ctx, repo, "ls-files", "-z", "--modified", "--others", "--exclude-standard", "--exclude=*.sw?", "--exclude=*~", "--exclude=.*[0-9]")
	// A key that was typed into a file by hand stays out of its history.
	paths := slices.DeleteFunc(strings.Split(changed, "\x00"), func(name string) bool {
		words, _ := text.ReadFile(os.OpenFile, filepath.Join(s.Dir, name), 16<<10)
		return name == "" || text.LooksLikeKey(words) || holdsKey.MatchString(words)
	})
	_, _ = g.Fed(strings.NewReader(strings.Join(append(paths, ""), "\x00"))).Run(ctx, repo, "update-index", "--add", "--remove", "-z", "--stdin")
	if names, _ := g.Run(ctx, repo, "diff", "--cached", "--name-only"); names != "" {
		_, _ = g.Run(ctx, repo, "commit", "--quiet", "--message", text.Clip("Change "+strings.ReplaceAll(names, "\n", ", "), 200))
	}
}

// holdsKey matches the settings that are secrets.
var holdsKey = lazyregexp.New(`(?mi)^["']?(klipy.key|ntfy)["']? *: *[^\s#]|^\s+key: *["']?[^\s"'$k]`)

package specialist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"
)

func write(t *testing.T, dir string, files map[string]string) {
	t.Helper()
	for name, content := range files {
		path := filepath.Join(dir, name)
		if err := errors.Join(os.MkdirAll(filepath.Dir(path), 0o700), os.WriteFile(path, []byte(content), 0o600)); err != nil {
			t.Fatal(err)
		}
	}
}

func TestASoulIsReadAsPeopleWriteOne(t *testing.T) {
	want := Soul{Name: "code-reviewer", Duties: "Review.", Boundaries: "No edits.", Engine: "claude", Owns: []string{"src/**", "*.{go,md}"}}
	for path, soul := range map[string]string{
		".teammates/code-reviewer/SOUL.md": want.Markdown(),
		".Teammates/Code Reviewer/Soul.MD": "\ufeff" + strings.ReplaceAll(strings.ReplaceAll(want.Markdown(), "Duties", "DUTIES"), "\n", " \r\n"),
		".teammates/Code-Reviewer/soul.md": "# Me\n- **Duties:** Review.\n- **Boundaries**: No edits.\n- Owns: src/**, *.{go,md}\n- Engine: `claude`",
		".teammates/code-reviewer/Soul.md": "## 🎯 Duties and goals\nReview.\n## Hard boundaries\nNo edits.\n## Owns\n* src\\** (the code)\n* *.{go,md} - the rest\n\nEngine: claude",
		".TEAMMATES/code-reviewer/SOUL.md": "---\nengine: claude\nname: x\nowns: [\"src/**\", \"*.{go,md}\"]\n---\n# Me\nResponsibilities\n---\nReview.\n\n## Boundaries:\nNo edits.\n## Tone\nDry.",
	} {
		dir := t.TempDir()
		write(t, dir, map[string]string{path: soul, filepath.Dir(filepath.Dir(path)) + "/README.md": "", filepath.Dir(filepath.Dir(path)) + "/_standups/x.md": ""})
		if found, problems := Find(dir, false); len(found) != 1 || !reflect.DeepEqual(found[0].Soul, want) || problems != nil {
			t.Errorf("%s gave %+v and %v", path, found, problems)
		}
	}
	if s, err := Parse("x", "## Duties\na\n### Files\nsee README.md\n## Boundaries\nFiles: delete none\nModel: train none"); err != nil || s.Owns != nil || s.Engine != "" {
		t.Errorf("lines within a part gave %+v, %v", s, err)
	}
	for soul, why := range map[string]string{
		"## Duties\nAll": "no boundaries", "## Boundaries\nNone\n## Duties\n": "no duties",
		"Duties: a\nBoundaries: b\nOwns: src/[": "not a pattern", "\xff\xfd": "not UTF-8",
	} {
		dir := t.TempDir()
		write(t, dir, map[string]string{".teammates/x/SOUL.md": soul})
		if found, problems := Find(dir, false); found != nil || !strings.Contains(fmt.Sprint(problems), why) {
			t.Errorf("%q gave %v", soul, problems)
		}
	}
}

func TestNoLinkInAProjectLeadsOutOfASpecialistsFolder(t *testing.T) {
	const soul = "Duties: CANARY\nBoundaries: b"
	for link, to := range map[string]string{".teammates": "private", ".teammates/x": "../private/x", ".teammates/x/SOUL.md": "../../private/x/SOUL.md", ".teammates/x/WISDOM.md": "../../private/x/SOUL.md", ".teammates/x/memory": "../../private/x"} {
		dir := t.TempDir()
		write(t, dir, map[string]string{"private/x/SOUL.md": soul, ".teammates/x/SOUL.md": "Duties: a\nBoundaries: b"})
		if err := errors.Join(os.RemoveAll(filepath.Join(dir, link)), os.Symlink(to, filepath.Join(dir, link))); err != nil {
			t.Fatal(err)
		}
		found, _ := Find(dir, false)
		told := fmt.Sprint(found)
		_ = Folder{Base: dir, Name: "x"}.use(true, func(b book) error { told += b.recall(1); return b.log(time.Now(), "", "rin", "a", "b") })
		if left, _ := os.ReadDir(dir + "/private/x"); strings.Contains(told, "CANARY") || len(left) != 1 {
			t.Errorf("by %s it was told %s, and left %v", link, told, left)
		}
	}
}

func TestMemoryIsToldWithinItsBudgetNewestFirst(t *testing.T) {
	dir, long := t.TempDir(), strings.Repeat("é ", 20_000)
	write(t, dir+"/.teammates/x", map[string]string{"wisdom.md": long + "WISE", "Memory/2031-01-01.md": "OLD", "Memory/2031-01-02.md": long + "NEW", "Memory/a.md": long + "TYPED-A", "Memory/b.md": long + "TYPED-B"})
	_ = Folder{Base: dir, Name: "x"}.use(false, func(b book) error {
		if told := b.recall(1); len(told) > 29<<10 || strings.Count(told, "TYPED") != 2 || !strings.Contains(told, "WISE") || !strings.Contains(told, "NEW") || strings.Contains(told, "OLD") {
			t.Errorf("it was told %d bytes: %s", len(told), strings.ReplaceAll(told, "é ", ""))
		}
		return nil
	})
}

func TestWeeksAtAYearsEnd(t *testing.T) {
	for _, c := range []struct {
		level           level
		file, now, want string
		due             bool
	}{
		{weekly, "2027-01-01.md", "2027-01-03", "2026-W53", false}, {weekly, "2026-12-28.md", "2027-01-01", "2026-W53", false}, {weekly, "2027-01-03.md", "2027-01-04", "2026-W53", true},
		{weekly, "2024-12-30.md", "2025-01-05", "2025-W01", false}, {weekly, "2024-12-29.md", "2024-12-30", "2024-W52", true},
		{monthly, "2025-W01.md", "2026-01-05", "2025-01", false}, {monthly, "2025-W01.md", "2026-01-06", "2025-01", true},
		{monthly, "2026-W53.md", "2028-06-01", "2026-12", true}, {monthly, "2026-w01.md", "2028-06-01", "2026-01", true},
	} {
		now, _ := time.Parse(time.DateOnly, c.now)
		if got, due := c.level.period(c.file, now); got != c.want || due != c.due {
			t.Errorf("on %s, %s is of %s, due %t", c.now, c.file, got, due)
		}
	}
}

// dying is a context that ends at its nth look. Nothing is tidied after that, so the files are as a kill there leaves them.
type dying struct {
	context.Context
	left *int
}

func (d dying) Err() error {
	if *d.left--; *d.left < 0 {
		return context.Canceled
	}
	return nil
}

func TestCompactionCutAtAnyStepLosesNothing(t *testing.T) {
	now, mark := time.Date(2027, 1, 4, 9, 0, 0, 0, time.UTC), regexp.MustCompile(`NOTE\d`)
	files := map[string]string{"memory/2025-06-02.md": "NOTE1", "memory/2026-12-28.md": "NOTE2", "memory/2027-01-03.md": "NOTE3", "memory/weekly/2026-W53.md": "NOTE4",
		"memory/archive/2026-W53/2026-12-28.md": "NOTE5", "memory/2027-01-04.md": "NOTE6"}
	faithful := func(words string) (digest, error) {
		return digest{strings.ToLower(strings.Join(regexp.MustCompile(`(?i)NOTE\d`).FindAllString(words, -1), " ")), []string{"A lesson"}}, nil
	}
	for cut, whole := 0, false; !whole; cut++ {
		dir := t.TempDir()
		write(t, dir+"/.teammates/x", files)
		_ = Folder{Base: dir, Name: "x"}.use(false, func(b book) error {
			_, _, err := b.compact(dying{t.Context(), new(cut)}, now, faithful)
			whole = err == nil
			for range 2 {
				kept := map[string]bool{}
				_ = fs.WalkDir(b.FS(), ".", func(name string, _ fs.DirEntry, _ error) error {
					raw, _ := b.ReadFile(name)
					for _, m := range mark.FindAllString(string(raw), -1) {
						kept[m] = true
					}
					return nil
				})
				if _, _, err = b.compact(t.Context(), now, faithful); len(kept) != len(files) || err != nil {
					t.Fatalf("cut at step %d, there is %v: %v", cut, kept, err)
				}
			}
			if told := strings.ToLower(b.recall(1)); len(b.list(memoryDir)) != 1 || strings.Count(told, "a lesson") != 1 || slices.ContainsFunc([]string{"1", "2", "3", "4", "6"}, func(n string) bool { return !strings.Contains(told, "note"+n) }) {
				t.Errorf("cut at step %d and run again, it recalls %s", cut, told)
			}
			return nil
		})
	}
}

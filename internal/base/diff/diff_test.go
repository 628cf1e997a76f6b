package diff_test

import (
	"fmt"
	"math/rand/v2"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"slices"
	"strings"
	"testing"

	"teamroom/internal/base/diff"
)

// repo is a git repository, of which only the index and the objects are used.
type repo struct {
	t   *testing.T
	dir string
}

func newRepo(t *testing.T) repo {
	r := repo{t: t, dir: t.TempDir()}
	r.git("", "init", "-q")
	return r
}

func (r repo) git(input string, args ...string) string {
	r.t.Helper()
	cmd := exec.CommandContext(r.t.Context(), "git", args...)
	cmd.Dir = r.dir
	cmd.Env = []string{"PATH=" + os.Getenv("PATH"), "HOME=" + r.dir, "GIT_CONFIG_NOSYSTEM=1"}
	cmd.Stdin = strings.NewReader(input)
	out, err := cmd.CombinedOutput()
	if err != nil {
		r.t.Fatalf("git %v: %v\n%s\n%s", args, err, out, input)
	}
	return string(out)
}

// tree stores some files, and returns their tree. One that begins with "#!" is a program.
func (r repo) tree(files map[string]string) string {
	r.t.Helper()
	work := r.t.TempDir()
	for name, content := range files {
		mode := os.FileMode(0o644)
		if strings.HasPrefix(content, "#!") {
			mode = 0o755
		}
		if err := os.WriteFile(filepath.Join(work, name), []byte(content), mode); err != nil {
			r.t.Fatal(err)
		}
	}
	r.git("", "read-tree", "--empty")
	r.git("", "--work-tree", work, "add", "--all")
	return strings.TrimSpace(r.git("", "write-tree"))
}

func (r repo) diff(from, to string) []diff.File {
	r.t.Helper()
	files, err := diff.Parse(r.git("", "diff-tree", "--patch", "--find-renames", from, to))
	if err != nil {
		r.t.Fatal(err)
	}
	return files
}

// expectBetween fails unless git makes the later tree of the earlier one, by what Between gives for them.
func (r repo) expectBetween(base, earlier, later string) {
	r.t.Helper()
	patch := diff.Format(diff.Between(r.diff(base, earlier), r.diff(base, later)))
	r.git("", "read-tree", earlier)
	r.git(patch, "apply", "--cached", "--allow-empty", "--whitespace=nowarn")
	if made := strings.TrimSpace(r.git("", "write-tree")); made != later {
		r.t.Errorf("the patch\n%s\nleaves out\n%s", patch, r.git("", "diff-tree", "--patch", made, later))
	}
}

// line is one of a file that is edited at random. Its id tells it from others with the same text.
type line struct {
	id   int
	text string
}

type editor struct {
	*rand.Rand
	lastID int
}

// block returns new lines, of which the first and the last have words and the others may be like many.
func (e *editor) block(size int) []line {
	common := []string{"}", "", "})", "\t}"}
	lines := make([]line, size)
	for i := range lines {
		e.lastID++
		lines[i] = line{id: e.lastID, text: fmt.Sprintf("call(%d)", e.lastID)}
		if i > 0 && i < size-1 && e.IntN(2) == 0 {
			lines[i].text = common[e.IntN(len(common))]
		}
	}
	return lines
}

// edit inserts, deletes or replaces lines in a few places.
func (e *editor) edit(lines []line) []line {
	lines = slices.Clone(lines)
	for range 1 + e.IntN(4) {
		at := e.IntN(len(lines) + 1)
		lines = slices.Replace(lines, at, min(len(lines), at+e.IntN(4)), e.block(e.IntN(6))...)
	}
	return lines
}

func textOf(lines []line) string {
	var text strings.Builder
	for _, l := range lines {
		text.WriteString(l.text + "\n")
	}
	return text.String()
}

// history is one file in a base and at two later times. laterBase is base, or what a merge has made of it.
type history struct{ base, earlier, laterBase, later []line }

func (e *editor) history(merges bool) history {
	h := history{base: e.block(e.IntN(60))}
	h.earlier = e.edit(h.base)
	h.later = e.edit(e.edit(h.earlier))
	h.laterBase = h.base
	if merges {
		top := e.block(1 + e.IntN(8))
		h.laterBase = slices.Concat(top, h.base)
		h.later = slices.Concat(top, h.later)
	}
	return h
}

// randomTrees returns the histories of many files, and their four trees.
func randomTrees(r repo, merges bool) (histories map[string]history, trees [4]string) {
	e := &editor{Rand: rand.New(rand.NewPCG(21, 1))}
	histories = map[string]history{}
	contents := [4]map[string]string{{}, {}, {}, {}}
	for i := range 300 {
		name := fmt.Sprintf("f%d.go", i)
		h := e.history(merges)
		histories[name] = h
		for j, lines := range [][]line{h.base, h.earlier, h.laterBase, h.later} {
			contents[j][name] = textOf(lines)
		}
	}
	for j := range trees {
		trees[j] = r.tree(contents[j])
	}
	return histories, trees
}

func TestACommentEndsOnItsOwnLinesOrIsOutdated(t *testing.T) {
	for _, merges := range []bool{false, true} {
		r := newRepo(t)
		histories, trees := randomTrees(r, merges)
		earlier, later := r.diff(trees[0], trees[1]), r.diff(trees[2], trees[3])
		survived, followed := 0, 0
		for _, file := range earlier {
			h := histories[file.Path()]
			for _, span := range spansOf(file) {
				before, after := h.earlier, h.later
				if span.OnOld {
					before, after = h.base, h.laterBase
				}
				own := before[span.From-1 : span.To]
				moved, found := diff.Follow(earlier, later, span)
				if found && !slices.Equal(own, after[moved.From-1:moved.To]) {
					t.Fatalf("%+v, which is %v, moved to %v", span, own, after[moved.From-1:moved.To])
				}
				if isNewAndKept(h, own) {
					survived++
					if found {
						followed++
					}
				}
			}
		}
		if survived < 500 || followed < survived*98/100 {
			t.Errorf("with merges %v, %d were followed of %d new lines that stayed", merges, followed, survived)
		}
	}
}

// isNewAndKept reports whether some lines are one with words, which the branch added and still has.
func isNewAndKept(h history, lines []line) bool {
	first := lines[0]
	return len(lines) == 1 && strings.HasPrefix(first.text, "call") && !slices.Contains(h.base, first) && slices.Contains(h.later, first)
}

// spansOf returns all that a comment could be on, of one line and of three.
func spansOf(file diff.File) []diff.Span {
	var spans []diff.Span
	for _, hunk := range file.Hunks {
		for _, l := range hunk.Lines {
			onOld := l.Op == diff.Removed
			for _, more := range []int{0, 2} {
				span := diff.Span{Path: file.Path(), OnOld: onOld, From: l.Number(onOld), To: l.Number(onOld) + more}
				if _, isShown := file.Lines(span); isShown {
					spans = append(spans, span)
				}
			}
		}
	}
	return spans
}

func TestGitAppliesWhatChangedBetweenTwoDiffs(t *testing.T) {
	r := newRepo(t)
	_, trees := randomTrees(r, false)
	r.expectBetween(trees[0], trees[1], trees[3])
	r.expectBetween(trees[0], trees[3], trees[1])
}

func numbered(count int) string {
	var text strings.Builder
	for i := range count {
		fmt.Fprintf(&text, "line %d\n", i+1)
	}
	return text.String()
}

func TestBetweenEachSortOfChange(t *testing.T) {
	long := numbered(30)
	states := []map[string]string{
		{"a": long},
		{},
		{"a": ""},
		{"a": long + "no line break"},
		{"a": "#!/bin/sh\n" + long},
		{"b c": long},
		{"b c": strings.Replace(long, "line 9\n", "nine\r\n", 1)},
		{"b c": "all new\n"},
		{"a": long, "é": "new\n"},
	}
	r := newRepo(t)
	var trees []string
	for _, files := range states {
		trees = append(trees, r.tree(files))
	}
	for _, earlier := range trees {
		for _, later := range trees {
			r.expectBetween(trees[0], earlier, later)
		}
	}
}

func TestAMergeAloneChangesNothingBetweenTwoDiffs(t *testing.T) {
	r := newRepo(t)
	tree := func(content string) string { return r.tree(map[string]string{"a": content}) }
	long := numbered(20)
	earlier := r.diff(tree(long), tree(long+"mine\n"))
	if got := diff.Between(earlier, r.diff(tree("main\n"+long), tree("main\n"+long+"mine\n"))); len(got) > 0 {
		t.Errorf("got\n%s", diff.Format(got))
	}
	if got := diff.Between(earlier, r.diff(tree("main\n"+long), tree("main\n"+long+"ours\n"))); !strings.Contains(diff.Format(got), "+ours") {
		t.Errorf("got\n%s", diff.Format(got))
	}
}

func TestMoreContextIsWhatGitWouldShow(t *testing.T) {
	r := newRepo(t)
	content := strings.NewReplacer("line 2\n", "", "line 30\n", "thirty\n", "line 45\n", "a\nb\n").Replace(numbered(80))
	base, tip := r.tree(map[string]string{"a": numbered(80)}), r.tree(map[string]string{"a": content})
	want, err := diff.Parse(r.git("", "diff-tree", "-U10", base, tip))
	if err != nil {
		t.Fatal(err)
	}
	for i := range want[0].Hunks {
		want[0].Hunks[i].Heading = ""
	}
	if got := r.diff(base, tip)[0].WithContext(content, 10); !reflect.DeepEqual(got, want[0]) {
		t.Errorf("got\n%s", diff.Format([]diff.File{got}))
	}
}

func TestFilesAreDescribed(t *testing.T) {
	r := newRepo(t)
	base := r.tree(map[string]string{"old": numbered(20), "run": "echo\n", "gone": "x\n", "go.sum": "a\n"})
	tip := r.tree(map[string]string{
		"moved": numbered(20), "run": "#!/bin/sh\n", "logo": "\x00\x01", "go.sum": "b\n", "api.go": "// Code generated by x. DO NOT EDIT.\n",
	})
	var got []string
	for _, file := range r.diff(base, tip) {
		got = append(got, fmt.Sprint(file.Path(), file.Notes(), file.IsGenerated()))
	}
	want := []string{
		"api.go[new] true", "go.sum[] true", "gone[deleted] false", "logo[new binary] false",
		"moved[renamed from old] false", "run[now executable] false",
	}
	if !slices.Equal(got, want) {
		t.Errorf("got %q", got)
	}
}

func TestChangedWords(t *testing.T) {
	const removed, added = "func Wind(speed int) string {", "func Wind(speed, gust int) string {"
	inRemoved, inAdded := diff.ChangedWords(removed, added)
	if len(inRemoved) != 0 || len(inAdded) != 1 || strings.Trim(added[inAdded[0].Start:inAdded[0].End], " ") != ", gust" {
		t.Errorf("got %v and %v", inRemoved, inAdded)
	}
	if inRemoved, inAdded := diff.ChangedWords(removed, "return nil"); inRemoved != nil || inAdded != nil {
		t.Errorf("unlike lines gave %v and %v", inRemoved, inAdded)
	}
}

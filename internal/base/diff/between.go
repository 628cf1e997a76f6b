package diff

import (
	"cmp"
	"maps"
	"slices"
	"strings"
)

// Between returns what changed from one diff of a branch to a later one.
//
// If a file's base has changed too, as after a merge, the two cannot be laid over each other.
// The file is then left out if the branch changes the same lines in it, and is otherwise given whole.
func Between(earlier, later []File) []File {
	unpaired := map[origin]File{}
	for _, file := range earlier {
		unpaired[file.origin()] = file
	}
	var changes []File
	for _, file := range later {
		before, found := unpaired[file.origin()]
		delete(unpaired, file.origin())
		if !found {
			changes = append(changes, file)
		} else if change, differs := betweenFiles(before, file); differs {
			changes = append(changes, change)
		}
	}
	for _, file := range earlier {
		if _, reverted := unpaired[file.origin()]; !reverted {
			continue
		}
		if change, differs := betweenFiles(file, File{Old: file.Old, New: file.Old}); differs {
			changes = append(changes, change)
		}
	}
	slices.SortStableFunc(changes, func(a, b File) int {
		return cmp.Or(cmp.Compare(a.Path(), b.Path()), cmp.Compare(a.New.Path, b.New.Path))
	})
	return joinReplaced(changes)
}

// origin is what two changes of one file have in common: its path in the base, or its own if the base lacks it.
type origin struct {
	path  string
	isNew bool
}

func (f File) origin() origin {
	if f.Old.Path == "" {
		return origin{path: f.New.Path, isNew: true}
	}
	return origin{path: f.Old.Path}
}

// joinReplaced makes one change of a file's deletion and its creation. Those come about if git sees a rename in only one of two diffs.
func joinReplaced(changes []File) []File {
	var joined []File
	for _, change := range changes {
		last := len(joined) - 1
		if last < 0 || change.Old.Path != "" || joined[last].New.Path != "" || joined[last].Old.Path != change.New.Path {
			joined = append(joined, change)
			continue
		}
		deleted := joined[last]
		joined = joined[:last]
		whole := Hunk{OldStart: 1, NewStart: 1, Lines: compare(deleted.texts(Removed), change.texts(Added))}
		change.Old = deleted.Old
		change.Hunks = whole.cut(Context)
		if change.changesAnything() {
			joined = append(joined, change)
		}
	}
	return joined
}

func (f File) changesAnything() bool {
	return len(f.Hunks) > 0 || f.Old.Path != f.New.Path || f.Old.Mode != f.New.Mode || f.Binary && !sameBlob(f.Old.Blob, f.New.Blob)
}

// texts returns those of the lines that have an op.
func (f File) texts(op Op) []string {
	var texts []string
	for _, hunk := range f.Hunks {
		for _, line := range hunk.Lines {
			if line.Op == op {
				texts = append(texts, line.Text)
			}
		}
	}
	return texts
}

func betweenFiles(earlier, later File) (change File, differs bool) {
	before, after, sameBase := overlay(earlier, later)
	if !sameBase {
		sameLines := slices.Equal(earlier.texts(Added), later.texts(Added)) && slices.Equal(earlier.texts(Removed), later.texts(Removed))
		return later, !sameLines || earlier.New.Path != later.New.Path || later.Binary && !sameBlob(earlier.New.Blob, later.New.Blob)
	}
	change = File{Old: earlier.New, New: later.New, Binary: earlier.Binary || later.Binary}
	// A diff that only renames a file gives neither its mode nor its content, which are those of the base.
	change.Old = change.Old.or(later.Old)
	change.New = change.New.or(earlier.Old)
	for i := 0; i < len(before) && !change.Binary; i++ {
		whole := Hunk{OldStart: before[i].start, NewStart: after[i].start, Lines: compare(before[i].texts, after[i].texts)}
		change.Hunks = append(change.Hunks, whole.cut(Context)...)
	}
	return change, change.changesAnything()
}

// or fills in from another version what is not known of one that exists.
func (v Version) or(other Version) Version {
	if v.Path == "" {
		return v
	}
	return Version{Path: v.Path, Mode: cmp.Or(v.Mode, other.Mode), Blob: cmp.Or(v.Blob, other.Blob)}
}

// sameBlob compares two ids, which git may have cut to different lengths. One that is not known matches any.
func sameBlob(a, b string) bool { return strings.HasPrefix(a, b) || strings.HasPrefix(b, a) }

// stretch is some lines of a file that follow each other.
type stretch struct {
	start int
	texts []string
}

// overlay returns all that two changes of one base file show between them of the file that each makes.
// The two lists are equally long, and what lies between their stretches is the same in both.
func overlay(earlier, later File) (before, after []stretch, sameBase bool) {
	if !sameBlob(earlier.Old.Blob, later.Old.Blob) {
		return nil, nil, false
	}
	base := map[int]string{}
	for _, hunk := range slices.Concat(earlier.Hunks, later.Hunks) {
		for _, line := range hunk.Lines {
			if line.Op != Added {
				base[line.Old] = line.Text
			}
		}
	}
	before, after = earlier.applyTo(base), later.applyTo(base)
	return before, after, len(before) == len(after)
}

// applyTo returns the file's new lines, with those that it keeps of some known lines of its base. There is a stretch at least.
func (f File) applyTo(base map[int]string) []stretch {
	known := slices.Sorted(maps.Keys(base))
	var made stretches
	shift := 0
	for _, hunk := range f.Hunks {
		oldSize, newSize := hunk.sizes()
		for ; len(known) > 0 && known[0] < hunk.OldStart+oldSize; known = known[1:] {
			if known[0] < hunk.OldStart {
				made.add(known[0]+shift, base[known[0]])
			}
		}
		for _, line := range hunk.Lines {
			if line.Op != Removed {
				made.add(line.New, line.Text)
			}
		}
		shift += newSize - oldSize
	}
	for _, number := range known {
		made.add(number+shift, base[number])
	}
	if len(made) == 0 {
		return []stretch{{start: 1}}
	}
	return made
}

type stretches []stretch

// add appends a line, in a new stretch unless its number follows the last one's.
func (s *stretches) add(number int, text string) {
	last := len(*s) - 1
	if last >= 0 && (*s)[last].start+len((*s)[last].texts) == number {
		(*s)[last].texts = append((*s)[last].texts, text)
		return
	}
	*s = append(*s, stretch{start: number, texts: []string{text}})
}

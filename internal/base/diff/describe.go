package diff

import (
	"io/fs"
	"path"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// Git's modes.
const (
	modeProgram   fs.FileMode = 0o100755
	modeLink      fs.FileMode = 0o120000
	modeSubmodule fs.FileMode = 0o160000
)

var modeNames = map[fs.FileMode]string{modeProgram: "executable", modeLink: "a symbolic link", modeSubmodule: "a submodule"}

// Notes says what the lines of a file's change do not: that it is new, renamed or binary, or has another mode.
func (f File) Notes() []string {
	var notes []string
	switch {
	case f.Old.Path == "":
		notes = append(notes, "new")
	case f.New.Path == "":
		notes = append(notes, "deleted")
	case f.Old.Path != f.New.Path:
		notes = append(notes, "renamed from "+f.Old.Path)
	}
	modeChanged := f.Old.Path != "" && f.New.Path != "" && f.Old.Mode != f.New.Mode
	switch name := modeNames[f.New.Mode]; {
	case modeChanged && name != "":
		notes = append(notes, "now "+name)
	case modeChanged && modeNames[f.Old.Mode] != "":
		notes = append(notes, "no longer "+modeNames[f.Old.Mode])
	case name != "" && (f.Old.Path == "" || f.New.Mode != modeProgram):
		notes = append(notes, name)
	}
	if f.Binary {
		notes = append(notes, "binary")
	}
	return notes
}

var (
	lockFiles = []string{
		"go.sum", "go.work.sum", "package-lock.json", "npm-shrinkwrap.json", "pnpm-lock.yaml", "packages.lock.json", "Package.resolved",
	}
	// generatedPath matches other lock files, and what build tools are known to write.
	generatedPath = lazyregexp.New(`\.(lock|lockfile|lock\.hcl|min\.js|min\.css|js\.map|css\.map|pb\.go)$|_pb2\.py$|(^|/)node_modules/`)
	// generatedLine matches the comments with which generators mark their files.
	generatedLine = lazyregexp.New(`^\W+(Code generated .* DO NOT EDIT|.*@generated\b)`)
)

// IsGenerated reports whether a file is a lock file or a tool's output, by its name or by a comment at its top.
func (f File) IsGenerated() bool {
	const topLines = 10
	if slices.Contains(lockFiles, path.Base(f.Path())) || generatedPath.MatchString(f.Path()) {
		return true
	}
	if len(f.Hunks) == 0 || f.Hunks[0].NewStart > topLines {
		return false
	}
	lines := f.Hunks[0].Lines
	return slices.ContainsFunc(lines[:min(len(lines), topLines)], func(line Line) bool {
		return line.Op != Removed && strings.Contains(line.Text, "generated") && generatedLine.MatchString(line.Text)
	})
}

package scripts

import (
	"cmp"
	"errors"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"

	"teamroom/internal/base/lazyregexp"
)

const (
	// maxHeader is how far into a file its header may be.
	maxHeader       = 64 << 10
	ownerMayExecute = 0o100
)

// Mode is how much of a script's output is shown.
type Mode string

// The modes: all of it, its first line, and for the other two its last.
const (
	FullOutput Mode = "fullOutput"
	Inline     Mode = "inline"
	Compact    Mode = "compact"
	Silent     Mode = "silent"
)

// Script is a file that is a command.
type Script struct {
	// Name is made of its title.
	Name, Title, Description, Path, Dir string
	Mode                                Mode
	Confirm                             bool
	Arguments                           []Argument
	// Group tells it from other scripts of its title, if there are any.
	Group       string
	packageName string
}

var (
	parameterLine  = lazyregexp.New(`^[ \t]*(?:#+|//+)[ \t]*@raycast\.(\w+)[ \t]*(.*?)[ \t]*$`)
	byteOrderMarks = []string{"\ufeff", "\xff\xfe", "\xfe\xff"}
)

// read returns the script in a file, or says why the file is no command.
func read(path string) (Script, error) {
	if strings.Contains(strings.ToLower(filepath.Base(path)), ".template.") {
		return Script{}, errors.New("it is a template; fill it in, and take .template out of its name")
	}
	start, mode, err := readStart(path)
	if err != nil {
		return Script{}, err
	}
	if slices.ContainsFunc(byteOrderMarks, func(mark string) bool { return strings.HasPrefix(start, mark) }) {
		return Script{}, errors.New("it begins with a byte order mark, so the system cannot run it; save it as plain UTF-8")
	}
	parameters := parametersIn(start)
	script, err := describe(path, parameters)
	if err != nil {
		return Script{}, err
	}
	if err := checkRunnable(start, mode); err != nil {
		return Script{}, err
	}
	script.Arguments, err = readArguments(parameters)
	return script, err
}

// readStart returns as much of a file as may hold its header. It does not wait for a pipe's writer.
func readStart(path string) (string, fs.FileMode, error) {
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return "", 0, errors.Unwrap(err) // the caller names the path
	}
	defer file.Close()
	info, err := file.Stat()
	if err != nil {
		return "", 0, err
	}
	start, _ := io.ReadAll(io.LimitReader(file, maxHeader)) // what cannot be read as a file has no header
	return string(start), info.Mode(), nil
}

// parametersIn returns the first value of each parameter of a header, by its name in small letters.
func parametersIn(header string) map[string]string {
	parameters := map[string]string{}
	for line := range strings.SplitSeq(strings.ReplaceAll(header, "\r", "\n"), "\n") {
		// Most of a script is code, which the pattern would take far longer to rule out.
		if !strings.Contains(line, "@raycast.") {
			continue
		}
		match := parameterLine.FindStringSubmatch(line)
		if match == nil {
			continue
		}
		name := strings.ToLower(match[1])
		parameters[name] = cmp.Or(parameters[name], strings.ToValidUTF8(match[2], "�"))
	}
	return parameters
}

// describe makes a script of all its parameters but its arguments.
func describe(path string, parameters map[string]string) (Script, error) {
	confirmation := strings.ToLower(parameters["needsconfirmation"])
	script := Script{
		Name:        nameOf(parameters["title"]),
		Title:       parameters["title"],
		Description: parameters["description"],
		Path:        path,
		Dir:         parameters["currentdirectorypath"],
		Confirm:     confirmation == "true",
		packageName: parameters["packagename"],
	}
	for _, mode := range []Mode{FullOutput, Inline, Compact, Silent} {
		if strings.EqualFold(parameters["mode"], string(mode)) {
			script.Mode = mode
		}
	}
	switch {
	case script.Title == "":
		return script, errors.New("it has no line `# @raycast.title TITLE`")
	case script.Name == "":
		return script, errors.New("its title has no letter or digit to make a name of")
	case script.Mode == "":
		return script, errors.New("its @raycast.mode must be fullOutput, compact, silent or inline")
	case !slices.Contains([]string{"", "true", "false"}, confirmation):
		return script, errors.New("its @raycast.needsConfirmation must be true or false")
	}
	return script, nil
}

// checkRunnable says why the system could not run a file, given how it starts.
func checkRunnable(start string, mode fs.FileMode) error {
	firstLine, _, _ := strings.Cut(start, "\n")
	switch {
	case !strings.HasPrefix(firstLine, "#!"):
		return errors.New("its first line must name its interpreter, such as #!/bin/sh")
	case strings.Contains(firstLine, "\r"):
		return errors.New("it has Windows line ends, so the system cannot run it; save it with LF")
	case mode&ownerMayExecute == 0:
		return errors.New("it may not be run; use chmod +x")
	}
	return nil
}

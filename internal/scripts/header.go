package scripts

import (
	"bytes"
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"os"
	"path/filepath"
	"regexp"
	"slices"
	"strings"
	"syscall"

	"github.com/tailscale/hujson"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// maxHeader is how far into a file its header may be.
const maxHeader = 64 << 10

// Mode is how much of a script's output is shown.
type Mode string

// The modes: all of it, its first line, and for the other two its last.
const (
	FullOutput Mode = "fullOutput"
	Inline     Mode = "inline"
	Compact    Mode = "compact"
	Silent     Mode = "silent"
)

// Script is one that is a command.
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

// Argument is one of a script's, as its header has it.
type Argument struct {
	Placeholder              string
	Optional, PercentEncoded bool
	// Data is the choices of a dropdown.
	Data []struct{ Title, Value string }
}

var parameter = regexp.MustCompile(`(?m)^[ \t]*(?:#+|//+)[ \t]*@raycast\.(\w+)[ \t]*(.*?)[ \t]*$`)

func read(path string) (s Script, err error) {
	if strings.Contains(strings.ToLower(filepath.Base(path)), ".template.") {
		return s, errors.New("it is a template; fill it in, and take .template out of its name")
	}
	file, err := os.OpenFile(path, os.O_RDONLY|syscall.O_NONBLOCK, 0)
	if err != nil {
		return s, errors.Unwrap(err)
	}
	defer file.Close()
	raw, _ := io.ReadAll(io.LimitReader(file, maxHeader)) // what is no file has no header
	given := map[string]string{}
	for _, m := range parameter.FindAllStringSubmatch(strings.ReplaceAll(string(raw), "\r", "\n"), -1) {
		given[strings.ToLower(m[1])] = cmp.Or(given[strings.ToLower(m[1])], strings.ToValidUTF8(m[2], "�"))
	}
	s = Script{
		Name: nameOf(given["title"]), Title: given["title"], Description: given["description"], Path: path,
		Dir: given["currentdirectorypath"], packageName: given["packagename"], Confirm: strings.EqualFold(given["needsconfirmation"], "true"),
	}
	for _, mode := range []Mode{FullOutput, Inline, Compact, Silent} {
		if strings.EqualFold(given["mode"], string(mode)) {
			s.Mode = mode
		}
	}
	first, _, _ := bytes.Cut(raw, []byte("\n"))
	switch info, _ := file.Stat(); {
	case bytes.HasPrefix(raw, []byte("\ufeff")) || bytes.HasPrefix(raw, []byte{0xff, 0xfe}) || bytes.HasPrefix(raw, []byte{0xfe, 0xff}):
		return s, errors.New("it begins with a byte order mark, so the system cannot run it; save it as plain UTF-8")
	case s.Title == "":
		return s, errors.New("it has no line `# @raycast.title TITLE`")
	case s.Name == "":
		return s, errors.New("its title has no letter or digit to make a name of")
	case s.Mode == "":
		return s, errors.New("its @raycast.mode must be fullOutput, compact, silent or inline")
	case !slices.Contains([]string{"", "true", "false"}, strings.ToLower(given["needsconfirmation"])):
		return s, errors.New("its @raycast.needsConfirmation must be true or false")
	case !bytes.HasPrefix(first, []byte("#!")):
		return s, errors.New("its first line must name its interpreter, such as #!/bin/sh")
	case bytes.Contains(first, []byte("\r")):
		return s, errors.New("it has Windows line ends, so the system cannot run it; save it with LF")
	case info.Mode()&0o100 == 0:
		return s, errors.New("it may not be run; use chmod +x")
	}
	for n := 1; n <= 4; n++ {
		var a Argument
		if value, there := given[fmt.Sprint("argument", n)]; !there {
			continue
		} else if n > 3 || n != len(s.Arguments)+1 {
			return s, errors.New("its arguments must be numbered from 1, and up to 3")
		} else if err := a.decode([]byte(value)); err != nil {
			return s, fmt.Errorf("its @raycast.argument%d is no JSON object (%w)", n, err)
		}
		s.Arguments = append(s.Arguments, a)
	}
	return s, nil
}

// decode reads an argument's JSON, which may have trailing commas.
func (a *Argument) decode(document []byte) error {
	if err := text.CheckJSON(document, maxHeader); err != nil {
		return err
	}
	standard, err := hujson.Standardize(document)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return json.Unmarshal(standard, a)
}

// Usage lists its arguments.
func (s Script) Usage() string {
	var usage []string
	for _, a := range s.Arguments {
		name := strings.ToUpper(cmp.Or(room.Slug(a.Placeholder), "text"))
		if a.Optional {
			name = "[" + name + "]"
		}
		usage = append(usage, name)
	}
	return strings.Join(usage, " ")
}

var word = regexp.MustCompile(`^\s*(?:"([^"]*)"(?:\s+|$)|'([^']*)'(?:\s+|$)|(\S+)\s*)`)

// Split reads its arguments as they are typed in the field. The last is all that is left, just as it was typed.
func (s Script) Split(line string) (words []string) {
	for line = strings.TrimSpace(line); line != ""; {
		m := word.FindStringSubmatch(line)
		if len(words) >= len(s.Arguments)-1 && m[0] != line {
			return append(words, line)
		}
		words, line = append(words, m[1]+m[2]+m[3]), line[len(m[0]):]
	}
	return words
}

// Package scripts makes commands of the scripts that have Raycast's header, in the folders that the owner has added.
package scripts

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io/fs"
	"net/url"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/base/kept"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/room"
)

const (
	runTime   = 10 * time.Minute
	maxOutput = 1 << 20
	maxFiles  = 1000 // in a folder
)

// Scripts is this machine's.
type Scripts struct {
	Folders *kept.File[[]string]
	changed *wake.Signal

	mu    sync.Mutex
	found []Script
}

// New returns them, with the list of their folders kept in another.
func New(data string, changed *wake.Signal) *Scripts {
	return &Scripts{Folders: kept.Open[[]string](filepath.Join(data, "scripts.json")), changed: changed}
}

// Known returns what the last Look found.
func (all *Scripts) Known() []Script {
	all.mu.Lock()
	defer all.mu.Unlock()
	return all.found
}

// notScript is a hidden file or an icon.
var notScript = regexp.MustCompile(`(?i)^\.|\.(png|jpe?g|svg|icns)$`)

// Look reads the folders, and says why each other file is no command.
func (all *Scripts) Look() (found []Script, problems []error) {
	for _, folder := range all.Folders.Get() {
		entries, err := os.ReadDir(folder)
		if len(entries) > maxFiles {
			entries, err = nil, fmt.Errorf("%s has over %d files", folder, maxFiles)
		}
		if err != nil {
			problems = append(problems, err)
		}
		for _, entry := range entries {
			path := filepath.Join(folder, entry.Name())
			if info, err := os.Stat(path); notScript.MatchString(entry.Name()) || err == nil && info.IsDir() {
				continue
			}
			s, err := read(path)
			if err != nil {
				problems = append(problems, fmt.Errorf("%s: %w", path, err))
			} else {
				found = append(found, s)
			}
		}
	}
	tellApart(found)
	all.mu.Lock()
	defer all.mu.Unlock()
	if !reflect.DeepEqual(found, all.found) {
		all.found = found
		all.changed.Fire()
	}
	return found, problems
}

// Fill returns what it is given for some words: one for each argument.
func (s Script) Fill(words []string) (args []string, err error) {
	for i, a := range s.Arguments {
		var value string
		if i < len(words) {
			value = words[i]
		}
		var titles []string
		for _, choice := range a.Data {
			titles = append(titles, choice.Title)
		}
		if at := slices.IndexFunc(a.Data, func(c struct{ Title, Value string }) bool {
			return strings.EqualFold(c.Title, value) || c.Value == value
		}); at >= 0 {
			value = a.Data[at].Value
		} else if titles != nil && value != "" {
			return nil, fmt.Errorf("give one of %s", strings.Join(titles, ", "))
		}
		if value == "" && !a.Optional {
			return nil, fmt.Errorf("%s takes %s", s.Name, s.Usage())
		} else if a.PercentEncoded {
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		args = append(args, value)
	}
	if len(words) > len(args) {
		return nil, fmt.Errorf("%s takes %s", s.Name, cmp.Or(s.Usage(), "no argument"))
	}
	return args, nil
}

func linesOf(output *proc.Ending) []string {
	lines := strings.Split(strings.TrimRight(ansi.Strip(output.String()), "\r\n"), "\n")
	for i, line := range lines { // of a line that is drawn again and again, the last stays
		line = strings.TrimRight(line, "\r")
		lines[i] = line[strings.LastIndex(line, "\r")+1:]
	}
	return lines
}

// Run runs it with no shell between, and returns what its mode shows.
func (s Script) Run(ctx context.Context, env proc.Env, args []string) (string, error) {
	ctx, cancel := context.WithTimeoutCause(ctx, runTime, fmt.Errorf("%s was stopped after %s", s.Name, room.Duration(runTime)))
	defer cancel()
	dir := s.Dir
	if dir == "~" || strings.HasPrefix(dir, "~/") {
		dir = env.Get("HOME") + dir[1:]
	} else if !filepath.IsAbs(dir) {
		dir = filepath.Join(filepath.Dir(s.Path), dir)
	}
	if _, err := os.Stat(dir); err != nil {
		return "", fmt.Errorf("%s is to run in %s, which is not there", s.Name, dir)
	}
	out, complaints := &proc.Ending{Most: maxOutput}, &proc.Ending{Most: maxOutput}
	cmd := proc.Command(ctx, s.Path, args...)
	cmd.Dir, cmd.Env, cmd.Stdout, cmd.Stderr = dir, env, out, complaints
	if s.Mode == FullOutput {
		cmd.Stderr = out
	}
	err := cmd.Run()
	lines := linesOf(out)
	shown := map[Mode]string{FullOutput: strings.Join(lines, "\n"), Inline: lines[0], Compact: lines[len(lines)-1], Silent: lines[len(lines)-1]}[s.Mode]
	switch why := linesOf(complaints); {
	case ctx.Err() != nil:
		return shown, context.Cause(ctx)
	case errors.Is(err, fs.ErrNotExist):
		return "", fmt.Errorf("the interpreter on the first line of %s is not there", s.Path)
	case err != nil && !errors.Is(err, exec.ErrWaitDelay):
		return shown, fmt.Errorf("%s failed (%w) %s", s.Name, err, text.Clip(cmp.Or(why[len(why)-1], lines[len(lines)-1]), 300))
	}
	return shown, nil
}

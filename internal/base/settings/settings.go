// Package settings reads the files in self/ that a person may edit by hand. A
// change applies at once. A broken file is reported with its line, and the last
// good one stays in force.
package settings

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"path/filepath"
	"reflect"
	"regexp"
	"slices"
	"strings"
	"sync"
	"time"

	"github.com/fsnotify/fsnotify"
	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/parser"
	"github.com/google/renameio/v2"

	"teamroom/internal/base/text"
	"teamroom/internal/base/wake"
	"teamroom/keymap"
)

// The files.
const (
	ConfigFile = "config.yaml"
	KeysFile   = "keys.yaml"
)

// Settings is the files as they were when last good.
type Settings struct {
	// Touched is fired whenever anything in the folder may have changed.
	Touched wake.Signal

	dir     string
	changed *wake.Signal

	mu       sync.Mutex
	config   Config
	keys     []keymap.Rule
	problems []error
	// more reads each further file.
	more []func() error
}

// Load reads the files in a folder, which it makes.
func Load(dir string, changed *wake.Signal) (*Settings, error) {
	s := &Settings{dir: dir, changed: changed, config: defaults()}
	s.Reload()
	return s, os.MkdirAll(dir, 0o700)
}

// Path is where one of the files is.
func (s *Settings) Path(name string) string { return filepath.Join(s.dir, name) }

// Config returns config.yaml.
func (s *Settings) Config() Config {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.config
}

// Keys returns keys.yaml, in which nothing clashes.
func (s *Settings) Keys() []keymap.Rule {
	s.mu.Lock()
	defer s.mu.Unlock()
	return s.keys
}

// Problems says what is wrong with the files as they are now.
func (s *Settings) Problems() []error {
	s.mu.Lock()
	defer s.mu.Unlock()
	return slices.DeleteFunc(slices.Clone(s.problems), func(err error) bool { return err == nil })
}

// Watch follows the files until ctx ends.
func (s *Settings) Watch(ctx context.Context) error {
	watcher, err := fsnotify.NewWatcher()
	if err != nil {
		return err
	}
	defer watcher.Close()
	for {
		// A file may be a link into someone's dotfiles.
		entries, _ := os.ReadDir(s.dir)
		for _, entry := range entries {
			if target, err := filepath.EvalSymlinks(s.Path(entry.Name())); err == nil {
				_ = watcher.Add(filepath.Dir(target))
			}
		}
		if err := watcher.Add(s.dir); err != nil {
			return err
		}
		s.Reload()
		select {
		case <-watcher.Events:
			wake.Sleep(ctx, 50*time.Millisecond) // an editor saves in several steps
		case <-watcher.Errors: //nolint:errcheck // events were lost, so it reads again
		case <-ctx.Done():
			return nil
		}
	}
}

// Reload reads the files now.
func (s *Settings) Reload() {
	s.mu.Lock()
	defer s.mu.Unlock()
	config, keys, problems := defaults(), []keymap.Rule(nil), make([]error, 2)
	problems[0] = s.read(ConfigFile, config.set)
	problems[1] = s.read(KeysFile, func(e entry) error {
		if e.values != nil { // only [] takes an action's keys away
			keys = append(keys, keymap.Rule{What: e.name, Keys: e.values, Line: e.line})
		}
		return nil
	})
	if _, err := keymap.Default().With(keys); err != nil && problems[1] == nil {
		problems[1] = fmt.Errorf("%s, %w", s.Path(KeysFile), err)
	}
	if problems[0] != nil {
		config = s.config
	}
	if problems[1] != nil {
		keys = s.keys
	}
	for _, read := range s.more {
		problems = append(problems, read())
	}
	defer s.Touched.Fire()
	if !reflect.DeepEqual(config, s.config) || !reflect.DeepEqual(keys, s.keys) || fmt.Sprint(problems) != fmt.Sprint(s.problems) {
		s.config, s.keys, s.problems = config, keys, problems
		s.changed.Fire()
	}
}

// entry is a name with a value or a list of them, which is all that either file has.
type entry struct {
	name   string
	values []string
	line   int
}

func (s *Settings) text(name string) (string, error) {
	words, err := text.ReadOptional(os.OpenFile, s.Path(name), text.MaxYAMLKiB)
	return strings.ReplaceAll(words, "\u00a0", " "), err
}

// write replaces a file, or that which it is a link to.
func (s *Settings) write(name string, content []byte) error {
	if err := text.CheckYAML(string(content)); err != nil {
		return fmt.Errorf("%s could not be read after that change: %w", s.Path(name), err)
	}
	target, _ := filepath.EvalSymlinks(s.Path(name))
	defer s.Reload()
	return renameio.WriteFile(cmp.Or(target, s.Path(name)), content, 0o600)
}

func (s *Settings) read(name string, each func(entry) error) error {
	text, err := s.text(name)
	if err == nil {
		err = parse(text, each)
	}
	if err != nil {
		return fmt.Errorf("%s, %w", s.Path(name), err)
	}
	return nil
}

func parse(words string, each func(entry) error) error {
	if err := text.CheckYAML(words); err != nil {
		return err
	}
	file, err := parser.ParseBytes([]byte(words), 0)
	if err != nil {
		return text.Located(err)
	}
	for _, doc := range file.Docs {
		mapping, ok := doc.Body.(*ast.MappingNode)
		if _, directive := doc.Body.(*ast.DirectiveNode); doc.Body == nil || directive {
			continue
		} else if !ok {
			return fmt.Errorf("line %d: write each line as NAME: VALUE, with a space after the colon", doc.Body.GetToken().Position.Line)
		}
		for _, pair := range mapping.Values {
			e := entry{name: pair.Key.GetToken().Value, line: pair.Key.GetToken().Position.Line}
			if e.values, err = valuesOf(pair.Value); err == nil {
				err = each(e)
			}
			if err != nil {
				return fmt.Errorf("line %d: %w", e.line, err)
			}
		}
	}
	return nil
}

// valuesOf takes each value as it was typed, so that "no" or 1.10 stays so.
func valuesOf(node ast.Node) (values []string, err error) {
	switch n := node.(type) {
	case *ast.NullNode:
		return nil, nil
	case *ast.LiteralNode:
		return []string{strings.TrimSpace(n.Value.Value)}, nil
	case *ast.SequenceNode:
		values = []string{}
		for _, item := range n.Values {
			more, err := valuesOf(item)
			if values = append(values, more...); err != nil {
				return nil, err
			}
		}
		return values, nil
	case *ast.StringNode, *ast.BoolNode, *ast.IntegerNode, *ast.FloatNode:
		return []string{strings.TrimSpace(node.GetToken().Value)}, nil
	}
	return nil, errors.New("give a value, or a list such as [one, two]; put a value with : or * in quotes")
}

// Set changes one setting in config.yaml, and keeps all else there as it is.
func (s *Settings) Set(name string, values ...string) error {
	name, probe := settingName(name), defaults()
	if err := probe.set(entry{name: name, values: values}); err != nil {
		return err
	}
	if err := s.read(ConfigFile, probe.set); err != nil {
		return fmt.Errorf("%w; fix that first", err)
	}
	text, _ := s.text(ConfigFile)
	value, err := yaml.MarshalWithOptions(values, yaml.Flow(true))
	if len(values) == 1 {
		value, err = yaml.Marshal(values[0])
	}
	if len(values) == 0 {
		value = nil
	}
	line := strings.TrimSpace(name + ": " + string(value))
	// The old entry is its line and any list under it, less a comment at its end.
	old := regexp.MustCompile(`(?mi)^["']?` + strings.ReplaceAll(name, "_", "[_ -]") + `["']? *:(?:"[^"\n]*"|[^\n])*?( +#.*)?$((?:\n(?: +[^#\s]| *- ).*)*)`)
	if at := old.FindStringSubmatchIndex(text); at != nil {
		text = text[:at[0]] + line + text[max(at[2], 0):max(at[3], 0)] + text[at[1]:]
	} else {
		text = strings.TrimLeft(strings.TrimRight(text, "\n")+"\n"+line+"\n", "\n")
	}
	if err == nil && parse(text, probe.set) != nil {
		err = fmt.Errorf("%s is laid out in a way that cannot be changed safely; edit it by hand", s.Path(ConfigFile))
	}
	if err != nil {
		return err
	}
	return s.write(ConfigFile, []byte(text))
}

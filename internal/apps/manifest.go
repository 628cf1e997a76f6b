package apps

import (
	"cmp"
	"crypto/sha256"
	"embed"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path/filepath"
	"strings"
	"time"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/kballard/go-shellquote"

	"teamroom/internal/base/text"
	"teamroom/room"
)

const (
	manifestFile = "app.yaml"
	// API is the version of what apps are given and may answer.
	API = 1

	maxFiles, maxBytes = 20_000, 200 << 20
	usualTime, maxTime = 30 * time.Second, 10 * time.Minute
)

// Manifest is app.yaml.
type Manifest struct {
	ID          string  `yaml:"id"`
	API         int     `yaml:"api"`
	Version     version `yaml:"version"`
	Description string  `yaml:"description"`
	Command     command `yaml:"command"`
	// Timeout is how long it may take to start or to answer.
	Timeout time.Duration `yaml:"timeout"`
}

// version stays as it was typed, so that 1.10 is not 1.1.
type version string

func (v *version) UnmarshalYAML(node ast.Node) error {
	*v = version(node.GetToken().Value)
	return nil
}

// command is a list of words, or a line that is split into them. No shell reads it.
type command []string

func (c *command) UnmarshalYAML(raw []byte) (err error) {
	var line string
	if yaml.Unmarshal(raw, (*[]string)(c)) != nil {
		if err = yaml.Unmarshal(raw, &line); err == nil {
			*c, err = shellquote.Split(line)
		}
	}
	return err
}

func (c command) String() string { return shellquote.Join(c...) }

func manifestOf(folder string) (m Manifest, err error) {
	path := filepath.Join(folder, manifestFile)
	words, err := text.ReadFile(os.OpenFile, path, text.MaxYAMLKiB)
	if errors.Is(err, fs.ErrNotExist) {
		return m, fmt.Errorf("%s has no %s; `teamroom app new` makes an app that has", folder, manifestFile)
	} else if err == nil {
		err = text.DecodeYAML(words, &m)
	}
	switch id, noID := room.ParseName(m.ID); {
	case err != nil:
	case noID != nil || id != strings.ToLower(m.ID):
		err = errors.New("its id must be a name of small letters, digits, - and _")
	case m.API != API:
		err = fmt.Errorf("its api is %d, and this teamroom has api %d", m.API, API)
	case m.Version == "" || m.Description == "" || len(m.Command) == 0:
		err = errors.New("it must have a version, a description and a command")
	case m.Timeout < 0 || m.Timeout > maxTime:
		err = fmt.Errorf("its timeout may be up to %s", room.Duration(maxTime))
	}
	if err != nil {
		return m, fmt.Errorf("%s: %w", path, err)
	}
	return m, nil
}

// sumOf hashes all in a folder but .git: each name, mode and link, and with whole each file's bytes, or else its size and time.
func sumOf(folder string, whole bool) (sum string, files int, err error) {
	root, err := os.OpenRoot(folder)
	if err != nil {
		return "", 0, err
	}
	defer root.Close()
	hash, size := sha256.New(), int64(0)
	err = fs.WalkDir(root.FS(), ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return cmp.Or(err, map[bool]error{true: fs.SkipDir}[name == ".git"])
		}
		info, err := root.Stat(name)
		if err != nil || !info.Mode().IsRegular() && !info.IsDir() {
			return fmt.Errorf("%s is no ordinary file, or a link that leads out of the folder; make a Python environment with `venv --copies`", filepath.Join(folder, name))
		} else if files, size = files+1, size+info.Size(); files > maxFiles || size > maxBytes {
			return fmt.Errorf("an app may have %d files and %d MiB", maxFiles, maxBytes>>20)
		}
		link, _ := root.Readlink(name)
		if fmt.Fprintf(hash, "%q %q %v\n", name, link, info.Mode()&0o111); info.IsDir() {
			return nil
		} else if fmt.Fprintln(hash, info.Size()); !whole {
			_, err = fmt.Fprintln(hash, info.ModTime().UnixNano())
			return err
		}
		file, err := root.Open(name)
		if err == nil {
			_, err = io.Copy(hash, file)
			_ = file.Close()
		}
		return err
	})
	return fmt.Sprintf("%x", hash.Sum(nil)), files, err
}

//go:embed skeleton
var skeleton embed.FS

// Make writes a working app in a new folder, whose name is its id.
func Make(folder string) error {
	id := strings.ToLower(room.Slug(filepath.Base(folder)))
	if id == "" {
		return errors.New("the folder's name is the app's id, so give it letters or digits")
	} else if err := cmp.Or(os.MkdirAll(filepath.Dir(folder), 0o755), os.Mkdir(folder, 0o755)); errors.Is(err, fs.ErrExist) {
		return fmt.Errorf("%s is there already; give a new folder", folder)
	} else if err != nil {
		return err
	}
	entries, err := skeleton.ReadDir("skeleton")
	for _, entry := range entries {
		content, _ := skeleton.ReadFile("skeleton/" + entry.Name()) // it is in the binary
		err = cmp.Or(err, os.WriteFile(filepath.Join(folder, entry.Name()), []byte(strings.ReplaceAll(string(content), "APP-ID", id)), 0o644))
	}
	return err
}

package apps

import (
	"errors"
	"fmt"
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

	defaultTimeout, maxTimeout = 30 * time.Second, 10 * time.Minute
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
	if yaml.Unmarshal(raw, (*[]string)(c)) == nil {
		return nil
	}
	var line string
	if err := yaml.Unmarshal(raw, &line); err != nil {
		return err
	}
	*c, err = shellquote.Split(line)
	return err
}

func (c command) String() string { return shellquote.Join(c...) }

func readManifest(folder string) (Manifest, error) {
	var manifest Manifest
	path := filepath.Join(folder, manifestFile)
	document, err := text.ReadFile(os.OpenFile, path, text.MaxYAMLKiB)
	if errors.Is(err, fs.ErrNotExist) {
		return manifest, fmt.Errorf("%s has no %s; `teamroom app new` makes an app that has", folder, manifestFile)
	}
	if err == nil {
		err = text.DecodeYAML(document, &manifest)
	}
	if err == nil {
		err = manifest.validate()
	}
	if err != nil {
		return manifest, fmt.Errorf("%s: %w", path, err)
	}
	return manifest, nil
}

func (m Manifest) validate() error {
	id, err := room.ParseName(m.ID)
	switch {
	case err != nil || id != strings.ToLower(m.ID):
		return errors.New("its id must be a name of small letters, digits, - and _")
	case m.API != API:
		return fmt.Errorf("its api is %d, and this teamroom has api %d", m.API, API)
	case m.Version == "" || m.Description == "" || len(m.Command) == 0:
		return errors.New("it must have a version, a description and a command")
	case m.Timeout < 0 || m.Timeout > maxTimeout:
		return fmt.Errorf("its timeout may be up to %s", room.Duration(maxTimeout))
	}
	return nil
}

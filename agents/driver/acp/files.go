package acp

import (
	"bytes"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"

	"github.com/google/renameio/v2"
	"github.com/tailscale/hujson"

	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/proc"
	"teamroom/internal/base/text"
)

// folderFrom returns the folder that a variable names, or else the usual one under the home.
func folderFrom(env proc.Env, variable, usual string) string {
	if folder := env.Get(variable); folder != "" {
		return folder
	}
	return filepath.Join(env.Get("HOME"), usual)
}

// readOptional returns a file's content, or nothing if it is not there.
func readOptional(path string) ([]byte, error) {
	content, err := os.ReadFile(path)
	if errors.Is(err, fs.ErrNotExist) {
		return nil, nil
	}
	return content, err
}

// readSettings reads JSON that may have comments, if the file is there.
func readSettings[T any](path string, into *T) error {
	content, err := readOptional(path)
	if err != nil {
		return badSettings(path, err)
	}
	return parseSettings(path, content, into)
}

func parseSettings[T any](source string, content []byte, into *T) error {
	if len(bytes.TrimSpace(content)) == 0 {
		return nil
	}
	if err := text.CheckJSON(content, text.MaxSettingsValues); err != nil {
		return badSettings(source, err)
	}
	plain, err := hujson.Standardize(content)
	if err != nil {
		return badSettings(source, err)
	}
	if err := json.Unmarshal(plain, into); err != nil {
		return badSettings(source, err)
	}
	return nil
}

func badSettings(source string, err error) error {
	return driver.DetailedFailure{Cause: "its owner's settings for the agent cannot be read", Details: fmt.Sprintf("%s: %v", source, err)}
}

// variablesIn returns the names that a pattern's first group finds in some settings.
func variablesIn(settings []byte, reference *lazyregexp.Regexp) []string {
	var names []string
	for _, match := range reference.FindAllSubmatch(settings, -1) {
		names = append(names, string(match[1]))
	}
	return names
}

// writeFiles writes each content under its path, so that it can also be run.
func writeFiles(contents map[string]string) error {
	for path, content := range contents {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := proc.WriteProgram(path, []byte(content)); err != nil {
			return err
		}
	}
	return nil
}

// makeLinks links each path to its target. A login is lent by a link, so that one which is renewed stays the owner's.
func makeLinks(targets map[string]string) error {
	for path, target := range targets {
		if err := os.MkdirAll(filepath.Dir(path), 0o700); err != nil {
			return err
		}
		if err := renameio.Symlink(target, path); err != nil {
			return err
		}
	}
	return nil
}

// bashOf returns the path of the shell that an agent's commands are written for.
func bashOf(env proc.Env) string {
	if path, found := env.Find("bash"); found {
		return path
	}
	return "/bin/sh"
}

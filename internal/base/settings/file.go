package settings

import (
	"fmt"
	"reflect"
	"sync"

	"github.com/goccy/go-yaml"

	"teamroom/internal/base/text"
)

// Content is what a feature keeps in a file of its own.
type Content interface{ Validate() error }

// File is a feature's file among the settings, as it was when last good.
type File[T Content] struct {
	settings *Settings
	name     string
	editing  sync.Mutex
	value    T // guarded by the settings' mu
}

// Add has a further file read and followed.
func Add[T Content](s *Settings, name string) *File[T] {
	f := &File[T]{settings: s, name: name}
	defer s.Reload()
	s.mu.Lock()
	defer s.mu.Unlock()
	s.more = append(s.more, func() error {
		value, err := f.read(yaml.CommentMap{})
		if err == nil && !reflect.DeepEqual(value, f.value) {
			f.value = value
			s.changed.Fire()
		}
		return err
	})
	return f
}

func (f *File[T]) read(comments yaml.CommentMap) (value T, err error) {
	words, err := f.settings.text(f.name)
	if err == nil {
		err = text.DecodeYAML(words, &value, yaml.CommentToMap(comments))
	}
	if err == nil {
		err = value.Validate()
	}
	if err != nil {
		err = fmt.Errorf("%s, %w", f.settings.Path(f.name), err)
	}
	return value, err
}

// Get returns its content, which is not to be changed.
func (f *File[T]) Get() T {
	f.settings.mu.Lock()
	defer f.settings.mu.Unlock()
	return f.value
}

// Edit changes the file, and keeps the comments of all that stays in it.
func (f *File[T]) Edit(change func(*T) error) error {
	f.editing.Lock()
	defer f.editing.Unlock()
	comments := yaml.CommentMap{}
	value, err := f.read(comments)
	if err != nil {
		return fmt.Errorf("%w; fix that first", err)
	}
	if err := change(&value); err != nil {
		return err
	} else if err := value.Validate(); err != nil {
		return err
	}
	content, err := yaml.MarshalWithOptions(value, yaml.WithComment(comments), yaml.IndentSequence(true))
	if err != nil {
		return err
	}
	return f.settings.write(f.name, content)
}

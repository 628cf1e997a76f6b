package story_test

import (
	"path/filepath"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
)

// e2e/fixture_test.go writes these fixtures.
func TestWhatEachReleaseStoredOpensWhole(t *testing.T) {
	t.Parallel()
	paths := crew.Must(filepath.Glob("testdata/stored/*.zip"))(t)
	if len(paths) == 0 {
		t.Fatal("there is no fixture")
	}
	for _, path := range paths {
		t.Run(filepath.Base(path), func(t *testing.T) { story.CheckFixture(t, path) })
	}
}

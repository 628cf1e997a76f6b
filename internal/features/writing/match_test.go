package writing

import (
	"fmt"
	"slices"
	"testing"
)

func TestTheClosestPathsComeFirst(t *testing.T) {
	index := newPathIndex("", []string{
		"card/deck.txt", "docs/cafe\u0301.md", "docs/日本語.md", "old/discard.go", "ui/Card.go", "ui/Card.go", "ui/cards_test.go",
		"cmd/a/read.go", "tick`card", "line\ncard", "\x1b[2Jcard", "\xffcard", "\u202ecard",
	})
	for typed, want := range map[string][]string{
		"card":   {"card/", "ui/Card.go", "ui/cards_test.go", "old/discard.go", "card/deck.txt"},
		"cread":  {"cmd/a/read.go"},
		"./UI/":  {"ui/", "ui/Card.go", "ui/cards_test.go"},
		"uitest": {"ui/cards_test.go"},
		"café":   {"docs/cafe\u0301.md"},
		"本":      {"docs/日本語.md"},
		".*":     {},
	} {
		if got := index.best(typed, 10); !slices.Equal(got, want) {
			t.Errorf("%q matches %q, want %q", typed, got, want)
		}
		if got := index.best(typed, 2); !slices.Equal(got, want[:min(2, len(want))]) {
			t.Errorf("the best two for %q are %q", typed, got)
		}
	}
}

// madeUpPaths returns paths that are about 50 bytes long, ten to a folder.
func madeUpPaths(count int) []string {
	words := []string{"client", "server", "internal", "storage", "render", "config", "network", "parser", "testdata", "widgets"}
	paths := make([]string, count)
	for i := range paths {
		paths[i] = fmt.Sprintf("%s/%s/%s/%s/%s_handler%d.go",
			words[i/10000%10], words[i/1000%10], words[i/100%10], words[i/10%10], words[i%10], i)
	}
	return paths
}

func BenchmarkPaths(b *testing.B) {
	for _, count := range []int{10_000, 100_000} {
		paths := madeUpPaths(count)
		b.Run(fmt.Sprint(count, "/index"), func(b *testing.B) {
			for b.Loop() {
				newPathIndex("", paths)
			}
		})
		index := newPathIndex("", paths)
		for _, typed := range []string{"e", "parser", "srvhandler42", "zzz"} {
			b.Run(fmt.Sprint(count, "/", typed), func(b *testing.B) {
				for b.Loop() {
					index.best(typed, maxCandidates)
				}
			})
		}
	}
}

package api

import (
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/text"
)

// columns joins cells with tabs. None can break out of its column or line.
func columns(cells ...string) string {
	for i := range cells {
		cells[i] = text.Line(cells[i])
	}
	return strings.Join(cells, "\t")
}

// listed joins those of some words that are not empty.
func listed(words ...string) string {
	return strings.Join(slices.DeleteFunc(slices.Clone(words), func(w string) bool { return w == "" }), ", ")
}

func stamp(t time.Time) string { return t.Local().Format("2006-01-02 15:04") }

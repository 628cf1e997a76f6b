package words

import (
	"strings"

	"github.com/kljensen/snowball/english"
)

// Stem returns what the forms of an English word have in common, such as migrat for migration and migrating.
// A term with anything but the letters a to z is its own stem.
func Stem(term string) string {
	if strings.ContainsFunc(term, func(r rune) bool { return r < 'a' || r > 'z' }) {
		return term
	}
	return english.Stem(term, true)
}

// Root returns what every word with a stem begins with. The stemmer may write a stem's last letters anew, as in
// happi for happy and hope for hoping.
func Root(stem string) string { return strings.TrimRight(stem, "eily") }

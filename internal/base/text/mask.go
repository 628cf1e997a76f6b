package text

import (
	"slices"
	"strings"
)

// Masked stands in a text where a secret was.
const Masked = "[masked]"

// LookBehind is how many bytes before the shown end of a text MaskEnd needs, to know a secret that began there.
const LookBehind = 4 << 10

// maxKnown bounds the cost of a search, as a command can print any number of secrets.
const maxKnown = 256

// Secrets finds keys and passwords: by their shape, by the name or flag that they
// follow, and by their value if that is known. The zero value knows none.
type Secrets struct {
	known []string
}

// With returns Secrets that also know some values, wherever they stand.
func (k Secrets) With(values ...string) Secrets {
	for _, value := range values {
		if value != "" && len(k.known) < maxKnown && !slices.Contains(k.known, value) {
			k.known = append(slices.Clip(k.known), value)
		}
	}
	return k
}

// Learn returns Secrets that also know those which a text has.
func (k Secrets) Learn(s string) Secrets { return k.With(Distinctive(s)...) }

// Distinctive returns those secrets of a text that would not be taken for an ordinary word or path elsewhere.
func Distinctive(s string) []string {
	const longerThanAWord = 12
	var values []string
	for _, found := range (Secrets{}).find(s) {
		value := s[found.start:found.end]
		unusual := isMixed(value) || len(value) >= longerThanAWord
		if found.strong || unusual && !isMadeUp(value) && !strings.ContainsAny(value, "/. ") {
			values = append(values, value)
		}
	}
	return values
}

// InFile returns the secrets in a file's content. It passes over weak and made-up
// passwords, as tests and examples are full of them.
func (k Secrets) InFile(content string) []string {
	var values []string
	for _, found := range strongOnly(k.find(content)) {
		values = append(values, content[found.start:found.end])
	}
	slices.Sort(values)
	return slices.Compact(values)
}

// MaskFile masks what InFile finds. It keeps every line break.
func (k Secrets) MaskFile(content string) string {
	return mask(content, 0, strongOnly(k.find(content)))
}

// Mask masks all that may be a secret, weak passwords too.
func (k Secrets) Mask(s string) string { return mask(s, 0, k.find(s)) }

// continuation would complete any key, password or URL that a text has begun.
const continuation = "Q7Z3X9K2W8J4V6R5mT1pLc0GnHd5sYb8fUe2qNw4@host"

// MaskEnd returns about the last n bytes of a text that is still being written. It
// also masks a secret that began before them, and one that is not yet whole.
func (k Secrets) MaskEnd(s string, n int) string {
	s = s[max(0, len(s)-n-LookBehind):]
	found := k.find(s + continuation)
	found = append(found, k.find(s)...)
	for _, value := range k.known {
		if begun := overlap(s, value); begun >= minBegun {
			found = append(found, span{start: len(s) - begun, end: len(s)})
		}
	}
	return strings.ToValidUTF8(mask(s, max(0, len(s)-n), found), "")
}

// minBegun is how many bytes of a known value must end a text to be taken for its start.
const minBegun = 3

// overlap returns the length of the longest start of value that s ends with.
func overlap(s, value string) int {
	for n := min(len(s), len(value)); n > 0; n-- {
		if strings.HasSuffix(s, value[:n]) {
			return n
		}
	}
	return 0
}

// span is where a text has a secret.
type span struct {
	start, end int
	// strong says that it is unlikely to be an example or a test's.
	strong bool
}

func strongOnly(found []span) []span {
	return slices.DeleteFunc(found, func(s span) bool { return !s.strong })
}

func (k Secrets) find(s string) []span {
	found := append(findByWords(s), findPrivateKeys(s)...)
	for _, value := range k.known {
		for _, at := range indexes(s, value) {
			found = append(found, span{at, at + len(value), true})
		}
	}
	return found
}

// indexes returns where each occurrence of part begins.
func indexes(s, part string) []int {
	var all []int
	for from := 0; ; {
		at := strings.Index(s[from:], part)
		if at < 0 {
			return all
		}
		all = append(all, from+at)
		from += at + len(part)
	}
}

// mask returns s from an index on, with Masked in place of some spans, which may overlap.
func mask(s string, from int, found []span) string {
	if len(found) == 0 {
		return s[from:]
	}
	slices.SortFunc(found, func(a, b span) int { return a.start - b.start })
	var out strings.Builder
	for _, secret := range found {
		if secret.end <= from || secret.start >= len(s) {
			continue
		}
		if secret.start > from || out.Len() == 0 {
			out.WriteString(s[from:max(from, secret.start)])
			out.WriteString(Masked)
		}
		from = min(secret.end, len(s))
	}
	out.WriteString(s[from:])
	return out.String()
}

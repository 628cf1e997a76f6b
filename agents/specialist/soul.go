package specialist

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"
	"unicode"

	"github.com/bmatcuk/doublestar/v4"

	"teamroom/agents/roster"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
)

const (
	soulFile = "SOUL.md"
	maxSoul  = 16 // KiB
	maxOwned = 32
)

// Soul is what SOUL.md says, and the name of its folder.
type Soul struct {
	Name, Duties, Boundaries string
	// Engine is one of the owner's agents or models, or "endpoint" for any of the latter.
	Engine string
	Owns   []string
}

// titles has the words that people head each part with.
var titles = map[string]string{
	"duties": "duties", "duty": "duties", "responsibilities": "duties", "role": "duties",
	"boundaries": "boundaries", "boundary": "boundaries", "limits": "boundaries",
	"owns": "owns", "ownership": "owns", "files": "owns", "patterns": "owns", "file patterns": "owns", "owned files": "owns",
	"engine": "engine", "model": "engine",
}

var (
	heading = lazyregexp.New(`^(#{1,6})\s*(.*)`)
	// label is "Duties: …", in bold or not, or the word alone.
	label  = lazyregexp.New(`^(?:[-*+]\s+)?[*_]*([A-Za-z ]+?)[*_]*\s*(?::[*_]*\s*(.*))?$`)
	bullet = lazyregexp.New(`(?m)^\s*(?:[-*+•]|\d+[.)])\s+`)
	rule   = lazyregexp.New(`^(-{3,}|={3,}|<!--.*-->|` + "```.*" + `)$`)
	remark = lazyregexp.New(`\s+(\([^)]*\)|[-–—#] .*)|: .*`)
	code   = lazyregexp.New("`([^`]+)`")
)

// titleOf returns the part that a heading begins, such as "🎯 Duties and goals".
func titleOf(words string) string {
	all := strings.FieldsFunc(strings.ToLower(words), func(r rune) bool { return !unicode.IsLetter(r) })
	if i := slices.IndexFunc(all, func(w string) bool { return w == "duties" || w == "responsibilities" || w == "boundaries" }); i >= 0 {
		return titles[all[i]]
	}
	return titles[strings.Join(all, " ")]
}

// labelled is the level of a part that no heading begins.
const labelled = 7

// partsOf returns the text under each title that it knows.
func partsOf(markdown string) map[string]string {
	parts, part, depth := map[string]string{}, "", 0
	for line := range strings.Lines(strings.ReplaceAll(markdown, "\u00a0", " ")) {
		line = strings.TrimSpace(line)
		level, words, title, rest := labelled, line, "", ""
		if m := heading.FindStringSubmatch(line); m != nil {
			level, words = len(m[1]), strings.TrimRight(m[2], "# ")
			title = titleOf(words)
		}
		m := label.FindStringSubmatch(words)
		if m != nil && titles[strings.ToLower(m[1])] != "" {
			words, title, rest = m[1], titles[strings.ToLower(m[1])], m[2]
		}
		// Within a part, "Files:" or "Model:" is a line of it. Only the parts' own names begin another.
		within := part != "" && level > depth && !strings.EqualFold(words, title)
		switch {
		case title != "" && !within:
			part, depth = title, level
			parts[part] += rest + "\n"
		case level <= min(depth, labelled-1) || depth == labelled && m != nil && strings.Contains(line, ":") && (part == "owns" || part == "engine"):
			part, depth = "", 0
		case level == labelled && !rule.MatchString(line):
			parts[part] += line + "\n"
		}
	}
	return parts
}

// Parse reads a SOUL.md.
func Parse(name, markdown string) (Soul, error) {
	if text.LooksLikeKey(markdown) {
		return Soul{}, errors.New("it looks like it holds a key, which the team would be told; take that out")
	}
	parts := partsOf(markdown)
	s := Soul{Name: name, Duties: strings.TrimSpace(parts["duties"]), Boundaries: strings.TrimSpace(parts["boundaries"])}
	s.Engine, _, _ = strings.Cut(strings.TrimSpace(bullet.ReplaceAllString(parts["engine"], "")), "\n")
	s.Engine = strings.Trim(s.Engine, "`\"'*. ")
	for line := range strings.Lines(strings.ReplaceAll(bullet.ReplaceAllString(parts["owns"], ""), `\`, "/")) {
		if quoted := code.FindAllStringSubmatch(line, -1); quoted != nil {
			for _, m := range quoted {
				s.Owns = append(s.Owns, m[1])
			}
		} else {
			s.Owns = append(s.Owns, Patterns(remark.ReplaceAllString(line, ""))...)
		}
	}
	return s, s.Validate()
}

var pattern = lazyregexp.New(`(?:\{[^}]*\}|[^\s,"'])+`)

// Patterns splits a list of them. Among other words, only what looks like a path is one.
func Patterns(list string) (all []string) {
	list = strings.TrimSpace(list)
	if strings.HasPrefix(list, "[") && strings.HasSuffix(list, "]") {
		list = list[1 : len(list)-1]
	}
	found := pattern.FindAllString(list, -1)
	for _, p := range found {
		if p = strings.TrimRight(p, "."); p != "" && (strings.ContainsAny(p, "*/.") || len(found) <= strings.Count(list, ",")+1) {
			all = append(all, p)
		}
	}
	return all
}

// Validate says what it lacks.
func (s Soul) Validate() error {
	name, err := room.ParseName(s.Name)
	switch {
	case err != nil:
		return err
	case roster.Reserved(name):
		return fmt.Errorf("@%s means something else; choose another name", name)
	case strings.TrimSpace(s.Duties) == "":
		return errors.New("it has no duties; write them under a heading Duties")
	case strings.TrimSpace(s.Boundaries) == "":
		return errors.New("it has no boundaries; write them under a heading Boundaries")
	case len(s.Owns) > maxOwned:
		return fmt.Errorf("it may own at most %d patterns", maxOwned)
	}
	for _, p := range s.Owns {
		if !doublestar.ValidatePattern(p) || len(p) > 200 {
			return fmt.Errorf("it owns %.40q, which is not a pattern such as docs/**", p)
		}
	}
	return nil
}

// Markdown is its SOUL.md.
func (s Soul) Markdown() string {
	out := fmt.Sprintf("# %s\n\n## Duties\n\n%s\n\n## Boundaries\n\n%s\n", s.Name, strings.TrimSpace(s.Duties), strings.TrimSpace(s.Boundaries))
	if len(s.Owns) > 0 {
		out += "\n## Owns\n\n- `" + strings.Join(s.Owns, "`\n- `") + "`\n"
	}
	if s.Engine != "" {
		out += "\n## Engine\n\n" + s.Engine + "\n"
	}
	return out
}

// Role is what the team is told of it.
func (s Soul) Role() roster.Role {
	return roster.Role{Name: s.Name, Duties: text.Clip(cmp.Or(bullet.ReplaceAllString(s.Duties, ""), s.Duties), 500), Owns: s.Owns}
}

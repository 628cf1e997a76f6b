package self

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
)

// Entry is a snippet or a quick link.
type Entry struct {
	Name, Text string
}

// Routine is a list of commands.
type Routine struct {
	Name string
	// Schedule is in cron's form, and Team names that of its commands. Either may be empty.
	Schedule, Team string
	Commands       []string
}

// Lists is the three of them.
type Lists struct {
	Snippets, Links []Entry
	Routines        []Routine
}

var (
	heading = lazyregexp.New(`^(#{1,6}) +(.*?)[ #]*$`)
	bullet  = lazyregexp.New(`^(?:[-*+]|\d+[.)]) +`)
	link    = lazyregexp.New(`^(?:\[([^\]]+)\]\((\S+)\)|(.+?) *[:=] +<?(\w+://[^\s>]+)>?)$`)
	setting = lazyregexp.New(`(?i)^\**(schedule|team)\**: *\**` + " *`?(.*?)`?$")
)

// NameOf is the name that a heading or a label gives.
func NameOf(typed string) string { return strings.ToLower(room.Slug(typed)) }

// section is a heading's name and the lines under it, from and up to. The first has no heading.
type section struct {
	name     string
	from, to int
}

// sections parts a file at its headings of two marks, or if it has none at those of one.
func sections(lines []string) []section {
	var headings [3][]section
	fence := ""
	for i, line := range lines {
		marks := line[:len(line)-len(strings.TrimLeft(line, "`"))]
		switch m := heading.FindStringSubmatch(line); {
		case fence == "" && len(marks) >= 3:
			fence = marks
		case fence != "" && len(marks) >= len(fence):
			fence = ""
		case fence == "" && m != nil && len(m[1]) < len(headings):
			headings[len(m[1])] = append(headings[len(m[1])], section{NameOf(m[2]), i + 1, len(lines)})
		}
	}
	if headings[2] == nil {
		headings[2] = headings[1]
	}
	all := append([]section{{to: len(lines)}}, headings[2]...)
	for i, next := range all[1:] {
		all[i].to = next.from - 1
	}
	return all
}

// whole is the fence around a snippet that has headings or fences of its own.
const whole = "`````"

// parse adds a file's entries to the lists, and returns what is wrong with its other lines.
func (s *Files) parse(f File, words string, into *Lists) (problems []error) {
	lines, seen := strings.Split(words, "\n"), map[string]bool{"": true}
	wrong := func(i int, err error) {
		problems = append(problems, fmt.Errorf("%s, line %d: %w", s.Path(f), i+1, err))
	}
	fresh := func(i int, name string) bool {
		if seen[name] {
			wrong(i, errors.New("give it a name that no other has"))
			return false
		}
		seen[name] = true
		return true
	}
	// each gives the lines that say something, bare of a list's marks.
	each := func(from, to int, take func(i int, line string)) {
		for i := from; i < to; i++ {
			if line := strings.TrimSpace(strings.ReplaceAll(lines[i], "\u00a0", " ")); line != "" && line[0] != '#' && !strings.HasPrefix(line, "```") && !strings.HasPrefix(line, "<!--") {
				take(i, bullet.ReplaceAllString(line, ""))
			}
		}
	}
	if f.Name == Links {
		each(0, len(lines), func(i int, line string) {
			if m := link.FindStringSubmatch(line); m == nil {
				wrong(i, errors.New("write it as - NAME: ADDRESS"))
			} else if name := NameOf(m[1] + m[3]); fresh(i, name) {
				into.Links = append(into.Links, Entry{name, m[2] + m[4]})
			}
		})
	}
	for n, part := range sections(lines) {
		switch {
		case f.Name != Snippets && f.Name != Routines:
		case n == 0:
			each(0, part.to, func(i int, _ string) {
				wrong(i, errors.New("put it under a heading that names it, such as ## morning"))
			})
		case !fresh(part.from-1, part.name):
		case f.Name == Snippets:
			body := strings.Trim(strings.Join(lines[part.from:part.to], "\n"), "\n")
			into.Snippets = append(into.Snippets, Entry{part.name, strings.TrimSuffix(strings.TrimPrefix(body, whole+"\n"), "\n"+whole)})
		default:
			r, before := Routine{Name: part.name}, len(problems)
			each(part.from, part.to, func(i int, line string) {
				if err := r.take(line, s.Check); err != nil {
					wrong(i, fmt.Errorf("%w, so %s does not run", err, r.Name))
				}
			})
			if len(problems) == before {
				into.Routines = append(into.Routines, r)
			}
		}
	}
	return problems
}

func (r *Routine) take(line string, check func(string) error) error {
	switch m := setting.FindStringSubmatch(line); {
	case m == nil:
		if line[0] == '`' {
			line = strings.Trim(line, "`")
		}
		r.Commands = append(r.Commands, line)
		return check(line)
	case strings.EqualFold(m[1], "team"):
		r.Team = m[2]
	default:
		r.Schedule = m[2]
		if _, err := r.schedule(); err != nil {
			return errSchedule
		}
	}
	return nil
}

var errSchedule = errors.New("a schedule is in cron's form, such as 0 9 * * mon-fri, @daily or @every 2h")

// With returns the text of SNIPPETS.md or LINKS.md with an entry in it, or without one that has no text.
func With(f File, words string, e Entry) string {
	lines, entry := strings.Split(strings.TrimRight(words, "\n"), "\n"), "- "+e.Name+": "+e.Text
	from := slices.IndexFunc(lines, func(line string) bool {
		m := link.FindStringSubmatch(bullet.ReplaceAllString(strings.TrimSpace(line), ""))
		return m != nil && NameOf(m[1]+m[3]) == e.Name
	})
	to := from + 1
	if f.Name == Snippets {
		all, marks := sections(lines), "##"
		if len(all) > 1 {
			marks, _, _ = strings.Cut(lines[all[1].from-1], " ")
		}
		if strings.Contains("\n"+e.Text, "\n#") || strings.Contains(e.Text, "```") {
			e.Text = whole + "\n" + e.Text + "\n" + whole
		}
		from, entry = -1, marks+" "+e.Name+"\n"+e.Text+"\n"
		if i := slices.IndexFunc(all, func(s section) bool { return s.name == e.Name }); i > 0 {
			from, to = all[i].from-1, all[i].to
		} else {
			lines = append(lines, "")
		}
	}
	if from < 0 {
		from, to = len(lines), len(lines)
	}
	if lines = slices.Delete(lines, from, to); e.Text != "" {
		lines = slices.Insert(lines, from, entry)
	}
	return strings.TrimLeft(strings.Join(lines, "\n"), "\n")
}

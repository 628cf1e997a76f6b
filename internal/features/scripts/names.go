package scripts

import (
	"cmp"
	"fmt"
	"path/filepath"
	"slices"
	"strings"

	"teamroom/room"
)

// makeNamesUnique gives each script a name of its own. Of those whose titles make one name the
// first keeps it, and the others have their package, or else their file's name, before it.
func makeNamesUnique(scripts []Script) {
	uses := map[string]int{}
	for _, s := range scripts {
		uses[s.Name]++
	}
	kept := map[string]bool{}
	for i, s := range scripts {
		if uses[s.Name] == 1 {
			continue
		}
		scripts[i].Group = cmp.Or(s.packageName, filepath.Base(s.Path))
		if !kept[s.Name] {
			kept[s.Name] = true
			continue
		}
		scripts[i].Name = freeName(s, uses)
		uses[scripts[i].Name]++
	}
}

func freeName(s Script, uses map[string]int) string {
	stem := strings.TrimSuffix(filepath.Base(s.Path), filepath.Ext(s.Path))
	for _, words := range []string{s.packageName + " " + s.Title, stem, filepath.Base(filepath.Dir(s.Path)) + " " + stem} {
		name := nameOf(words)
		if name != "" && uses[name] == 0 {
			return name
		}
	}
	for n := 2; ; n++ {
		name := fmt.Sprintf("%.26s-%d", s.Name, n)
		if uses[name] == 0 {
			return name
		}
	}
}

func nameOf(words string) string { return strings.ToLower(room.Slug(words)) }

// label is the script's title, with its group if another script has that title too.
func (s Script) label() string {
	if s.Group == "" {
		return s.Title
	}
	return s.Title + " (" + s.Group + ")"
}

// find finds a script by its name, its title or its file's name.
func (l *Library) find(typed string) (Script, error) {
	found, _ := l.Scan() // `script list` tells of the files that are left out
	for _, matches := range []func(Script) bool{
		func(s Script) bool { return s.Name == typed },
		func(s Script) bool { return strings.EqualFold(s.Title, typed) },
		func(s Script) bool { return s.Name == nameOf(typed) },
	} {
		if i := slices.IndexFunc(found, matches); i >= 0 {
			return found[i], nil
		}
	}
	var inFile []Script
	var names []string
	for _, s := range found {
		if strings.HasPrefix(filepath.Base(s.Path)+".", typed+".") {
			inFile = append(inFile, s)
			names = append(names, s.Name)
		}
	}
	switch len(inFile) {
	case 0:
		return Script{}, fmt.Errorf("there is no script %.40q; `teamroom script list` shows them, and why any file is left out", typed)
	case 1:
		return inFile[0], nil
	}
	return Script{}, fmt.Errorf("several scripts have the file name %.40q; give one of %s", typed, strings.Join(names, ", "))
}

package writing

import (
	"cmp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"golang.org/x/text/unicode/norm"
)

// pathIndex is a project's files and folders, ready to be matched. It never changes.
type pathIndex struct {
	root  string
	paths []indexedPath
}

// indexedPath is a file's path, or a folder's with a slash at its end.
type indexedPath struct {
	path string
	// folded is what is matched, and name the last part of that.
	folded, name string
}

// newPathIndex indexes some files under a root, and the folders that they are in.
func newPathIndex(root string, files []string) *pathIndex {
	index := &pathIndex{root: root, paths: make([]indexedPath, 0, len(files))}
	folders := map[string]bool{}
	// A file with a conflict is listed once for each side.
	for _, file := range slices.Compact(files) {
		if !fitsCodeSpan(file) {
			continue
		}
		index.add(file)
		for folder := parentOf(file); folder != "" && !folders[folder]; folder = parentOf(folder) {
			folders[folder] = true
			index.add(folder)
		}
	}
	return index
}

// fitsCodeSpan reports whether a path can stand between backticks in a message, and reads there as it is.
func fitsCodeSpan(path string) bool {
	return utf8.ValidString(path) && !strings.ContainsFunc(path, func(r rune) bool {
		return r == '`' || unicode.IsControl(r) || r > unicode.MaxASCII && unicode.Is(unicode.Bidi_Control, r)
	})
}

// parentOf returns the folder that a file or a folder is in, with its slash, or "" for the root.
func parentOf(path string) string {
	return path[:strings.LastIndexByte(strings.TrimSuffix(path, "/"), '/')+1]
}

// fold makes alike what a person would type alike: capitals, and the two ways to encode an accent.
func fold(text string) string { return strings.ToLower(norm.NFC.String(text)) }

func (x *pathIndex) add(path string) {
	folded := fold(path)
	x.paths = append(x.paths, indexedPath{path: path, folded: folded, name: folded[len(parentOf(folded)):]})
}

// closeness is how well a path matches, the best first.
type closeness int

const (
	wholeName closeness = iota
	startOfName
	withinName
	withinPath
	// inPieces is for a path that has the letters in order, but apart. One is added to it for each piece.
	inPieces
)

type match struct {
	path      string
	closeness closeness
}

func compareMatches(a, b match) int {
	if order := cmp.Or(cmp.Compare(a.closeness, b.closeness), cmp.Compare(len(a.path), len(b.path))); order != 0 {
		return order
	}
	return strings.Compare(a.path, b.path)
}

// best returns at most limit paths that have some letters in order: the closest first, and of those the shortest.
// Paths that have the letters only in pieces are left out if any has them in a row.
func (x *pathIndex) best(typed string, limit int) []string {
	query := fold(strings.TrimPrefix(typed, "./"))
	letters := strings.Split(query, "")
	var best []match
	for _, candidate := range x.paths {
		closeness, matches := candidate.match(query, letters)
		found := match{path: candidate.path, closeness: closeness}
		if !matches || len(best) == limit && compareMatches(found, best[limit-1]) > 0 {
			continue
		}
		at, _ := slices.BinarySearchFunc(best, found, compareMatches)
		best = slices.Insert(best, at, found)
		best = best[:min(len(best), limit)]
	}
	if len(best) > 0 && best[0].closeness < inPieces {
		best = slices.DeleteFunc(best, func(found match) bool { return found.closeness >= inPieces })
	}
	paths := make([]string, len(best))
	for i, found := range best {
		paths[i] = found.path
	}
	return paths
}

func (p indexedPath) match(query string, letters []string) (closeness, bool) {
	pieces, matches := countPieces(p.folded, letters)
	if !matches {
		return 0, false
	}
	afterQuery, begins := strings.CutPrefix(p.name, query)
	switch {
	case p.folded == query || begins && (afterQuery == "" || afterQuery[0] == '.' || afterQuery[0] == '/'):
		return wholeName, true
	case begins:
		return startOfName, true
	case strings.Contains(p.name, query):
		return withinName, true
	case strings.Contains(p.folded, query):
		return withinPath, true
	}
	return inPieces + closeness(min(pieces, countPiecesBackward(p.folded, letters))), true
}

// countPieces takes each letter at its first place in a text, and counts the runs of neighbours that they make.
func countPieces(text string, letters []string) (pieces int, found bool) {
	for i, letter := range letters {
		at := strings.Index(text, letter)
		if at < 0 {
			return 0, false
		}
		if at > 0 || i == 0 {
			pieces++
		}
		text = text[at+len(letter):]
	}
	return pieces, true
}

// countPiecesBackward is countPieces from the end, which favours a file's name. The text must have the letters.
func countPiecesBackward(text string, letters []string) (pieces int) {
	for i, letter := range slices.Backward(letters) {
		at := strings.LastIndex(text, letter)
		if at+len(letter) < len(text) || i == len(letters)-1 {
			pieces++
		}
		text = text[:at]
	}
	return pieces
}

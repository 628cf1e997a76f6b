package proc

import "strings"

// ExpandHome replaces the "~" that a path begins with by the home folder, as a shell does.
func ExpandHome(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

// ShortenHome is the reverse of ExpandHome, for a path that is shown.
func ShortenHome(path, home string) string {
	if rest, inHome := strings.CutPrefix(path, home+"/"); inHome {
		return "~/" + rest
	}
	return path
}

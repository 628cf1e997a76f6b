package proc

import "strings"

// ExpandHome replaces the "~" that a path begins with by the home folder, as a shell does.
func ExpandHome(path, home string) string {
	if path == "~" || strings.HasPrefix(path, "~/") {
		return home + path[1:]
	}
	return path
}

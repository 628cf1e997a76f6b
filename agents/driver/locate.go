package driver

import (
	"path/filepath"

	"teamroom/internal/base/proc"
)

// installFolders is where installers put a program under the home folder. A shell's
// start-up files add them to the PATH, which a daemon started at login may not have.
var installFolders = []string{".local/bin", ".npm-global/bin", ".bun/bin", ".volta/bin"}

// Locate returns the path of an agent's program: on the PATH, in a usual install
// folder, or in one of some further folders. If it is not found, it returns the name.
func Locate(env proc.Env, name string, further ...string) (program string, found bool) {
	if path, ok := env.Find(name); ok {
		return path, true
	}
	var folders []string
	for _, folder := range installFolders {
		folders = append(folders, filepath.Join(env.Get("HOME"), folder))
	}
	for _, folder := range append(folders, further...) {
		if path, ok := env.Find(filepath.Join(folder, name)); ok {
			return path, true
		}
	}
	return name, false
}

package sandbox

import (
	"path/filepath"
	"regexp"
	"slices"
	"strings"
)

// To a command, a hidden path simply does not exist. Its error would send the agent, and
// then the owner, looking for the wrong cause. So errors are searched for such paths.

// maxReported is how many hidden paths a box reports, and maxTried how many of an output it looks up.
const maxReported, maxTried = 5, 50

var (
	failedAccess = regexp.MustCompile(`(?i)no such file|not found|permission denied|operation not permitted|ENOENT|EACCES|cannot (find|open|access)`)
	absolutePath = regexp.MustCompile(`(?:^|[\s'"‘“(=])(/[^\s'"’”:,()\\]+)`)
)

// Blocked returns the paths that a command's output says it could not reach, and that the box hides.
// It returns each only once, with ~ for the home folder.
func (b *Box) Blocked(output string) []string {
	var named []string
	for line := range strings.Lines(output) {
		if !failedAccess.MatchString(line) {
			continue
		}
		for _, match := range absolutePath.FindAllStringSubmatch(line, maxTried) {
			named = append(named, filepath.Clean(match[1]))
		}
	}
	if len(named) == 0 {
		return nil
	}
	rules := b.Policy.Rules()
	b.mu.Lock()
	defer b.mu.Unlock()
	var blocked []string
	for _, path := range named[:min(len(named), maxTried)] {
		resolved, err := filepath.EvalSymlinks(path)
		if err != nil || AccessTo(rules, resolved) != None || Within("/proc", resolved) || Within("/dev", resolved) {
			continue
		}
		if rest, inHome := strings.CutPrefix(path, b.Policy.Env.Get("HOME")+"/"); inHome {
			path = "~/" + rest
		}
		if len(b.reported) < maxReported && !slices.Contains(b.reported, path) {
			b.reported = append(b.reported, path)
			blocked = append(blocked, path)
		}
	}
	return blocked
}

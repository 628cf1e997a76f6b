package sandbox

import (
	"path/filepath"
	"runtime"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/paths"
	"teamroom/internal/base/text"
)

// To a command, a hidden path simply does not exist. Its error would send the agent, and
// then the owner, looking for the wrong cause. So errors are searched for such paths.

// maxReported is how many hidden paths a box reports, and maxTried how many of an output it looks up.
const maxReported, maxTried = 5, 50

var (
	failedAccess = lazyregexp.New(`(?i)no such file|not found|permission denied|operation not permitted|` +
		`ENOENT|EACCES|cannot (find|open|access)`)
	absolutePath = lazyregexp.New(`(?:^|[\s'"‘“(=])(/[^\s'"’”:,()\\]+)`)
)

// failedPaths returns the paths that a command's output says it could not reach.
func failedPaths(output string) []string {
	var named []string
	for line := range strings.Lines(output) {
		if !failedAccess.MatchString(line) {
			continue
		}
		for _, match := range absolutePath.FindAllStringSubmatch(line, maxTried) {
			named = append(named, filepath.Clean(match[1]))
		}
	}
	return named
}

// ExplainOutput returns a sentence for each thing that a command's output says the box kept from it, each only once in its life.
func (b *Box) ExplainOutput(output string) []string {
	sentences := b.Explain(failedPaths(output)...)
	if runtime.GOOS != "darwin" {
		return sentences
	}
	b.mu.Lock()
	defer b.mu.Unlock()
	for _, sentence := range MacOSAdvice(b.Policy, output) {
		if !slices.Contains(b.advised, sentence) {
			b.advised = append(b.advised, sentence)
			sentences = append(sentences, sentence)
		}
	}
	return sentences
}

// Explain returns a sentence for each of some absolute paths that exists, and that the box hides.
// It explains each only once in its life.
func (b *Box) Explain(named ...string) []string {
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
		if len(b.reported) < maxReported && !slices.Contains(b.reported, path) {
			b.reported = append(b.reported, path)
			blocked = append(blocked, b.advice(path))
		}
	}
	return blocked
}

// holdsKeys matches the paths at which programs commonly keep logins.
var holdsKeys = lazyregexp.New(`(?i)/\.(git|ssh|aws|azure|gnupg|kube|docker|claude|codex|gemini|teamroom|config/(gh|gcloud))(/|$)|` +
	`/\.(env|netrc|npmrc|pypirc|pgpass|gitconfig|\w+_history)[^/]*$|(auth|credentials?|secrets?|tokens?|/keys?)(\.\w+)?(/|$)|\.(pem|key)$`)

// advice says that a path was hidden, and how to allow it. Whoever asked may have picked the
// path, so the owner gets no command to paste for a likely key, or for all of their home.
func (b *Box) advice(path string) string {
	home := b.Policy.Env.Get("HOME")
	rest, inHome := strings.CutPrefix(path, home+"/")
	shown := shellquote.Join(strings.ReplaceAll(text.Clip(rest, 200), "`", "'"))
	if inHome {
		shown = "~/" + shown
	} else if path == home {
		shown = "~"
	}
	if holdsKeys.MatchString(path) || paths.MayBeWithin(path, home) {
		return "The sandbox hid `" + shown + "` from the agent. It may hold keys, so its owner should not lend it."
	}
	return "The sandbox hid `" + shown + "` from the agent. Its owner can allow it with `teamroom space lend --space " + b.Policy.Space + " --path " + shown + "`."
}

package workspace

import (
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room/blob"
)

var (
	diffStart = lazyregexp.New(`^diff --git .* "?b/(.*?)"?\n`)
	// settingValue is what follows the name in a line of a file such as .env.
	settingValue = lazyregexp.New(`^([-+ ][^=\n]*=).+`)
)

// maskDiff masks the secrets in a diff. Its removed and unchanged lines can have those
// that the project already has, and it goes to people who may not have the project.
func maskDiff(secrets text.Secrets, diff string) string {
	var masked strings.Builder
	inKeyFile := false
	for line := range strings.Lines(secrets.MaskFile(diff)) {
		if strings.HasPrefix(line, "diff --git ") {
			inKeyFile = blob.IsKeyFile(diffStart.ReplaceAllString(line, "$1"))
		}
		// An .envrc is a script, which a reviewer must be able to read.
		if inKeyFile && !strings.ContainsAny(line, "$`;|") {
			line = settingValue.ReplaceAllString(line, "${1}"+text.Masked)
		}
		masked.WriteString(line)
	}
	return masked.String()
}

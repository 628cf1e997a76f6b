package text

import (
	"teamroom/internal/base/lazyregexp"
)

// providerKeys is how the providers of models, code hosts and clouds write their keys.
const providerKeys = `sk-(?:[\w-]*[a-z][\w-]*)?[A-Z0-9][\w-]*|(?:sk|rk)_live_\w+|(?:gsk|hf|csk|r8|npm|gh[pousr]|github_pat)_[A-Za-z0-9_]+|` +
	`(?:xai|pplx|nvapi|glpat|tskey-[a-z]+|xox[abeprs])-[\w-]+|AIza[\w-]{35}|A[KS]IA[A-Z0-9]{16}`

var keyShapes = lazyregexp.New(`(?:^|[^\w-])(?:` + providerKeys +
	`|-----BEGIN [A-Z ]*PRIVATE KEY-----|(?i:api[_-]?key|secret|token|bearer)["']?(?: *[=:] *["']?| +)[\w-]{32,})`)

// minKey is shorter than any key of those shapes.
const minKey = 20

var unbroken = lazyregexp.New(`[A-Za-z]*\d[A-Za-z0-9]*|[a-z]+[A-Z]\w*[A-Z]\w*|PRIVATE|A[KS]IA`)

// LooksLikeKey reports whether a text holds what is very likely a secret key.
func LooksLikeKey(s string) bool {
	if len(s) < minKey {
		return false
	}
	for _, found := range keyShapes.FindAllString(s, -1) {
		// A long name in a program has neither digits nor a jumble of capitals.
		if len(found) >= minKey && unbroken.MatchString(found) {
			return true
		}
	}
	return false
}

package text

import (
	"slices"
	"strings"
)

// These functions judge a value that stands where a secret could.

var emptyValues = []string{"true", "false", "null", "nil", "none", "yes", "no", "on", "off", "0", "1", "…", "..."}

// isPlaceholder reports whether a value only stands for another, as $PASSWORD, {{ key }} and *** do.
func isPlaceholder(value string) bool {
	if value[0] == '$' || value[0] == '%' {
		return !strings.ContainsAny(value, "!#") || strings.ContainsAny(value, "{(")
	}
	return strings.IndexByte("{<[(=-/~", value[0]) >= 0 && !isRandom(value[1:]) || strings.Trim(value, "*xX.") == "" ||
		strings.Contains(value, "${") || slices.Contains(emptyValues, strings.ToLower(value))
}

var madeUpParts = []string{
	"example", "sample", "dummy", "placeholder", "changeme", "redacted", "your-", "your_", "-fake", "_fake", "fake-", "fake_",
	"xxxxx", "00000000", "123456", "abcdef", "deadbeef", "urn:", "...",
}

// isMadeUp reports whether a value was plainly written as an example.
func isMadeUp(value string) bool { return hasAny(strings.ToLower(value), madeUpParts) }

func hasAny(s string, parts []string) bool {
	return slices.ContainsFunc(parts, func(part string) bool { return strings.Contains(s, part) })
}

const minPassword = 6

// isMixed reports whether a value is one word that has letters, and digits or the signs that people put in passwords.
func isMixed(value string) bool {
	return len(value) >= minPassword && !strings.ContainsAny(value, " \t") &&
		strings.ContainsAny(value, "0123456789!@#") && strings.ToLower(value) != strings.ToUpper(value)
}

// minStrongPassword is the least that most services accept.
const minStrongPassword = 8

var testPasswordParts = []string{"pass", "p@ss", "pwd", "secret", "test", "fake", "mock", "wrong", "invalid", "admin", "user", "foo", "123"}

// isStrongPassword reports whether a password is unlike those that tests and examples use.
func isStrongPassword(value string) bool {
	if isRandom(value) {
		return true
	}
	return len(value) >= minStrongPassword && isMixed(value) && !isMadeUp(value) && !hasAny(strings.ToLower(value), testPasswordParts)
}

// A random key has at least minRandom bytes, and changes between letters, capitals and digits minChanges times.
const minRandom, minChanges = 16, 5

// isRandom reports whether a value looks generated. A name has longer runs of one kind of character.
func isRandom(value string) bool {
	if len(value) < minRandom || strings.ContainsAny(value, " \t") || isMadeUp(value) {
		return false
	}
	return kindChanges(value) >= max(minChanges, len(value)/5)
}

// kindChanges counts where a letter meets a digit, or a capital that begins no word follows a small letter.
func kindChanges(value string) int {
	changes := 0
	for i := 1; i < len(value); i++ {
		before, now := value[i-1], value[i]
		beginsWord := i+2 < len(value) && isLower(value[i+1]) && isLower(value[i+2])
		switch {
		case isDigit(before) && (isLower(now) || isUpper(now)), isDigit(now) && (isLower(before) || isUpper(before)):
			changes++
		case isLower(before) && isUpper(now) && !beginsWord:
			changes++
		}
	}
	return changes
}

package text

import (
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
)

// A text is read once, word by word, as Go's regular expressions are too slow for
// a large diff. They are tried only at a word that may be or introduce a secret.

// maxValue is the most that is read after a word, to find the value that it introduces.
const maxValue = 2 << 10

// bareValue is a value without quotes. It ends where a shell, a URL or a list would end it.
const bareValue = `([^\s"'` + "`" + `\\;&|<>(),]+)`

// anyValue has three groups, of which one matches. A closing quote may have been cut off.
const anyValue = `(?:\\?"([^"\\\n]+)|'([^'\n]+)|` + bareValue + `)`

var (
	providerKey = lazyregexp.New(`^(?:` + providerKeys + `|(?:whsec|shpat|dop_v1|lin_api)_\w{20,}|(?:pypi-AgE|GOCSPX-|AGE-SECRET-KEY-)[\w-]+)`)
	dottedKey   = lazyregexp.New(`^(?:eyJ[\w-]{8,}\.eyJ[\w-]{8,}\.[\w-]{16,}|SG\.[\w-]{22}\.[\w-]{16,}|ya29\.[\w-]{20,})`)
	assignment  = lazyregexp.New(`^(?:\\?["'])?\]?\*{0,2}[ \t]*(?::=|=>|=|:)\*{0,2}[ \t]*` + "`?" + anyValue)
	argument    = lazyregexp.New(`^[ \t]+` + anyValue)
	sentence    = lazyregexp.New(`^(?: is| was| to|)[ \t]+[*` + "`" + `]{0,2}` + anyValue)
	urlPassword = lazyregexp.New(`^://[^\s:/@"'<>]*:([^\s/"'<>]+)(?:@|…)([\w.-]*)`)
	webhookPath = lazyregexp.New(`^https://(?:hooks\.slack\.com/services|discord\.com/api/webhooks)/[\w/]+/([\w-]{20,})`)
	mysqlLogin  = lazyregexp.New(`^[^:]*:(.+)@$`)
	pgpassLine  = lazyregexp.New(`^:(?:5432|6432):[\w*-]+:[\w*.-]+:` + bareValue)
)

// passwordFlags has, for each program that takes a password after a short flag, where that is in its arguments.
var passwordFlags = map[string]*lazyregexp.Regexp{
	"mysql": mysqlFlag, "mysqldump": mysqlFlag, "mysqladmin": mysqlFlag, "mariadb": mysqlFlag,
	"mongo": spacedFlag, "mongosh": spacedFlag, "login": spacedFlag,
	"sshpass":   lazyregexp.New(`^ +-p *` + anyValue),
	"redis-cli": lazyregexp.New(`^` + arguments + ` -a +` + anyValue),
	"curl":      lazyregexp.New(`^` + arguments + ` (?:-u *|--user[ =])["']?[^\s:]*:` + anyValue),
}

const arguments = `(?: [^\n;|]*?)??`

var (
	mysqlFlag  = lazyregexp.New(`^` + arguments + ` -p` + anyValue)
	spacedFlag = lazyregexp.New(`^` + arguments + ` -p +` + anyValue)
)

func isDigit(c byte) bool { return '0' <= c && c <= '9' }
func isLower(c byte) bool { return 'a' <= c && c <= 'z' }
func isUpper(c byte) bool { return 'A' <= c && c <= 'Z' }
func inWord(c byte) bool  { return isLower(c) || isUpper(c) || isDigit(c) || c == '_' || c == '-' }

// findByWords returns the keys that have a known shape, and the values that follow a secret's name.
func findByWords(s string) []span {
	var found []span
	for start := 0; start < len(s); {
		if !inWord(s[start]) {
			start += separatorLength(s[start:])
			continue
		}
		end := start
		for end < len(s) && inWord(s[end]) {
			end++
		}
		secret, ok := secretAt(s, start, end)
		if ok {
			found = append(found, secret)
			end = max(end, secret.end)
		}
		start = end
	}
	return found
}

// separatorLength is that of what s begins with. An escape or a colour code ends
// in a letter, which is no part of the next word.
func separatorLength(s string) int {
	if len(s) > 1 && s[0] == '\\' && strings.IndexByte("nrt", s[1]) >= 0 {
		return 2
	}
	if strings.HasPrefix(s, "\x1b[") {
		return min(len(s), len(s)-len(strings.TrimLeft(s[2:], "0123456789;"))+1)
	}
	return 1
}

// secretAt returns the secret that the word s[start:end] is or introduces.
func secretAt(s string, start, end int) (span, bool) {
	if secret, ok := keyAt(s, start, end); ok {
		return secret, true
	}
	word, rest := s[start:end], s[end:min(len(s), end+maxValue)]
	if strings.HasPrefix(rest, "://") {
		return inURL(s, start, end)
	}
	if strings.HasPrefix(rest, ":5432:") || strings.HasPrefix(rest, ":6432:") {
		return passwordAfter(s, end, pgpassLine)
	}
	if word == "tcp" && strings.HasPrefix(rest, "(") {
		return inMySQLAddress(s, start)
	}
	if !strings.HasPrefix(rest, " ") {
		return namedAt(s, start, end)
	}
	if flag, ok := passwordFlags[strings.TrimPrefix(word, "-")]; ok {
		return passwordAfter(s, end, flag)
	}
	if word == "Bearer" || word == "bearer" || word == "Basic" {
		secret, ok := valueAfter(s, end, argument)
		secret.strong = ok && isRandom(s[secret.start:secret.end])
		return secret, secret.strong
	}
	return namedAt(s, start, end)
}

// minCutKey is the shortest start of a key that is masked where a text was clipped.
const minCutKey = 8

// keyAt returns the word s[start:end] if it has the shape of a provider's key.
func keyAt(s string, start, end int) (span, bool) {
	// A diff puts a minus before a removed line.
	word := strings.TrimLeft(s[start:end], "-")
	start = end - len(word)
	if strings.HasPrefix(word, "eyJ") || word == "SG" || word == "ya29" {
		key := dottedKey.FindString(s[start:min(len(s), start+4*maxValue)])
		return span{start, start + len(key), true}, key != ""
	}
	if len(word) >= minCutKey && strings.HasPrefix(s[end:], "…") {
		return span{start: start, end: end}, providerKey.MatchString(word + continuation)
	}
	if len(word) < minKey || !mayBeKey(word) || !providerKey.MatchString(word) || !unbroken.MatchString(word) {
		return span{}, false
	}
	body := word[strings.IndexAny(word, "-_")+1:]
	return span{start, end, !isMadeUp(word) && (word[0] == 'A' || kindChanges(body) >= minChanges)}, true
}

// mayBeKey is a quick test that every provider's key passes, and few names do.
func mayBeKey(word string) bool {
	return word[0] == 'A' || strings.ContainsAny(word[:min(len(word), 8)], "-_")
}

// inURL returns the password or the webhook's token in the URL whose scheme is s[start:end].
func inURL(s string, start, end int) (span, bool) {
	if secret, ok := valueAfter(s, start, webhookPath); ok {
		secret.strong = isRandom(s[secret.start:secret.end])
		return secret, true
	}
	return passwordAfter(s, end, urlPassword)
}

// inMySQLAddress returns the password of user:password@tcp(host), where tcp is at an index.
func inMySQLAddress(s string, tcp int) (span, bool) {
	from := max(0, tcp-maxValue)
	from += strings.LastIndexAny(s[from:tcp], " \t\n\"'`") + 1
	return passwordAfter(s[:tcp], from, mysqlLogin)
}

// valueAfter returns the first group that matches, of a pattern that is tried at an index.
func valueAfter(s string, at int, pattern *lazyregexp.Regexp) (span, bool) {
	line, _, _ := strings.Cut(s[at:min(len(s), at+maxValue)], "\n")
	groups := pattern.FindStringSubmatchIndex(line)
	for i := 2; i < len(groups); i += 2 {
		if groups[i] >= 0 {
			return span{start: at + groups[i], end: at + groups[i+1]}, true
		}
	}
	return span{}, false
}

// passwordAfter is valueAfter for a place where whatever stands is a password, unless it only stands for one.
func passwordAfter(s string, at int, pattern *lazyregexp.Regexp) (span, bool) {
	secret, ok := valueAfter(s, at, pattern)
	value := s[secret.start:secret.end]
	if !ok || isPlaceholder(value) {
		return span{}, false
	}
	secret.strong = isStrongPassword(value)
	return secret, true
}

// nameKind is what a variable's or a flag's name says of its value.
type nameKind int

const (
	plainName nameKind = iota
	// passwordName is for what a person may have chosen.
	passwordName
	// tokenName is for what a machine made up. Programs have many other tokens and secrets.
	tokenName
	// keyName is for a key of any sort, which may as well be a map's.
	keyName
)

var (
	passwordEndings = []string{"password", "passwd", "passphrase", "_pass", "-pass", "_pwd"}
	tokenEndings    = []string{"secret", "token", "_auth", "credentials"}
	keyKinds        = []string{"api", "access", "secret", "private", "auth", "signing", "encryption", "master", "account", "license", "app"}
)

func endsIn(word string, endings []string) bool {
	return slices.ContainsFunc(endings, func(ending string) bool {
		start := len(word) - len(ending)
		return start >= 0 && word[len(word)-1]|' ' == ending[len(ending)-1] && strings.EqualFold(word[start:], ending)
	})
}

func kindOfName(word string) nameKind {
	switch {
	case len(word) < len("token"):
		return plainName
	case endsIn(word, passwordEndings):
		return passwordName
	case strings.EqualFold(word, "publicKeyToken"):
		return plainName
	case endsIn(word, tokenEndings) || strings.EqualFold(word, "secret_key_base"):
		return tokenName
	case strings.EqualFold(word[len(word)-3:], "key") && endsIn(strings.TrimRight(word[:len(word)-3], "_-"), keyKinds):
		return tokenName
	case strings.HasSuffix(word, "_KEY") && !strings.Contains(word, "PUB"):
		return keyName
	}
	return plainName
}

// namedAt returns the value that follows s[start:end], if that word is a secret's name.
func namedAt(s string, start, end int) (span, bool) {
	name := s[start:end]
	kind := kindOfName(name)
	if kind == plainName || end == len(s) {
		return span{}, false
	}
	isFlag := strings.HasPrefix(name, "--")
	isSetting := kind != keyName && s[end] == '=' && (isFlag || name == strings.ToUpper(name) || start > 0 && strings.IndexByte("?&;", s[start-1]) >= 0)
	secret, ok := valueAfter(s, end, assignment)
	inSentence := !ok
	if inSentence {
		secret, ok = valueAfter(s, end, sentence)
	}
	if !ok || isPlaceholder(s[secret.start:secret.end]) {
		return span{}, false
	}
	if isCode(s, end, secret) {
		// In a shell, a.b is a value.
		return secret, isSetting && !strings.ContainsAny(s[secret.start:min(len(s), secret.end+1)], "([")
	}
	if inSentence {
		secret.end = secret.start + len(strings.TrimRight(s[secret.start:secret.end], ".*:?"))
	}
	value := s[secret.start:secret.end]
	secret.strong = isRandom(value) || kind == passwordName && (isFlag || !inSentence) && isStrongPassword(value)
	switch {
	case secret.strong || isSetting:
		return secret, true
	case isFlag && !slices.Contains(afterFlagInProse, value):
		return secret, true
	case kind == passwordName && isMixed(value):
		return secret, true
	case kind == passwordName && s[end] == '=' && !strings.Contains(strings.ToLower(value), "pass"):
		// That is a connection string, and no argument such as password=password.
		return secret, true
	}
	return span{}, false
}

// afterFlagInProse is the words that follow a flag where it is spoken of, and not used.
var afterFlagInProse = []string{"flag", "option", "argument", "and", "or", "to", "is", "for", "with", "in", "on", "if", "string"}

var identifier = lazyregexp.New(`^[A-Za-z_]\w*$`)

var selector = lazyregexp.New(`^!?[A-Za-z_]\w*(?:(?:\.|::|->)[A-Za-z_]\w*)+$|^[A-Za-z_][\w.]*[\[{]`)

// isCode reports whether a value without quotes is a call, a field, an element or a variable.
func isCode(s string, nameEnd int, value span) bool {
	if s[value.start-1] == '"' || s[value.start-1] == '\'' {
		return false
	}
	operator, word, rest := s[nameEnd:value.start], s[value.start:value.end], s[value.end:]
	if strings.HasPrefix(rest, "(") || selector.MatchString(word) && (!isRandom(word) || strings.ContainsAny(word, "[{")) {
		return true
	}
	if !identifier.MatchString(word) || isRandom(word) {
		return false
	}
	switch operator {
	case " := ":
		return true
	case ": ":
		return strings.HasPrefix(rest, ",\n") || strings.HasPrefix(rest, "}") || strings.HasPrefix(rest, ")")
	case " = ":
		// An .ini file has such lines too, but a variable was named before.
		return strings.HasPrefix(rest, ";") || strings.HasPrefix(rest, " +") || strings.Contains(s[max(0, nameEnd-maxValue):nameEnd], word)
	}
	return false
}

package webhooks

import (
	"fmt"
	"strings"
)

// requote mends the strings of JSON that a shell script or a template put together:
// it takes single quotes, raw line breaks and tabs, and backslashes that escape nothing.
func requote(document []byte) []byte {
	out := make([]byte, 0, len(document))
	var quote byte // that opened the string being read, or 0 outside one
	for i := 0; i < len(document); i++ {
		c := document[i]
		switch {
		case quote == 0 && (c == '"' || c == '\''):
			quote = c
			out = append(out, '"')
		case quote == 0:
			out = append(out, c)
		case c == quote:
			quote = 0
			out = append(out, '"')
		case c == '\\' && isEscape(document[i+1:]):
			i++
			if document[i] != '\'' {
				out = append(out, '\\')
			}
			out = append(out, document[i])
		case c == '\\' || c == '"':
			out = append(out, '\\', c)
		case c < ' ':
			out = fmt.Appendf(out, `\u%04x`, c)
		default:
			out = append(out, c)
		}
	}
	return out
}

// isEscape reports whether what follows a backslash makes an escape sequence of it.
func isEscape(rest []byte) bool {
	if len(rest) >= 5 && rest[0] == 'u' {
		return strings.Trim(string(rest[1:5]), "0123456789abcdefABCDEF") == ""
	}
	return len(rest) > 0 && strings.IndexByte(`"'\/bfnrt`, rest[0]) >= 0
}

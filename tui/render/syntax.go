package render

import (
	"path"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"

	"teamroom/tui/theme"
)

// Token is what a byte of code is part of.
type Token byte

// The tokens.
const (
	PlainToken Token = iota
	KeywordToken
	NameToken
	LiteralToken
	// AddedToken and RemovedToken are the lines of a diff.
	AddedToken
	RemovedToken
	CommentToken
)

// Tokenise returns a token for each byte of each of a file's lines, which have no line breaks. It is slow, and is for a goroutine
// of its own. Lines in a language that is not known have none, nor do any if they take longer than maxHighlighting.
func Tokenise(name string, lines []string) [][]Token {
	return tokenise(lexers.Match(path.Base(name)), lines, time.Now().Add(maxHighlighting))
}

// tokenise works in a goroutine, as some code makes its language's patterns backtrack for long over even one token.
func tokenise(lexer chroma.Lexer, lines []string, deadline time.Time) [][]Token {
	none := make([][]Token, len(lines))
	if lexer == nil || time.Now().After(deadline) {
		return none
	}
	code := strings.Join(lines, "\n") + "\n"
	done := make(chan [][]Token, 1)
	go func() { done <- readTokens(lexer, code, len(lines), deadline) }()
	select {
	case tokens := <-done:
		return tokens
	case <-time.After(time.Until(deadline)):
		return none
	}
}

// readTokens ends at its first token past the deadline.
func readTokens(lexer chroma.Lexer, code string, lines int, deadline time.Time) (tokens [][]Token) {
	tokens = make([][]Token, lines)
	defer func() { _ = recover() }() // Chroma's lexers report their errors so
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return tokens
	}
	line := 0
	for token := next(); token != chroma.EOF && time.Now().Before(deadline); token = next() {
		kind := tokenOf(token.Type)
		for i := 0; i < len(token.Value) && line < lines; i++ {
			if token.Value[i] == '\n' {
				line++
			} else {
				tokens[line] = append(tokens[line], kind)
			}
		}
	}
	return tokens
}

func tokenOf(kind chroma.TokenType) Token {
	switch {
	case kind == chroma.KeywordType, kind == chroma.NameFunction, kind == chroma.NameClass, kind == chroma.NameBuiltin, kind == chroma.NameTag:
		return NameToken
	case kind.InCategory(chroma.Keyword), kind == chroma.GenericHeading, kind == chroma.GenericSubheading:
		return KeywordToken
	case kind.InSubCategory(chroma.LiteralString), kind.InSubCategory(chroma.LiteralNumber):
		return LiteralToken
	case kind == chroma.GenericInserted:
		return AddedToken
	case kind == chroma.GenericDeleted:
		return RemovedToken
	case kind.InCategory(chroma.Comment):
		return CommentToken
	}
	return PlainToken
}

// Style returns the style of a token in a theme.
func (t Token) Style(th *theme.Theme) theme.Style {
	switch t {
	case KeywordToken:
		return th.Code.Keyword
	case NameToken:
		return th.Code.Name
	case LiteralToken:
		return th.Code.Literal
	case AddedToken:
		return th.Good
	case RemovedToken:
		return th.Removed
	case CommentToken:
		return th.Code.Comment
	default:
		return theme.Style{}
	}
}

// PaintTokens paints code by the token of each of its bytes. Bytes past the last token stay plain.
func PaintTokens(th *theme.Theme, code string, tokens []Token, styleOf func(Token, *theme.Theme) theme.Style) string {
	var b strings.Builder
	tokens = tokens[:min(len(tokens), len(code))]
	start := 0
	for end := 1; end <= len(tokens); end++ {
		if end == len(tokens) || tokens[end] != tokens[start] {
			b.WriteString(styleOf(tokens[start], th).Paint(code[start:end]))
			start = end
		}
	}
	return b.String() + code[start:]
}

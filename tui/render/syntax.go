package render

import (
	"path"
	"strings"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
)

// Token is what a byte of code is part of.
type Token byte

// The tokens.
const (
	PlainToken Token = iota
	KeywordToken
	NameToken
	LiteralToken
	CommentToken
)

// Tokenise returns a token for each byte of each of a file's lines, which have no line breaks. It is slow, and is for a goroutine
// of its own. Lines in a language that is not known, and those that are not reached within maxHighlighting, have none.
func Tokenise(name string, lines []string) (tokens [][]Token) {
	tokens = make([][]Token, len(lines))
	lexer := lexers.Match(path.Base(name))
	if lexer == nil {
		return tokens
	}
	defer func() { _ = recover() }() // Chroma's lexers report their errors so
	next, err := lexer.Tokenise(nil, strings.Join(lines, "\n")+"\n")
	if err != nil {
		return tokens
	}
	deadline := time.Now().Add(maxHighlighting)
	line := 0
	for token := next(); token != chroma.EOF && time.Now().Before(deadline); token = next() {
		kind := tokenOf(token.Type)
		for i := 0; i < len(token.Value) && line < len(lines); i++ {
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
	case kind.InCategory(chroma.Comment):
		return CommentToken
	}
	return PlainToken
}

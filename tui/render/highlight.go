package render

import (
	"context"
	"time"

	"github.com/alecthomas/chroma/v2"
	"github.com/alecthomas/chroma/v2/lexers"
	"github.com/yuin/goldmark/ast"
)

// coloursInTime reports whether all of a text's code is split into tokens within maxHighlighting.
// Some code makes its language's patterns backtrack, and Glamour cannot be stopped once it has begun.
func coloursInTime(document ast.Node, src []byte) bool {
	left := maxHighlighting
	for _, block := range descendants[*ast.FencedCodeBlock](document) {
		code := string(block.Lines().Value(src))
		lexer := lexerFor(string(block.Language(src)), code)
		// The first use of a language compiles it, which is not the code's fault.
		if _, err := lexer.Tokenise(nil, ""); err != nil {
			return false
		}
		began := time.Now()
		if !tokenisesWithin(left, lexer, code) {
			return false
		}
		left -= time.Since(began)
	}
	return true
}

// lexerFor chooses as Glamour does.
func lexerFor(language, code string) chroma.Lexer {
	lexer := lexers.Get(language)
	if lexer == nil {
		lexer = lexers.Analyse(code)
	}
	if lexer == nil {
		return lexers.Fallback
	}
	return lexer
}

// tokenisesWithin works in a goroutine, as even one token can take long. That ends at its first token past the limit.
func tokenisesWithin(limit time.Duration, lexer chroma.Lexer, code string) bool {
	ctx, cancel := context.WithTimeout(context.Background(), limit)
	defer cancel()
	done := make(chan bool, 1)
	go func() { done <- tokenise(ctx, lexer, code) }()
	select {
	case ok := <-done:
		return ok
	case <-ctx.Done():
		return false
	}
}

func tokenise(ctx context.Context, lexer chroma.Lexer, code string) (ok bool) {
	defer func() {
		if recover() != nil { // Chroma's lexers report their errors so
			ok = false
		}
	}()
	next, err := lexer.Tokenise(nil, code)
	if err != nil {
		return false
	}
	for ctx.Err() == nil {
		if next() == chroma.EOF {
			return true
		}
	}
	return false
}

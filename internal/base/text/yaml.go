package text

import (
	"errors"
	"fmt"

	"github.com/goccy/go-yaml"
	"github.com/goccy/go-yaml/ast"
	"github.com/goccy/go-yaml/lexer"
	"github.com/goccy/go-yaml/parser"
	"github.com/goccy/go-yaml/token"
)

// Limits on a YAML file. The parser keeps each node's whole path, and an alias
// repeats all that it stands for, so a small file could otherwise take gigabytes.
const (
	// MaxYAMLKiB is the size of the largest.
	MaxYAMLKiB     = 64
	maxYAMLTokens  = 10_000
	maxYAMLDepth   = 16
	maxYAMLKey     = 200
	maxYAMLAliases = 16
)

// CheckYAML refuses a document that would be costly to parse. It leaves the syntax for the parser to check.
func CheckYAML(document string) error {
	if len(document) > MaxYAMLKiB<<10 {
		return fmt.Errorf("it may have at most %d KiB", MaxYAMLKiB)
	}
	var nesting yamlNesting
	aliases := 0
	for i, t := range lexer.Tokenize(document) {
		nesting.follow(t)
		if t.Type == token.AliasType {
			aliases++
		}
		switch line := t.Position.Line; {
		case i == maxYAMLTokens:
			return fmt.Errorf("line %d: it may have at most %d names, values and marks", line, maxYAMLTokens)
		case nesting.depth() > maxYAMLDepth:
			return fmt.Errorf("line %d: it may be nested at most %d deep", line, maxYAMLDepth)
		case aliases > maxYAMLAliases:
			return fmt.Errorf("line %d: it may have at most %d aliases", line, maxYAMLAliases)
		case t.NextType() == token.MappingValueType && len(t.Value) > maxYAMLKey:
			return fmt.Errorf("line %d: a name may have at most %d bytes", line, maxYAMLKey)
		case t.Type == token.MappingKeyType:
			return fmt.Errorf("line %d: write NAME: VALUE, and put a value that begins with ? in quotes", line)
		}
	}
	return nil
}

// yamlNesting follows how deep a document's tokens are.
type yamlNesting struct {
	brackets int
	// indents holds the columns of the lists and mappings that are open outside brackets.
	indents []int
}

func (n *yamlNesting) depth() int { return n.brackets + len(n.indents) }

func (n *yamlNesting) follow(t *token.Token) {
	switch {
	case t.Type == token.SequenceStartType || t.Type == token.MappingStartType:
		n.brackets++
	case t.Type == token.SequenceEndType || t.Type == token.MappingEndType:
		n.brackets = max(0, n.brackets-1)
	case t.Type == token.SequenceEntryType || n.brackets == 0 && t.NextType() == token.MappingValueType:
		for len(n.indents) > 0 && n.indents[len(n.indents)-1] >= t.Position.Column {
			n.indents = n.indents[:len(n.indents)-1]
		}
		n.indents = append(n.indents, t.Position.Column)
	}
}

// DecodeYAML reads a document into a struct that must have all of its names.
func DecodeYAML[T any](document string, into *T, options ...yaml.DecodeOption) error {
	if err := CheckYAML(document); err != nil {
		return err
	}
	if err := checkAnchors(document); err != nil {
		return err
	}
	return Located(yaml.UnmarshalWithOptions([]byte(document), into, append(options, yaml.Strict())...))
}

// checkAnchors refuses an alias within an anchor's value, by which a value could grow without end.
func checkAnchors(document string) error {
	file, err := parser.ParseBytes([]byte(document), 0)
	if err != nil {
		return Located(err)
	}
	for _, doc := range file.Docs {
		var fault error
		ast.Walk(anchorVisitor{fault: &fault}, doc)
		if fault != nil {
			return fault
		}
	}
	return nil
}

// anchorVisitor sets fault at an alias within an anchor. ast.Filter would panic at an empty document.
type anchorVisitor struct {
	inAnchor bool
	fault    *error
}

func (v anchorVisitor) Visit(node ast.Node) ast.Visitor {
	switch node.(type) {
	case *ast.AnchorNode:
		v.inAnchor = true
	case *ast.AliasNode:
		if v.inAnchor {
			*v.fault = fmt.Errorf("line %d: a value with an anchor may have no alias in it", node.GetToken().Position.Line)
		}
	}
	return v
}

// Located gives a fault in YAML by its line, without the text around it.
func Located(err error) error {
	if fault, ok := errors.AsType[yaml.Error](err); ok {
		return fmt.Errorf("line %d: %s", fault.GetToken().Position.Line, fault.GetMessage())
	}
	return err
}

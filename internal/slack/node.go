package slack

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"

	"teamroom/internal/base/text"
)

// node is a JSON value whose fields keep their order. Blocks and attachments are read as nodes, since
// Slack keeps adding kinds of them and scripts send fields of the wrong type. The zero node is null.
type node struct {
	// key is its name within an object, in lower case.
	key  string
	kind nodeKind
	// scalar is a string's content, or a number or a boolean as it was written.
	scalar   string
	children []node
}

type nodeKind uint8

const (
	nullNode nodeKind = iota
	boolNode
	numberNode
	stringNode
	listNode
	objectNode
)

func (n *node) UnmarshalJSON(raw []byte) error {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	decoder.UseNumber()
	var err error
	*n, err = readNode(decoder)
	return err
}

func readNode(decoder *json.Decoder) (node, error) {
	token, err := decoder.Token()
	if err != nil {
		return node{}, err
	}
	switch value := token.(type) {
	case bool:
		return node{kind: boolNode, scalar: strconv.FormatBool(value)}, nil
	case json.Number:
		return node{kind: numberNode, scalar: value.String()}, nil
	case string:
		return node{kind: stringNode, scalar: value}, nil
	case json.Delim:
		if value == '{' {
			return readChildren(decoder, objectNode)
		}
		return readChildren(decoder, listNode)
	}
	return node{}, nil
}

// readChildren reads the rest of a list or an object that has been opened.
func readChildren(decoder *json.Decoder, kind nodeKind) (node, error) {
	parent := node{kind: kind}
	for decoder.More() {
		key := ""
		if kind == objectNode {
			token, err := decoder.Token()
			if err != nil {
				return node{}, err
			}
			key = strings.ToLower(fmt.Sprint(token))
		}
		child, err := readNode(decoder)
		if err != nil {
			return node{}, err
		}
		child.key = key
		parent.children = append(parent.children, child)
	}
	_, err := decoder.Token()
	return parent, err
}

// field returns the last field of a name, or null.
func (n node) field(key string) node {
	var found node
	for _, child := range n.children {
		if child.key == key {
			found = child
		}
	}
	return found
}

func (n node) text(key string) string { return n.field(key).scalar }

func (n node) flag(key string) bool { return n.text(key) == "true" }

// number is zero for a field that is no whole number.
func (n node) number(key string) int {
	value, err := strconv.Atoi(n.text(key))
	if err != nil {
		return 0
	}
	return value
}

func (n node) list(key string) []node { return n.field(key).items() }

// items returns a list's items. An object or a string in a list's place is its one item.
func (n node) items() []node {
	switch n.kind {
	case listNode:
		return n.children
	case objectNode, stringNode:
		return []node{n}
	default:
		return nil
	}
}

// unquoted returns the list that a string holds as JSON, which is how Slack's forms have blocks. Any other node stays.
func (n node) unquoted() node {
	document := []byte(n.scalar)
	if n.kind != stringNode || text.CheckJSON(document, MaxValues) != nil {
		return n
	}
	var inner node
	if json.Unmarshal(document, &inner) != nil {
		return n
	}
	return inner
}

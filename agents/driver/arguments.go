package driver

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode"
)

// maxNesting is how deep Arguments indents. What lies deeper stays as JSON.
const maxNesting = 12

// Arguments words a tool's JSON arguments for a person: each on a line after its name, in the
// order given. Only those that are null are left out. What is not JSON is returned as it is.
func Arguments(raw []byte) string {
	raw = bytes.TrimSpace(raw)
	if len(raw) > 0 && !json.Valid(raw) {
		return string(raw)
	}
	lines, _, err := valueLines(raw, 0)
	if err != nil {
		return string(raw)
	}
	if len(lines) == 0 {
		return "(no arguments)"
	}
	return strings.Join(lines, "\n")
}

// valueLines words one value. nested says that it is an object or a list.
func valueLines(raw json.RawMessage, depth int) (lines []string, nested bool, err error) {
	switch {
	case len(raw) == 0:
		return nil, false, nil
	case raw[0] == '"':
		var s string
		err := json.Unmarshal(raw, &s)
		return strings.Split(s, "\n"), false, err
	case (raw[0] == '{' || raw[0] == '[') && depth < maxNesting:
		lines, err := memberLines(raw, depth)
		return lines, true, err
	}
	return strings.Split(string(raw), "\n"), false, nil
}

// memberLines words the members of an object or a list. A value of several lines is
// indented under its name, so that no text can pass for another argument.
func memberLines(raw json.RawMessage, depth int) ([]string, error) {
	decoder := json.NewDecoder(bytes.NewReader(raw))
	if _, err := decoder.Token(); err != nil {
		return nil, err
	}
	var lines []string
	for decoder.More() {
		label := "-"
		if raw[0] == '{' {
			name, err := decoder.Token()
			if err != nil {
				return nil, err
			}
			label = printableName(fmt.Sprint(name)) + ":"
		}
		var member json.RawMessage
		if err := decoder.Decode(&member); err != nil {
			return nil, err
		}
		if raw[0] == '{' && string(member) == "null" {
			continue
		}
		value, nested, err := valueLines(member, depth+1)
		if err != nil {
			return nil, err
		}
		lines = append(lines, labelled(label, value, nested)...)
	}
	return lines, nil
}

func labelled(label string, value []string, nested bool) []string {
	if len(value) == 0 {
		return []string{label + " (none)"}
	}
	if len(value) == 1 && !nested {
		return []string{label + " " + value[0]}
	}
	lines := []string{label}
	for _, line := range value {
		lines = append(lines, "  "+line)
	}
	return lines
}

func printableName(name string) string {
	if strings.ContainsFunc(name, unicode.IsControl) {
		return strconv.Quote(name)
	}
	return name
}

package scripts

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"net/url"
	"strings"

	"github.com/tailscale/hujson"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
)

const maxArguments = 3

// Argument is one of a script's, as its header has it.
type Argument struct {
	Placeholder              string
	Optional, PercentEncoded bool
	// Data is the choices of a dropdown.
	Data []struct{ Title, Value string }
}

// readArguments reads the arguments among a header's parameters.
func readArguments(parameters map[string]string) ([]Argument, error) {
	var arguments []Argument
	for number := 1; number <= maxArguments+1; number++ {
		document, given := parameters[fmt.Sprint("argument", number)]
		if !given {
			continue
		}
		if number > maxArguments || number != len(arguments)+1 {
			return nil, fmt.Errorf("its arguments must be numbered from 1, and up to %d", maxArguments)
		}
		var argument Argument
		if err := argument.decode([]byte(document)); err != nil {
			return nil, fmt.Errorf("its @raycast.argument%d is no JSON object (%w)", number, err)
		}
		arguments = append(arguments, argument)
	}
	return arguments, nil
}

// decode reads an argument's JSON, which may have trailing commas.
func (a *Argument) decode(document []byte) error {
	if err := text.CheckJSON(document, maxHeader); err != nil {
		return err
	}
	standard, err := hujson.Standardize(document)
	if err != nil {
		return errors.New(strings.TrimPrefix(err.Error(), "hujson: "))
	}
	return json.Unmarshal(standard, a)
}

// choose returns the value of the dropdown's choice that was typed. For any other argument it returns what was typed.
func (a *Argument) choose(typed string) (string, error) {
	var titles []string
	for _, choice := range a.Data {
		if strings.EqualFold(choice.Title, typed) || choice.Value == typed {
			return choice.Value, nil
		}
		titles = append(titles, choice.Title)
	}
	if titles != nil && typed != "" {
		return "", fmt.Errorf("give one of %s", strings.Join(titles, ", "))
	}
	return typed, nil
}

// Usage lists the script's arguments.
func (s Script) Usage() string {
	var usage []string
	for _, argument := range s.Arguments {
		name := strings.ToUpper(cmp.Or(room.Slug(argument.Placeholder), "text"))
		if argument.Optional {
			name = "[" + name + "]"
		}
		usage = append(usage, name)
	}
	return strings.Join(usage, " ")
}

// firstWord matches a word in double quotes, in single quotes or in none, each as a group of its own.
var firstWord = lazyregexp.New(`^\s*(?:"([^"]*)"(?:\s+|$)|'([^']*)'(?:\s+|$)|(\S+)\s*)`)

// split reads the script's arguments as they are typed in the field. The last is all that is left, just as it was typed.
func (s Script) split(line string) []string {
	var words []string
	rest := strings.TrimSpace(line)
	for rest != "" {
		match := firstWord.FindStringSubmatch(rest)
		if len(words) >= len(s.Arguments)-1 && match[0] != rest {
			return append(words, rest)
		}
		words = append(words, match[1]+match[2]+match[3])
		rest = rest[len(match[0]):]
	}
	return words
}

// fill returns what the script is given for some words: one value for each of its arguments.
func (s Script) fill(words []string) ([]string, error) {
	var values []string
	for i, argument := range s.Arguments {
		var typed string
		if i < len(words) {
			typed = words[i]
		}
		value, err := argument.choose(typed)
		if err != nil {
			return nil, err
		}
		if value == "" && !argument.Optional {
			return nil, fmt.Errorf("%s takes %s", s.Name, s.Usage())
		}
		if argument.PercentEncoded {
			value = strings.ReplaceAll(url.QueryEscape(value), "+", "%20")
		}
		values = append(values, value)
	}
	if len(words) > len(values) {
		return nil, fmt.Errorf("%s takes %s", s.Name, cmp.Or(s.Usage(), "no argument"))
	}
	return values, nil
}

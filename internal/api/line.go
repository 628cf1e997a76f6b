package api

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
)

// Line is a routine's command, read from how it would be typed in the field, after a slash, or in a shell.
type Line struct {
	binding *Binding
	answers *Answers
}

// ParseLine reads one. No shell does. Of the commands that share its name, it is the first that takes its arguments.
func ParseLine(typed string) (Line, error) {
	line, slashed := strings.CutPrefix(strings.TrimPrefix(typed, "teamroom "), "/")
	names := ShellNames()
	if slashed {
		names = SlashNames()
	}
	names = slices.DeleteFunc(names, func(name Name) bool { return name.Definition.Describe().Hidden })
	found, rest := FindNamed(line, names)
	if len(found) == 0 {
		var known []string
		for _, name := range names {
			known = append(known, name.Words)
		}
		return Line{}, fmt.Errorf("%.30q is not a teamroom command%s", line, SuggestCommand(line, known))
	}
	var refusals []error
	for _, name := range found {
		parsed, err := parseAs(name.Definition, rest, slashed)
		if err == nil {
			return parsed, nil
		}
		refusals = append(refusals, err)
	}
	return Line{}, refusals[0]
}

func parseAs(definition Definition, rest string, slashed bool) (Line, error) {
	line := Line{binding: Bind(definition), answers: &Answers{}}
	line.answers.BindYes(line.binding.Flags)
	spec := definition.Describe()
	if spec.Name == RunRoutine.Name || line.binding.Launches || spec.Secret != "" {
		return Line{}, errors.New("a routine cannot run " + spec.Name)
	}
	if slashed {
		return line, line.binding.parse(line.binding.Split(rest))
	}
	args, err := shellquote.Split(rest)
	if err != nil {
		return Line{}, err
	}
	return line, line.binding.parse(args)
}

// Run runs it.
func (l Line) Run(ctx context.Context, client Client, each func(Row) error) error {
	client.Answers = *l.answers
	return l.binding.run(ctx, client, each)
}

package api

import (
	"context"
	"errors"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/kballard/go-shellquote"
	"github.com/spf13/pflag"

	"teamroom/internal/base/text"
)

// Line is a routine's command, read from how it would be typed in the field, after a slash, or in a shell.
type Line struct {
	binding *Binding
	words   []string
	answers *Answers
}

// ParseLine reads one. No shell does.
func ParseLine(typed string) (l Line, err error) {
	line, slashed := strings.CutPrefix(strings.TrimPrefix(typed, "teamroom "), "/")
	var found []Definition
	var name string
	for _, d := range All() {
		for _, n := range []string{text.When(slashed, d.Describe().Slash), d.Describe().Name} {
			if n == "" || d.Describe().Hidden || !strings.HasPrefix(strings.ToLower(line)+" ", n+" ") || len(n) < len(name) {
				continue
			} else if len(n) > len(name) {
				found, name = nil, n
			}
			// A slash name comes before another command's plain one.
			if n == d.Describe().Slash && slashed {
				found = slices.Insert(found, 0, d)
			} else {
				found = append(found, d)
			}
		}
	}
	err = fmt.Errorf("%.30q is no command of teamroom's", line)
	for _, d := range found {
		if l, err = parseAs(d, line[len(name):], slashed); err == nil {
			break
		}
	}
	return l, err
}

func parseAs(d Definition, rest string, slashed bool) (l Line, err error) {
	flags := pflag.NewFlagSet("", pflag.ContinueOnError)
	flags.SetOutput(io.Discard)
	l.answers = &Answers{}
	l.answers.BindYes(flags)
	l.binding = d.Bind(flags)
	spec := d.Describe()
	if spec.Name == RunRoutine.Name || l.binding.Launches || spec.Secret != "" {
		return Line{}, errors.New("a routine cannot run " + spec.Name)
	}
	args := l.binding.Split(flags, rest)
	if !slashed {
		args, err = shellquote.Split(rest)
	}
	if err == nil {
		err = flags.Parse(args)
	}
	if l.words = flags.Args(); err == nil {
		err = l.binding.fill(l.words)
	}
	return l, err
}

// Run runs it.
func (l Line) Run(ctx context.Context, client Client, each func(Row) error) error {
	client.Answers = *l.answers
	return l.binding.Run(ctx, client, l.words, each)
}

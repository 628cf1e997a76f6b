package tools

import (
	"context"
	"errors"

	"teamroom/agents/driver"
)

// runner is what a tool does with its arguments.
type runner = func(context.Context, map[string]string) (string, error)

// hostRefusal is the host's reason for not allowing a step, which the host logs itself.
type hostRefusal struct{ error }

// guardRefusal is why these tools do not allow a step, whatever the host would say.
type guardRefusal struct{ error }

func (s *Set) askHost(ctx context.Context, permission driver.Permission) error {
	if err := s.host.Permit(ctx, permission); err != nil {
		return hostRefusal{err}
	}
	return nil
}

// logged returns a runner whose calls go into the turn's log, each with one of its arguments as the subject.
func (s *Set) logged(kind driver.ActionKind, subject string, run runner) runner {
	return func(ctx context.Context, in map[string]string) (string, error) {
		result, err := run(ctx, in)
		if errors.As(err, new(hostRefusal)) {
			return result, err
		}
		action := driver.Action{Kind: kind, Subject: in[subject]}
		if errors.As(err, new(guardRefusal)) {
			action.Kind = driver.Denied
		}
		if name, inTree := s.nameInTree(action.Subject); inTree && subject == "path" {
			action.Subject = name
		}
		if err != nil {
			action.Failure = err.Error()
		}
		s.host.Did(action)
		return result, err
	}
}

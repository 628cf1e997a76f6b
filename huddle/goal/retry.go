package goal

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
	"teamroom/room/compose"
	"teamroom/room/store"
)

// FindStep finds among some goals the one that has a step, and returns the step's number. A step is typed as StepID
// gives it, or as its number alone, which means a goal under way: that of the open thread, unless that is zero.
func FindStep(goals []Goal, typed string, openThread room.ID) (Goal, int, error) {
	goalID, number, hasID := strings.Cut(strings.TrimPrefix(strings.ToLower(typed), "#"), ".")
	if !hasID {
		number = goalID
	}
	var found []Goal
	var step int
	for _, g := range goals {
		isMeant := !g.Over && (openThread.IsZero() || g.Ask.Root() == openThread)
		if hasID {
			isMeant = room.IDBegins(g.Ask.ID.String(), goalID)
		}
		if parsed, hasStep := g.parseStep(number); isMeant && hasStep {
			found = append(found, g)
			step = parsed
		}
	}
	if len(found) == 0 {
		return Goal{}, 0, fmt.Errorf("no goal under way has a step %.20q; `teamroom goals` lists them", typed)
	}
	if len(found) > 1 {
		return Goal{}, 0, errors.New("several goals have such a step; give its id, which `teamroom goals` shows")
	}
	return found[0], step, nil
}

// parseStep reads a step's number, and reports whether the goal has that step.
func (g Goal) parseStep(number string) (int, bool) {
	step, err := strconv.Atoi(number)
	return step, err == nil && step >= 1 && step <= len(g.Steps)
}

// Retry starts a step again.
func Retry(tx *store.Tx, g Goal, step int, key string) error {
	switch {
	case !g.MayRetry(tx.Me().ID):
		return errors.New("only the person who asked, or whose machine keeps the goal, can retry a step")
	case g.Over:
		return errors.New("that goal has ended")
	case g.Steps[step-1].State == Merged:
		return fmt.Errorf("step %d is merged; to change it, ask an agent in its thread once the goal is ready", step)
	}
	_, err := tx.Write(retried.Draft(g.Header(), step).Keyed(key))
	return err
}

var retryReply = lazyregexp.New(`(?i)^\s*retry\s+(?:step\s+)?(\d+)[.!]?\s*$`)

// RetryHook is the send hook that takes "retry 2", in the thread of a goal with that step, for a Retry.
func RetryHook(tx *store.Tx, out *compose.Outgoing) error {
	match := retryReply.FindStringSubmatch(out.Message.Text)
	if match == nil || out.Generated {
		return nil
	}
	out.AfterWrite(func(reply room.Event) error {
		g, found := In(tx, reply)
		step, hasStep := g.parseStep(match[1])
		if !found || !hasStep {
			return nil
		}
		return Retry(tx, g, step, reply.ID.String())
	})
	return nil
}

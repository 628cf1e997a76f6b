package agents

import (
	"errors"
	"fmt"
	"time"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/base/text"
	"teamroom/room/store"
)

// passOverUnknown is how long an agent is passed over if nothing says when its limit resets.
const passOverUnknown = time.Hour

// reachedLimit reports whether a turn's cause is its account's usage limit, and when that resets. The time
// is zero if neither the cause nor the limits that the turn was told of have one that can be right.
func (t *turn) reachedLimit(cause error) (resets time.Time, reached bool) {
	limit, reached := errors.AsType[driver.LimitReached](cause)
	if !reached {
		return time.Time{}, false
	}
	resets = limit.Resets
	for _, told := range t.progress.snapshot().limits {
		if limit.Resets.IsZero() && told.Used >= 1 && told.Resets.After(resets) {
			resets = told.Resets
		}
	}
	left := resets.Sub(t.store.Now())
	if left <= 0 || left > roster.MaxLimitTime {
		return time.Time{}, true
	}
	return resets.Add(time.Second - 1).Truncate(time.Second), true
}

// noteLimit records in a turn's end that the usage limit was its cause, if it was. It returns the cause as the thread is to be told it.
func (t *turn) noteLimit(cause error, end *Ending) error {
	resets, reached := t.reachedLimit(cause)
	if !reached {
		return cause
	}
	end.AtLimit = true
	words := roster.NameOf(t.store.Rules(), t.request.Agent) + " has reached its usage limit"
	if resets.IsZero() {
		return refusal(words + ", and was not told when that resets.").withRetry(askAgain + " later.")
	}
	end.LimitResets = resets.Unix()
	end.MayGoOn = !t.request.isolated()
	left := text.Elapsed(max(time.Minute, resets.Sub(t.store.Now()).Round(time.Minute)))
	return refusal(fmt.Sprintf("%s, which resets in %s, on %s.", words, left, resets.UTC().Format("2 Jan at 15:04 UTC")))
}

// saveUsage keeps what the turn has learned of its agent's quota, and tells the team if the agent has reached its limit or works again.
func (t *turn) saveUsage(tx *store.Tx, end Ending) error {
	if !t.begun || t.request.profile.Driver == nil {
		return nil
	}
	t.saveQuota(tx)
	var until time.Time
	switch {
	case end.LimitResets != 0:
		until = time.Unix(end.LimitResets, 0)
	case end.AtLimit:
		until = tx.Now().Add(passOverUnknown)
	case end.Outcome != Answered:
		return nil
	}
	account := t.account()
	sharing := []string{account}
	for _, usage := range agentUsages.All(tx) {
		if usage.Account == account {
			sharing = append(sharing, usage.Agent)
		}
	}
	return roster.SetLimited(tx, sharing, until)
}

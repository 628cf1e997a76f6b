package agents

import (
	"slices"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/text"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	// maxContexts is of how many of an agent's newest conversations the context is kept.
	maxContexts = 30
	// maxLimits is how many usage limits an account has at most, and maxLimitName the columns of each one's name.
	maxLimits, maxLimitName = 8, 32
)

// Quota is what one of this machine's agents has left. It is in no event and no note, as it is for the owner alone.
type Quota struct {
	// Contexts has the newest conversation first.
	Contexts []ContextUse
	Limits   []driver.Limit
}

// ContextUse is how much of its model's context a conversation takes. Either number is 0 if unknown.
type ContextUse struct {
	Thread       talk.Where
	Tokens, Size int
}

// agentUsage is what the past turns of an agent have told.
type agentUsage struct {
	Agent string
	// Account is the key of the limits that its last turn counted against.
	Account  string
	Contexts []ContextUse
}

var (
	agentUsages = store.NewTable[agentUsage]("agents.usage")
	// accountLimits is by the name that turn.account gives.
	accountLimits = store.NewTable[[]driver.Limit]("agents.limits")
)

// account names whose limits the turn counts against. A specialist shares those of the CLI that
// it runs on, while each that runs on an endpoint is taken to have its own.
func (t *turn) account() string {
	if t.request.profile.Driver != nil && t.machine.Drivers.Has(t.request.engine()) {
		return t.request.engine()
	}
	return t.request.agent()
}

// withLimits returns some limits with newer ones in place of those of the same name.
func withLimits(limits, newer []driver.Limit) []driver.Limit {
	limits = slices.Clone(limits)
	for _, limit := range newer {
		limit.Name = text.Clip(limit.Name, maxLimitName)
		// Written so, a part that is not a number counts as none.
		if limit.Used > 0 {
			limit.Used = min(limit.Used, 1)
		} else {
			limit.Used = 0
		}
		index := slices.IndexFunc(limits, func(other driver.Limit) bool { return other.Name == limit.Name })
		if index >= 0 {
			limits[index] = limit
		} else {
			limits = append(limits, limit)
		}
	}
	return last(limits, maxLimits)
}

// withContext returns some conversations with one of them as the newest. If nothing is known of that, it keeps its numbers.
func withContext(contexts []ContextUse, newest ContextUse) []ContextUse {
	updated := []ContextUse{newest}
	for _, other := range contexts {
		if other.Thread != newest.Thread {
			updated = append(updated, other)
		} else if newest.Tokens == 0 {
			updated[0] = other
		}
	}
	return updated[:min(len(updated), maxContexts)]
}

// saveQuota keeps what the turn was told of its context and its account's limits.
func (t *turn) saveQuota(tx *store.Tx) {
	state := t.progress.snapshot()
	usage, _ := agentUsages.Get(tx, []byte(t.request.agent()))
	usage.Agent = t.request.agent()
	usage.Account = t.account()
	if !t.request.isolated() {
		usage.Contexts = withContext(usage.Contexts, t.contextUse(state))
	}
	agentUsages.Put(tx, []byte(usage.Agent), usage)
	if len(state.limits) > 0 {
		limits, _ := accountLimits.Get(tx, []byte(usage.Account))
		accountLimits.Put(tx, []byte(usage.Account), withLimits(limits, state.limits))
	}
}

func (t *turn) contextUse(state progressState) ContextUse {
	return ContextUse{Thread: t.request.thread(), Tokens: state.contextTokens, Size: state.contextSize}
}

// Quota returns what one of this machine's agents has left, by its past turns and those under way.
// A limit whose period has ended is left out, as nothing is known of the new one.
func (a *Agents) Quota(tx *store.Tx, agent string) Quota {
	usage, found := agentUsages.Get(tx, []byte(agent))
	if !found {
		usage.Account = agent
	}
	limits, _ := accountLimits.Get(tx, []byte(usage.Account))
	quota := Quota{Contexts: usage.Contexts, Limits: limits}
	for _, t := range a.running() {
		if t.request.agent() != agent || t.request.job.Unseen {
			continue
		}
		state := t.progress.snapshot()
		quota.Contexts = withContext(quota.Contexts, t.contextUse(state))
		quota.Limits = withLimits(quota.Limits, state.limits)
	}
	quota.Limits = slices.DeleteFunc(quota.Limits, func(limit driver.Limit) bool { return hasPassed(limit.Resets, tx.Now()) })
	return quota
}

func hasPassed(resets, now time.Time) bool { return !resets.IsZero() && !resets.After(now) }

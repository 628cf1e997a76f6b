package agents

import (
	"cmp"

	"teamroom/agents/driver"
)

// meter adds up what a turn's exchanges with its agent have used. Only one exchange runs at a time.
type meter struct {
	// model is the one that was used last, and why the reason for it, if it was picked.
	model, why string
	tokens     int
	dollars    float64
	// sessionCost is what the session had cost at the last report. A driver tells only that total.
	sessionCost float64
}

// beginExchange notes what the session that is resumed has cost so far. That is zero for a new one.
func (m *meter) beginExchange(sessionCost float64) { m.sessionCost = sessionCost }

func (m *meter) add(usage driver.Usage) {
	m.model = usage.Model
	m.why = cmp.Or(usage.Why, m.why)
	m.tokens += usage.Tokens
	m.dollars += max(0, usage.SessionCost-m.sessionCost)
	m.sessionCost = usage.SessionCost
}

package claude

import (
	"cmp"
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/agents/driver"
)

// tokenCounts is what a request to the model took, or all of a result's.
type tokenCounts struct {
	Input   int `json:"input_tokens"`
	Cached  int `json:"cache_read_input_tokens"`
	Caching int `json:"cache_creation_input_tokens"`
	Output  int `json:"output_tokens"`
}

func (t tokenCounts) total() int { return t.Input + t.Cached + t.Caching + t.Output }

// meter tells the host what the conversation takes, and what is left.
type meter struct {
	host driver.Host
	// chosen is the model that Claude Code is set to, and answering the one that gave the newest
	// message. They differ after a fallback, and where another model makes the plans.
	chosen, answering          string
	contextTokens, contextSize int
	// requested is the tokens of the newest request.
	requested int
	// resets is when the usage limit that refused a request ends.
	resets time.Time
}

// follow reads the counts of the agent's own requests from their streams.
func (m *meter) follow(event streamEvent) {
	switch event.Type {
	case "message_start":
		m.answering = event.Message.Model
		counts := event.Message.Usage
		counts.Output = 0
		m.requested = counts.total()
	case "message_delta":
		// Some providers count the request only at the end of their answer.
		m.setContext(max(m.requested+event.Usage.Output, event.Usage.total()))
	}
}

func (m *meter) setContext(tokens int) {
	m.contextTokens = tokens
	m.host.ContextUsed(tokens, m.contextSize)
}

func (m *meter) handleResult(result received) {
	model := m.chosen
	if _, used := result.Models[m.answering]; used {
		model = m.answering
	}
	m.host.Used(driver.Usage{Model: model, Tokens: result.Usage.total(), SessionCost: result.Cost})
	m.contextSize = cmp.Or(result.Models[model].ContextSize, m.contextSize)
	if m.contextTokens > 0 {
		m.setContext(m.contextTokens)
	}
}

// limitWindow is how one usage limit stands.
type limitWindow struct {
	Used *float64 `json:"utilization"`
	// ResetsAt is in seconds since 1970.
	ResetsAt int64 `json:"resetsAt"`
}

func (w limitWindow) resets() time.Time {
	if w.ResetsAt == 0 {
		return time.Time{}
	}
	return time.Unix(w.ResetsAt, 0)
}

// limitStatus is the limit that is nearest to its end, and all that the provider told of.
type limitStatus struct {
	limitWindow
	Status  string                 `json:"status"`
	Type    string                 `json:"rateLimitType"`
	Windows map[string]limitWindow `json:"unifiedWindows"`
}

// limitNames words the types of limit, such as five_hour and seven_day_opus.
var limitNames = strings.NewReplacer("five_hour", "5-hour", "seven_day", "weekly", "overage", "extra usage", "_", " ")

func (m *meter) handleLimits(status limitStatus) {
	windows := map[string]limitWindow{}
	maps.Copy(windows, status.Windows)
	if status.Status == "rejected" {
		status.Used = new(1.0)
		m.resets = status.resets()
	}
	if status.Type != "" && status.Used != nil {
		windows[status.Type] = status.limitWindow
	}
	var limits []driver.Limit
	for _, name := range slices.Sorted(maps.Keys(windows)) {
		if window := windows[name]; window.Used != nil {
			limits = append(limits, driver.Limit{Name: limitNames.Replace(name), Used: min(*window.Used, 1), Resets: window.resets()})
		}
	}
	if len(limits) > 0 {
		m.host.Limits(limits)
	}
}

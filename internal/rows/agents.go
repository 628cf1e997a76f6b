package rows

import (
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// Agents returns a team's agents, in the order of its roster, with what each is doing. It is called outside any transaction.
func Agents(st *store.Store, team *agents.Agents) ([]api.Agent, error) {
	statuses, err := team.Statuses()
	if err != nil {
		return nil, err
	}
	return store.Read(st, func(tx *store.Tx) []api.Agent {
		specialists := roster.Specialists(tx)
		all := []api.Agent{}
		for _, status := range statuses {
			row := agentRow(tx, team, status)
			if slices.ContainsFunc(specialists, func(specialist roster.Specialist) bool { return specialist.Is(status.Agent) }) {
				row.Badge = api.BadgeOf(status.Agent.Agent)
			}
			if status.Agent.Device == tx.Device() {
				row.Quota = quotaRow(team.Quota(tx, status.Agent.Agent))
			}
			all = append(all, row)
		}
		return all
	})
}

func agentRow(tx *store.Tx, team *agents.Agents, status agents.Status) api.Agent {
	state := tx.Rules()
	today := agents.Today(tx, status.Agent)
	row := api.Agent{
		Name:     roster.NameOf(state, status.Agent),
		Owner:    state.Person(status.Agent.Person).Handle,
		State:    api.AgentState(status.State),
		Step:     status.Step,
		Terms:    AgentTerms(state, status.Agent),
		Messages: today.Messages,
		Tokens:   today.Tokens,
	}
	until := roster.LimitedUntil(tx, status.Agent)
	if !until.IsZero() {
		row.LimitedUntil = &until
	}
	for _, activity := range status.Doing {
		turn := api.Turn{
			Place:  api.Place{Space: activity.Space, Thread: activity.Thread},
			State:  api.AgentState(activity.State),
			Step:   activity.Step,
			Draft:  activity.Draft,
			Output: activity.Output,
			Asks:   !activity.Asks.IsZero(),
			ToDo:   toDoRow(activity.ToDo),
		}
		if activity.Began != 0 {
			turn.Since = time.UnixMicro(activity.Began)
		}
		turn.Steerable = activity.State != agents.Queued && team.Steerable(tx, talk.Where(turn.Place), status.Agent)
		for _, command := range activity.Ran {
			turn.Ran += command.String() + "\n"
		}
		row.Turns = append(row.Turns, turn)
	}
	return row
}

// AgentTerms words the limits that an agent's owner and the admins have set, or says that it is open.
func AgentTerms(state *rules.State, agent room.Mention) string {
	restraint := state.Restraint(agent.Person, agent.Agent)
	terms := describeLimits(state, agent.Person, restraint.Own)
	for _, imposed := range describeLimits(state, agent.Person, restraint.Imposed) {
		terms = append(terms, imposed+" (by an admin)")
	}
	if len(terms) == 0 {
		return "open"
	}
	return strings.Join(terms, "; ")
}

func describeLimits(state *rules.State, owner room.PersonID, limits rules.Limits) []string {
	var terms []string
	if limits.Paused {
		terms = append(terms, "paused")
	}
	if limits.Only {
		terms = append(terms, state.Askers(owner, limits))
	}
	if limits.AnswersOnly {
		terms = append(terms, "answers only")
	}
	if limits.Rate > 0 {
		terms = append(terms, fmt.Sprint(limits.Rate, " a minute"))
	}
	return terms
}

package agents

import (
	"strconv"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/api"
	"teamroom/internal/rows"
	"teamroom/internal/serve"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// registerLimits adds the commands that set who may ask an agent, and what it may do.
func (d Deps) registerLimits(r *serve.Registry) {
	serve.Do(r, api.AgentPause, d.setting(rules.Pausing, rules.Limits{Paused: true}))
	serve.Do(r, api.AgentResume, d.setting(rules.Pausing, rules.Limits{}))
	serve.Do(r, api.AgentOwnerOnly, d.setting(rules.Askers, rules.Limits{Only: true}))
	serve.Do(r, api.AgentAnswerOnly, d.setting(rules.Answering, rules.Limits{AnswersOnly: true}))
	serve.Do(r, api.AgentOnly, d.setAskers)
	serve.Do(r, api.AgentWork, d.liftLimit)
	serve.Do(r, api.AgentRate, d.setRate)
}

// setting returns the handler of a command that always sets the same limits.
func (d Deps) setting(aspect rules.Aspect, limits rules.Limits) func(*serve.Request, api.AgentInput) error {
	return func(req *serve.Request, in api.AgentInput) error { return d.restrict(req, in.Agent, aspect, limits) }
}

func (d Deps) setAskers(req *serve.Request, in api.OnlyInput) error {
	limits, err := roster.ParseAskers(d.Store.Rules(), in.People)
	if err != nil {
		return err
	}
	return d.restrict(req, in.Agent, rules.Askers, limits)
}

func (d Deps) liftLimit(req *serve.Request, in api.AgentInput) error {
	agent, err := d.find(req, in.Agent)
	if err != nil {
		return err
	}
	return d.restrict(req, in.Agent, roster.NextToLift(d.Store.Rules(), d.Store.Me().ID, agent), rules.Limits{})
}

func (d Deps) setRate(req *serve.Request, in api.RateInput) error {
	if in.Value == "off" {
		return d.restrict(req, in.Agent, rules.Rated, rules.Limits{})
	}
	rate, err := strconv.Atoi(in.Value)
	if err != nil || rate < 1 {
		return api.UsageError("give a number of messages from 1 up, or off")
	}
	return d.restrict(req, in.Agent, rules.Rated, rules.Limits{Rate: rate})
}

// restrict sets one aspect of an agent's or a bot's limits. It then gives all of them, as the other party's may still hold.
func (d Deps) restrict(req *serve.Request, typed string, aspect rules.Aspect, limits rules.Limits) error {
	agent, err := d.findAgentOrBot(req, typed)
	if err != nil {
		return err
	}
	return req.Change(d.Store, func(tx *store.Tx) (string, error) {
		if err := roster.Restrict(tx, req.Key, agent, aspect, limits); err != nil {
			return "", err
		}
		return roster.NameOf(tx.Rules(), agent) + ": " + rows.AgentTerms(tx.Rules(), agent) + ".", nil
	})
}

func (d Deps) findAgentOrBot(req *serve.Request, typed string) (room.Mention, error) {
	agent, noAgent := d.find(req, typed)
	if noAgent == nil {
		return agent, nil
	}
	err := d.Store.View(func(tx *store.Tx) error {
		bot, found := agents.FindBot(tx, typed, d.IsOwnBot)
		if !found {
			return noAgent
		}
		agent = bot
		return nil
	})
	return agent, err
}

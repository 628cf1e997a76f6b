package roster

import (
	"teamroom/room"
	"teamroom/room/people"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// Restrict sets one aspect of an agent's limits, once for a key. The owner's limits and the admins' are kept apart, and both hold.
func Restrict(tx *store.Tx, key string, agent room.Mention, aspect rules.Aspect, limits rules.Limits) error {
	restriction := rules.Restriction{Owner: agent.Person, Agent: agent.Agent, Aspect: aspect, Limits: limits}
	return store.WriteRule(tx, key, room.TeamStream(), rules.Restricted, restriction)
}

// ParseAskers reads who may ask an agent: "anyone", "owner", or a list of people and groups.
func ParseAskers(state *rules.State, typed string) (rules.Limits, error) {
	if typed == "anyone" {
		return rules.Limits{}, nil
	}
	limits := rules.Limits{Only: true}
	if typed == "owner" {
		return limits, nil
	}
	for _, name := range people.SplitList(typed) {
		person, err := people.Find(state, name)
		if err == nil {
			limits.People = append(limits.People, person.ID)
			continue
		}
		group, isGroup := state.GroupNamed(name)
		if !isGroup {
			return rules.Limits{}, err
		}
		limits.Groups = append(limits.Groups, group.Name)
	}
	return limits, nil
}

// NextToLift returns the limit that a person lifts when they set an agent to work: answer-only, or else their own owner-only.
// One is lifted at a time, so that no more is opened than was meant.
func NextToLift(state *rules.State, by room.PersonID, agent room.Mention) rules.Aspect {
	restraint := state.Restraint(agent.Person, agent.Agent)
	theirs := restraint.Imposed
	if by == agent.Person {
		theirs = restraint.Own
	}
	isOwnerOnly := theirs.Only && len(theirs.People) == 0 && len(theirs.Groups) == 0
	if isOwnerOnly && !restraint.AnswersOnly() {
		return rules.Askers
	}
	return rules.Answering
}

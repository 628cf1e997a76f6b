package rituals

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/room"
	"teamroom/room/spaces"
	"teamroom/room/store"
)

// FindOwn returns the owner's specialist with a name in a space, or for "everyone" all of the space's that are theirs.
// If some may not be asked there, it returns them all together with the reasons.
func FindOwn(tx *store.Tx, space room.SpaceID, name string) ([]room.Mention, error) {
	candidates := specialistsNamed(tx, space, name)
	var own []room.Mention
	var refusals []error
	for _, agent := range roster.List(tx) {
		isMeant := slices.ContainsFunc(candidates, func(candidate roster.Specialist) bool {
			return candidate.Is(agent) && roster.Reaches(tx.Rules(), candidate.In, space)
		})
		if isMeant && agent.Person == tx.Me().ID {
			own = append(own, agent)
			refusals = append(refusals, roster.MayAsk(tx, space, agent))
		}
	}
	if len(own) == 0 {
		return nil, fmt.Errorf("no specialist of yours in %s answers to %.40s; `teamroom specialists` lists them", spaces.Label(tx, space), name)
	}
	return own, errors.Join(refusals...)
}

// specialistsNamed returns those of anyone's that a name may mean. The coordinator is never among them.
func specialistsNamed(tx *store.Tx, space room.SpaceID, name string) []roster.Specialist {
	if room.SameName(name, string(huddle.Everyone)) {
		return huddle.PoolOf(tx).Specialists(tx, space)
	}
	fullName := strings.Replace(name, ".", room.AgentMark, 1)
	var named []roster.Specialist
	for _, one := range roster.Specialists(tx) {
		isNamed := room.SameName(name, one.Name) || room.SameName(fullName, roster.NameOf(tx.Rules(), one.Agent))
		if isNamed && one.In.Part != room.Personal {
			named = append(named, one)
		}
	}
	return named
}

// Improvement is a task by which a specialist improves, and which only its owner asks for.
type Improvement struct {
	// opening begins the message that asks for it, which goes on with the specialists' names.
	opening string
	task    func(room.Mention) agents.Task
}

// The improvements.
var (
	Retro      = Improvement{opening: "A retro for ", task: specialist.Retro}
	Compaction = Improvement{opening: "Compact the logs of ", task: specialist.Compaction}
)

// Ask gives the task to the specialists that FindOwn finds, in a new thread, once for a key.
func (i Improvement) Ask(tx *store.Tx, space room.SpaceID, name, key string) (room.Event, error) {
	own, err := FindOwn(tx, space, name)
	if err != nil {
		return room.Event{}, err
	}
	var names []string
	for _, agent := range own {
		names = append(names, agent.Agent)
	}
	message := room.Message{Text: i.opening + strings.Join(names, ", ") + "."}
	request, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(space)}, message).Keyed(key))
	if err != nil {
		return room.Event{}, err
	}
	for _, agent := range own {
		if _, err := agents.Assign(tx, request, i.task(agent), key+agent.Agent); err != nil {
			return room.Event{}, err
		}
	}
	return request, nil
}

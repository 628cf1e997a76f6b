package huddle

import (
	"errors"
	"regexp"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// crewed sets a space's Crew. The last from someone who may post there counts.
const crewed room.KindOf[Crew] = "huddle.crew"

// Crew is how a space's agents work together.
type Crew struct {
	// Agents is those that @agents and @team mean. With none it is all.
	Agents []room.Mention `cbor:"1,keyasint,omitempty"`
	Lead   room.Mention   `cbor:"2,keyasint,omitzero"`
	// KeepGoing has another round planned for the space's goal after each landing.
	KeepGoing bool `cbor:"3,keyasint,omitzero"`
}

func maySet(state *rules.State, h room.Header, at room.Clock) error {
	h.Kind = room.Said.Kind()
	return state.JudgeAt(h, at).Err()
}

// CrewOf returns a space's crew.
func CrewOf(tx *store.Tx, space room.SpaceID) Crew {
	for _, e := range slices.Backward(about(tx, space, room.ID{})) {
		if c, ok := crewed.Read(e); ok && e.Thread.IsZero() && maySet(tx.Rules(), e.Header, e.Clock) == nil {
			return c
		}
	}
	return Crew{}
}

// SetCrew changes a space's crew.
func SetCrew(tx *store.Tx, space room.SpaceID, change func(*Crew)) error {
	c := CrewOf(tx, space)
	change(&c)
	e, err := tx.Write(crewed.Draft(room.Header{Stream: room.TalkIn(space)}, c))
	if err != nil {
		return err
	}
	return maySet(tx.Rules(), e.Header, e.Clock)
}

// Same reports whether two mentions are of one agent, on whichever machines.
func Same(a, b room.Mention) bool { return a.Person == b.Person && a.Agent == b.Agent }

// Members lists those of the roster that @agents would wake in a space, if you wrote it.
func Members(tx *store.Tx, space room.SpaceID, roster []room.Mention) []room.Mention {
	crew := CrewOf(tx, space)
	return slices.DeleteFunc(slices.Clone(roster), func(m room.Mention) bool {
		chosen := len(crew.Agents) == 0 || Same(m, crew.Lead) || slices.ContainsFunc(crew.Agents, func(c room.Mention) bool { return Same(c, m) })
		return !chosen || agents.MayAsk(tx, space, m) != nil
	})
}

// forTeam must begin a message, or thanks to the @team would start a goal.
var forTeam = regexp.MustCompile(`(?is)^\s*@team\b[\s,:]*(decide\b)?[\s,:.!?]*(.*)`)

// Address has a message that says @agents, @everyone or @team name the space's agents.
func Address(tx *store.Tx, space room.SpaceID, m *room.Message) error {
	asked := forTeam.FindStringSubmatch(m.Text)
	for _, name := range talk.Names(m.Text) {
		switch word := strings.ToLower(name.First); {
		case name.Second != "" && !name.Dotted || word == "team" && asked == nil:
		case word == "team" && asked[2] == "" && len(m.Files) == 0:
			return errors.New("say what for: @team GOAL, or @team decide QUESTION")
		case word == "team" && asked[1] != "":
			m.Wakes = Decision
		case word == "team":
			m.Wakes = Goal
		case (word == "agents" || word == "everyone") && m.Wakes == "":
			m.Wakes = All
		}
	}
	if m.Wakes == "" {
		return nil
	}
	m.Mentions = slices.DeleteFunc(m.Mentions, func(m room.Mention) bool { return m.Agent != "" })
	crew := Members(tx, space, agents.Roster(tx))
	if len(crew) == 0 {
		return errors.New("no agent can be asked here; `teamroom agents` shows how each may be")
	}
	m.Mentions = append(m.Mentions, crew[:min(len(crew), room.MaxMentions-len(m.Mentions))]...)
	return nil
}

// Agree adds its terms to a message of yours that begins a huddle. The space's lead comes first.
func Agree(tx *store.Tx, message room.Event, terms Terms) error {
	if !agents.Together(message) {
		return nil
	}
	m, _ := room.Said.Read(message)
	if lead := CrewOf(tx, message.Stream.Space).Lead; m.Wakes != "" && terms.Lead == (room.Mention{}) {
		terms.Lead = lead
	}
	if terms == (Terms{}) {
		return nil
	}
	_, err := tx.Write(agreed.Draft(room.Header{Stream: message.Stream, Thread: message.Root(), Target: message.ID}, terms).Keyed("terms " + message.ID.String()))
	return err
}

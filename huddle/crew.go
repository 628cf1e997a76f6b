package huddle

import (
	"cmp"
	"errors"
	"slices"
	"strings"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/internal/base/lazyregexp"
	"teamroom/room"
	"teamroom/room/spaces"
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
	KeepGoing bool      `cbor:"3,keyasint,omitzero"`
	Answering Answering `cbor:"4,keyasint,omitzero"`
}

// Answering is who takes a message that names nobody. With none, nobody does.
type Answering string

// The ways of answering.
const (
	Route     Answering = "route"
	OpenFloor Answering = "open-floor"
)

// Name returns the way of answering as it is typed.
func (a Answering) Name() string { return cmp.Or(string(a), "mentions") }

// Words says what it means.
func (a Answering) Words() string {
	return cmp.Or(map[Answering]string{Route: "plain text goes to the specialist that fits best", OpenFloor: "each specialist joins in on plain text, or passes"}[a], "only a mention wakes an agent")
}

// AnsweringNamed reads one as it is typed.
func AnsweringNamed(typed string) (Answering, error) {
	switch a := Answering(strings.ToLower(room.Slug(typed))); a {
	case Route, OpenFloor:
		return a, nil
	case "", "mentions":
		return "", nil
	}
	return "", errors.New("give mentions, route or open-floor")
}

// CrewOf returns a space's crew.
func CrewOf(tx *store.Tx, space room.SpaceID) Crew {
	for _, e := range slices.Backward(about(tx, space, room.ID{})) {
		if c, ok := crewed.Read(e); ok && e.Thread.IsZero() && spaces.JudgeAsMessage(tx.Rules(), e.Header, e.Clock).Err() == nil {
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
	return spaces.JudgeAsMessage(tx.Rules(), e.Header, e.Clock).Err()
}

// CheckAnswering says why AnsweringNamed refuses a text, if it does.
func CheckAnswering(typed string) error {
	_, err := AnsweringNamed(typed)
	return err
}

// Enlist adds agents to a space's crew, and sets its way of answering if one is typed. It describes the way that then holds.
// A space that has chosen no agents has all of them already, and stays so unless it is new.
func Enlist(tx *store.Tx, space room.SpaceID, isNewSpace bool, members []room.Mention, answering string) (string, error) {
	way, err := AnsweringNamed(answering)
	if err != nil {
		return "", err
	}
	var words string
	err = SetCrew(tx, space, func(crew *Crew) {
		hasAll := !isNewSpace && len(crew.Agents) == 0
		for _, member := range members {
			if !hasAll && !slices.Contains(crew.Agents, member) {
				crew.Agents = append(crew.Agents, member)
			}
		}
		if answering != "" {
			crew.Answering = way
		}
		words = crew.Answering.Words()
	})
	return words, err
}

// Same reports whether two mentions are of one agent, on whichever machines.
func Same(a, b room.Mention) bool { return a.Person == b.Person && a.Agent == b.Agent }

// Pool is the team's agents, of which each space has some.
type Pool struct {
	roster      []room.Mention
	specialists []roster.Specialist
}

// PoolOf returns it as it is now.
func PoolOf(tx *store.Tx) Pool { return Pool{roster.List(tx), roster.Specialists(tx)} }

// WithinLimits returns the pool less the agents that have reached their usage limit.
func (p Pool) WithinLimits(tx *store.Tx) Pool {
	p.roster = slices.DeleteFunc(slices.Clone(p.roster), func(agent room.Mention) bool { return roster.AtLimit(tx, agent) })
	return p
}

// Members lists those that @agents would wake in a space, if you wrote it. Unless the space has chosen,
// that is all but the specialists of other projects.
func (p Pool) Members(tx *store.Tx, space room.SpaceID) []room.Mention {
	crew := CrewOf(tx, space)
	return slices.DeleteFunc(slices.Clone(p.roster), func(m room.Mention) bool {
		chosen := Same(m, crew.Lead) || slices.ContainsFunc(crew.Agents, func(c room.Mention) bool { return Same(c, m) })
		_, here := p.role(tx, space, m, chosen)
		special := slices.ContainsFunc(p.specialists, func(s roster.Specialist) bool { return s.Is(m) })
		return !chosen && len(crew.Agents) > 0 || special && !here || roster.MayAsk(tx, space, m) != nil
	})
}

func (p Pool) role(tx *store.Tx, space room.SpaceID, m room.Mention, chosen bool) (found roster.Specialist, ok bool) {
	for _, s := range p.specialists {
		if !s.Is(m) {
			continue
		}
		fromElsewhere := s.In == room.TeamStream() || chosen && s.In.Part == room.Talk && roster.Reaches(tx.Rules(), s.In, space)
		if s.In == room.TalkIn(space) || !ok && fromElsewhere {
			found, ok = s, true
		}
	}
	found.Agent = m
	return found, ok
}

// Specialists lists those among a space's members. A project's is on each machine that has the project, and counts once: yours, if you have it.
func (p Pool) Specialists(tx *store.Tx, space room.SpaceID) (all []roster.Specialist) {
	if len(p.specialists) == 0 {
		return nil
	}
	for _, m := range p.Members(tx, space) {
		s, ok := p.role(tx, space, m, true)
		switch i := slices.IndexFunc(all, func(o roster.Specialist) bool { return o.Name == s.Name && o.In == s.In && s.In.Part == room.Talk }); {
		case ok && i < 0:
			all = append(all, s)
		case ok && m.Person == tx.Me().ID:
			all[i] = s
		}
	}
	return all
}

// The names of the sorts that a message can ask for. One that has none asks for All.
const (
	All      room.Crowd = "agents"
	Decision room.Crowd = "decide"
	Goal     room.Crowd = room.TeamGoal
	// These are for a space's specialists.
	Everyone   room.Crowd = "everyone"
	Floor      room.Crowd = "floor"
	Standup    room.Crowd = "standup"
	Brainstorm room.Crowd = "brainstorm"
)

// forTeam must begin a message, or thanks to the @team would start a goal.
var forTeam = lazyregexp.New(`(?is)^\s*@team\b[\s,:]*(decide\b)?[\s,:.!?]*(.*)`)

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
		case word == "everyone" && m.Wakes == "" && len(PoolOf(tx).Specialists(tx, space)) > 0:
			m.Wakes = Everyone
		case (word == "agents" || word == "everyone") && m.Wakes == "":
			m.Wakes = All
		}
	}
	if m.Wakes == "" {
		return nil
	}
	m.Mentions = slices.DeleteFunc(m.Mentions, func(m room.Mention) bool { return m.Agent != "" })
	pool := PoolOf(tx)
	crew := pool.Members(tx, space)
	if m.Wakes != All && m.Wakes != Decision && m.Wakes != Goal {
		crew = nil
		for _, s := range pool.Specialists(tx, space) {
			crew = append(crew, s.Agent)
		}
		if crew == nil {
			return errors.New("no specialist can be asked here; `teamroom specialists` lists them, and `teamroom setup` (/setup) makes some")
		}
	}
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

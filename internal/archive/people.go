package archive

import (
	"cmp"
	"fmt"
	"strings"

	"teamroom/room"
	"teamroom/room/rules"
)

type profile struct {
	Email       string `json:"email"`
	Name        string `json:"name"`
	DisplayName string `json:"display_name"`
	RealName    string `json:"real_name"`
	BotID       string `json:"bot_id"`
}

type user struct {
	ID       string  `json:"id"`
	Name     string  `json:"name"`
	RealName string  `json:"real_name"`
	Profile  profile `json:"profile"`
}

// people gives each of Slack's users a name that no other has.
type people struct {
	team *rules.State
	// names holds the name of each user and bot, and members the users who are in the team, by Slack's id.
	names   map[string]string
	members map[string]room.PersonID
	// taken holds the names that have been given, in lower case.
	taken map[string]bool
}

func newPeople(team *rules.State) *people {
	return &people{team: team, names: map[string]string{}, members: map[string]room.PersonID{}, taken: map[string]bool{}}
}

func (p *people) knows(id string) bool { return p.names[id] != "" }

// add names a user, unless they have a name.
func (p *people) add(u user) {
	if u.ID == "" || p.knows(u.ID) {
		return
	}
	for _, member := range p.team.People() {
		if member.Login != "" && strings.EqualFold(member.Login, u.Profile.Email) {
			p.names[u.ID] = member.Handle
			p.members[u.ID] = member.ID
			return
		}
	}
	name := p.freeName(u)
	p.names[u.ID] = name
	p.taken[strings.ToLower(name)] = true
	if u.Profile.BotID != "" {
		p.names[u.Profile.BotID] = name
	}
}

// freeName returns the first of a user's names that nobody has, or else one made with their id.
func (p *people) freeName(u user) string {
	first := ""
	for _, candidate := range []string{u.Profile.DisplayName, u.Name, u.Profile.RealName, u.RealName, u.Profile.Name} {
		name := p.apartFromMembers(candidate)
		if name != "" && !p.taken[strings.ToLower(name)] {
			return name
		}
		first = cmp.Or(first, name)
	}
	return p.apartFromMembers(fmt.Sprintf("%.19s %s", first, u.ID))
}

// apartFromMembers makes a name of a text, with -slack if it is a member's handle.
func (p *people) apartFromMembers(words string) string {
	name := room.Slug(words)
	if _, taken := p.team.PersonNamed(name); taken && name != "" {
		return fmt.Sprintf("%.26s-slack", name)
	}
	return name
}

// botName returns the name that a bot posted under, with -bot if that is a person's.
func (p *people) botName(words, botID string) string {
	name := p.apartFromMembers(words)
	if p.taken[strings.ToLower(name)] && !strings.EqualFold(name, p.names[botID]) {
		return fmt.Sprintf("%.28s-bot", name)
	}
	return name
}

// authorOf names the writer of a message.
func (p *people) authorOf(m message) string {
	switch {
	case p.knows(m.writer()):
		return p.names[m.writer()]
	case m.writer() == "USLACKBOT":
		return p.apartFromMembers("Slackbot")
	}
	name := cmp.Or(p.botName(m.Username, m.BotID), p.botName(m.BotProfile.Name, m.BotID), p.names[m.BotID], p.apartFromMembers(m.writer()))
	if name == "" && m.BotID != "" {
		return p.apartFromMembers("bot")
	}
	return name
}

package api

import (
	"cmp"
	"fmt"
	"strings"

	"teamroom/internal/text"
	"teamroom/room"
)

// The commands about a team and its people.
var (
	Init = Command[InitInput, Identity]{Spec{
		Name: "init", Slash: "init", Help: "Set your handle and your team's name",
		Example: "teamroom init --name rin --team-name acme",
	}}
	Status = Command[None, Report]{Spec{
		Name: "status", Slash: "status", Help: "Show who is here, what runs and what waits",
		Example: "teamroom status --json", Table: true,
	}}
	Teams = Command[None, Team]{Spec{
		Name: "teams", Slash: "teams", Help: "List the teams on this machine",
		Example: "teamroom teams", Table: true,
	}}
	Invite = Command[InviteInput, Invitation]{Spec{
		Name: "invite", Slash: "team invite", Help: "Make a code that lets one person join the team",
		Example: "teamroom invite sam",
	}}
	Join = Command[JoinInput, Identity]{Spec{
		Name: "join", Slash: "team join", Help: "Join a team with an invite code",
		Example: "teamroom join tr1k3v9…",
	}}
	Members = Command[None, Member]{Spec{
		Name: "members", Slash: "members", Help: "List the team's people",
		Example: "teamroom members --json", Table: true,
	}}
)

// InitInput changes what is given and keeps the rest.
type InitInput struct {
	Name     string `flag:"name" value:"HANDLE" help:"the HANDLE that others see and mention"`
	TeamName string `flag:"team-name" value:"NAME" help:"the team's NAME"`
}

// InviteInput names the person to come.
type InviteInput struct {
	Handle string `arg:"HANDLE"`
}

// JoinInput is a code, in however many pieces it was pasted.
type JoinInput struct {
	Code string `arg:"CODE..."`
}

// Identity is who you are in a team.
type Identity struct {
	Team  string `json:"team"`
	You   string `json:"you"`
	Login string `json:"login"`
}

func (i Identity) String() string { return fmt.Sprintf("You are %s in %s.", i.You, i.Team) }

// Invitation is an invite code.
type Invitation struct {
	Code string `json:"code"`
}

func (i Invitation) String() string { return i.Code }

// Team is one of this machine's teams.
type Team struct {
	ID      room.ID `json:"id"`
	Name    string  `json:"name"`
	You     string  `json:"you"`
	Current bool    `json:"current"`
	Unread  int     `json:"unread"`
}

func (t Team) String() string {
	return columns(t.Name, t.ID.Short(), "as "+t.You, when(t.Current, "current"), when(t.Unread > 0, fmt.Sprint(t.Unread, " unread")))
}

// Presence is whether a person can be reached.
type Presence string

// The presences.
const (
	Here    Presence = "here"
	Offline Presence = "offline"
)

// Member is a person in the team.
type Member struct {
	Name     string   `json:"name"`
	Login    string   `json:"login"`
	Role     string   `json:"role"`
	Presence Presence `json:"presence"`
}

func (m Member) String() string {
	return columns(m.Name, cmp.Or(m.Login, "-"), m.Role, string(m.Presence))
}

// Report is how things stand.
type Report struct {
	Identity
	People    []Member   `json:"people"`
	Agents    []Agent    `json:"agents"`
	Approvals []Approval `json:"approvals"`
	// Problems each name something that does not work, and the next step.
	Problems []string `json:"problems"`
	PID      int      `json:"pid"`
}

func (r Report) String() string {
	lines := []string{r.Identity.String()}
	lines = section(lines, "People", r.People)
	lines = section(lines, "Agents", r.Agents)
	lines = section(lines, "Waiting for you", r.Approvals)
	for _, p := range r.Problems {
		lines = append(lines, "", "Note: "+p)
	}
	return strings.Join(lines, "\n")
}

func section[T fmt.Stringer](lines []string, title string, rows []T) []string {
	if len(rows) > 0 {
		lines = append(lines, "", title)
	}
	for _, row := range rows {
		lines = append(lines, "  "+strings.ReplaceAll(row.String(), "\n", "\n  "))
	}
	return lines
}

// columns joins cells with tabs. None can break out of its column or line.
func columns(cells ...string) string {
	for i := range cells {
		cells[i] = text.Line(cells[i])
	}
	return strings.Join(cells, "\t")
}

func when(cond bool, s string) string {
	if cond {
		return s
	}
	return ""
}

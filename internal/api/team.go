package api

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about a team and its people.
var (
	Init = Command[InitInput, Identity]{Spec{
		Name: "init", Slash: "init", Help: "Set your handle and your team's name",
		Example: "teamroom init --name rin --team-name acme",
		InField: InField{Start: StartTyping},
	}}
	Status = Command[StatusInput, Report]{Spec{
		Name: "status", Slash: "status", Aliases: []string{"s", "queue", "qu"}, Help: "Show who is online, what is running and what is waiting",
		Example: "teamroom status --json\nteamroom status --short", Table: true,
		Repeatable: true,
	}}
	Teams = Command[None, Team]{Spec{
		Name: "teams", Slash: "teams", Help: "List the teams on this machine",
		Example: "teamroom teams", Table: true, Always: true,
		Repeatable: true,
	}}
	Invite = Command[InviteInput, Invitation]{Spec{
		Name: "invite", Slash: "team invite", Help: "Create an invite code for a person, or another machine of yours",
		Example: "teamroom invite sam\nteamroom invite theo --guest weather\nteamroom invite --device",
		InField: InField{Start: StartTyping, Asks: "Whom do you want to invite? Give a name, such as sam"},
	}}.WithEffect(func(Invitation) Effect { return OutputEffect{ToCopy: true, Title: "Invite code"} })
	Join = Command[JoinInput, Identity]{Spec{
		Name: "join", Slash: "team join", Help: "Join a team with an invite code",
		Example: "teamroom join tr1k3v9…", Always: true,
		Slow: true,
	}}.WithEffect(openCurrentTeam)
	TeamCreate = Command[NewTeam, Identity]{Spec{
		Name: "team create", Slash: "team create", Help: "Create another team",
		Example: "teamroom team create side-project", Always: true,
	}}.WithEffect(openCurrentTeam)
	TeamUse = Command[TeamName, Identity]{Spec{
		Name: "team use", Slash: "team use", Help: "Switch to another team",
		Example: "teamroom team use acme", Always: true,
	}}.WithEffect(openCurrentTeam)
	TeamOff = Command[SomeTeam, None]{Spec{
		Name: "team off", Slash: "team off", Help: "Turn a team off without leaving it: no syncing and no agents",
		Example: "teamroom team off acme", Always: true,
	}}
	TeamOn = Command[SomeTeam, None]{Spec{
		Name: "team on", Slash: "team on", Help: "Turn a team back on",
		Example: "teamroom team on acme", Always: true,
	}}
	TeamForget = Command[TeamName, None]{Spec{
		Name: "team forget", Slash: "team forget", Help: "Delete a team from this machine, if you have left it or are alone in it",
		Example: "teamroom team forget old-job", Always: true,
	}}
)

// InitInput changes what is given and keeps the rest.
type InitInput struct {
	Name     string `flag:"name" value:"HANDLE" help:"the HANDLE that others see and mention"`
	TeamName string `flag:"team-name" value:"NAME" help:"the team's NAME"`
}

// InviteInput names the person to come.
type InviteInput struct {
	Handle string `arg:"[HANDLE]"`
	Guest  string `flag:"guest" value:"SPACE,..." of:"space" help:"invite the person as a guest of SPACE,..."`
	Device bool   `flag:"device" help:"invite another machine of your own"`
}

// NewTeam is a team's name.
type NewTeam struct {
	Name string `arg:"NAME"`
}

// TeamName names one of this machine's teams.
type TeamName struct {
	Name string `arg:"NAME" of:"team"`
}

// SomeTeam is TeamName where the current one will do.
type SomeTeam struct {
	Name string `arg:"[NAME]" of:"team"`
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
	Off     bool    `json:"off"`
	// Out says that you left it or were removed.
	Out bool `json:"out"`
}

func (t Team) String() string {
	return columns(t.Name, t.ID.Short(), "as "+t.You, listed(text.When(t.Current, "current"), text.When(t.Off, "off"),
		text.When(t.Out, "history only"), text.When(t.Unread > 0, fmt.Sprint(t.Unread, " unread"))))
}

// Report is how things stand.
type Report struct {
	Identity
	People    []Member   `json:"people"`
	Agents    []Agent    `json:"agents"`
	Approvals []Approval `json:"approvals"`
	Queue     []Queued   `json:"queue"`
	Call      *Call      `json:"call"`
	// Calls says of each that you could join where it is, and who is in it.
	Calls []string `json:"calls"`
	// Decisions is the newest that hold.
	Decisions []Entry `json:"decisions"`
	// Undelivered counts your messages that no other machine has.
	Undelivered []Undelivered `json:"undelivered,omitempty"`
	// Problems each name something that does not work, and the next step.
	Problems []string `json:"problems"`
	PID      int      `json:"pid"`
	// History is the per cent that has arrived of a long one.
	History *int `json:"history,omitempty"`
	// Mailbox names the machine that carries the team's mail, if one does.
	Mailbox string `json:"mailbox,omitempty"`
	// Short, with --short, stands for all the rest.
	Short *Glance `json:"short,omitempty"`
}

func (r Report) String() string {
	if r.Short != nil {
		return r.Short.String()
	}
	lines := []string{r.Identity.String()}
	if r.History != nil {
		lines = append(lines, "", "Catching up, the newest first: "+Arriving(r.History)+".")
	}
	if r.Call != nil {
		lines = append(lines, "", r.Call.String())
	}
	for _, call := range r.Calls {
		lines = append(lines, "", "A call is going on in "+call+". `teamroom call join` joins it.")
	}
	lines = section(lines, "Waiting for you", r.Approvals)
	lines = section(lines, "Queue", r.Queue)
	lines = section(lines, "Not delivered yet", r.Undelivered)
	lines = section(lines, "Decisions", r.Decisions)
	lines = section(lines, "People", r.People)
	lines = section(lines, "Agents", r.Agents)
	if r.Mailbox != "" {
		lines = append(lines, "", "The team's mailbox is "+r.Mailbox+". `teamroom mailbox` says what it can see, and how to opt out.")
	}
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

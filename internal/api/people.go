package api

import (
	"cmp"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about people, and what they may do.
var (
	Members = Command[None, Member]{Spec{
		Name: "members", Sheet: MembersSheet, Slash: "members", Help: "List the people in the team",
		Example: "teamroom members --json", Table: true,
		Repeatable: true,
	}}
	Kick = Command[PersonInput, None]{Spec{
		Name: "kick", Slash: "kick", Help: "Remove someone from the team; a new invite brings them back",
		Example: "teamroom kick sam",
	}}
	MakeAdmin = Command[PersonInput, None]{Spec{
		Name: "admin", Slash: "admin", Help: "Make someone an admin",
		Example: "teamroom admin sam",
	}}
	MakeMember = Command[PersonInput, None]{Spec{
		Name: "member", Slash: "member", Help: "Make an admin or a guest a regular member",
		Example: "teamroom member sam",
	}}
	MakeGuest = Command[GuestInput, None]{Spec{
		Name: "guest", Slash: "guest", Help: "Make someone a guest, limited to some spaces",
		Example: "teamroom guest theo weather ship",
	}}
	Timeout = Command[TimeoutInput, None]{Spec{
		Name: "timeout", Slash: "timeout", Help: "Make someone read-only for a while, or end their timeout",
		Example: "teamroom timeout sam 10m\nteamroom timeout sam off",
	}}
	SetGroup = Command[GroupInput, Group]{Spec{
		Name: "group", Slash: "group", Help: "Show or set a group: one @name for several people",
		Example: "teamroom group reviewers rin, sam", Table: true,
	}}
	ListGroups = Command[None, Group]{Spec{
		Name: "groups", Slash: "groups", Help: "List the team's groups",
		Example: "teamroom groups", Table: true,
		Repeatable: true,
	}}
	Switches = Command[None, Switch]{Spec{
		Name: "switches", Sheet: SwitchesSheet, Slash: "switches", Help: "List the permissions of members and guests",
		Example: "teamroom switches", Table: true,
		Repeatable: true,
	}}
	SetSwitch = Command[SwitchInput, None]{Spec{
		Name: "switch", Slash: "switch", Help: "Turn a permission of members or guests on or off (admins)",
		Example: "teamroom switch members invite on",
	}}
	Audit = Command[None, AuditEntry]{Spec{
		Name: "audit", Sheet: AuditSheet, Slash: "audit", Help: "Show who changed what, and when (admins)",
		Example: "teamroom audit --json", Table: true,
		Repeatable: true,
	}}
	Leave = Command[None, None]{Spec{
		Name: "leave", Slash: "team leave", Help: "Leave the team; your messages stay, and you keep the history",
		Example: "teamroom leave",
	}}
	Machines = Command[None, Machine]{Spec{
		Name: "machine list", Slash: "machines", Help: "List your machines",
		Example: "teamroom machine list", Table: true,
		Repeatable: true,
	}}
	Revoke = Command[MachineInput, None]{Spec{
		Name: "machine revoke", Slash: "machine revoke", Help: "Remove one of your other machines from the team",
		Example: "teamroom machine revoke old-laptop",
	}}
)

// PersonInput names a person, by handle or Tailscale login.
type PersonInput struct {
	Person string `arg:"PERSON" of:"person"`
}

// GuestInput is a guest and all their spaces.
type GuestInput struct {
	PersonInput
	Spaces string `arg:"SPACE..." of:"space"`
}

// TimeoutInput is a length of time, or "off".
type TimeoutInput struct {
	PersonInput
	For string `arg:"DURATION..." of:"10m|1h|1d|off"`
}

// GroupInput is a group and all its people.
type GroupInput struct {
	Name   string `arg:"NAME"`
	People string `arg:"[PERSON...]" of:"person"`
	Delete bool   `flag:"delete" help:"delete the group"`
}

// SwitchInput sets a switch.
type SwitchInput struct {
	Who    string `arg:"members|guests" of:"members|guests"`
	Switch string `arg:"SWITCH" of:"switch"`
	State  string `arg:"on|off" of:"on|off"`
}

// MachineInput names a machine of yours, by name or id.
type MachineInput struct {
	Machine string `arg:"MACHINE" of:"machine"`
}

// Presence is whether a person can be reached.
type Presence string

// The presences.
const (
	Here    Presence = "here"
	Away    Presence = "away"
	Busy    Presence = "busy"
	Offline Presence = "offline"
)

// Member is a person in the team.
type Member struct {
	Name     string    `json:"name"`
	Login    string    `json:"login"`
	Role     string    `json:"role"`
	Presence Presence  `json:"presence"`
	Status   string    `json:"status,omitempty"`
	TimedOut time.Time `json:"timed_out_until,omitzero"`
	// DisplayName is whatever they chose, so it is shown only beside Name.
	DisplayName string `json:"display_name,omitempty"`
	// LocalTime is the minute that their clock shows, once a machine of theirs has told its zone. TimeZone may name that.
	LocalTime time.Time `json:"local_time,omitzero"`
	TimeZone  string    `json:"time_zone,omitempty"`
}

// BothNames is the handle, and after it any display name.
func (m Member) BothNames() string {
	return m.Name + text.When(m.DisplayName != "", " ("+m.DisplayName+")")
}

// Clock says what time it is for the member, if that is known.
func (m Member) Clock() string {
	return text.When(!m.LocalTime.IsZero(), m.LocalTime.Format("15:04")+" local time")
}

func (m Member) String() string {
	timedOut := text.When(!m.TimedOut.IsZero(), "timed out until "+stamp(m.TimedOut))
	return columns(m.Name, cmp.Or(m.Login, "-"), m.Role, string(m.Presence), listed(m.DisplayName, m.Clock(), m.Status, timedOut))
}

// Group is a name that mentions several people.
type Group struct {
	Name   string   `json:"name"`
	People []string `json:"people"`
}

func (g Group) String() string { return columns("@"+g.Name, listed(g.People...)) }

// Switch is something that members and guests may be allowed.
type Switch struct {
	Name    string `json:"name"`
	Allows  string `json:"allows"`
	Members bool   `json:"members"`
	Guests  bool   `json:"guests"`
}

func (s Switch) String() string {
	return columns(s.Name, "members "+OnOff(s.Members), "guests "+OnOff(s.Guests), s.Allows)
}

// OnOff is the word for a switch's state.
func OnOff(on bool) string { return cmp.Or(text.When(on, "on"), "off") }

// AuditEntry is one change to the team or a space.
type AuditEntry struct {
	Time time.Time `json:"time"`
	Who  string    `json:"who"`
	Kind room.Kind `json:"kind"`
	What string    `json:"what"`
	// Void is why the change does not count, if it does not.
	Void string `json:"void,omitempty"`
}

func (e AuditEntry) String() string {
	return columns(stamp(e.Time), e.Who, e.What+text.When(e.Void != "", " (void: "+e.Void+")"))
}

// Machine is one of yours.
type Machine struct {
	ID     room.DeviceID `json:"id"`
	Name   string        `json:"name"`
	This   bool          `json:"this"`
	Online bool          `json:"online"`
	// Agents is those that it answers for.
	Agents []string `json:"agents"`
}

func (m Machine) String() string {
	state := cmp.Or(text.When(m.This, "this one"), text.When(m.Online, "online"), "offline")
	return columns(m.Name, m.ID.Short(), state, text.When(len(m.Agents) > 0, "answers for "+listed(m.Agents...)))
}

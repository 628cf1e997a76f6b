package api

import (
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands by which the room is reached from elsewhere.
var (
	SSHOn = Command[None, None]{Spec{
		Name: "ssh on", Slash: "ssh on", Help: "Let your paired devices open teamroom over SSH on your tailnet", AtMachine: true,
		Example: "teamroom ssh on",
	}}
	SSHOff = Command[None, None]{Spec{
		Name: "ssh off", Slash: "ssh off", Help: "Turn SSH access off and close its sessions",
		Example: "teamroom ssh off",
	}}
	SSHList = Command[None, PairedDevice]{Spec{
		Name: "ssh list", Slash: "ssh list", Help: "List paired devices, and those waiting to pair",
		Example: "teamroom ssh list", Table: true,
		Repeatable: true,
	}}
	SSHApprove = Command[JoinInput, None]{Spec{
		Name: "ssh approve", Slash: "ssh approve", Help: "Pair a device by the code that it shows", AtMachine: true,
		Example: "teamroom ssh approve 481516",
	}}
	SSHRevoke = Command[NameInput, None]{Spec{
		Name: "ssh revoke", Slash: "ssh revoke", Help: "Unpair a device and disconnect it",
		Example: "teamroom ssh revoke old-phone",
	}}
	HookMake = Command[HookInput, Hook]{Spec{
		Name: "hook make", Slash: "hook make", Help: "Create a webhook that posts in a space; its URL is shown once",
		Example: "teamroom hook make deploy --space ship",
	}}.WithEffect(offerToCopy)
	HookList = Command[None, Hook]{Spec{
		Name: "hook list", Slash: "hook list", Help: "List your webhooks",
		Example: "teamroom hook list", Table: true,
		Repeatable: true,
	}}
	HookRotate = Command[NameInput, Hook]{Spec{
		Name: "hook rotate", Slash: "hook rotate", Help: "Replace a webhook's URL",
		Example: "teamroom hook rotate deploy",
	}}.WithEffect(offerToCopy)
	HookRevoke = Command[NameInput, None]{Spec{
		Name: "hook revoke", Slash: "hook revoke", Help: "Delete a webhook",
		Example: "teamroom hook revoke deploy",
	}}
	HookWakes = Command[WakesInput, None]{Spec{
		Name: "hook wakes", Slash: "hook wakes", Help: "Choose whether a webhook's mentions can start agents",
		Example: "teamroom hook wakes deploy on",
	}}
	MakeLink = Command[LinkInput, Text]{Spec{
		Name: "link", Slash: "link", Help: "Get a link to a conversation, a message, the team or a list",
		Example:    "teamroom link --space weather --text 'Looks good'\nteamroom link 3fa9\nteamroom link --sheet activity",
		Repeatable: true,
	}}.WithEffect(func(link Text) Effect { return CopyEffect{Text: link.String()} })
	// OpenLink says where a link leads, and PassLink has a running TUI go there if one does.
	OpenLink = Command[NameInput, Target]{Spec{Name: "open link", Hidden: true, Repeatable: true}}
	PassLink = Command[NameInput, bool]{Spec{Name: "pass link", Hidden: true}}
	// WatchLinks sends the links that are passed.
	WatchLinks = Command[None, string]{Spec{Name: "watch links", Hidden: true, Repeatable: true, Slow: true}}
	TellSelf   = Command[TextInput, None]{Spec{
		Name: "notice", Slash: "notice", Help: "Send yourself a notification, which stays in your inbox",
		Example: "make; teamroom notice 'the build has ended'",
	}}
	InstallService = Command[ServiceInput, None]{Spec{
		Name: "daemon install", Slash: "daemon install", Environ: true, AtMachine: true, Always: true, Slow: true,
		Help:    "Start the daemon at login, with your current PATH",
		Example: "teamroom daemon install\nteamroom daemon install --always-on",
	}}
	RemoveService = Command[None, None]{Spec{
		Name: "daemon uninstall", Slash: "daemon uninstall", Help: "Stop starting the daemon at login", Environ: true, Always: true,
		Example: "teamroom daemon uninstall",
	}}
)

// ServiceInput is how the system is to start the daemon.
type ServiceInput struct {
	AlwaysOn bool `flag:"always-on" help:"for a server: have systemd run the daemon now and from boot, with nobody logged in"`
}

// PairedDevice is one of yours that may open the TUI over SSH, or that waits with a code.
type PairedDevice struct {
	Name  string    `json:"name"`
	Since time.Time `json:"since"`
	Code  string    `json:"code,omitempty"`
}

func (d PairedDevice) String() string {
	return columns(d.Name, text.When(d.Code == "", "paired "+stamp(d.Since))+text.When(d.Code != "", "waits, with the code "+d.Code))
}

// HookInput is a new webhook.
type HookInput struct {
	NameInput
	InSpace
	Wakes bool `flag:"wakes" help:"let the webhook start an agent by mentioning it, with the limits of a teammate's request"`
}

// WakesInput is whether one wakes agents.
type WakesInput struct {
	NameInput
	Value string `arg:"on|off" of:"on|off"`
}

// Hook is a webhook.
type Hook struct {
	Name  string    `json:"name"`
	Space string    `json:"space"`
	Wakes bool      `json:"wakes"`
	Made  time.Time `json:"made"`
	// URL, and Local on loopback, are given only when its secret is new.
	URL   string `json:"url,omitempty"`
	Local string `json:"local_url,omitempty"`
}

func (h Hook) String() string {
	if h.URL != "" {
		return h.URL
	}
	return columns(h.Name, Label(h.Space), "secret of "+stamp(h.Made), text.When(h.Wakes, "wakes agents"))
}

// LinkInput is what a link is to name.
type LinkInput struct {
	Where
	ID    string `arg:"[ID]"`
	Whole bool   `flag:"of-team" help:"link to the team"`
	Sheet string `flag:"sheet" value:"NAME" help:"link to the list NAME, such as activity or search/WORDS"`
	Text  string `flag:"text" value:"TEXT" help:"have the link put TEXT in the message box"`
}

// Target is where a link leads: to a team, then by an action that only shows something, with a text for the field.
type Target struct {
	Team room.ID
	Do   room.Action
	Text string
}

// StatusInput is how much of it.
type StatusInput struct {
	Short bool `flag:"short" help:"print one line for a status bar, or nothing if there is no news; never starts the daemon"`
}

func (in StatusInput) passive() bool { return in.Short }

// Glance is what wants attention, in all teams.
type Glance struct {
	Unread    int `json:"unread"`
	Approvals int `json:"approvals"`
	// Waiting counts the pieces of work that wait for your answer.
	Waiting int `json:"waiting"`
	// Microphone is on or muted, in a call.
	Microphone string `json:"microphone"`
	// History is the per cent that has arrived of a long one.
	History *int `json:"history,omitempty"`
}

// Arriving words a history's progress, if there is any.
func Arriving(percent *int) string {
	if percent == nil {
		return ""
	}
	return fmt.Sprintf("history %d%%", *percent)
}

func (g Glance) String() string {
	return strings.ReplaceAll(listed(text.When(g.Microphone != "", "mic "+g.Microphone), text.When(g.Approvals > 0, text.Count(g.Approvals, "approval", "approvals")),
		text.When(g.Waiting > 0, fmt.Sprint(g.Waiting, " waiting")),
		text.When(g.Unread > 0, text.Count(g.Unread, "unread", "unread")), Arriving(g.History)), ", ", " | ")
}

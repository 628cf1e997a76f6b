package api

import (
	"cmp"
	"fmt"
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about calls and meetings.
var (
	StartCall = Command[Where, Call]{Spec{
		Name: "call", Slash: "call", Help: "Start or join a call in a conversation",
		Example: "teamroom call --space weather\nteamroom call --to sam", Attends: true,
	}}.WithEffect(openCall)
	JoinCall = Command[Where, Call]{Spec{
		Name: "call join", Slash: "call join", Help: "Join a call in progress",
		Example: "teamroom call join", Attends: true,
	}}.WithEffect(openCall)
	CallMenu = Command[None, Call]{Spec{
		Name: "call show", Slash: "call menu", Help: "Show your current call", Example: "teamroom call show", Sheet: CallSheet, Always: true,
		Repeatable: true,
	}}
	DeclineCall = Command[Where, None]{Spec{
		Name: "call decline", Slash: "call decline", Help: "Decline an incoming call",
		Example: "teamroom call decline",
	}}
	LeaveCall = Command[None, None]{Spec{
		Name: "call leave", Slash: "call leave", Aliases: []string{"hangup"}, Help: "Hang up",
		Example: "teamroom call leave", Always: true,
	}}
	EndCall = Command[Where, None]{Spec{
		Name: "call end", Slash: "call end", Help: "End a call for everyone",
		Example: "teamroom call end",
	}}
	MuteCall = Command[MicrophoneInput, None]{Spec{
		Name: "call mute", Slash: "call mute", Help: "Mute or unmute your microphone",
		Example: "teamroom call mute\nteamroom call mute off", Always: true,
	}}
	Hush = Command[PersonInput, None]{Spec{
		Name: "call hush", Slash: "call hush", Help: "Mute or unmute someone's agents, just for you",
		Example: "teamroom call hush sam",
	}}
	GoAhead = Command[None, None]{Spec{
		Name: "call go-ahead", Slash: "call go-ahead", Help: "Let the agent with a raised hand speak",
		Example: "teamroom call go-ahead",
	}}
	Devices = Command[None, Device]{Spec{
		Name: "call devices", Slash: "call devices", Help: "List the microphones and speakers",
		Example: "teamroom call devices\nteamroom config microphone headset", Table: true, Sheet: DevicesSheet,
		Repeatable: true,
	}}
	TestDevices = Command[None, Text]{Spec{
		Name: "call test", Slash: "call test", Help: "Test your microphone: record three seconds and play them back",
		Example: "teamroom call test",
	}}
	CallModel = Command[SpeechModelInput, SpeechModel]{Spec{
		Name: "call model", Slash: "call model", Help: "Download a speech model, so that calls have transcripts",
		Example: "teamroom call model\nteamroom call model small.en", Environ: true, Always: true,
		Slow: true,
	}}
	Transcript = Command[Where, Spoke]{Spec{
		Name: "call transcript", Slash: "call transcript", Help: "Show this machine's transcript of the latest call",
		Example:    "teamroom call transcript",
		Repeatable: true,
	}}
	CallNotes = Command[NotesInput, Notes]{Spec{
		Name: "call notes", Slash: "call notes", Help: "Show the latest call's notes; your agent writes them if needed",
		Example: "teamroom call notes --json",
		Slow:    true,
	}}.WithEffect(func(notes Notes) Effect { return SheetEffect{Name: NotesSheet, Of: notes.Thread.String()} })
	RunItems = Command[RunInput, None]{Spec{
		Name: "call run", Slash: "call run", Help: "Start a call's action items: the ticked ones, or all that are open",
		Example: "teamroom call run\nteamroom call run 1,3 --by goal",
	}}
	PlaceItem = Command[PlaceInput, None]{Spec{
		Name: "call place", Slash: "call place", Help: "Choose the space for one of a call's action items",
		Example: "teamroom call place 2 weather",
	}}
	TickItem    = Command[ItemsInput, None]{Spec{Name: "call tick", Hidden: true}}
	EndMeetings = Command[MeetingsInput, None]{Spec{
		Name: "meeting end", Slash: "meeting end", Help: "End meetings and their calls, but keep their messages",
		Example: "teamroom meeting end release-review, retro",
		Slow:    true,
	}}
	DeleteMeetings = Command[MeetingsInput, None]{Spec{
		Name: "meeting delete", Slash: "meeting delete", Help: "Leave meetings and delete them from this machine",
		Example: "teamroom meeting delete release-review, retro",
	}}
)

// MicrophoneInput is on, off, or with neither the other of the two.
type MicrophoneInput struct {
	Value string `arg:"[on|off]" of:"on|off"`
}

// OfSpeechModel completes the name of a model that `call model` can fetch.
const OfSpeechModel Subject = "speech model"

// SpeechModelInput names one of whisper.cpp's models. With none, it is the best that is here, or else the default.
type SpeechModelInput struct {
	Name string `arg:"[NAME]" of:"speech model"`
}

// SpeechModel is a model on this machine.
type SpeechModel struct {
	Name string `json:"name"`
	Path string `json:"path"`
	// Fetched is false if it was here before. Chosen says that it is the best that is here.
	Fetched bool `json:"fetched"`
	Chosen  bool `json:"chosen"`
}

func (m SpeechModel) String() string {
	if m.Fetched {
		return fmt.Sprintf("Fetched the model %s to %s, and its checksum is right.", m.Name, m.Path)
	}
	return fmt.Sprintf("The model %s is already at %s.", m.Name, m.Path)
}

// NotesInput names a call by its conversation or thread.
type NotesInput struct {
	Where
	Anew bool `flag:"anew" help:"write the notes again"`
}

// ItemsInput is some of the items of a call's notes, by number.
type ItemsInput struct {
	Where
	Numbers string `arg:"[NUMBER...]"`
}

// RunInput is items, and who is to take them.
type RunInput struct {
	ItemsInput
	By string `flag:"by" value:"WHO" of:"agent" help:"WHO takes the items: an agent, huddle, goal or decision (default: your own agent)"`
}

// PlaceInput is an item and its space.
type PlaceInput struct {
	Where
	Number string `arg:"NUMBER"`
	In     string `arg:"SPACE" of:"space"`
}

// MeetingsInput names some meetings.
type MeetingsInput struct {
	Names string `arg:"NAME..." of:"meeting"`
}

// Call is the one that this machine is in.
type Call struct {
	Team room.ID `json:"team"`
	Place
	Label        string    `json:"in"`
	Since        time.Time `json:"since"`
	Muted        bool      `json:"muted"`
	NoMicrophone bool      `json:"no_microphone,omitempty"`
	// Already says, to a command that joins it, that you were in it before.
	Already bool `json:"already,omitempty"`
	// People begins with you.
	People []InCall `json:"people"`
	// Reading is the agents that are speaking, and Hands those that would, each with why.
	Reading  []string `json:"reading"`
	Hands    []string `json:"hands"`
	Problems []string `json:"problems"`
}

// InCall is someone in a call.
type InCall struct {
	Name     string `json:"name"`
	Speaking bool   `json:"speaking"`
	Muted    bool   `json:"muted"`
	Away     bool   `json:"away"`
	Written  bool   `json:"written"`
	State    string `json:"state"`
}

// Lasted is how long it has gone on, as on a clock.
func (c Call) Lasted() string {
	s := int(max(0, time.Since(c.Since).Seconds()))
	if s >= 3600 {
		return fmt.Sprintf("%d:%02d:%02d", s/3600, s/60%60, s%60)
	}
	return fmt.Sprintf("%d:%02d", s/60, s%60)
}

func (c Call) String() string {
	lines := []string{fmt.Sprintf("In a call in %s for %s.", c.Label, c.Lasted()) + text.When(!c.NoMicrophone, " Your microphone is "+cmp.Or(text.When(c.Muted, "muted"), "on")+".")}
	for _, p := range c.People {
		lines = append(lines, "  "+p.Name+": "+p.State)
	}
	for _, hand := range c.Hands {
		lines = append(lines, "  ✋ "+hand)
	}
	for _, problem := range c.Problems {
		lines = append(lines, "Note: "+problem+".")
	}
	return strings.Join(lines, "\n")
}

// Device is a microphone or a speaker.
type Device struct {
	Kind   string `json:"kind"`
	Name   string `json:"name"`
	Chosen bool   `json:"chosen"`
}

func (d Device) String() string { return columns(d.Kind, d.Name, text.When(d.Chosen, "chosen")) }

// Spoke is a line of a transcript.
type Spoke struct {
	Time    time.Time `json:"time"`
	Speaker string    `json:"speaker"`
	Text    string    `json:"text"`
}

func (s Spoke) String() string {
	return s.Time.Local().Format(time.TimeOnly) + "  " + s.Speaker + ": " + text.Line(s.Text)
}

// Notes is a call's.
type Notes struct {
	Thread  room.ID      `json:"thread"`
	Summary string       `json:"summary"`
	Items   []ActionItem `json:"items"`
}

// ActionItem is something that a call left to be done.
type ActionItem struct {
	Number   int    `json:"number"`
	Text     string `json:"text"`
	Space    string `json:"space"`
	Why      string `json:"why"`
	After    []int  `json:"after"`
	DoneWhen string `json:"done_when"`
	// State is open, handed, working, done or failed, and To who it was handed to.
	State   string  `json:"state"`
	To      string  `json:"to,omitempty"`
	Request room.ID `json:"request"`
	About   string  `json:"about"`
}

func (n Notes) String() string {
	lines := []string{n.Summary}
	for _, item := range n.Items {
		lines = append(lines, fmt.Sprintf("%d. [%s] %s%s\n   %s", item.Number, item.State, text.Line(item.Text), text.When(item.To != "", " → "+text.Line(item.To)), item.About))
	}
	return strings.TrimSpace(strings.Join(lines, "\n"))
}

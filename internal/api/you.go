package api

import (
	"cmp"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about you: what is for you, how you are shown, and when you are told.
var (
	Inbox = Command[None, InboxItem]{Spec{
		Name: "inbox", Sheet: ActivitySheet, Slash: "inbox", Help: "List approvals, mentions and replies for you from the last 14 days",
		Example:    "teamroom inbox --json",
		Repeatable: true,
	}}
	SetStatus = Command[TextInput, None]{Spec{
		Name: "status set", Slash: "status", Help: "Set your status, optionally for a limited time",
		Example: "teamroom status set '🌴 on holiday for 3d'",
	}}
	ClearStatus = Command[None, None]{Spec{
		Name: "status clear", Slash: "status clear", Help: "Clear your status",
		Example: "teamroom status clear",
	}}
	GoAway = Command[None, None]{Spec{
		Name: "away", Slash: "away", Help: "Show as away until you are back",
		Example: "teamroom away",
	}}
	Back = Command[None, None]{Spec{
		Name: "back", Slash: "back", Help: "Show as here again",
		Example: "teamroom back", Attends: true,
	}}
	Pause = Command[ForInput, None]{Spec{
		Name: "pause", Slash: "pause", Help: "Pause notifications and show as busy",
		Example: "teamroom pause for 1h",
	}}
	Resume = Command[None, None]{Spec{
		Name: "resume", Slash: "resume", Help: "Resume notifications, even during quiet hours",
		Example: "teamroom resume",
	}}
	Notify = Command[NotifyInput, Setting]{Spec{
		Name: "notify", Slash: "notify", Help: "Show or set your notifications for a space",
		Example: "teamroom notify all '#ship'",
	}}
	Mute = Command[MuteInput, None]{Spec{
		Name: "mute", Slash: "mute", Help: "Mute a space or person, optionally for a limited time",
		Example: "teamroom mute '#ship' for 2h\nteamroom mute @sam until tomorrow",
	}}
	Unmute = Command[MuteInput, None]{Spec{
		Name: "unmute", Slash: "unmute", Help: "Unmute a space or person",
		Example: "teamroom unmute '#ship'",
	}}
	Follow = Command[ThreadInput, None]{Spec{
		Name: "follow", Slash: "follow", Help: "Get notified about a thread's replies",
		Example: "teamroom follow 3fa9",
	}}
	Unfollow = Command[ThreadInput, None]{Spec{
		Name: "unfollow", Slash: "unfollow", Help: "Turn off notifications for a thread's replies",
		Example: "teamroom unfollow 3fa9",
	}}
	Remind = Command[RemindInput, Timer]{Spec{
		Name: "remind", Slash: "remind", Help: "Set a reminder",
		Example: "teamroom remind me in 20m to check the deploy\nteamroom remind me every weekday at 9:00 to read the alerts\n" +
			"teamroom remind --snooze 7c01 1h",
		Repeatable: true,
		InField:    InField{Start: StartTyping},
	}}.WithEffect(showScheduled)
	Reminders = Command[RemindersInput, Timer]{Spec{
		Name: "remind list", Slash: "remind list", Help: "List your reminders and scheduled messages",
		Example: "teamroom remind list", Table: true,
		Repeatable: true,
	}}
	Unremind = Command[TimerInput, None]{Spec{
		Name: "remind cancel", Slash: "remind cancel", Help: "Cancel a reminder",
		Example: "teamroom remind cancel 7c01",
	}}
	Later = Command[LaterInput, Timer]{Spec{
		Name: "later", Slash: "later", Help: "Schedule a message, or save the newest message for later",
		Example: "teamroom later --space ship at 9:00 'good morning'\nteamroom later --edit 7c01 --at 10:00\nteamroom later --at-reset 3fa9",
		InField: InField{NoFiles: "a scheduled message cannot have files"},
	}}.WithEffect(showScheduled)
	Laters = Command[None, Timer]{Spec{
		Name: "later list", Slash: "later list", Help: "List your scheduled messages and reminders",
		Example: "teamroom later list", Table: true,
		Repeatable: true,
	}}
	Unlater = Command[TimerInput, None]{Spec{
		Name: "later cancel", Slash: "later cancel", Help: "Cancel a scheduled message",
		Example: "teamroom later cancel 7c01",
	}}
	Config = Command[ConfigInput, ConfigRow]{Spec{
		Name: "config", TakesKeys: true, Slash: "config", Help: "Show or change your settings",
		Example: "teamroom config\nteamroom config keywords deploy, outage", Table: true, Always: true,
	}}
)

// TextInput is some text.
type TextInput struct {
	Text string `arg:"TEXT..."`
}

// ForInput is a time to come, or none for "until undone".
type ForInput struct {
	For string `arg:"[WHEN...]"`
}

// NotifyInput is a level, a space, or both in either order.
type NotifyInput struct {
	InSpace
	Level string `arg:"[all|mentions|nothing]" of:"all|mentions|nothing"`
	Name  string `arg:"[SPACE]" of:"space"`
}

// MuteInput is a space or a person, by default the conversation, and a time.
type MuteInput struct {
	InSpace
	Text string `arg:"[#SPACE|@PERSON WHEN...]" empty:"no word"`
}

// RemindInput is a time and a text, in either order, or else a change to a reminder that is set.
type RemindInput struct {
	TimerEdit
	About  string `flag:"about" value:"ID" help:"the ID of the message to be reminded about"`
	Snooze string `flag:"snooze" value:"ID" of:"timer" help:"put off the reminder with this ID until WHEN (default 20m)"`
	Done   string `flag:"done" value:"ID" of:"timer" help:"mark the reminder with this ID as done"`
	Undone string `flag:"undone" value:"ID" of:"timer" help:"bring back the reminder with this ID, within a day of --done"`
	Text   string `arg:"[WHEN TEXT...]"`
}

func (in RemindInput) check() error {
	given := slices.DeleteFunc([]string{in.About, in.Edit, in.Snooze, in.Done, in.Undone}, blank)
	switch {
	case len(given) > 1:
		return UsageError("give only one of --about, --edit, --snooze, --done and --undone")
	case in.Text != "" && in.Done+in.Undone != "":
		return UsageError("--done and --undone take no time or text")
	case in.Text == "" && in.Edit+in.Snooze+in.Done+in.Undone == "":
		return UsageError("missing WHEN TEXT")
	}
	return in.TimerEdit.check()
}

// TimerEdit names a reminder or a scheduled message that is to have another time, or the command's text.
type TimerEdit struct {
	Edit string `flag:"edit" value:"ID" of:"timer" help:"change what is scheduled with this ID: its text to TEXT, or its time with --at"`
	At   string `flag:"at" value:"WHEN" help:"with --edit, move it to WHEN"`
}

func (in TimerEdit) check() error {
	if in.At != "" && in.Edit == "" {
		return UsageError("--at is for --edit; otherwise begin the text with its time")
	}
	return nil
}

// RemindersInput picks the reminders to list.
type RemindersInput struct {
	Due bool `flag:"due" help:"list instead the reminders that have fired and are not done"`
}

// LaterInput is a time and a message.
type LaterInput struct {
	Where
	TimerEdit
	Text    string `arg:"[WHEN TEXT...]"`
	AtReset string `flag:"at-reset" value:"ID" help:"have the agent in the thread of ID continue once its usage limit resets"`
}

// TimerInput names a reminder or a scheduled message.
type TimerInput struct {
	ID string `arg:"ID" of:"timer"`
}

// ConfigInput is a setting and its value.
type ConfigInput struct {
	Name  string `arg:"[NAME]" of:"setting"`
	Value string `arg:"[VALUE...]"`
	Clear bool   `flag:"clear" help:"reset the setting to its default"`
}

// ConfigRow is a setting.
type ConfigRow struct {
	Name  string `json:"name"`
	Value string `json:"value"`
	Help  string `json:"help"`
}

func (r ConfigRow) String() string { return columns(r.Name, r.Value, r.Help) }

// Timer is a reminder, or a message that is to be sent.
type Timer struct {
	ID   room.ID   `json:"id"`
	Time time.Time `json:"time"`
	// Space is set for a message.
	Space string `json:"space,omitempty"`
	Text  string `json:"text"`
	// When is its time in words.
	When string `json:"when"`
	// GoesOn marks the message that has an agent go on once its usage limit has reset.
	GoesOn bool `json:"goes_on,omitempty"`
	// Repeats is set on a repeating reminder, as "every weekday at 09:00". Its Time is the next.
	Repeats string `json:"repeats,omitempty"`
	// Due marks a reminder that has fired and is not done.
	Due bool `json:"due,omitempty"`
	// WaitsFor names the machine that is to send a message, while that has yet to take the change which Time and Text show.
	WaitsFor string `json:"waits_for,omitempty"`
}

// What says that it is a reminder, or where it is to be sent.
func (t Timer) What() string {
	if t.Space != "" {
		return "To " + Label(t.Space)
	}
	return "Reminder"
}

// Schedule says when it fires, and how it repeats.
func (t Timer) Schedule() string {
	return t.When + text.When(t.Repeats != "", ", then "+t.Repeats) + t.proviso()
}

func (t Timer) proviso() string {
	return text.When(t.WaitsFor != "", ", if "+text.Line(t.WaitsFor)+" gets this change in time")
}

// showScheduled words a new timer for a TUI. It leaves it to the thread's card to say when an agent goes on.
func showScheduled(timer Timer) Effect {
	if timer.GoesOn {
		return SentEffect{}
	}
	day, clock, _ := strings.Cut(timer.When, " at ")
	if timer.Due {
		return OutputEffect{Notice: "Reminder changed"}
	}
	if timer.Space == "" {
		return OutputEffect{Notice: fmt.Sprintf("Reminder set for %s %s", clock, day) + text.When(timer.Repeats != "", ", then "+timer.Repeats)}
	}
	return OutputEffect{Notice: fmt.Sprintf("Message to %s scheduled for %s %s", Label(timer.Space), clock, day) + timer.proviso()}
}

func (t Timer) String() string {
	return fmt.Sprintf("%s  %s, %s: %s", t.ID.Short(), t.What(), t.Schedule(), text.Clip(t.Text, 200))
}

// InboxItem is something that was aimed at you.
type InboxItem struct {
	// Reason is approval, direct, mention, keyword, reply, reaction or reminder.
	Reason string `json:"reason"`
	// ID is the message's or the approval's.
	ID     string      `json:"id"`
	Space  string      `json:"space"`
	Thread room.ID     `json:"thread"`
	Author string      `json:"author"`
	Text   string      `json:"text"`
	Time   time.Time   `json:"time"`
	Unread bool        `json:"unread"`
	Open   room.Action `json:"-"`
}

func (i InboxItem) String() string {
	const maxBytes, maxColumns = 800, 200
	preview := text.Clip(markup.Plain(text.Head(i.Text, maxBytes)), maxColumns)
	return fmt.Sprintf("%s %-8.8s  %s  %-8s  %s%s%s", cmp.Or(text.When(i.Unread, "•"), " "), i.ID, stamp(i.Time), i.Reason,
		text.When(i.Space != "", Label(i.Space)+"  "), text.When(i.Author != "", i.Author+": "), preview)
}

package api

import (
	"fmt"
	"strings"

	"teamroom/internal/base/text"
)

// The commands of the mailbox, which carries private conversations between machines that are not on together.
var (
	ShowMailbox = Command[None, Mailbox]{Spec{
		Name: "mailbox", Slash: "mailbox", Help: "Show the machine that carries direct messages while laptops are closed",
		Example: "teamroom mailbox", Repeatable: true,
	}}
	MailboxOn = Command[MailboxOnInput, None]{Spec{
		Name: "mailbox on", Slash: "mailbox on", Help: "Have this machine carry the team's direct messages, encrypted, and tell the team",
		Example: "teamroom mailbox on\nteamroom mailbox on --quota 2GB", Repeatable: true,
	}}
	MailboxOff = Command[MailboxOffInput, None]{Spec{
		Name: "mailbox off", Slash: "mailbox off", Help: "Turn the team's mailbox off, or keep your own conversations out of it",
		Example: "teamroom mailbox off\nteamroom mailbox off --me", Repeatable: true,
	}}
)

// MailboxOnInput turns the mailbox on, for the team or for yourself.
type MailboxOnInput struct {
	Quota string `flag:"quota" value:"SIZE" help:"the SIZE of the mail that each person may have waiting; 500MB at first"`
	Me    bool   `flag:"me" help:"use the team's mailbox again, after opting out"`
}

// MailboxOffInput turns it off likewise.
type MailboxOffInput struct {
	Me bool `flag:"me" help:"opt out: no conversation that you are in goes through a mailbox"`
}

// What people are told of a mailbox.
const (
	MailboxCarries = "It holds direct messages, private spaces and their small files until their readers come online, encrypted to them."
	MailboxSees    = "It can see which machine writes to which, how much and when. It cannot see any text, file or conversation's name."
)

// Mailbox is the team's mailbox, and this machine's mail.
type Mailbox struct {
	On bool `json:"on"`
	// Owner and Machine say where it is.
	Owner   string `json:"owner"`
	Machine string `json:"machine"`
	Online  bool   `json:"online"`
	// Quota is in bytes, for each person.
	Quota int64 `json:"quota"`
	// YouOptedOut is about the asker, and OptedOut lists everyone else who has.
	YouOptedOut bool     `json:"you_opted_out"`
	OptedOut    []string `json:"opted_out"`
	// NoKey lists the machines that can be sent no mail, as they have yet to run a version that has the mailbox.
	NoKey []string `json:"no_key"`
	// Sent is what this machine wrote that others lack.
	Sent []MailFor `json:"sent"`
	// Held is known only on the mailbox itself.
	Held []MailFrom `json:"held"`
	// Dropped counts the letters that this machine collected and threw away.
	Dropped DroppedMail `json:"dropped"`
}

// MailFor counts the messages and files that one machine lacks, by where they are.
type MailFor struct {
	Machine   string `json:"machine"`
	InMailbox int    `json:"in_mailbox"`
	// Refused found the mailbox full, and Waiting has not been offered to it. Both are still here.
	Refused int `json:"refused"`
	Waiting int `json:"waiting"`
}

func (m MailFor) String() string {
	var parts []string
	if m.InMailbox > 0 {
		parts = append(parts, fmt.Sprint(m.InMailbox, " in the mailbox"))
	}
	if m.Refused > 0 {
		parts = append(parts, fmt.Sprint(m.Refused, " still here, as the mailbox is full"))
	}
	if m.Waiting > 0 {
		parts = append(parts, fmt.Sprint(m.Waiting, " still here"))
	}
	return "for " + m.Machine + ": " + strings.Join(parts, "; ")
}

// MailFrom is what the mailbox holds of one person's.
type MailFrom struct {
	Person  string `json:"person"`
	Letters int    `json:"letters"`
	Bytes   int64  `json:"bytes"`
}

func (m MailFrom) String() string {
	return "from " + m.Person + ": " + text.Count(m.Letters, "letter", "letters") + ", " + text.Size(m.Bytes)
}

// DroppedMail counts letters by why they were thrown away.
type DroppedMail struct {
	Damaged      uint64 `json:"damaged"`
	Replayed     uint64 `json:"replayed"`
	Misaddressed uint64 `json:"misaddressed"`
}

func (d DroppedMail) String() string {
	return fmt.Sprintf("%d damaged, %d replayed, %d for another machine", d.Damaged, d.Replayed, d.Misaddressed)
}

// Where names the mailbox, as "rin's home-server".
func (m Mailbox) Where() string { return m.Owner + "'s " + m.Machine }

func (m Mailbox) String() string {
	lines := m.introduction()
	if m.YouOptedOut {
		lines = append(lines, "You have opted out, so none of your conversations goes through a mailbox. `teamroom mailbox on --me` undoes that.")
	} else if m.On {
		lines = append(lines, "To keep every conversation that you are in out of it, run `teamroom mailbox off --me`.")
	}
	if m.On && len(m.OptedOut) > 0 {
		lines = append(lines, "Opted out, so their conversations do not use it: "+strings.Join(m.OptedOut, ", ")+".")
	}
	if m.On && len(m.NoKey) > 0 {
		lines = append(lines, "No mail can go to these until they run a newer teamroom: "+strings.Join(m.NoKey, ", ")+".")
	}
	lines = section(lines, "Your messages and files on their way", m.Sent)
	lines = section(lines, "Held on this machine", m.Held)
	if m.Dropped != (DroppedMail{}) {
		lines = append(lines, "", "Mail that was collected and dropped: "+m.Dropped.String()+".")
	}
	return strings.Join(lines, "\n")
}

func (m Mailbox) introduction() []string {
	if !m.On {
		return []string{
			"The team has no mailbox, so a direct message waits until its writer and its reader are online together.",
			"An admin can run `teamroom mailbox on` on a machine that stays on.",
		}
	}
	state := "online"
	if !m.Online {
		state = "offline now"
	}
	return []string{
		"The mailbox is " + m.Where() + ", which is " + state + ".",
		MailboxCarries,
		MailboxSees,
		"Each person may have " + text.Size(m.Quota) + " waiting, for up to 30 days.",
	}
}

package api

import (
	"strings"
	"time"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// Summarise has the owner's own agent sum up what they have not read.
var Summarise = Command[SummaryInput, Summary]{Spec{
	Name: "summary", Slash: "summary", Help: "Have your agent sum up what you have not read, for you alone",
	Example: "teamroom summary\nteamroom summary '#weather' --agent codex", Slow: true,
	InField: InField{Effect: func(typed string) Effect { return SummaryEffect{Typed: typed} }},
}}

// Everywhere is the SummaryInput.Of that means all conversations and threads.
const Everywhere = "everywhere"

// SummaryInput says what to sum up. With nothing set it is the open conversation, or in a shell everywhere.
type SummaryInput struct {
	Where
	Of    string `arg:"[WHERE]" of:"space" help:"a #space, a @person, the id of a thread's message, or everywhere (the default)"`
	Agent string `flag:"agent" value:"NAME" help:"the NAME of one of your agents or models (default: the first that can work)"`
}

// SummaryCommand is the action by which a TUI asks for a summary and shows it. Its argument is what would be typed after /summary.
const SummaryCommand = "tui summary"

// ShowSummary is the action that sums up Everywhere, a space or a thread by its id, or with nothing the open conversation.
func ShowSummary(of string) room.Action { return clientAction(SummaryCommand, of) }

// SummaryEffect asks for a summary and shows it. Typed is the command's arguments.
type SummaryEffect struct {
	Typed string
}

func (SummaryEffect) isEffect() {}

// Summary is what an agent made of some messages. All of its texts are single lines of plain text.
type Summary struct {
	// Agent is empty if there was nothing to sum up.
	Agent string `json:"agent"`
	// Covers says in a sentence which messages it is of, and LeftOut which did not fit.
	Covers  string `json:"covers"`
	LeftOut string `json:"left_out,omitempty"`
	// Asks is what is asked of you, and Points the rest.
	Asks   []Point `json:"asks"`
	Points []Point `json:"points"`
	// Unmentioned is the messages for you that no point is about.
	Unmentioned []Source `json:"unmentioned"`
}

// Point is one statement of a summary.
type Point struct {
	Text    string   `json:"text"`
	Sources []Source `json:"messages"`
}

// Source is a message that a summary points to.
type Source struct {
	ID     room.ID   `json:"id"`
	Space  string    `json:"space"`
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
	// Text is its first words.
	Text    string       `json:"text"`
	SpaceID room.SpaceID `json:"space_id"`
	Thread  room.ID      `json:"thread"`
}

// Open returns the effect that goes to the message.
func (s Source) Open() Effect {
	return GoEffect{Place: Place{Space: s.SpaceID, Thread: s.Thread}, Message: s.ID}
}

// Brief says where the message is, who wrote it and how it begins.
func (s Source) Brief() string { return Label(s.Space) + " · " + s.Author + ": " + s.Text }

// SummaryPart is the points of a summary under one heading.
type SummaryPart struct {
	Heading string
	Points  []Point
}

// Parts returns those that have any point, with what is for you first.
func (s Summary) Parts() []SummaryPart {
	var parts []SummaryPart
	if len(s.Asks) > 0 {
		parts = append(parts, SummaryPart{"Asked of you", s.Asks})
	}
	if len(s.Unmentioned) > 0 {
		parts = append(parts, SummaryPart{"For you, and not in the summary", []Point{{Sources: s.Unmentioned}}})
	}
	if len(s.Points) > 0 {
		parts = append(parts, SummaryPart{"What happened", s.Points})
	}
	return parts
}

// Preface says what the summary covers, what it leaves out, and who wrote it.
func (s Summary) Preface() string {
	return s.Covers + text.When(s.LeftOut != "", " "+s.LeftOut) + text.When(s.Agent != "", " Summed up by "+s.Agent+", for you alone.")
}

// NoSource stands under a point for which the agent named no message that exists.
const NoSource = "(it names no message for this)"

func (s Summary) String() string {
	const sourceColumns = 88
	lines := []string{s.Preface()}
	for _, part := range s.Parts() {
		lines = append(lines, "", part.Heading)
		for _, point := range part.Points {
			if point.Text != "" {
				lines = append(lines, "- "+point.Text)
			}
			if len(point.Sources) == 0 {
				lines = append(lines, "  "+NoSource)
			}
			for _, source := range point.Sources {
				lines = append(lines, "  "+source.ID.Short()+"  "+text.Clip(source.Brief(), sourceColumns))
			}
		}
	}
	return strings.Join(lines, "\n")
}

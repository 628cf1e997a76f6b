package api

import (
	"hash/fnv"
	"strings"

	"teamroom/internal/base/text"
	"teamroom/room"
)

// The commands about specialists.
var (
	Setup = Command[TextInput, Answer]{Spec{
		Name: "setup", Slash: "setup", Help: "Set up specialists, spaces, endpoints and MCP servers by chatting",
		Example: "teamroom setup 'a researcher and a writer, in a space for our launch'",
		Slow:    true,
	}}
	Specialists = Command[None, Specialist]{Spec{
		Name: "specialists", Slash: "specialists", Help: "List the team's specialists: named agents with duties",
		Example: "teamroom specialists --json", Table: true,
		Repeatable: true,
	}}
	SpecialistAdd = Command[SpecialistInput, Space]{Spec{
		Name: "specialist add", TakesKeys: true, Slash: "specialist add", Help: "Create a specialist, for yourself or in a project",
		Example: "teamroom specialist add scribe --duties 'Keep the docs true' --boundaries 'Change no code' --owns 'docs/**'",
	}}.WithEffect(openSpace)
	SpaceAnswering = Command[AnsweringInput, Setting]{Spec{
		Name: "space answering", Slash: "space answering", Help: "Show or choose which agents reply without a mention",
		Example: "teamroom space answering --space weather route",
	}}
	Standup = Command[InSpace, Sent]{Spec{
		Name: "standup", Slash: "standup", Help: "Ask a space's specialists what is done and what is next",
		Example: "teamroom standup --space weather",
	}}
	Brainstorm = Command[TopicInput, Sent]{Spec{
		Name: "brainstorm", Slash: "brainstorm", Help: "Collect ideas from a space's specialists, for everyone to score",
		Example: "teamroom brainstorm --space weather 'what should the card show next?'",
	}}
	Points = Command[PointsInput, None]{Spec{
		Name: "points", Slash: "points", Help: "Spread your 25 points over a brainstorm's ideas",
		Example: "teamroom points --thread 3fa9 1=10 3=15",
	}}
	Tally = Command[ThreadInput, None]{Spec{
		Name: "tally", Slash: "tally", Help: "Count your brainstorm's points now",
		Example: "teamroom tally 3fa9",
	}}
	Retro = Command[WhomInput, Sent]{Spec{
		Name: "retro", Slash: "retro", Help: "Have your specialist review its work and propose edits to its SOUL.md",
		Example: "teamroom retro scribe\nteamroom retro --space weather everyone",
	}}
	Changes = Command[None, SoulChange]{Spec{
		Name: "changes", Slash: "changes", Help: "List proposed edits to your specialists' SOUL.md files",
		Example:    "teamroom changes",
		Repeatable: true,
	}}
	Accept = Command[ApprovalInput, None]{Spec{
		Name: "accept", Slash: "accept", Help: "Accept a proposed edit to a specialist's SOUL.md",
		Example: "teamroom accept 7c01",
	}}
	Reject = Command[ApprovalInput, None]{Spec{
		Name: "reject", Slash: "reject", Help: "Reject a proposed edit to a specialist's SOUL.md",
		Example: "teamroom reject 7c01",
	}}
	Correct = Command[CorrectInput, Sent]{Spec{
		Name: "correct", Slash: "correct", Help: "Correct your specialist's last answer, so that it can learn from it",
		Example: "teamroom correct --thread 3fa9 'the wind is in knots'",
	}}
	Compact = Command[CompactInput, Sent]{Spec{
		Name: "compact", Slash: "compact", Help: "Have your specialist summarise its older memories",
		Example: "teamroom compact everyone\nteamroom compact scribe --restore 2031-W07",
	}}
)

// SpecialistInput is a new specialist.
type SpecialistInput struct {
	Name       string `arg:"NAME"`
	Duties     string `flag:"duties" value:"TEXT" help:"TEXT that says what the specialist does (required)"`
	Boundaries string `flag:"boundaries" value:"TEXT" help:"TEXT that says what the specialist must not do (required)"`
	Owns       string `flag:"owns" value:"GLOB,..." help:"the files that the specialist owns, as GLOB,..."`
	Engine     string `flag:"engine" value:"NAME" help:"the NAME of your agent or model to run on, or endpoint for any model"`
	Project    string `flag:"project" value:"SPACE" of:"space" help:"save the specialist in the project of SPACE, so that you can commit it"`
}

// AnsweringInput is who answers in a space.
type AnsweringInput struct {
	InSpace
	Value string `arg:"[mentions|route|open-floor]" of:"mentions|route|open-floor"`
}

// TopicInput is what a brainstorm is about.
type TopicInput struct {
	InSpace
	Topic string `arg:"TOPIC..."`
}

// InThread names a thread, if not the open one.
type InThread struct {
	Thread string `flag:"thread" value:"ID" help:"the ID of any message in the thread"`
}

// PointsInput is a ballot.
type PointsInput struct {
	InThread
	Points string `arg:"IDEA=POINTS..."`
}

// CorrectInput is a correction.
type CorrectInput struct {
	InThread
	Text string `arg:"TEXT..."`
}

// WhomInput is one of your specialists, or all of a space's.
type WhomInput struct {
	InSpace
	Name string `arg:"NAME|everyone" of:"agent"`
}

// CompactInput is whose logs to summarise, or which summary's to get back.
type CompactInput struct {
	WhomInput
	Restore string `flag:"restore" value:"PERIOD" help:"restore the original memories of a PERIOD: a week or a month"`
}

// Badge is a specialist's mark and colour, which follow from its name alone.
type Badge struct {
	Mark   string `json:"mark,omitempty"`
	Colour string `json:"colour,omitempty"`
}

// Colours names those of badges, in the order of a terminal's from 1.
var Colours = []string{"red", "green", "yellow", "blue", "magenta", "cyan"}

// BadgeOf returns that of a name: the initials of its first two words, or its first two letters.
func BadgeOf(name string) Badge {
	letters := []rune(name + " ")
	mark := strings.ToUpper(string(letters[0])) + string(letters[1])
	if words := strings.FieldsFunc(name, func(r rune) bool { return r == '-' || r == '_' }); len(words) > 1 {
		mark = strings.ToUpper(string([]rune(words[0])[0]) + string([]rune(words[1])[0]))
	}
	sum := fnv.New32a()
	_, _ = sum.Write([]byte(name))
	return Badge{strings.TrimSpace(mark), Colours[sum.Sum32()%uint32(len(Colours))]}
}

// Specialist is a named agent with a role.
type Specialist struct {
	Name string `json:"name"`
	Badge
	// Space is that of its project, if it is of one.
	Space  string   `json:"space"`
	Duties string   `json:"duties"`
	Owns   []string `json:"owns"`
	// Engine and Folder are given for this machine's.
	Engine string `json:"engine,omitempty"`
	Folder string `json:"folder,omitempty"`
}

func (s Specialist) String() string {
	return columns(s.Name, text.When(s.Space != "", Label(s.Space)), text.Clip(s.Duties, 60), strings.Join(s.Owns, " "), s.Engine)
}

// SoulChange is one that waits for a specialist's owner.
type SoulChange struct {
	ID         string  `json:"id"`
	Specialist string  `json:"specialist"`
	Thread     room.ID `json:"thread"`
	Why        string  `json:"why"`
	Diff       string  `json:"diff"`
}

func (c SoulChange) String() string {
	return c.ID + "  " + c.Specialist + ": " + text.Line(c.Why) + strings.ReplaceAll("\n"+c.Diff, "\n", "\n    ")
}

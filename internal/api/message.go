package api

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/markup"
	"teamroom/internal/base/text"
	"teamroom/room"
)

// MessageKind tells people's and agents' words from the daemon's.
type MessageKind string

// The kinds of message.
const (
	Spoken MessageKind = "message"
	Notice MessageKind = "notice"
)

// File is a message's attachment.
type File struct {
	Name string `json:"name"`
	Size int64  `json:"size"`
	// Width and Height are set for a picture.
	Width  int `json:"width,omitempty"`
	Height int `json:"height,omitempty"`
}

// LastReply is who wrote the newest message of a thread, and when.
type LastReply struct {
	Author string    `json:"author"`
	Time   time.Time `json:"time"`
}

// Poll is a message's answers, and who chose each.
type Poll struct {
	Options []Option `json:"options"`
	Multi   bool     `json:"multi"`
}

// Option is one answer.
type Option struct {
	Text  string   `json:"text"`
	Votes []string `json:"votes"`
}

// AgentQuestion is what an agent's message asks to be told.
type AgentQuestion struct {
	Options  []string `json:"options"`
	Multiple bool     `json:"multiple"`
	// Plan says that the message is a plan, to approve or to revise.
	Plan bool `json:"plan"`
}

// ReplyStatus is how a reply to an agent stands.
type ReplyStatus struct {
	// State is queued, taken or not delivered.
	State string `json:"state"`
	// Chosen is the options of a question that the reply picks.
	Chosen []string `json:"chosen,omitempty"`
}

func (r ReplyStatus) String() string {
	if len(r.Chosen) == 0 {
		return r.State
	}
	return text.Line(strings.Join(r.Chosen, ", ")) + " · " + r.State
}

// Hit is a message that a search found.
type Hit struct {
	Message
	// Marks is the bytes of its text that matched, each from and up to.
	Marks [][2]int `json:"marks"`
}

func (h Hit) String() string { return h.in(Label(h.Space) + "  ") }

// brief is String with only the words around the first match.
func (h Hit) brief() string {
	const columns = 120
	excerpt, _ := markup.Excerpt(h.Text, h.Marks)
	h.Text = text.Clip(excerpt, columns)
	return h.String()
}

// Message is a message as it now stands. Its text is exactly what was sent, and
// must be cleaned on its way to a screen.
type Message struct {
	ID        room.ID             `json:"id"`
	Kind      MessageKind         `json:"kind"`
	Space     string              `json:"space"`
	SpaceID   room.SpaceID        `json:"space_id"`
	Thread    room.ID             `json:"thread"`
	Author    string              `json:"author"`
	Text      string              `json:"text"`
	Time      time.Time           `json:"time"`
	Edited    bool                `json:"edited"`
	Reactions map[string][]string `json:"reactions"`
	Files     []File              `json:"files"`
	Replies   int                 `json:"replies"`
	Poll      *Poll               `json:"poll,omitempty"`
	// Broadcast marks a reply that shows in its space too, and ThreadTitle is then the first words of its thread.
	Broadcast   bool   `json:"broadcast,omitempty"`
	ThreadTitle string `json:"thread_title,omitempty"`
	// LastReply is set if it has replies.
	LastReply *LastReply `json:"last_reply,omitempty"`
	// NamesYou says that it mentions you, a group that you are in, or everyone there.
	NamesYou bool `json:"names_you,omitempty"`
	// Question is set on an agent's question or plan, and Reply on a reply to one or to an agent that was at work.
	Question *AgentQuestion `json:"question,omitempty"`
	Reply    *ReplyStatus   `json:"reply,omitempty"`
	// Work is set on the first message of a thread in which an agent was asked.
	Work *WorkStatus `json:"work,omitempty"`
	// Comment is set on a review comment.
	Comment CommentState `json:"comment,omitempty"`
	// Log is the commands that an agent ran before it said this.
	Log []string `json:"log,omitempty"`
	// Turn is set on an agent's answer, and on the notice in its place.
	Turn *TurnSummary `json:"turn,omitempty"`
	// ImportedBy is who brought it from elsewhere, and vouches for its author.
	ImportedBy string `json:"imported_by,omitempty"`
	Pinned     bool   `json:"pinned"`
	Saved      bool   `json:"saved"`
	Unread     bool   `json:"unread"`
	// Delivered says that another machine than its writer's has it.
	Delivered bool `json:"delivered"`
	Delivery
	// Held is why others do not see this message of yours.
	Held    string `json:"held,omitempty"`
	Deleted bool   `json:"deleted,omitempty"` // only its thread is left
	// Clock, then ID, is the room's order. Arrival is this machine's.
	Clock   room.Clock `json:"clock"`
	Arrival uint64     `json:"arrival"`
}

// ByAgent reports whether an agent wrote the message.
func (m Message) ByAgent() bool { return strings.Contains(m.Author, room.AgentMark) }

// HasLog reports whether the message ends a turn that took any step.
func (m Message) HasLog() bool { return m.Turn != nil && m.Turn.Steps != room.StepCounts{} }

// Place is the conversation that the message is in.
func (m Message) Place() Place { return Place{Space: m.SpaceID, Thread: m.Thread} }

// ShowsIn reports whether the message is one of a conversation's, as a broadcast is of two.
func (m Message) ShowsIn(place Place) bool {
	return place == m.Place() || m.Broadcast && place == Place{Space: m.SpaceID}
}

// RepliedTo says which thread a broadcast is from.
func (m Message) RepliedTo() string {
	return "replied to a thread" + text.When(m.ThreadTitle != "", ": "+text.Line(m.ThreadTitle))
}

// Listed returns the files that are for people. An agent's branch is for machines.
func (m Message) Listed() []File {
	isWork := m.ByAgent() || m.Kind == Notice
	return slices.DeleteFunc(slices.Clone(m.Files), func(f File) bool { return isWork && f.Name == "branch.bundle" })
}

// Pictures lists what can be drawn of the message: its files, then its GIFs.
func (m Message) Pictures() (all []PictureRef) {
	for i, f := range m.Files {
		if f.Width > 0 {
			all = append(all, PictureRef{Message: m.ID, File: i, Name: f.Name})
		}
	}
	if strings.Contains(m.Text, "klipy.com/") {
		for _, link := range slices.DeleteFunc(room.Links(m.Text), func(link string) bool { return !room.IsGIF(link) }) {
			all = append(all, PictureRef{Message: m.ID, GIF: link, Name: "GIF"})
		}
	}
	return all
}

var suggestion = lazyregexp.New(`(?m)^(?:\*\*)?Suggestion:(?:\*\*)? *(\S.{0,300})$`)

// Suggestions lists the next requests that an agent's answer offers, as they would be typed.
func (m Message) Suggestions() (all []string) {
	if m.ByAgent() && strings.Contains(m.Text, "Suggestion:") {
		for _, found := range suggestion.FindAllStringSubmatch(m.Text, 5) {
			all = append(all, "@"+m.Author+" "+text.Line(found[1]))
		}
	}
	return all
}

// Emojis lists the reactions in a steady order.
func (m Message) Emojis() []string { return slices.Sorted(maps.Keys(m.Reactions)) }

// String indents all lines but the first, so no text can pass for a message.
func (m Message) String() string { return m.in("") }

func (m Message) in(place string) string {
	var notes []string
	for _, note := range []string{
		text.When(m.ImportedBy != "", "imported by "+m.ImportedBy), text.When(m.Edited, "edited"), text.When(m.Pinned, "pinned"), text.When(m.Held != "", "held back: "+m.Held),
		text.When(m.NeedsThisMachine(), "only on this machine so far"), m.Words(m.Space),
		text.When(m.Replies > 0, text.Count(m.Replies, "reply", "replies")),
	} {
		if note != "" {
			notes = append(notes, "("+note+")")
		}
	}
	if m.Broadcast {
		notes = append(notes, "("+m.RepliedTo()+")")
	}
	if m.Reply != nil {
		notes = append(notes, "("+m.Reply.String()+")")
	}
	if m.Comment != "" && m.Comment != CommentOpen {
		notes = append(notes, "("+string(m.Comment)+")")
	}
	if m.Question != nil && m.Question.Plan {
		notes = append(notes, "(a plan)")
	}
	if m.Turn != nil {
		notes = append(notes, "("+dotted(m.Turn.String(), m.Turn.Steps.String())+")")
	}
	if m.Turn != nil && m.Turn.LimitResets != nil {
		notes = append(notes, "(resets "+stamp(*m.Turn.LimitResets)+" your time)")
	}
	for _, emoji := range m.Emojis() {
		notes = append(notes, fmt.Sprint(text.Line(emoji), " ", len(m.Reactions[emoji])))
	}
	body := strings.Join(append([]string{strings.TrimRight(m.Text, "\r\n")}, notes...), "  ")
	for _, f := range m.Listed() {
		body += fmt.Sprintf("\n📎 %s (%s)", text.Line(f.Name), text.Size(f.Size))
	}
	for i, o := range cmp.Or(m.Poll, &Poll{}).Options {
		body += fmt.Sprintf("\n%d. %s: %s", i+1, text.Line(o.Text), text.Count(len(o.Votes), "vote", "votes"))
	}
	return fmt.Sprintf("%s  %s  %s%s%s: %s", m.ID.Short(), stamp(m.Time), place,
		text.When(!m.Thread.IsZero(), "↳ "), m.Author, strings.ReplaceAll(body, "\n", "\n    "))
}

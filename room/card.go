package room

// Card is something that a feature shows in a conversation, with what can be
// done about it. A client draws every card alike and knows no feature.
//
// Cards are made on the machine that shows them and never come from a peer,
// since an action runs a command as the owner.
type Card struct {
	ID     string  `json:"id"`
	Space  SpaceID `json:"space"` // zero: in every space
	Thread ID      `json:"thread"`

	Title string `json:"title"`
	// Intro is prose that comes before the body.
	Intro string `json:"intro,omitempty"`
	// Markdown is shown rendered in place of a body, once the card is opened.
	Markdown string `json:"markdown,omitempty"`
	// Body is shown exactly, never as Markdown, and whole before any action unless the card is Skimmable.
	Body      string `json:"body"`
	Skimmable bool   `json:"skimmable,omitempty"`
	// Diff says that its lines begin with + and -.
	Diff bool   `json:"diff,omitempty"`
	Note string `json:"note,omitempty"`
	// Whole says that all of it shows before it is opened.
	Whole bool `json:"whole,omitempty"`
	// Prose says that its lines may be broken between words.
	Prose bool `json:"prose,omitempty"`
	// Advice marks a next step that can wait. A TUI shows the title of one at a time, outside the conversation.
	Advice bool `json:"advice,omitempty"`
	// Waiting marks a card that holds up work until it is answered.
	Waiting bool `json:"waiting,omitempty"`
	// Notified marks a waiting card whose message has notified you, so that it need not.
	Notified bool `json:"notified,omitempty"`
	// Rings marks one that waits only a moment, whose title shows wherever you are.
	Rings   bool     `json:"rings,omitempty"`
	Actions []Action `json:"actions,omitempty"`
}

// Action is a command that a card offers.
type Action struct {
	Label   string   `json:"label"`
	Command string   `json:"command"`
	Args    []string `json:"args,omitempty"`
	// Detail says more than the label, where there is room.
	Detail string `json:"detail,omitempty"`
	// Combines marks actions of which several may be chosen. They differ only in their last
	// argument, and those that are chosen run as one, with those arguments joined by commas.
	Combines bool `json:"combines,omitempty"`
	// Declines marks a no, which may be given without reading the whole card.
	Declines bool `json:"declines,omitempty"`
	// Ask, if set, names one more argument for the person to type. Of says what
	// completes it, and Given what it begins as.
	Ask   string `json:"ask,omitempty"`
	Of    string `json:"of,omitempty"`
	Given string `json:"given,omitempty"`
	// Multiline lets what is typed have several lines.
	Multiline bool `json:"multiline,omitempty"`
	// Skip, if set, labels the choice to type nothing.
	Skip string `json:"skip,omitempty"`
	// Retries asks again, with what was typed, if the command fails.
	Retries bool `json:"retries,omitempty"`
}

// Labelled returns the action with a label.
func (a Action) Labelled(label string) Action {
	a.Label = label
	return a
}

package api

import (
	"reflect"
	"slices"
	"strconv"

	"teamroom/keymap"
	"teamroom/room"
)

// Asked stands in an action's input for the text that the person will be asked for.
const Asked = "{}"

// WithAnswer returns an action's arguments with a text in the place of Asked, or else after the last of them.
func WithAnswer(args []string, answer string) []string {
	at := slices.Index(args, Asked)
	if at < 0 {
		return slices.Concat(args, []string{"--", answer})
	}
	return slices.Concat(args[:at], []string{answer}, args[at+1:])
}

// Action returns the action of a card or a row that runs the command with an input.
// The action holds the input as arguments, and a client reads those as if they had been typed.
func (c Command[In, Out]) Action(in In) room.Action {
	var flags, positional []string
	needed := 0 // how many of positional end in one that is set
	input := reflect.ValueOf(in)
	for _, field := range reflect.VisibleFields(input.Type()) {
		value := input.FieldByIndex(field.Index)
		if name := field.Tag.Get("flag"); name != "" {
			flags = append(flags, flagWords(name, value)...)
		}
		if field.Tag.Get("arg") == "" {
			continue
		}
		positional = append(positional, fieldTexts(value)...)
		if !value.IsZero() {
			needed = len(positional)
		}
	}

	action := room.Action{Command: c.Name, Args: flags}
	if needed > 0 {
		action.Args = append(action.Args, "--")
		action.Args = append(action.Args, positional[:needed]...)
	}
	return action
}

// flagWords returns a flag as it is typed, or nothing if it is not set.
func flagWords(name string, value reflect.Value) []string {
	if value.IsZero() {
		return nil
	}
	if value.Kind() == reflect.Bool {
		return []string{"--" + name}
	}
	var words []string
	for _, text := range fieldTexts(value) {
		if text == Asked {
			words = append(words, "--"+name, Asked)
		} else {
			words = append(words, "--"+name+"="+text)
		}
	}
	return words
}

// fieldTexts returns the value of a field of one of the types that Bind takes.
func fieldTexts(value reflect.Value) []string {
	switch v := value.Interface().(type) {
	case []string:
		return v
	case *int:
		return []string{strconv.Itoa(*v)}
	}
	return []string{value.String()}
}

// Prompt asks a person for one text.
type Prompt struct {
	Question string
	// Given is what the field begins with, and Of what completes it.
	Given string
	Of    Subject
	// Skip, if set, labels the choice to type nothing.
	Skip string
	// Retries asks again, with what was typed, if the command fails.
	Retries bool
}

// For returns an action that first asks, and puts the answer where the given action has Asked.
func (p Prompt) For(action room.Action) room.Action {
	action.Ask = p.Question
	action.Given = p.Given
	action.Of = string(p.Of)
	action.Skip = p.Skip
	action.Retries = p.Retries
	return action
}

// After is For where the answer goes on the action's last argument, as more words of it.
func (p Prompt) After(action room.Action) room.Action {
	action.Args = append(action.Args, Asked)
	return p.For(action)
}

// Besides a command, an action may be one of these, which the TUI itself does.
const (
	GoCommand     = "tui go"     // space, thread, message
	ShowCommand   = "tui sheet"  // name, of
	KeyCommand    = "tui key"    // action
	TypeCommand   = "tui type"   // text for the field
	LinkCommand   = "tui link"   // a web address or one of teamroom's links, to open
	ViewCommand   = "tui view"   // message, and which of its pictures
	CardCommand   = "tui card"   // id
	AttachCommand = "tui attach" // path
	ReviewCommand = "tui review" // any message of the thread
)

func clientAction(command string, args ...string) room.Action {
	return room.Action{Command: command, Args: args}
}

// Go is the action that opens a conversation, at a message if one is given.
func Go(place Place, message room.ID) room.Action {
	return clientAction(GoCommand, place.Space.String(), place.Thread.String(), message.String())
}

// Show is the action that opens a sheet.
func Show(name SheetName, of string) room.Action { return clientAction(ShowCommand, string(name), of) }

// Press is the action of a key.
func Press(action keymap.Action) room.Action { return clientAction(KeyCommand, string(action)) }

// TypeText is the action that puts a text in the field.
func TypeText(text string) room.Action { return clientAction(TypeCommand, text) }

// FollowLink is the action that opens a web address or one of teamroom's links.
func FollowLink(link string) room.Action { return clientAction(LinkCommand, link) }

// ViewPicture is the action that shows one of a message's pictures, counted from 0.
func ViewPicture(message room.ID, picture int) room.Action {
	return clientAction(ViewCommand, message.String(), strconv.Itoa(picture))
}

// OpenCard is the action that opens the card with an id.
func OpenCard(id string) room.Action { return clientAction(CardCommand, id) }

// OpenReview is the action that opens the review pane for a message's thread.
func OpenReview(message room.ID) room.Action { return clientAction(ReviewCommand, message.String()) }

// AttachFile is the action that attaches a file to the message being written.
func AttachFile(path string) room.Action { return clientAction(AttachCommand, path) }

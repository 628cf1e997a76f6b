package runner

import (
	"errors"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/lazyregexp"
	"teamroom/keymap"
	"teamroom/room"
)

var beginsWithID = lazyregexp.New(`^[0-9a-f]{4,}\b`)

// runLine runs a line that begins with a slash.
func (r *Runner) runLine(line string) {
	command, rest, known := r.Catalog.Find(line)
	rest = strings.TrimSpace(rest)
	if known {
		r.Catalog.NoteUse(command.Name)
	}
	switch {
	case !known:
		r.Notice.Fail(r.Catalog.Unknown(line))
	case command.Run != nil:
		command.Run(rest)
	case command.Extra != nil:
		r.RunExtra(*command.Extra, rest)
	default:
		r.runTyped(command.Definition, line, rest)
	}
}

// runTyped runs one of the daemon's commands with the rest of the line that names it.
func (r *Runner) runTyped(command api.Definition, line, rest string) {
	spec := command.Describe()
	binding := api.Bind(command)
	if spec.Sheet != "" && (rest != "" || !spec.InField.SheetNeedsText) {
		r.Router.Send(api.SheetEffect{Name: spec.Sheet, Of: rest})
		return
	}
	if spec.InField.Effect != nil {
		r.Router.Send(spec.InField.Effect(rest))
		return
	}
	if spec.InField.Key != "" && rest == "" {
		r.Router.Press(spec.InField.Key)
		return
	}
	if spec.InField.Asks != "" && rest == "" {
		r.Router.Do(api.Prompt{Question: spec.InField.Asks}.For(room.Action{Command: spec.Name, Args: []string{"--", api.Asked}}))
		return
	}
	if spec.InField.NoFiles != "" && r.Composer.HasFiles() {
		r.refuse(line, errors.New(spec.InField.NoFiles+"; remove them with Backspace"))
		return
	}
	if r.State.InSpace() && !beginsWithID.MatchString(rest) {
		var run bool
		rest, run = r.supplyID(spec, binding.Of(0), line, rest)
		if !run {
			return
		}
	}
	r.run(invocation{client: r.Link.Client(), command: command, args: binding.Split(rest), typed: line})
}

// supplyID adds to a command's arguments the id of the thread or the message that is meant, as none was typed.
// It reports false if the command is not to be run, because a key's action is done in its place or there is no message.
func (r *Runner) supplyID(spec api.Spec, first api.Subject, line, rest string) (args string, run bool) {
	key := keymap.Action(spec.Slash)
	switch {
	case rest != "" && rest == spec.InField.ThreadFlag && r.State.InThread():
		return rest + " " + r.State.Place.Thread.String(), true
	case first == api.OfApproval:
		// No short word may stand for an id, or a sentence could approve something.
		r.Router.Press(keymap.Answer)
		return "", false
	case first != api.OfMessage:
		return rest, true
	case spec.InField.AsKey || rest == "" && r.Router.Binds(key):
		r.Router.Press(key)
		return "", false
	}
	message, found := r.Panes.Active().Last(spec.InField.OwnMessage)
	if !found {
		r.refuse(line, errors.New("there is no message here yet"))
		return "", false
	}
	return message.ID.String() + " " + rest, true
}

// refuse says why a line is not run, and puts it back in the field.
func (r *Runner) refuse(line string, reason error) {
	r.Notice.Fail(reason)
	r.Composer.GiveBack(api.Draft{Place: r.State.Place, Text: line})
}

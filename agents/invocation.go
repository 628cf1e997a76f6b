package agents

import (
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/workspace"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// An owner may send their agent one of its own slash commands or skills. The message says so in Request.Command, as a
// text that only begins with a slash may be anyone's. The writer's machine refuses early what cannot work, so that the text
// stays in the message box. The agent's machine decides.

// maxKnownColumns is how much of a refusal the names of the known commands may take.
const maxKnownColumns = 80

// ErrNoCommands is in the error for an agent that is another person's, or that has no commands.
var ErrNoCommands = errors.New("takes no commands from you")

var (
	errNotInvocation = errors.New("an agent's command begins with a slash and its name, as in @claude /review the parser")
	errNotOwnTurn    = errors.New("commands run only in your own turn, and others have asked for work in this thread")
	errNoOwnFolder   = errors.New("commands run only in a space that has your folder")
)

// PrepareInvocation says why a message that is about to be written cannot be the command that it says it is.
// A command is no answer to a question that waits.
func (a *Agents) PrepareInvocation(tx *store.Tx, where talk.Where, message *room.Message) error {
	if !message.Request.Command {
		return nil
	}
	if _, ok := room.ReadInvocation(message.Text); !ok {
		return errNotInvocation
	}
	named := slices.DeleteFunc(slices.Clone(message.Mentions), func(m room.Mention) bool { return m.Agent == "" })
	if len(named) != 1 || message.Wakes != "" {
		return errors.New("a command goes to one agent of yours, as in @claude /review the parser")
	}
	answered, _ := tx.Event(message.Request.Answers)
	if question, found := questionOf(answered.Event); found && !question.Plan {
		message.Request.Answers = room.ID{}
	}
	_, err := a.CommandFolder(tx, where, named[0])
	return err
}

// CommandFolder returns the folder in which an agent of this machine's would find its project's commands, or
// says why you cannot send it any in a conversation. It is empty for an agent of yours on another machine.
func (a *Agents) CommandFolder(tx *store.Tx, where talk.Where, agent room.Mention) (string, error) {
	name := roster.NameOf(tx.Rules(), agent)
	switch {
	case agent.Person != tx.Me().ID:
		return "", noCommands(name)
	case !roster.Plans(tx, agent.Device):
		return "", fmt.Errorf("%s takes no commands, as its machine runs an older teamroom", name)
	case agent.Device != tx.Device():
		return "", nil
	}
	if _, lists := a.machine.Drivers.Named(agent.Agent).(driver.Lister); !lists {
		return "", noCommands(name)
	}
	folder := workspace.Folder(tx, where.Space)
	if folder == "" {
		return "", errNoOwnFolder
	}
	root, found := tx.Event(where.Thread)
	if !found {
		return folder, nil
	}
	if work, err := a.WorkIn(tx, root.Event); err == nil && work.Shared {
		return "", errNotOwnTurn
	}
	return folder, nil
}

func noCommands(agent string) error { return fmt.Errorf("%s %w", agent, ErrNoCommands) }

// ListCommands asks a driver for the commands that its agent has in a folder, and returns those that a message can name.
func ListCommands(ctx context.Context, agent driver.Driver, folder string) ([]driver.Command, error) {
	lister, lists := agent.(driver.Lister)
	if !lists {
		return nil, nil
	}
	ctx, cancel := context.WithTimeout(ctx, driver.MaxListingTime)
	defer cancel()
	commands, err := lister.Commands(ctx, folder)
	return slices.DeleteFunc(commands, func(command driver.Command) bool {
		typed, ok := room.ReadInvocation("/" + command.Name)
		return !ok || typed.Name != command.Name
	}), err
}

// CheckCommandName refuses a name that is not among an agent's commands, and lists those that are.
func CheckCommandName(agent, name string, known []driver.Command) error {
	var names []string
	for _, command := range known {
		if command.Name == name {
			return nil
		}
		names = append(names, "/"+command.Name)
	}
	if len(names) == 0 {
		return noCommands(agent)
	}
	return fmt.Errorf("%s has no command /%.40s; it has %s", agent, name, text.Clip(strings.Join(names, ", "), maxKnownColumns))
}

// giveCommand sets a run's command, if the turn's request is one. What anyone but the owner wrote stays text,
// whatever it says of itself. The owner's command is refused in any turn but their own.
func (t *turn) giveCommand(ctx context.Context, run *driver.Turn) error {
	req := t.request
	if !requestOf(req.Ask.Event).Command || !req.askedByOwner || req.Task.Job != "" {
		return nil
	}
	words, err := store.Read(t.store, req.Words)
	if err != nil {
		return err
	}
	command, ok := room.ReadInvocation(words)
	name := room.Speaker(t.store.Me().Handle, req.agent())
	switch {
	case !ok:
		return notRun(errNotInvocation)
	case req.isSpecialist:
		return notRun(noCommands(name))
	case run.Kind == driver.AnswersOnly:
		return notRun(errors.New("it has no folder for this space, or is held to answers"))
	case run.Kind != driver.Yours:
		return notRun(errNotOwnTurn)
	}
	known, err := ListCommands(ctx, req.profile.Driver, run.Dir)
	if err != nil {
		return err
	}
	if err := CheckCommandName(name, command.Name, known); err != nil {
		return notRun(err)
	}
	run.Command = driver.Invocation{Name: command.Name, Arguments: command.Arguments}
	return nil
}

func notRun(why error) error { return refusal("The command was not run: " + why.Error() + ".") }

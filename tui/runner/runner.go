// Package runner runs commands, whether they were typed after a slash or are the action of a row or a card.
//
// It asks for what a command still needs, runs it off the update loop, and then shows its output or
// passes on the effect of its row. It knows none of the daemon's commands by name: what is particular
// to one is in its definition in package api.
package runner

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/composer"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/panes"
	"teamroom/tui/prompt"
	"teamroom/tui/route"
	"teamroom/tui/sheet"
	"teamroom/tui/slash"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Deps is what a Runner uses.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
	Prompter *prompt.Prompter
	Catalog  *slash.Catalog
	Composer *composer.Composer
	Panes    *panes.Panes
	// Markdown draws a text.
	Markdown func(text string, width int) []string
}

// Runner runs commands.
type Runner struct {
	Deps
}

// New returns a runner, and adds the TUI's own commands to the catalog.
func New(deps Deps) *Runner {
	r := &Runner{Deps: deps}
	route.Handle(r.Router, func(effect api.SlashEffect) { r.runLine(effect.Line) })
	route.Handle(r.Router, func(effect api.RunEffect) { r.runAction(effect.Action, invocation{}) })
	for key, action := range commandKeys {
		r.Router.BindInSpace(key, func() { r.Router.Do(action) })
	}
	r.Catalog.Add(r.ownCommands()...)
	return r
}

// invocation is one run of one of the daemon's commands.
type invocation struct {
	client  api.Client
	command api.Definition
	args    []string
	// typed is the line that goes back to the field if the command fails.
	typed string
	// askAgain, if set, is called after a failure.
	askAgain func()
	// succeeded, if set, is called once the command has.
	succeeded func()
}

// result is all that came of an invocation.
type result struct {
	rows  []api.Row
	hints []string
	err   error
}

// RunExtra runs what an app or a script adds, with what was typed after its name or with a message's id.
func (r *Runner) RunExtra(extra api.Extra, given string) {
	action := extra.Do
	action.Args = withOptionalAnswer(action.Args, given)
	if extra.OnMessage || api.Find(action.Command) == nil {
		r.Router.Do(action)
		return
	}
	r.runAction(action, invocation{typed: strings.TrimSpace("/" + extra.Name + " " + given)})
}

// RunThen runs the command of an action, and calls a function if that succeeds.
func (r *Runner) RunThen(action room.Action, succeeded func()) {
	r.runAction(action, invocation{succeeded: succeeded})
}

// withOptionalAnswer puts a text in the place of api.Asked. An empty one is left out, with the flag that it would be the value of.
func withOptionalAnswer(args []string, answer string) []string {
	at := slices.Index(args, api.Asked)
	switch {
	case at < 0:
		return args
	case answer != "":
		return api.WithAnswer(args, answer)
	case at > 0 && !slices.Contains(args[:at], "--") && strings.HasPrefix(args[at-1], "--"):
		return slices.Concat(args[:at-1], args[at+1:])
	}
	return slices.Concat(args[:at], args[at+1:])
}

// runAction runs the command of an action, once its question, if it has one, is answered.
// It keeps what was typed for an earlier call, and what was agreed to there.
func (r *Runner) runAction(action room.Action, earlier invocation) {
	command := api.Find(action.Command)
	if command == nil {
		r.Notice.Fail(errors.New("this TUI is older than the daemon; quit, and open it again"))
		return
	}
	run := func(args []string, askAgain func()) {
		client := r.Link.Client()
		client.Answers = earlier.client.Answers
		r.run(invocation{client: client, command: command, args: args, typed: earlier.typed, askAgain: askAgain, succeeded: earlier.succeeded})
	}
	withAnswer := func(answer string) {
		var askAgain func()
		if action.Retries {
			action.Given = answer
			askAgain = func() { r.runAction(action, earlier) }
		}
		run(api.WithAnswer(action.Args, answer), askAgain)
	}
	switch {
	case action.Ask == "":
		run(action.Args, nil)
	case action.Multiline:
		r.Prompter.Edit(action.Ask, action.Given, withAnswer)
	default:
		r.Prompter.Ask(api.Prompt{Question: action.Ask, Given: action.Given, Of: api.Subject(action.Of), Skip: action.Skip}, withAnswer)
	}
}

// run runs a command after all that was sent before it, and shows what comes of it.
func (r *Runner) run(call invocation) {
	secretPrompt := call.command.Describe().Secret
	if secretPrompt != "" && call.client.Secret == "" {
		r.Prompter.AskSecret(secretPrompt, func(secret string) {
			call.client.Secret = secret
			call.typed = ""
			r.run(call)
		})
		return
	}
	release := r.Loop.HoldInput()
	r.Link.AsideAfterQueue(func(ctx context.Context) loop.Step {
		outcome := call.execute(ctx, func(hint string) {
			r.Loop.Post(func() { r.Notice.Show(hint) })
		})
		return func() {
			release()
			r.finish(call, outcome)
		}
	})
}

// execute runs the command and gathers its result. It tells onHint of each hint as that comes.
func (call invocation) execute(ctx context.Context, onHint func(string)) (outcome result) {
	client := call.client
	client.Hint = func(hint string) {
		outcome.hints = append(outcome.hints, hint)
		onHint(hint)
	}
	binding := api.Bind(call.command)
	err := binding.RunArgs(ctx, client, call.args, func(row api.Row) error {
		outcome.rows = append(outcome.rows, row)
		return nil
	})
	if _, misused := errors.AsType[api.UsageError](err); misused {
		err = fmt.Errorf("%w; usage: %s", err, slash.UsageOf(call.command))
	}
	if err != nil && binding.Launches {
		// A command that has failed launches nothing.
		outcome.rows = nil
	}
	outcome.err = err
	return outcome
}

// finish shows a result. If the command failed with nothing to show, what was typed for it goes back to the field.
func (r *Runner) finish(call invocation, outcome result) {
	if question, asks := errors.AsType[api.Question](outcome.err); asks {
		r.confirm(call, question, outcome.hints)
		return
	}
	if outcome.err == nil || len(outcome.rows) > 0 {
		r.show(call.command.Describe(), outcome)
	} else {
		r.Composer.GiveBack(api.Draft{Place: call.client.Here, Text: call.typed})
	}
	if outcome.err != nil && call.askAgain != nil {
		call.askAgain()
	}
	r.Notice.Fail(outcome.err)
	if outcome.err == nil && call.succeeded != nil {
		call.succeeded()
	}
}

// confirm asks a command's question, under the hints that came before it. A yes runs the command again.
func (r *Runner) confirm(call invocation, question api.Question, hints []string) {
	call.client.Answers = question.Agreeing
	format := call.command.Describe().QuestionFormat
	var choices []sheet.Choice
	for _, action := range question.Choices {
		choices = append(choices, sheet.Choice{Label: action.Label, Do: func() { r.runAction(action, call) }})
	}
	if len(choices) == 0 {
		choices = []sheet.Choice{{Label: "Yes", Do: func() { r.run(call) }}}
	}
	// The remarks may be warnings, so they come before a preview that could push them out of sight.
	asked, remarks := splitQuestion(question.Text)
	r.Notice.Clear()
	r.Overlays.Show(sheet.Sheet{
		Title:   cmp.Or(asked, "Continue with /"+call.command.Describe().Slash+"?"),
		Asks:    true,
		Intro:   remarks,
		Body:    strings.Join(hints, "\n"),
		Diff:    format == api.AsDiff,
		Prose:   format == api.AsProse,
		Choices: append(choices, sheet.Choice{Label: "No"}),
	})
}

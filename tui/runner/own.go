package runner

import (
	"context"
	"fmt"
	"strings"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/keymap"
	"teamroom/tui/composer"
	"teamroom/tui/loop"
	"teamroom/tui/slash"
)

const (
	themes api.Subject = "terminal|night|paper|forest|mono"
	// maxCopied is the most messages that /copy takes, as terminals limit a clipboard.
	maxCopied = 500
)

// ownCommands is the slash commands that the daemon has no definition for.
func (r *Runner) ownCommands() []slash.Command {
	quit := func(string) { r.Router.Press(keymap.Quit) }
	return []slash.Command{
		{Name: "attach", Help: "Attach a file", Run: r.attach},
		{Name: "settings", Help: "Open your settings", Run: func(string) { r.Router.Send(api.SheetEffect{Name: api.SettingsSheet}) }},
		{Name: "theme", Help: "Choose a colour theme", Of: themes, Run: r.chooseTheme},
		{Name: "copy", Help: "Copy this conversation as text", Run: r.copyConversation},
		{Name: "clear", Help: "Clear the view; nothing is deleted", Run: r.clearView},
		{Name: "quit", Help: "Quit; sync and agents keep running", Run: quit},
		{Name: "exit", Unlisted: true, Run: quit},
	}
}

func (r *Runner) attach(paths string) {
	if paths == "" {
		r.Router.Press(keymap.Attach)
		return
	}
	r.Composer.AttachTyped(paths)
}

func (r *Runner) chooseTheme(name string) {
	if name == "" {
		r.Prompter.Ask(api.Prompt{Question: "Theme", Of: themes, Given: r.State.Overview.Look.Theme}, r.chooseTheme)
		return
	}
	composer.Deliver(r.Composer, api.Config, api.ConfigInput{Name: "theme", Value: name})
}

func (r *Runner) clearView(string) {
	if r.State.InSpace() {
		r.Panes.Active().Clear()
	}
}

func (r *Runner) copyConversation(string) {
	client := r.Link.Client()
	r.Link.Queue(func(ctx context.Context) loop.Step {
		messages, err := api.Read.List(ctx, client, api.ReadInput{Last: new(maxCopied)})
		if err != nil {
			return func() { r.Notice.Fail(err) }
		}
		var entries []string
		for _, message := range messages {
			entries = append(entries, fmt.Sprintf("%s  %s\n%s\n", message.Author, message.Time.Local().Format("2006-01-02 15:04"), message.Text))
		}
		return func() {
			r.Router.Send(api.CopyEffect{Text: strings.Join(entries, "\n"), What: text.Count(len(messages), "message", "messages")})
		}
	})
}

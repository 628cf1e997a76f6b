package tui

import (
	"context"

	tea "charm.land/bubbletea/v2"

	"teamroom/tui/board"
	"teamroom/tui/call"
	"teamroom/tui/cards"
	"teamroom/tui/codeview"
	"teamroom/tui/composer"
	"teamroom/tui/conversation"
	"teamroom/tui/link"
	"teamroom/tui/listing"
	"teamroom/tui/loop"
	"teamroom/tui/media"
	"teamroom/tui/menus"
	"teamroom/tui/navigation"
	"teamroom/tui/overlay"
	"teamroom/tui/palette"
	"teamroom/tui/panes"
	"teamroom/tui/prompt"
	"teamroom/tui/review"
	"teamroom/tui/route"
	"teamroom/tui/runner"
	"teamroom/tui/selection"
	"teamroom/tui/sidebar"
	"teamroom/tui/slash"
	"teamroom/tui/state"
	"teamroom/tui/status"
	"teamroom/tui/stopwatch"
	"teamroom/tui/summary"
	"teamroom/tui/terminal"
	"teamroom/tui/welcome"
)

// assemble is the one list of the TUI's components. Each is made after those that it uses, and hears of a new overview in this order.
func assemble(ctx context.Context, o Options, send func(tea.Msg)) *model {
	env := terminal.Env(o.Env)
	o.Client.Remote = env.Remote()

	shared := state.New()
	updates := loop.New(send)
	daemon := link.New(ctx, o.Client, updates, shared)
	notice := &status.Notice{}
	router := route.New(shared, notice)
	footer := status.NewFooter(shared, notice)
	overlays := overlay.New(shared)
	catalog := slash.NewCatalog(shared)
	prompter := &prompt.Prompter{State: shared, Loop: updates, Link: daemon, Overlays: overlays}
	gallery := &media.Gallery{
		State: shared, Loop: updates, Link: daemon, Overlays: overlays,
		InTmux: env.InTmux(), IsAppleTerminal: env.IsAppleTerminal(), TmuxShowsSixel: o.Host.TmuxShowsSixel,
	}

	kit := &conversation.Kit{Style: &shared.Style, After: updates.After}
	conversations := panes.New(panes.Deps{State: shared, Loop: updates, Link: daemon, Router: router, Kit: kit, Multiplexer: o.Host.Pane})
	var side *sidebar.Sidebar
	redraw := func() {
		conversations.Redraw()
		side.Refresh()
	}
	term := terminal.New(terminal.Deps{State: shared, Loop: updates, Router: router, Notice: notice, Env: env, Redraw: redraw})
	library := media.New(media.Deps{State: shared, Loop: updates, Link: daemon, Screen: term, Redraw: conversations.Redraw})
	kit.Content = library

	desktop := terminal.Desktop{
		Loop: updates, Link: daemon, Notice: notice, Env: env, Copy: o.Host.Copy, Browse: o.Host.Browse, Launch: o.Host.Launch,
	}
	desktop.Register(router)
	board.Register(board.Deps{State: shared, Link: daemon, Router: router, Notice: notice, Overlays: overlays})
	review.Register(review.Deps{State: shared, Loop: updates, Link: daemon, Router: router, Notice: notice, Overlays: overlays})
	summary.Register(summary.Deps{State: shared, Loop: updates, Link: daemon, Router: router, Notice: notice, Overlays: overlays})
	answers := cards.Cards{State: shared, Router: router, Notice: notice, Overlays: overlays, Markdown: library.Text}
	answers.Register()
	welcome.Register(welcome.Deps{
		State: shared, Loop: updates, Link: daemon, Router: router, Footer: footer, Notice: notice, Overlays: overlays,
	})
	footer.AddBar(call.New(call.Deps{State: shared, Loop: updates, Router: router, Notice: notice, Overlays: overlays}))

	side = sidebar.New(sidebar.Deps{
		State: shared, Loop: updates, Link: daemon, Router: router, Notice: notice, Overlays: overlays, Prompter: prompter,
		Catalog: catalog, Focus: conversations,
	})
	stopwatch.Register(stopwatch.Deps{State: shared, Loop: updates, Router: router, Redraw: redraw})
	commands := palette.New(palette.Deps{
		State: shared, Router: router, Overlays: overlays, Catalog: catalog, HasRichKeys: term.HasRichKeys,
	})
	field := composer.New(composer.Deps{
		State: shared, Loop: updates, Link: daemon, Router: router, Notice: notice, Overlays: overlays,
		Catalog: catalog, Conversations: conversations, Editor: o.Host.Edit, Clipboard: o.Host.Clipboard,
	})
	suggestions := composer.NewSuggestions(field, commands, prompter)
	run := runner.New(runner.Deps{
		State: shared, Loop: updates, Link: daemon, Router: router, Notice: notice, Overlays: overlays,
		Prompter: prompter, Catalog: catalog, Composer: field, Panes: conversations, Markdown: library.Text,
	})
	selected := selection.New(selection.Deps{
		State: shared, Router: router, Notice: notice, Overlays: overlays,
		Panes: conversations, Composer: field, OpenCard: answers.Open, OpenPicture: gallery.Open, RunExtra: run.RunExtra,
		OpenCode: codeview.Opener{State: shared, Link: daemon, Router: router, Overlays: overlays}.Open,
	})
	navigator := navigation.New(navigation.Deps{
		State: shared, Link: daemon, Router: router, Notice: notice, Overlays: overlays,
		Panes: conversations, Composer: field, Moved: side.Refresh,
	})
	lists := listing.New(listing.Deps{
		State: shared, Loop: updates, Link: daemon, Router: router, Notice: notice, Overlays: overlays,
		Panes: conversations, Composer: field, Run: run.RunThen,
	})
	menus.Menus{
		State: shared, Loop: updates, Link: daemon, Router: router, Overlays: overlays, OpenPane: lists.Open, Markdown: library.Text,
	}.Register()

	root := &model{
		state: shared, loop: updates, link: daemon, router: router, notice: notice, footer: footer, overlays: overlays,
		terminal: term, gallery: gallery, panes: conversations, sidebar: side, composer: field, suggestions: suggestions,
		selection: selected, navigator: navigator, listing: lists,
		suspends: o.Host.Suspends,
		start: func() {
			navigator.Start(o.Client.Team, o.Link)
			desktop.WatchAlerts()
		},
	}
	root.bindKeys()
	return root
}

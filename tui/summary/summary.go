// Package summary asks the daemon for a summary, and shows it over the screen with links to its messages.
package summary

import (
	"context"
	"encoding/json"
	"strings"

	"teamroom/internal/api"
	"teamroom/room"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// showLast is what is typed after /summary to see the last one again, which asks no agent.
const showLast = "last"

// Deps is what summaries use.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Notice   *status.Notice
	Overlays *overlay.Stack
}

type summaries struct {
	Deps
	// last is the newest page that has its summary, and lastTeam the team that it is of.
	last     *page
	lastTeam room.ID
}

// Register has api.SummaryEffect handled.
func Register(deps Deps) {
	s := &summaries{Deps: deps}
	route.Handle(s.Router, s.open)
}

func (s *summaries) open(effect api.SummaryEffect) {
	if !strings.EqualFold(effect.Typed, showLast) {
		s.ask(effect.Typed)
		return
	}
	if s.last == nil || s.lastTeam != s.State.Overview.Team.ID {
		s.Notice.Show("There is no summary yet; /summary asks for one.")
		return
	}
	s.Overlays.Push(s.last)
}

// ask opens a page that waits for a summary. Closing it stops the agent.
func (s *summaries) ask(typed string) {
	closed, cancel := context.WithCancel(context.Background())
	shown := &page{style: &s.State.Style, status: "Gathering the messages…", cancel: cancel, follow: s.follow}
	s.Overlays.Push(shown)

	team := s.State.Overview.Team.ID
	client := s.Link.Client()
	client.Hint = func(hint string) { s.Loop.Post(func() { shown.status = hint }) }
	s.Link.AsideAfterQueue(func(ctx context.Context) loop.Step {
		ctx, stop := context.WithCancel(ctx)
		defer stop()
		defer context.AfterFunc(closed, stop)()
		summary, err := run(ctx, client, typed)
		return func() {
			shown.finish(summary, err)
			if err == nil && summary.Agent != "" {
				s.last, s.lastTeam = shown, team
			}
		}
	})
}

// run runs the command with what was typed after its name.
func run(ctx context.Context, client api.Client, typed string) (summary api.Summary, err error) {
	binding := api.Bind(api.Summarise)
	err = binding.RunArgs(ctx, client, binding.Split(typed), func(row api.Row) error { return json.Unmarshal(row.JSON, &summary) })
	return summary, err
}

func (s *summaries) follow(source api.Source) {
	s.Overlays.CloseAll()
	s.Router.Send(source.Open())
	s.Notice.Show("/summary last shows the summary again.")
}

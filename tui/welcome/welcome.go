// Package welcome takes a newcomer through their first minute: the screen of a true first run,
// and afterwards one line of advice at a time, above the hints.
package welcome

import (
	"context"
	"strconv"
	"strings"

	"charm.land/bubbles/v2/textinput"
	tea "charm.land/bubbletea/v2"

	"teamroom/internal/api"
	"teamroom/internal/base/text"
	"teamroom/tui/link"
	"teamroom/tui/loop"
	"teamroom/tui/overlay"
	"teamroom/tui/popup"
	"teamroom/tui/route"
	"teamroom/tui/state"
	"teamroom/tui/status"
)

// Deps is what the package uses.
type Deps struct {
	State    *state.State
	Loop     *loop.Loop
	Link     *link.Link
	Router   *route.Router
	Footer   *status.Footer
	Notice   *status.Notice
	Overlays *overlay.Stack
}

// screen is the welcome, which is an overlay. Enter alone skips a step, and never makes a choice.
type screen struct {
	Deps
	// step makes the page that is shown, from the state as it is now. It is nil before the welcome and after it.
	step func() page
	// begun says that this TUI has opened the welcome, and stacked that it is among the overlays now.
	begun, stacked bool
	// hadProject says that there has been a repository to offer.
	hadProject bool
	// input has the answer to a question, or on a page of choices what was typed to pick one.
	input textinput.Model
	// picked is the number of the choice that an arrow or a click has gone to, or 0.
	picked int
	// busy says what the daemon is being waited for, and failure why it refused.
	busy, failure string
	// done has the stages in which something was set up, and news is what the last one did.
	done map[stage]bool
	news string
	// handle is the one that was typed, if any.
	handle string
	// firstChoice is the line of the first choice in the last view.
	firstChoice int
}

// Register has the welcome open if the daemon says that this is a first run, and adds the line of advice to the footer.
func Register(deps Deps) {
	deps.Footer.AddBar(adviceBar{state: deps.State, router: deps.Router, overlays: deps.Overlays, notice: deps.Notice})
	s := &screen{Deps: deps, input: textinput.New(), done: map[stage]bool{nameStage: true}}
	s.input.Prompt = ""
	s.input.KeyMap.Paste.SetEnabled(false)
	s.input.SetStyles(textinput.Styles{Cursor: textinput.CursorStyle{Shape: tea.CursorBar}})
	s.input.SetVirtualCursor(false)
	s.input.Focus()
	deps.Router.OnOverview(func(api.Overview) { s.takeOverview() })
}

func (s *screen) takeOverview() {
	if s.State.Overview.FirstRun && !s.begun {
		s.begun = true
		s.goTo(s.askName)
		s.markShown()
	}
	if s.step == nil {
		return
	}
	if _, found := s.repositoryCard(); found {
		s.hadProject = true
	}
	// Joining a team closes every overlay, and the welcome goes on in that team.
	if !s.stacked {
		s.stacked = true
		s.Overlays.Push(s)
	}
}

func (s *screen) markShown() {
	client := s.Link.BackgroundClient()
	s.Link.Queue(func(ctx context.Context) loop.Step {
		// If this fails, the welcome only shows once more.
		_, _ = api.Dismiss.Call(ctx, client, api.DismissInput{Card: api.WelcomeCard})
		return nil
	})
}

// goTo shows a step, or with nil ends the welcome.
func (s *screen) goTo(step func() page) {
	s.step = step
	s.input.Reset()
	s.picked = 0
	s.failure = ""
	s.news = ""
	if step == nil {
		s.Overlays.CloseIf(func(open overlay.Overlay) bool { return open == s })
	}
}

// call runs a job with the daemon, and then goes on, or stays and says why it failed.
func (s *screen) call(busy string, job func(context.Context, api.Client) error, then func()) {
	now := s.step().stage
	s.busy = busy
	s.failure = ""
	client := s.Link.Client()
	release := s.Loop.HoldInput()
	s.Link.AsideAfterQueue(func(ctx context.Context) loop.Step {
		err := job(ctx, client)
		return func() {
			release()
			s.busy = ""
			switch {
			case s.step == nil:
			case err != nil:
				s.input.Reset()
				s.failure = text.Sentence(err.Error())
			default:
				s.done[now] = true
				then()
			}
		}
	})
}

// Update implements overlay.Overlay.
func (s *screen) Update(msg tea.Msg) (closed bool, chosen func()) {
	key, _ := msg.(tea.KeyPressMsg)
	shown := s.step()
	switch name := key.String(); {
	case name == "esc" || name == "ctrl+c" || name == "enter" && popup.Closes(s.input.Value()):
		return false, func() { s.goTo(nil) }
	case name == "enter":
		return false, func() { s.submit(shown) }
	case name == "down" || name == "tab":
		s.move(shown, 1)
	case name == "up" || name == "shift+tab":
		s.move(shown, -1)
	default:
		before := s.input.Value()
		s.input, _ = s.input.Update(msg)
		if s.input.Value() != before {
			s.picked = 0
		}
	}
	return false, nil
}

// move goes round a page's choices, and the row under them that skips it.
func (s *screen) move(shown page, by int) {
	if shown.answer != nil {
		return
	}
	stops := len(shown.choices) + 1
	s.picked = (s.choiceNumber(shown) + by + stops) % stops
	s.input.Reset()
}

// choiceNumber returns the number of the choice that Enter would make, or 0. Typing picks one only by its number or its first word.
func (s *screen) choiceNumber(shown page) int {
	typed := strings.TrimPrefix(strings.TrimSpace(s.input.Value()), "/")
	for i, offered := range shown.choices {
		verb, _, _ := strings.Cut(offered.label, " ")
		if s.picked == i+1 || typed == strconv.Itoa(i+1) || strings.EqualFold(typed, verb) {
			return i + 1
		}
	}
	return 0
}

func (s *screen) submit(shown page) {
	typed := strings.TrimSpace(s.input.Value())
	number := s.choiceNumber(shown)
	switch {
	case s.busy != "":
	case number > 0:
		shown.choices[number-1].do()
	case shown.answer != nil && typed != "":
		shown.answer(typed)
	default:
		s.goTo(shown.next)
	}
}

// Click implements overlay.Overlay.
func (s *screen) Click(y int) (closed bool, chosen func()) {
	shown := s.step()
	number := y - s.firstChoice + 1
	if shown.answer != nil || number < 1 || number > len(shown.choices)+1 {
		return false, nil
	}
	s.input.Reset()
	s.picked = number % (len(shown.choices) + 1)
	return false, func() { s.submit(shown) }
}

// Wide implements overlay.Overlay.
func (*screen) Wide() bool { return true }

// Close implements overlay.Overlay.
func (s *screen) Close() { s.stacked = false }

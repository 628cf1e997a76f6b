package tui_test

import (
	"fmt"
	"slices"
	"strings"
	"testing"

	"github.com/charmbracelet/x/ansi"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
	"teamroom/keymap"
)

func TestMain(m *testing.M) { story.Main(m) }

var spaces = []string{"general", "help", "ship", "t4", "t5", "t6", "t7", "t8", "t9"}

const lastWords = "last https://x.invalid/a"

// stage is a machine on which each TUI opens in #ship, whose newest message is
// new each time, with #general and #t9 unread.
type stage struct {
	*story.Machine
	*term.Terminal
	t      *testing.T
	unread []api.Sent
	last   api.Sent
	key    string
}

func newStage(t *testing.T) *stage {
	s := &stage{Machine: story.Alone(t, "rin"), t: t}
	s.Machine.Write(".teamroom/self/config.yaml", "previews: off")
	s.Env = append(s.Env, "EDITOR=echo from the editor >")
	s.Start()
	for _, name := range spaces[1:] {
		story.Call(s.Machine, api.SpaceCreate, api.NewSpace{Name: name})
	}
	s.unread = []api.Sent{s.say("general", "news"), s.say("t9", "news")}
	s.say("ship", "oldest"+strings.Repeat("\nline", 20))
	return s
}

func (s *stage) say(space, text string) api.Sent {
	return story.Call(s.Machine, api.Say, api.SayInput{Where: api.Where{Space: space}, Text: text})
}

func (s *stage) open(width, height int, newest string) {
	s.say("ship", "before")
	s.last = s.say("ship", newest)
	story.Call(s.Machine, api.MarkRead, api.MarkReadInput{All: true})
	for _, m := range s.unread {
		story.Call(s.Machine, api.MarkUnread, api.MessageInput{ID: m.ID.String()})
	}
	story.Call(s.Machine, api.Arrange, api.Arrangement{})
	ship := api.Place{Space: s.message().SpaceID}
	story.Call(s.Machine, api.KeepDraft, api.Draft{Place: ship})
	story.Call(s.Machine, api.KeepDraft, api.Draft{Place: ship, Open: true})
	s.Terminal = s.Open(width, height)
	s.See("Message #ship")
}

func (s *stage) message() api.Message {
	return story.Call(s.Machine, api.Read, api.ReadInput{Where: api.Where{Space: "ship"}, Last: new(1)})
}

// effect is what an action does. Its keys come after before, and a phone types
// phone, if that is set, in place of before and the action's row in the palette.
type effect struct {
	before, phone, newest string
	check                 func(*stage)
}

func sees(texts ...string) func(*stage) { return func(s *stage) { s.See(texts...) } }

func typing(keys string, texts ...string) func(*stage) {
	return func(s *stage) {
		s.Type(keys)
		s.See(texts...)
	}
}

// leavesIn checks that what is typed next is said in a space, and in no thread.
func leavesIn(space string) func(*stage) {
	return func(s *stage) {
		words := "just " + s.last.ID.Short()
		s.Type(words, term.Enter)
		story.Await(s.Machine, func(m api.Message) bool { return strings.HasSuffix(m.Text, words) }, "read", "--space", space)
	}
}

func loses(text string) func(*stage) { return func(s *stage) { s.Gone(text) } }

func becomes(ok func(api.Message) bool) func(*stage) {
	return func(s *stage) { await.That(s.t, "the message to change", func() bool { return ok(s.message()) }) }
}

const (
	inThread = "/reply\r"
	intoList = "/Go to the sidebar\r"
)

var effects = map[keymap.Action]effect{
	keymap.Jump: {check: typing("t7\r", "Message #t7")}, keymap.Palette: {check: sees("╭ Commands")},
	keymap.SearchHere: {check: sees("› in:#ship")}, keymap.SearchAll: {check: typing("news", "#t9")},
	keymap.Answer: {before: "/Previous unread conversation\r", check: sees("Invite a teammate", "number, then enter")},
	keymap.Diff:   {before: inThread, check: sees("o agent has changed a file")}, keymap.Files: {before: inThread, check: sees("╭ Files that", "o agent has a branch")},
	keymap.Shell: {before: inThread, check: sees("o agent has a branch")}, keymap.AgentScreen: {before: inThread, check: sees("o agent has a branch")},
	keymap.Previous: {check: sees("Message #help")}, keymap.Next: {check: sees("Message #t4")},
	keymap.PreviousUnread: {check: sees("Message #general")}, keymap.NextUnread: {check: sees("Message #t9")},
	keymap.GoBack:    {before: "/Next conversation\r/Next conversation\r/Next conversation\r", check: leavesIn("t5")},
	keymap.GoForward: {before: "/Next conversation\r/Go back\r", check: leavesIn("t4")},
	keymap.Row: {phone: "/Open a sidebar row by its number\r7\r", check: func(s *stage) {
		leavesIn(spaces[s.key[len(s.key)-1]-'1'])(s)
	}},
	keymap.ToList: {check: sees(" SIDEBAR ")}, keymap.Unreads: {check: sees("Unreads  2 to read", "#t9")},
	keymap.Threads: {check: sees("Threads that you start")},
	keymap.Directs: {check: sees("New message")}, keymap.Activity: {check: sees("[all]")}, keymap.Spaces: {check: sees("╭ Spaces", "help")},
	keymap.People: {check: sees("╭ People and agents")}, keymap.Later: {check: sees("What you save")},
	keymap.Details:  {check: sees("╭ #ship", "Notifications")},
	keymap.TeamMenu: {check: sees("Invite someone")}, keymap.YouMenu: {check: sees("Show as away")}, keymap.Attach: {check: sees("╭ Attach from")},
	keymap.ReadAll: {check: func(s *stage) {
		story.Await(s.Machine, func(space api.Space) bool { return space.Name == "t9" && space.Unread == 0 }, "space", "list")
	}},
	keymap.ToggleList: {check: func(s *stage) {
		if s.key == "phone" {
			s.See("Spaces") // the drawer
		} else {
			s.Gone("Spaces")
		}
	}},
	keymap.Close: {before: inThread, phone: inThread + "/close\r", check: leavesIn("ship")}, keymap.Back: {before: inThread, check: leavesIn("ship")},
	keymap.MuteCall: {check: sees("you are not in a call")}, keymap.Keys: {check: sees("╭ Keys")},
	keymap.PageUp:   {check: sees(" newer: ")},
	keymap.PageDown: {before: "/Scroll up\r", check: func(s *stage) { typing("x", "│ x")(s); s.Gone(" newer: ") }},
	keymap.Newest:   {before: "/Scroll up\r/Scroll up\r", check: func(s *stage) { typing("x", "│ x")(s); s.Gone(" newer: ") }},
	keymap.Clear:    {before: "words", phone: "/Clear the message box; twice to quit\r", check: sees("Ctrl+C again", "Message #ship")},
	keymap.Quit:     {check: func(s *stage) { s.Exit() }},

	keymap.Send:    {before: "hello", phone: "hello\r", check: becomes(func(m api.Message) bool { return m.Text == "hello" })},
	keymap.NewLine: {before: "a", phone: "a\\\r", check: func(s *stage) { s.Type("b\r"); becomes(func(m api.Message) bool { return m.Text == "a\nb" })(s) }},
	keymap.Browse:  {check: sees(" MESSAGES ")}, keymap.Editor: {check: sees("│ from the editor")},
	keymap.Bold: {before: "x ", phone: "/Bold\r", check: typing("b", "**b**")}, keymap.Italic: {check: typing("b", "_b_")}, keymap.Strike: {check: typing("b", "~~b~~")},
	keymap.Code: {check: typing("b", "`b`")}, keymap.CodeBlock: {check: typing("b", "│ ```", "│ b")}, keymap.Link: {check: typing("b", "[b]()")},
	keymap.Quote: {check: typing("b", "│ > b")}, keymap.Bullets: {check: typing("b", "│ - b")}, keymap.Numbers: {check: typing("b", "│ 1. b")},
	keymap.EditLast: {check: sees("Editing", "│ last")},

	keymap.Interrupt: {check: sees("Type what the agent")},

	keymap.Broadcast:  {before: inThread, check: sees("[x] Also send to #ship")},
	keymap.QuoteReply: {check: typing("yes", "│ > **rin**:", "│ > last", "│ yes")},

	keymap.JumpToDate: {check: typing("2999-01-01\r", "no message since")},

	keymap.Board: {check: sees("No work is open")},

	keymap.OpenLog: {check: sees("no agent has been asked")},

	keymap.CopyCode: {newest: "run\n```\nmake\tall\n```", check: func(s *stage) { s.Wrote(ansi.SetSystemClipboard("make\tall")) }},
	keymap.ViewCode: {newest: "```\n" + strings.Repeat("wide ", 40) + "end\n```", check: func(s *stage) {
		s.See("1 line")
		s.Gone("end")
		typing(strings.Repeat("l", 30), "wide end")(s)
	}},

	keymap.Paste: {check: sees("cannot reach a clipboard")},

	keymap.Up:      {check: sees("▌before")},
	keymap.Down:    {before: "k", phone: "/Up\rj", check: typing("e", "Editing", "│ last")},
	keymap.ToField: {phone: "/Up\r!", check: leavesIn("ship")},
	keymap.Write:   {phone: "/Up\rq", check: leavesIn("ship")},
	keymap.Thread:  {check: sees("Reply…")}, keymap.React: {check: typing("tada\r", "🎉 you")}, keymap.Forward: {check: sees("╭ Forward to")},
	keymap.Copy: {check: func(s *stage) { s.Wrote(ansi.SetSystemClipboard(lastWords)) }}, keymap.Edit: {check: sees("Editing", "│ last")},
	keymap.Delete: {check: func(s *stage) {
		s.See("Delete this message?")
		s.Type("1\r")
		becomes(func(m api.Message) bool { return m.ID != s.last.ID })(s)
	}},
	keymap.Pin: {check: becomes(func(m api.Message) bool { return m.Pinned })}, keymap.Save: {check: becomes(func(m api.Message) bool { return m.Saved })},
	keymap.Remind: {check: func(s *stage) { s.AwaitOutput("Reminder", "remind", "list") }}, keymap.MarkUnread: {check: becomes(func(m api.Message) bool { return m.Unread })},
	keymap.OpenLink: {check: func(s *stage) { s.Wrote(ansi.SetSystemClipboard("https://x.invalid/a")) }},
	keymap.Unfold:   {newest: strings.Repeat("long\n", 30) + "end", check: loses("more lines")},
	keymap.Menu:     {check: typing("id", "Copy message id")},

	keymap.Enter: {before: "j", phone: intoList + "j\r", check: sees("Message #t4")},
	keymap.Fold:  {check: sees("▸ Spaces")}, keymap.About: {check: sees("╭ #ship")},
	keymap.Star: {check: func(s *stage) {
		s.See("▾ Starred", "1 # ship")
		story.Call(s.Machine, api.Star, api.StarInput{Space: "ship", Off: true})
	}},
	keymap.SortList:   {check: sees("╭ Sort the sidebar", "By name")},
	keymap.UnreadOnly: {check: sees("Unread only", "3 # t9")},

	keymap.NextChoice: {check: typing("\r", "Message #t9")}, keymap.PreviousChoice: {before: term.Down, check: typing("\r", "Message #general")},
	keymap.Choose: {before: "t5", check: sees("Message #t5")}, keymap.Dismiss: {check: leavesIn("ship")},
}

// entering has the keys that bring a scope into force.
var entering = map[keymap.Scope]string{keymap.Browsing: term.Tab, keymap.InHand: term.Tab, keymap.InList: term.ShiftTab, keymap.Filtering: term.CtrlK}

func eachAction(t *testing.T, f func(*stage, keymap.Map, effect)) {
	if t.Parallel(); testing.Short() {
		t.Skip("it opens some hundreds of TUIs")
	}
	bindings := map[keymap.Action]keymap.Map{}
	for _, b := range keymap.Default() {
		// The tests of the board, the review and the panes have these, as they need something to act on.
		if b.Scope != keymap.OnBoard && b.Scope != keymap.InReview && b.Scope != keymap.InPane {
			bindings[b.Action] = append(bindings[b.Action], b)
		}
	}
	for action, all := range bindings {
		t.Run(string(action), func(t *testing.T) {
			t.Parallel()
			e, known := effects[action]
			if !known {
				t.Fatal("nothing says what it does")
			}
			if e.newest == "" {
				e.newest = lastWords
			}
			f(newStage(t), all, e)
		})
	}
}

func TestEveryBindingInEachOfItsForms(t *testing.T) {
	eachAction(t, func(s *stage, bindings keymap.Map, e effect) {
		for _, b := range bindings {
			for _, s.key = range b.Keys {
				s.t.Log(b.Scope, ":", s.key)
				s.open(90, 20, e.newest)
				s.Type(entering[b.Scope], e.before, term.Bytes(s.key))
				e.check(s)
				s.Terminal.Kill()
			}
		}
	})
}

func TestEveryActionOnAPhone(t *testing.T) {
	eachAction(t, func(s *stage, bindings keymap.Map, e effect) {
		keys := e.phone
		switch b := bindings[0]; {
		case b.Scope == keymap.Filtering:
			// A list is narrowed by typing, and left by its last row.
			keys, e.check = "/Jump to\rno such thing\r/Jump to\rt5\r", sees("Message #t5")
		case keys == "":
			keys = fmt.Sprint(e.before, "/", strings.ReplaceAll(b.Help, "…", ""), "\r")
		}
		if slices.ContainsFunc([]byte(keys), func(c byte) bool { return c != '\r' && (c < ' ' || c > '~') }) {
			s.t.Fatalf("a phone cannot type %q", keys)
		}
		s.open(40, 12, e.newest)
		if s.key = "phone"; bindings[0].Action == keymap.Row {
			s.key = "7"
		}
		s.Type(keys)
		e.check(s)
	})
}

func TestWhatAPhoneHintNamesDoesItsAction(t *testing.T) {
	eachAction(t, func(s *stage, bindings keymap.Map, e effect) {
		typed := keymap.Default().PhoneHint(bindings[0].Action)
		if len(typed) < 2 || typed[0] != '/' {
			s.t.Skip("no hint names it by a command")
		}
		s.open(45, 20, e.newest)
		s.Type(e.before, typed, "\r")
		e.check(s)
	})
}

package tui_test

import (
	"fmt"
	"io"
	"regexp"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

// unreadIn is how many messages wait in each space. With a thread's three and a direct conversation's two, that is 150.
var unreadIn = []struct {
	space string
	count int
}{{"general", 4}, {"weather", 90}, {"core", 20}, {"design", 12}, {"ops", 8}, {"random", 6}, {"hiring", 3}, {"releases", 2}}

const backlog = 150

var chatter = []string{
	"the build is green again",
	"I moved the forecast cache behind the new interface, so the old one can go once nothing in the phone app calls it any more",
	"see:\n```go\nfunc Wind(speed int) string {\n\treturn fmt.Sprint(speed)\n}\n```",
	"lunch?",
	"- gusts\n- pollen\n- tides",
}

// afterADayAway returns the machine of someone with 150 unread messages, of which three ask them something.
// Each begins with its number, as "note 7;".
func afterADayAway(t *testing.T) (rin, sam *story.Machine) {
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam = machines[0], machines[1]
	number := 0
	write := func(where api.Where) {
		words := chatter[number%len(chatter)]
		if number == 47 || number == 120 || number == 146 {
			words = fmt.Sprintf("@rin question %d?", number)
		}
		say(sam, where, fmt.Sprintf("note %d; %s", number, words))
		number++
	}
	root := say(rin, api.Where{Space: "general"}, "Which units should the card use?")
	sam.AwaitText("general", "Which units")
	for _, waiting := range unreadIn {
		if waiting.space != "general" {
			story.Call(sam, api.SpaceCreate, api.NewSpace{Name: waiting.space})
		}
		for range waiting.count {
			write(api.Where{Space: waiting.space})
		}
	}
	for _, where := range []api.Where{{Thread: root}, {Thread: root}, {Thread: root}, {To: "rin"}, {To: "rin"}} {
		write(where)
	}
	await.That(t, "all to arrive", func() bool { return unreadOn(rin) == backlog })
	return rin, sam
}

func unreadOn(m *story.Machine) int {
	return story.Call(m, api.Status, api.StatusInput{Short: true}).Short.Unread
}

// rest waits until all that was typed has been dealt with, by beginning a chord and giving it up.
func rest(screen *term.Terminal) {
	screen.Type(term.CtrlX)
	screen.See("esc cancel")
	screen.Type("!")
	screen.Gone("esc cancel")
}

var (
	// A pane's row has a message after its writer's name, and those do not count.
	noteInConversation     = regexp.MustCompile(`(?m)(?:^|│)[ ┃▌]note (\d+);`)
	questionInConversation = regexp.MustCompile(`(?m)(?:^|│)[ ┃▌]note \d+; @rin question (\d+)`)
)

func TestAHundredAndFiftyUnreadAreClearedByKeyboard(t *testing.T) {
	for _, size := range [][2]int{{160, 45}, {45, 20}} {
		t.Run(fmt.Sprint(size[0], "x", size[1]), func(t *testing.T) {
			t.Parallel()
			rin, sam := afterADayAway(t)
			backToPane := term.Esc
			if size[0] == 45 {
				backToPane = term.Enter
			}
			screen := rin.Open(size[0], size[1])
			seen, answered := map[string]bool{}, map[string]bool{}
			look := func() string {
				rest(screen)
				shown := screen.Screen()
				for _, note := range noteInConversation.FindAllStringSubmatch(shown, -1) {
					seen[note[1]] = true
				}
				return shown
			}
			look()
			screen.Type("/unreads", term.Enter)
			screen.See("Unreads", "@1 · 90 unread")

			presses := 0
			for ; unreadOn(rin) > 0; presses++ {
				if presses > backlog {
					t.Fatalf("%d are still unread:\n%s", unreadOn(rin), screen.Screen())
				}
				if asked := questionInConversation.FindStringSubmatch(look()); asked != nil && !answered[asked[1]] {
					answered[asked[1]] = true
					screen.Type("r", "answer ", asked[1], term.Enter)
					screen.See("answer " + asked[1])
					sam.AwaitOutput("answer "+asked[1], "search", "answer")
					look()
					screen.Type(backToPane)
					screen.See("read on")
				}
				screen.Type(" ")
				look()
			}
			t.Logf("space was pressed %d times", presses)

			for number := range backlog {
				if !seen[fmt.Sprint(number)] {
					t.Errorf("note %d was marked read and never shown", number)
				}
			}
			for number, space := range map[string]string{"47": "weather", "120": "design", "146": "general"} {
				answers := story.Rows[api.Message](sam, "search", `"answer `+number+`"`)
				if len(answers) != 1 || answers[0].Space != space || answers[0].Thread.IsZero() != (number != "146") {
					t.Errorf("question %s has the answers %+v", number, answers)
				}
			}
		})
	}
}

// withNews returns rin's machine, with a mention in #weather, chatter in #core, and two replies in a thread of theirs.
func withNews(t *testing.T) (rin, sam *story.Machine) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	story.Team(machines...)
	rin, sam = machines[0], machines[1]
	inTrueColour(rin)
	for _, name := range []string{"core", "weather", "ship"} {
		rin.Run("space", "create", name)
	}
	root := say(rin, api.Where{Space: "core"}, "Which units should the card use?")
	sam.AwaitText("core", "Which units")
	sam.AwaitOutput("ship", "space", "list")
	say(sam, api.Where{Thread: root}, "knots at sea")
	say(sam, api.Where{Thread: root}, "km/h on land")
	say(sam, api.Where{Space: "core"}, "the parser is bumped")
	say(sam, api.Where{Space: "weather"}, "gusts are in")
	say(sam, api.Where{Space: "weather"}, "@rin can you look before lunch?")
	await.That(t, "all to arrive", func() bool { return unreadOn(rin) == 5 })
	return rin, sam
}

func awaitUnreadOn(t *testing.T, m *story.Machine, count int) {
	t.Helper()
	await.That(t, fmt.Sprint(count, " to be unread"), func() bool { return unreadOn(m) == count })
}

func TestLookingThroughAPaneReadsNothingAndClosingItGoesBack(t *testing.T) {
	rin, _ := withNews(t)
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x a"))
	screen.See("3 to read", "Message #weather")
	screen.Type("j")
	screen.See("Reply…")
	screen.Type(term.Down)
	screen.See("Message #core")
	screen.Type("kp")
	screen.See("Message #weather")
	screen.Type("xoy", "q")
	screen.See("Message #ship")
	screen.Gone("Unreads")
	if unread := unreadOn(rin); unread != 5 {
		t.Errorf("%d of 5 are unread", unread)
	}
}

func TestDoneGoesToTheNextAndIsUndoneInOrder(t *testing.T) {
	rin, sam := withNews(t)
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x a"), "eee")
	screen.See("You have read everything", "z undo")
	awaitUnreadOn(t, rin, 0)
	screen.Type("zzz")
	screen.See("3 to read", "@1 · 2 unread", "Message #weather")
	awaitUnreadOn(t, rin, 5)
	screen.Type("z")
	screen.See("Nothing has been marked done")

	say(sam, api.Where{To: "rin"}, "one more thing")
	screen.See("4 to read", "sam: one more thing", "Message #weather (press r)")

	screen.Type("eeee")
	screen.See("You have read everything")
	say(sam, api.Where{Space: "core"}, "and another")
	screen.See("1 to read")
	screen.Type(term.Enter, term.Esc)
	screen.See("Message #core (press r)")
}

func TestUndoLeavesReadWhatWasReadOutOfOrder(t *testing.T) {
	rin, _ := withNews(t)
	mention := rin.AwaitText("weather", "before lunch")
	story.Call(rin, api.Seen, api.SeenInput{Place: api.Place{Space: mention.SpaceID}, Each: []uint64{arrivalOfTheMention(t, rin)}})
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x a"), "eee")
	awaitUnreadOn(t, rin, 0)
	screen.Type("zzz")
	screen.See("3 to read")
	rest(screen)
	if unread := unreadOn(rin); unread != 4 {
		t.Errorf("4 were unread, and after the undo %d are", unread)
	}
}

// arrivalOfTheMention takes it from the first row of Activity.
func arrivalOfTheMention(t *testing.T, m *story.Machine) uint64 {
	t.Helper()
	var reads string
	_ = api.WatchSheet.Stream(t.Context(), m.Client(), api.SheetInput{Name: api.ActivitySheet}, func(sheet api.Sheet) error {
		reads = sheet.Rows[0].Reads
		return io.EOF // to end the watch
	})
	return crew.Must(api.UnpackArrivals(reads))(t)[0]
}

func TestUndoInActivityRestoresTheNeighboursThatSpaceRead(t *testing.T) {
	rin, _ := withNews(t)
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x m"))
	screen.See("2 to read", "Message #weather", "gusts are in")
	screen.Type(" ")
	awaitUnreadOn(t, rin, 3)
	screen.Type("z")
	awaitUnreadOn(t, rin, 5)
	screen.See("2 to read")
}

func TestUndoTakesBackThePagesOfARowThatIsNotFinished(t *testing.T) {
	rin, sam := withNews(t)
	rin.Run("mark-read", "--all")
	sayLines(sam, api.Where{Space: "core"}, 60)
	awaitUnreadOn(t, rin, 60)
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x a"))
	screen.See("60 unread", "Message #core")
	screen.Type(" ")
	screen.Gone("60 unread")
	screen.Type("z")
	screen.See("60 unread")
}

func TestReadingOnShowsAllOfALongMessage(t *testing.T) {
	rin, sam := withNews(t)
	rin.Run("mark-read", "--all")
	say(sam, api.Where{Space: "core"}, "a log:"+strings.Repeat("\n\nstep", 40)+"\n\nthe end of the log")
	awaitUnreadOn(t, rin, 1)
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x a"), " ")
	rest(screen)
	if unreadOn(rin) != 1 {
		t.Fatalf("it is read after one page:\n%s", screen.Screen())
	}
	screen.Type("    ")
	screen.See("│ the end of the log")
	awaitUnreadOn(t, rin, 0)
}

func TestOnAPhoneARefusedCommandDoesNotJoinTheNext(t *testing.T) {
	rin, _ := withShip(t)
	screen := inShip(rin, 45, 20)
	screen.Type("/sidebar", term.Enter, "/threads", term.Enter)
	screen.See("Threads that you start")
}

func TestActivityGroupsRepliesFiltersAndKeepsWhatIsDone(t *testing.T) {
	rin, sam := withNews(t)
	sam.Run("react", rin.AwaitText("core", "Which units").ID.String(), "eyes")
	screen := inShip(rin, 160, 40)
	screen.Type(term.Bytes("ctrl+x m"))
	screen.See("[all]", "↳ Which units", "sam: knots at sea", "sam: km/h on land", "reaction", "3 to read")
	screen.Type("ff")
	screen.See("[mentions]", "sam in #weather", "Message #weather")
	screen.Gone("knots at sea")

	screen.Type("e")
	screen.See("Nothing of the past 14 days")
	awaitUnreadOn(t, rin, 4)
	screen.Type("z")
	screen.See("sam in #weather")
	awaitUnreadOn(t, rin, 5)
	screen.Type("r", "after lunch", term.Enter)
	reply := story.Await(sam, func(api.Message) bool { return true }, "search", `"after lunch"`)
	if reply.Thread != sam.AwaitText("weather", "before lunch").ID {
		t.Errorf("the reply is %+v", reply)
	}
	screen.Type(term.Esc)
	screen.See(" ACTIVITY ")
	screen.Type("efff")
	screen.See("[done]", "sam in #weather")

	screen.Type("q")
	story.Await(rin, func(item api.InboxItem) bool { return item.Reason == "reaction" && !item.Unread }, "inbox")
}

func TestASavedMessageIsDoneInLaterAndThreadsAndDirectsOpenBeside(t *testing.T) {
	rin, sam := withNews(t)
	rin.Run("save", rin.AwaitText("weather", "gusts are in").ID.String())
	say(sam, api.Where{To: "rin"}, "a word?")
	screen := inShip(rin, 100, 24)
	screen.Type(term.Bytes("ctrl+x s"))
	screen.See("Saved", "▌gusts are in")
	screen.Type("e")
	screen.See("What you save")
	screen.Type("z")
	rin.AwaitOutput("gusts are in", "saved")

	screen.Type(term.Bytes("ctrl+x t"))
	screen.See(" THREADS ", "Reply…", "km/h on land")
	screen.Type("m", "r", "tada", term.Enter)
	screen.See("🎉 you")
	screen.Type(term.Bytes("ctrl+x k"))
	screen.See("New message", "Message @sam")
	screen.Type(term.Enter, "sure", term.Enter)
	sam.AwaitOutput("sure", "read", "--to", "rin")
	screen.See("New message", "back to Direct messages")
}

func TestResultsStayBesideTheConversationAndQueriesAreRemembered(t *testing.T) {
	rin, ship := withShip(t)
	say(rin, ship, "gusts in ship")
	say(rin, api.Where{Space: "general"}, "gusts in general")
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+g"), term.Paste("gusts"), term.Enter)
	screen.See("1 of 2", "│▌gusts in general")
	screen.Type("n")
	screen.See("2 of 2", "│▌gusts in ship")
	screen.Type(term.Enter, "a draft", term.Bytes("alt+up"))
	screen.See("1 of 2", "Message #general")
	screen.Type(term.Bytes("alt+down"))
	screen.See("2 of 2", "│ a draft")
	screen.Type(term.Esc)
	screen.See(" SEARCH ")
	screen.Type("f", " general")
	screen.See("1 of 1")
	screen.Type(term.Enter, "q", term.CtrlC, term.CtrlC)
	screen.Exit()

	rin.Stop()
	screen = rin.Open(45, 20)
	screen.Type("/", term.Enter)
	screen.See("Earlier searches", "gusts general")
	screen.Type(term.Enter)
	screen.See("1 of 1")
	screen.Type(term.Enter)
	screen.See("Message #general", "q list")
	screen.Type("/close", term.Enter, "typed")
	screen.See("│ typed")
}

func TestMoreResultsComeAsYouGoDown(t *testing.T) {
	rin, ship := withShip(t)
	sayLines(rin, ship, 120)
	screen := inShip(rin, 120, 30)
	screen.Type("/search line", term.Enter)
	screen.See("1 of 30+")
	screen.Type(strings.Repeat("n", 120))
	screen.See("120 of 120 ", "│▌line 0.", "That was the last")
}

func TestAPaneWorksByMouse(t *testing.T) {
	rin, _ := withNews(t)
	screen := inShip(rin, 120, 30)
	screen.Type(term.Bytes("ctrl+x a"))
	screen.See("Message #weather")
	screen.Click("sam: the parser", 0)
	screen.See("Message #core")
	screen.Click("sam: the parser", 0)
	screen.See("back to Unreads")
	awaitUnreadOn(t, rin, 4)
	screen.Click("✕", 0)
	screen.Gone("Unreads")
	if strings.Contains(screen.Screen(), "Message #ship") {
		t.Error("the conversation that was opened was left")
	}
}

func TestTheScreensOfPanes(t *testing.T) {
	rin, _ := withNews(t)
	screen := inShip(rin, 160, 36)
	screen.Type(term.Bytes("ctrl+x a"))
	screen.See("3 to read", "Message #weather")
	compareScreens(t, screen, "unreads")
	screen.Type(term.Bytes("ctrl+x m"))
	screen.See("[all]")
	compareScreens(t, screen, "activity")
}

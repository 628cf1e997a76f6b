package story_test

import (
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

func TestAReplyIsAlsoSentToTheSpaceFromAPhone(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	rin, sam := machines[0], machines[1]
	story.Team(rin, sam)
	root := strings.TrimSpace(sam.Run("say", "ship on friday?"))
	phone, desk := rin.Open(45, 20), sam.Open(160, 45)
	phone.See("ship on friday?")

	phone.Type("/also\r")
	phone.See("open a thread first")
	phone.Type("/reply\r")
	phone.See("[ ] Also send to #general · /also")
	phone.Type("/also\r")
	phone.See("[x] Also send")
	// A reply that is refused keeps its check.
	phone.Type("@nobody.claude hello\r")
	phone.See("nobody in the team", "[x] Also send")
	phone.Type(term.CtrlU, "we slip a week\rjust for the thread\r")
	phone.See("also sent to #general", "just for the thread", "[ ] Also send")

	desk.See("↳ replied to a thread: ship on friday?", "we slip a week", "2 replies")
	if strings.Contains(desk.Screen(), "just for the thread") {
		t.Errorf("the next reply went to the space too:\n%s", desk.Screen())
	}
	sam.Run("edit", root, "ship on monday?")
	desk.See("↳ replied to a thread: ship on monday?")
	desk.Type(term.Tab, term.Enter)
	desk.See("just for the thread", "also sent to #general")
	rin.Run("delete", rin.AwaitText("general", "we slip").ID.String())
	desk.Gone("we slip a week")
}

func TestAMessageIsQuotedForwardedAndReactedToFromAPhone(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam")
	rin, sam := machines[0], machines[1]
	story.Team(rin, sam)
	rin.Run("space", "create", "ship")
	screen := rin.Open(45, 20)
	screen.Type("+:tada:\r")
	screen.See("no message here to react to", "│ +:tada:")
	screen.Type(term.CtrlU)
	sam.Run("say", "@sam will run\n```\n"+strings.Repeat("make\n", 8)+"```")
	sam.Run("say", "or not")
	screen.See("or not")

	screen.Type("/select\rkbgo on then\r")
	reply := sam.AwaitText("general", "go on then")
	if !strings.HasPrefix(reply.Text, "> **sam**:\n> @sam will run\n> ```\n") || reply.NamesYou || sam.Run("inbox") != "" {
		t.Errorf("the reply is %+v", reply)
	}

	screen.Type("+:tad")
	screen.See("🎉 :tada:")
	screen.Type("\r")
	screen.See("no emoji is called :tad:", "│ +:tad")
	screen.Type("a:\r")
	screen.See("🎉 you")
	screen.Type("+1 for that\r+:eye", term.Tab, "\r")
	story.Await(sam, func(m api.Message) bool { return m.Text == "+1 for that" && len(m.Reactions) == 1 }, "read")

	screen.Type("/forward\rship\r")
	screen.See("Add a comment for #ship", "Forward without a comment")
	screen.Type("@nobody.claude\r")
	screen.See("nobody in the team", "Add a comment for #ship", "@nobody.claude")
	screen.Type(term.CtrlU, "worth a look :eyes:\r")
	sam.AwaitText("ship", "worth a look 👀\n> **rin** in #general")
	screen.Type("/forward\r@sam\r\r")
	story.Await(sam, func(item api.InboxItem) bool { return strings.HasPrefix(item.Text, "> **rin**") }, "inbox")
}

func TestAReminderIsSnoozedAndDoneAndAScheduledMessageEditedFromAPhone(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("remind", "in", "1s", "to", "stretch")
	rin.AwaitOutput("stretch", "remind", "list", "--due")
	screen := rin.Open(45, 20)
	screen.Type("/remind me every weekday at 8:30 to plan\r")
	screen.See("Reminder set for 08:30")
	repeating := story.Await(rin, func(timer api.Timer) bool { return timer.Repeats == "every weekday at 08:30" }, "remind", "list")
	rin.Run("remind", "cancel", repeating.ID.Short())

	openFirst := "/later: saved\r\r"
	screen.Type(openFirst)
	screen.See("Mark done", "Snooze for 20 minutes")
	screen.Type("tomorrow\r")
	screen.See("Reminder set for 09:00 tomorrow")
	screen.Type(openFirst)
	screen.See("Mark done")
	screen.Type("done\r")
	screen.See("Done: stretch")

	screen.Type("/later tomorrow good morning\r")
	screen.See("Message to #general scheduled")
	screen.Type(openFirst)
	screen.See("Edit text")
	screen.Type("text\r")
	screen.See("Edit the message to #general")
	screen.Type(" @nobody.claude\r")
	screen.See("nobody in the team", "Edit the message to #general", "│ good morning @nobody.claude")
	screen.Type(strings.Repeat("\x7f", len("@nobody.claude")), "all\r")
	rin.AwaitOutput("good morning all", "later", "list")
	screen.Type("time\rin 1 blink\r")
	screen.See("no time was understood", "Send when?", "in 1 blink")
	screen.Type(term.CtrlU, "in 1s\r")
	screen.See("It was sent")
	rin.AwaitText("general", "good morning all")
}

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

	screen.Type("/later: saved\r")
	screen.See("Due", "stretch")
	screen.Type("e")
	screen.Gone("Due")
	screen.Type("z")
	screen.See("Due")
	screen.Type("\r")
	screen.See("Mark done", "Snooze for 20 minutes")
	screen.Type("tomorrow\r")
	screen.See("Reminder set for 09:00 tomorrow", "tomorrow at 09:00")
	screen.Type("\r")
	screen.See("Mark done")
	screen.Type("done\r")
	screen.See("Done: stretch")

	screen.Type("q/later tomorrow good morning\r")
	screen.See("Message to #general scheduled")
	screen.Type("/later: saved\r")
	screen.See("good morning")
	screen.Type("\r")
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

func TestADisplayNameFindsAPersonAndStandsAfterTheirHandle(t *testing.T) {
	t.Parallel()
	machines := story.Networked(t, "rin", "sam", "theo")
	rin, sam, theo := machines[0], machines[1], machines[2]
	story.Team(rin, sam, theo)
	phone := sam.Open(45, 20)
	phone.Type("/your status\rdisplay\r")
	phone.See("Your display name")
	phone.Type("Theo Okafor\r")
	phone.See("sam (Theo Okafor)", "Clear your display name")
	sam.Run("say", "trust me")

	desk := rin.Open(120, 30)
	desk.See("sam (Theo Okafor)", "trust me")
	desk.Type("@theo", term.Tab, "or @oka")
	desk.See("Theo Okafor · here")
	desk.Type(term.Tab, "?\r")
	theo.AwaitText("general", "@theo or @sam ?")
	desk.Type(term.CtrlK, "okafor\r")
	desk.See("Message @sam")
	desk.Type(term.CtrlX, "e")
	desk.See("People and agents", "local time")
}

func TestLocalTimeFollowsTheMachine(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	for _, zone := range []string{"Asia/Kathmandu", "America/Sao_Paulo"} {
		rin.Env = append(rin.Env, "TZ="+zone)
		rin.Start()
		screen := rin.Open(80, 24)
		screen.Type("x")
		me := story.Await(rin, func(member api.Member) bool { return member.TimeZone == zone }, "members")
		if _, offset := me.LocalTime.Zone(); offset == 0 {
			t.Errorf("in %s it is %v", zone, me.LocalTime)
		}
		screen.Kill()
		rin.Stop()
	}
}

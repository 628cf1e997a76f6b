package specialists_test

import (
	"slices"
	"strings"
	"testing"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/harness"
	"teamroom/internal/lab/model"
	"teamroom/room"
)

const scribesFolder = ".teamroom/self/.teammates/scribe"

// withScribe returns a machine that has one specialist, whose model answers a request by the cue that it holds.
// No request may hold two cues.
func withScribe(t *testing.T, answers map[string]string) *harness.Machine {
	m := harness.New(t)
	m.AddEndpoint().Improvise(func(request string) model.Step {
		for cue, answer := range answers {
			if strings.Contains(request, cue) {
				return model.Say(answer)
			}
		}
		return model.Say("It is in metres.")
	})
	m.Expect("specialist add scribe --duties 'Write the manual' --boundaries 'Change no code' --owns 'docs/**'", "Made in ")
	return m
}

func awaitReply(t *testing.T, m *harness.Machine, thread, want string) {
	t.Helper()
	var read string
	replied := await.Until(func() bool {
		read = m.Run("read --thread " + thread)
		return strings.Contains(read, want)
	})
	if !replied {
		t.Fatalf("the thread never held %q:\n%s", want, read)
	}
}

func TestASpecialistIsAddedListedAndShown(t *testing.T) {
	m := withScribe(t, nil)
	m.Refuse("specialist add vague --duties some", "give --duties and --boundaries")
	m.Refuse("specialist add rin --duties a --boundaries b", "a person's name")
	m.Refuse("specialist add local --duties a --boundaries b --project general", "no folder on this machine")
	m.Refuse("specialist add lost --duties a --boundaries b --engine nothing", "nothing")
	m.Run("specialist add small --duties a --boundaries b --engine LOCAL/small")

	m.Expect("specialists", "rin·scribe", "Write the manual", "docs/**", "LOCAL/small")
	m.Expect("read --to scribe", "I am scribe.")
	duties := "Write the manual It owns docs/**. It is kept in " + m.Home + "/" + scribesFolder + "."
	sheet := m.Sheet(api.AgentSheet, "rin·scribe")
	if !slices.ContainsFunc(sheet.Rows, func(row api.SheetRow) bool { return row.Text == duties }) {
		t.Errorf("the sheet is %+v", sheet)
	}
}

func TestASoulThatCannotBeReadIsReported(t *testing.T) {
	m := harness.New(t)
	m.Write(scribesFolder+"/SOUL.md", "## Duties\nWrite.\n")
	m.Expect("specialists", "it has no boundaries", "There are none.")

	var findings []api.Finding
	check, _ := m.Teams.Current().Registry().QuickChecks.Get("specialists")
	check(t.Context(), func(finding api.Finding) { findings = append(findings, finding) })
	if len(findings) != 1 || findings[0].Level != api.Fault {
		t.Errorf("the findings are %+v", findings)
	}
}

func TestTheCoordinatorCarriesOutWhatItCanOfAPlan(t *testing.T) {
	m := withScribe(t, map[string]string{"You are the coordinator": `{"say":"Here.",
		"specialists":[{"name":"scout","duties":"Research","boundaries":"No prose"}],
		"spaces":[{"name":"launch","purpose":"Go live","specialists":["scout"],"answering":"route"},
			{"name":"general","private":true},{"name":"lost","specialists":["nobody"]}]}`})
	m.Refuse("setup ' '", "TEXT is empty")
	m.Expect("setup a scout",
		"`@scout`: made.",
		"#launch: ready, and plain text goes to the specialist that fits best. It has a fresh repository",
		"#general: not done: it is open to the team",
		"#lost: not done: there is no specialist nobody")
	m.Expect("space agents --space launch", "rin·scout")
	m.Expect("purpose --space launch", "Go live")
	m.Refuse("read --space lost", "there is no space")
	if subject := m.Git(m.Home+"/teamroom/launch", "log", "--format=%s"); subject != "Begin launch" {
		t.Errorf("the repository has %q", subject)
	}
	overview := m.Overview()
	if !slices.ContainsFunc(overview.Directs, func(direct api.Space) bool {
		return direct.ID == overview.Newest && strings.Contains(direct.Name, "scout")
	}) {
		t.Errorf("the newest is %s, among %+v", overview.Newest, overview.Directs)
	}
}

func TestPlainTextIsRoutedOnlyWhereASpaceSaysSo(t *testing.T) {
	m := withScribe(t, nil)
	m.Expect("space answering", "mentions")
	m.Refuse("space answering loudly", "give mentions, route or open-floor")
	unrouted := m.Say("who knows the manual?")

	m.Expect("space answering route", "In #general, plain text goes to the specialist that fits best.")
	routed := m.Say("mend docs/units.md")
	m.Expect("read --thread "+routed, "rin·scribe takes this, as it owns `docs/**`.")
	awaitReply(t, m, routed, "It is in metres.")
	if thread := m.Run("read --thread " + unrouted); strings.Contains(thread, "scribe") {
		t.Errorf("the earlier message has\n%s", thread)
	}
}

func TestAStandupNeedsASpecialist(t *testing.T) {
	m := harness.New(t)
	m.Refuse("standup", "no specialist can be asked here")
	m.Expect("space answering open-floor", "It has no specialist yet.")
}

func TestAStandupGathersWhatIsDone(t *testing.T) {
	m := withScribe(t, map[string]string{"Standup, everyone.": `{"done":["the index"],"next":["the glossary"]}`})
	awaitReply(t, m, harness.Call(m, api.Standup, api.InSpace{}).ID.String(), "the glossary")
}

func TestABrainstormsWinnerIsOfferedAsAGoal(t *testing.T) {
	m := withScribe(t, map[string]string{
		"This is a brainstorm": `{"ideas":["A legend","Show gusts"]}`,
		"Share out exactly":    `{"points":{"1":15,"2":10},"favourite":1}`,
	})
	m.Owner().Admit("sam") // whose points never come, so that the count waits
	m.Refuse("brainstorm "+strings.Repeat("x", room.MaxText), room.ErrTooLong.Error())
	m.Refuse("points 1=25", "open the brainstorm's thread")
	id := harness.Call(m, api.Brainstorm, api.TopicInput{Topic: "what next?"}).ID.String()
	card := m.AwaitCard("Share out 25 points")
	m.Refuse("points --thread "+id+" 1=20", "come to 20")
	m.Act(card.Actions[0], "2=25")
	await.That(t, "both ballots", func() bool { return m.Card("Share out").Note == "2 ballots are in." })

	m.Act(card.Actions[1], "")
	m.Expect("read --thread "+id, "Idea 2 wins. 2 ballots were counted.")
	m.Refuse("tally "+id, "no brainstorm that is open for points")
	m.Act(m.AwaitCard("Change scribe's soul?").Actions[0], "")
	if soul := m.Read(scribesFolder + "/SOUL.md"); !strings.Contains(soul, "- Show gusts") {
		t.Errorf("the soul is\n%s", soul)
	}
}

func TestARetrosChangesAreAcceptedOrRejected(t *testing.T) {
	m := withScribe(t, map[string]string{
		"Look back at your memory": `{"changes":[{"old":"the manual","new":"the guide"},{"old":"no code","new":"all code"}]}`,
	})
	m.Refuse("retro tester", "no specialist of yours in #general answers to tester")
	m.Expect("retro rin.scribe", "Asked the agents of #general.")
	m.AwaitCard("Change scribe's soul?")
	changes := harness.List(m, api.Changes, api.None{})
	m.Expect("accept "+changes[0].ID, "scribe's soul is changed.")
	m.Expect("reject "+changes[1].ID, "scribe's soul stays as it is.")
	m.Refuse("accept "+changes[1].ID, "is not the id of one change")
	m.Refuse("reject "+changes[0].ID, "is not the id of one change")
	if soul := m.Read(scribesFolder + "/SOUL.md"); !strings.Contains(soul, "the guide") || !strings.Contains(soul, "no code") {
		t.Errorf("the soul is\n%s", soul)
	}
}

func TestCompactionSaysWhenThereIsNothingToDo(t *testing.T) {
	m := withScribe(t, nil)
	sent := harness.Call(m, api.Compact, api.CompactInput{WhomInput: api.WhomInput{Name: "everyone"}})
	awaitReply(t, m, sent.ID.String(), "No finished week or old month is left to summarise.")
	m.Refuse("compact scribe --restore yesterday", "give a week")
	m.Refuse("compact scribe --restore 2031-W07", "scribe has no archived memories of 2031-W07")
}

func TestACorrectionIsReviewedWhetherItIsACommandOrAReply(t *testing.T) {
	m := withScribe(t, map[string]string{"Do not take the request": `{"fault":"model","why":"it guessed"}`})
	m.Refuse("correct --thread "+m.Say("just talk")+" knots", "no specialist of yours answered last")
	for _, correction := range []string{"correct --thread ID it is in knots", "say --thread ID @scribe no, it is in knots"} {
		id := m.Say("@scribe which unit?")
		awaitReply(t, m, id, "It is in metres.")
		m.Run(strings.Replace(correction, "ID", id, 1))
		awaitReply(t, m, id, "Review: the model was at fault")
	}
}

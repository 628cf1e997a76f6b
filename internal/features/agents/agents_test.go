package agents_test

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

// scribe returns the row of the project's specialist.
func scribe(t *testing.T, m *harness.Machine) api.Agent {
	t.Helper()
	for _, agent := range harness.List(m, api.Agents, api.None{}) {
		if strings.HasSuffix(agent.Name, "scribe") {
			return agent
		}
	}
	t.Fatal("the specialist is not listed")
	return api.Agent{}
}

func run(command string) model.Step { return model.Use("run", map[string]string{"command": command}) }

func TestAnAgentIsAsked(t *testing.T) {
	m := harness.New(t)
	m.Expect("agents", "The team has no agents.")
	project := m.AddProject()
	m.Refuse("debug scribe", "it has had no turn")
	m.Refuse("ask nobody hello", "agent")

	project.Model.Play(model.Say("Sunny."))
	m.Expect("ask scribe 'how is it?'", "in #weather, in thread", "Sunny.")
	if log := m.Run("debug scribe"); log == "" {
		t.Error("the turn left no log")
	}
	project.Model.Play(model.Refuse(400, "no such model"))
	m.Refuse("ask scribe 'and now?'", "Ask again in this thread to retry. (--thread ")
}

func TestATurnIsStopped(t *testing.T) {
	m := harness.New(t)
	m.AddProject().Model.Play(model.Say("Thinking.").Until(t.Context().Done()))
	sent := harness.Call(m, api.Say, api.SayInput{Text: "@scribe think it over"})
	name := scribe(t, m).Name
	if !slices.Equal(sent.Asked, []string{name}) {
		t.Errorf("the message asked %v", sent.Asked)
	}
	request := sent.ID.String()
	m.Expect("stop "+request, "Stopping "+name+".")
	m.AwaitIdle(request)
	m.Refuse("stop "+request, "no agent is at work in that thread")
}

func TestAnApprovalIsAnswered(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	project.Model.Play(run("echo one"), run("echo two"), model.Say("Done."))
	request := m.Say("@scribe count")

	first := m.AwaitCard("You asked")
	m.Expect("approvals", "echo one", "teamroom allow "+first.ID+" --always", "teamroom deny "+first.ID)
	m.Expect("inbox", "echo one")
	m.Refuse("allow "+first.ID+" --turn --trust", "give only one of")
	m.Refuse("allow --turn "+request, "--turn and --trust cover only")
	m.Refuse("deny "+first.ID+" --turn why", "--turn ends the turn")
	m.Refuse("allow ffffffffff", "no approval with the id")
	m.Expect("allow "+first.ID+" --always", "Always allowed in #weather: echo one")

	await.That(t, "the second approval", func() bool { return strings.Contains(m.Run("approvals"), "echo two") })
	actions := m.AwaitCard("You asked").Actions
	m.Act(actions[slices.IndexFunc(actions, func(action room.Action) bool { return action.Ask != "" })], "one is enough")
	m.AwaitIdle(request)
	if !strings.Contains(project.Model.Heard(), "denied that. one is enough") {
		t.Error("the agent was not told the reason")
	}

	m.Expect("always", "echo one")
	m.Choose(m.Sheet(api.AgentSheet, scribe(t, m).Name), "echo one", "")
	if left := harness.List(m, api.Always, api.None{}); len(left) > 0 {
		t.Errorf("still allowed: %v", left)
	}
	m.Refuse("always revoke ffff", "ffff")
}

func TestAHandOffIsAnswered(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	m.Run("specialist add editor --duties 'Read the docs' --boundaries 'Change nothing' --engine small")
	project.Model.Play(model.Say("@editor please read it."))
	request := m.Say("@scribe write it")

	card := m.AwaitCard("would hand over to")
	m.Expect("approvals", "a hand-off to")
	m.Refuse("handoff "+card.ID+" maybe", "give once, always or no")
	m.Act(card.Actions[0], "")
	if turns := m.AwaitIdle(request); len(turns) != 2 || turns[1].From != turns[0].Agent || turns[1].Depth != 1 {
		t.Errorf("the turns are %+v", turns)
	}

	project.Model.Play(model.Say("@editor please read this too.").If("write more"))
	request = m.Say("@scribe write more")
	m.Run("deny " + m.AwaitCard("would hand over to").ID)
	if turns := m.AwaitIdle(request); len(turns) != 1 || m.Run("approvals") != "" {
		t.Errorf("after a no, the turns are %+v", turns)
	}
}

func TestTrustIsGivenAndEnded(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	m.Owner().Admit("sam")
	m.Refuse("trust sam", "missing --space NAME")
	m.Refuse("trust --for 8h", "missing PERSON")
	m.Refuse("untrust sam --space general", "sam is not trusted in #general")

	m.Expect("trust sam --space general --for 8h", "You trust sam in #general for 8h.", "no folder for #general")
	m.Expect("trust --space general", "sam")
	m.Expect("untrust sam --space general", "need your approval again")

	m.Client.Here.Space = m.Owner().General().Space
	name := scribe(t, m).Name
	m.Choose(m.Sheet(api.AgentSheet, name), "Trust someone in #general…", "sam")
	m.Choose(m.Sheet(api.AgentSheet, name), "Untrust sam in #general", "")
	if left := harness.List(m, api.Trust, api.TrustInput{}); len(left) > 0 {
		t.Errorf("still trusted: %v", left)
	}
}

func TestLimitsAreSetAndLiftedOneAtATime(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	m.Owner().Admit("sam")
	m.Expect("agent pause scribe", ": paused.")
	m.Expect("agent resume scribe", ": open.")
	m.Expect("agent rate 5 scribe", "5 a minute")
	m.Expect("agent rate off scribe", ": open.")
	m.Refuse("agent rate 0 scribe", "give a number of messages")
	m.Expect("agent only scribe sam", "sam")
	m.Refuse("agent only scribe nobody", "nobody")
	m.Expect("agent only scribe anyone", ": open.")
	m.Refuse("agent pause nobody", "agent")

	ownerOnly := m.Run("agent owner-only scribe")
	m.Expect("agent answer-only scribe", "answers only")
	m.Expect("agent work scribe", ownerOnly)
	m.Expect("agent work scribe", ": open.")
}

func TestAWebhookIsLimitedLikeAnAgent(t *testing.T) {
	m := harness.New(t)
	sam := m.Owner().Admit("sam")
	sam.Do(room.Said.Draft(room.Header{Stream: sam.General(), Agent: "deploy"}, room.Message{Text: "Deployed."}))
	m.Owner().Take(sam)
	m.Expect("agent pause sam.deploy", "paused (by an admin)")
}

func TestTheSheetOfAnAgent(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	name := scribe(t, m).Name
	for sheet, of := range map[api.SheetName]string{api.PeopleSheet: "", api.PersonSheet: "rin", api.SpaceSheet: "weather"} {
		if labels := harness.Labels(m.Sheet(sheet, of)); !strings.Contains(labels, name) {
			t.Errorf("the sheet %s has %s", sheet, labels)
		}
	}
	sheet := m.Sheet(api.AgentSheet, name)
	if sheet.Title != name || !strings.HasPrefix(sheet.Rows[0].Text, "Keep the docs true") {
		t.Errorf("the agent's sheet is %+v", sheet)
	}
	m.Choose(sheet, "Rate limit", "7")
	m.Choose(sheet, "Pause it", "")
	m.Choose(sheet, "Folder for direct messages", project.Folder)
	if terms := scribe(t, m).Terms; terms != "paused; 7 a minute" {
		t.Errorf("its terms are %q", terms)
	}
	if note := m.Sheet(api.AgentSheet, "nobody").Note; note != "There is no such agent now." {
		t.Errorf("an unknown agent's sheet says %q", note)
	}
}

func TestFoldersAndWhatIsLent(t *testing.T) {
	m := harness.New(t)
	project := m.AddProject()
	m.Expect("agent folder scribe .", "works on "+project.Folder)
	m.Expect("agent folder scribe none", "only answers")
	m.Refuse("agent folder scribe . --with nobody", "nobody")

	m.Expect("space setup 'make deps'", "make deps")
	m.Refuse("space setup --space general make", "#general has no folder")
	m.Expect("space lend .env.test --path README.md --unsandboxed", ".env.test", "--path "+project.Folder+"/README.md", "--unsandboxed")
	m.Refuse("space lend --path missing", `there is no file or folder "missing"`)
	if left := m.Run("space lend --clear"); left != "" {
		t.Errorf("still lent: %s", left)
	}
	m.Expect("space setup", "make deps")
}

func TestAnAgentMovesOnlyToAMachineOfItsOwners(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	m.Refuse("agent move scribe elsewhere", "elsewhere")
	m.Expect("agent move scribe", "now answers for")
}

func TestDoctorAndCompletionKnowTheAgents(t *testing.T) {
	m := harness.New(t)
	m.AddProject()
	// The machine is offline, which is a fault.
	if findings, err := m.Try("doctor"); err == nil || !strings.Contains(findings, "sandbox") {
		t.Errorf("doctor ended with %v, and found\n%s", err, findings)
	}
	if names := harness.List(m, api.Complete, api.CompleteInput{Of: api.OfAgent}); !slices.Contains(names, "@rin.scribe") {
		t.Errorf("the agents complete as %v", names)
	}
}

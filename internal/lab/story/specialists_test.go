package story_test

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/term"
)

var addressed = regexp.MustCompile(`You are \w+·([\w-]+),`)

// cast has a model answer each request by the first cue that it holds. A cue may begin with "NAME: ", for one specialist.
func cast(m *model.Model, lines ...line) {
	m.Improvise(func(request string) model.Step {
		name := append(addressed.FindStringSubmatch(request), "", "")[1]
		for _, l := range lines {
			if whose, cue, only := strings.Cut(l.cue, ": "); only && whose == name && strings.Contains(request, cue) || !only && strings.Contains(request, l.cue) {
				return l.step
			}
		}
		return model.Say(name + " has answered.")
	})
}

type line struct {
	cue  string
	step model.Step
}

func says(cue, words string) line { return line{cue, model.Say(words)} }

func soul(duties, owns string) string {
	return "## Duties\n" + duties + "\n## Boundaries\nStay in your lane.\n## Owns\n- " + owns + "\n"
}

// staffed gives a machine the project weather, with the specialists scribe and tester.
func staffed(m *story.Machine) *model.Model {
	m.Write("weather/.teammates/scribe/SOUL.md", soul("Write the manual and release notes.", "docs/**"))
	m.Write("weather/.teammates/tester/SOUL.md", soul("Find regressions, and mend flaky tests.", "*_test.go"))
	m.Run("space", "add", "weather", m.Repo("weather"))
	// These machines have no bubblewrap. The e2e tests have the sandbox.
	m.Run("space", "lend", "--space", "weather", "--unsandboxed")
	return m.AddEndpoint()
}

func awaitFile(t *testing.T, m *story.Machine, name, text string) {
	t.Helper()
	if !await.Until(func() bool { return strings.Contains(m.Read(name), text) }) {
		t.Fatalf("%s never held %q:\n%s", name, text, m.Read(name))
	}
}

func approval(m *story.Machine, detail string) api.Approval {
	return story.Await(m, func(a api.Approval) bool { return strings.Contains(a.Detail, detail) }, "approvals")
}

func today() string { return time.Now().Format(time.DateOnly) }

func TestTheCoordinatorMakesATeamThatWorks(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := rin.AddEndpoint()
	rin.Run("model", "add", "local/large", "--good-at", "long work", "--reasoning", "low,high", "--price", "100,400")
	cast(scripted,
		says(`\"gather the facts\""`, `{"model":"local/large","thinking":"high","why":"research is long work"}`),
		says("You pick the model", `{"model":"local/small","why":"a light task"}`),
		says("You are the coordinator", `{"say":"Here they are.","specialists":[{"name":"scout","duties":"Research","boundaries":"No prose"},`+
			`{"name":"writer","duties":"Write","boundaries":"No research"}],"spaces":[{"name":"launch","specialists":["scout","writer"],"answering":"open floor"}]}`),
		says("scout: just JOIN", "JOIN"), says("writer: just JOIN", "PASS"),
		says("scout: Done.", "The facts are in. @writer make a post of them."),
		line{"scout: Exit code 0", model.Raw("write", `{"path":"facts/wind.txt","content":"gusts\n"}`)},
		line{"scout: gather", model.Raw("run", `{"command":"echo counted"}`)})

	screen := rin.Open(120, 40)
	screen.Type("@coordinator a scout and a writer, in a space for our launch", term.Enter)
	screen.See("I am scout.", "Sc rin·scout", "Message @rin·scout")
	launch := story.Await(rin, func(s api.Space) bool { return s.Name == "launch" }, "space", "list")
	if launch.Folder != rin.Home+"/teamroom/launch" || !strings.Contains(rin.Git(".teamroom/self", "log", "--format=%an %s"), "coordinator Change .teammates/writer/SOUL.md") {
		t.Fatalf("the space is %+v, and self/ has:\n%s", launch, rin.Git(".teamroom/self", "log", "--stat"))
	}

	id := rin.Run("say", "--space", "launch", "gather the facts")
	rin.Run("allow", approval(rin, "echo counted").ID)
	answer := rin.AwaitText("launch", "The facts are in.")
	if !slices.ContainsFunc(answer.Files, func(f api.File) bool { return f.Name == "wind.txt" }) {
		t.Errorf("the answer has the files %v", answer.Files)
	}
	handOff := approval(rin, "make a post")
	if got := rin.Run("read", "--thread", id) + rin.Run("trace", id) + rin.Git("teamroom/launch", "branch") + fmt.Sprint(rin.Find(".teamroom/self/.teammates/writer", "gather")); strings.Count(got, "writer") != 1 {
		t.Errorf("the pass left a trace:\n%s", got)
	}
	rin.Run("handoff", handOff.ID)
	rin.AwaitText("launch", "writer has answered")
	turns := story.Rows[api.Traced](rin, "trace", id)
	if len(turns) != 2 || turns[0].Model != "local/large, high" || turns[0].Why != "research is long work" || fmt.Sprintf("%.2f", turns[0].Cost) != "0.36" ||
		turns[1].From != "rin·scout" || turns[1].Why != "a light task" || !strings.Contains(scripted.Heard(), `"reasoning_effort":"high"`) {
		t.Errorf("the trace is %+v", turns)
	}
	screen.Type("/trace "+id, term.Enter)
	screen.See("Why that model: research is long work", "Why that model: a light task")
}

func TestTheCoordinatorAsksBeforeAnEndpointOrAServer(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	rin.AddEndpoint().Play(model.Say(`{"specialists":[{"name":"vague"}]}`),
		model.Say(`{"endpoints":[{"name":"far","url":"http://127.0.0.1:9/v1","models":[{"id":"big"}]}],"servers":[{"name":"notes","command":"notes-mcp"}]}`))
	wait := rin.Begin(rin.Command("setup", "add far, and my notes"))
	rin.Run("allow", approval(rin, "far at http://127.0.0.1:9/v1").ID)
	server := approval(rin, "notes-mcp")
	rin.Refused("only a command", "allow", "--always", server.ID)
	rin.Run("deny", server.ID)
	if r := wait(); !strings.Contains(r.Out, "`notes`: not done") || rin.Run("mcp-server", "list") != "" || !strings.Contains(rin.Run("models"), "far/big") {
		t.Errorf("it said %+v", r)
	}
	sam.Refused("has no agent called coordinator", "ask", "@rin·coordinator", "make one")
}

func TestWhoAnswers(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	scripted := staffed(rin)
	cast(scripted)
	sam.AwaitOutput("tester", "specialists")
	sam.Run("say", "--space", "weather", "docs/wind.md is out of date")
	if got := sam.Run("ask", "--space", "weather", "@scribe", "hello"); got != "scribe has answered." || len(scripted.Requests()) != 1 {
		t.Errorf("got %q after %d requests", got, len(scripted.Requests()))
	}

	sam.Run("space", "answering", "--space", "weather", "route")
	for words, want := range map[string]string{"docs/wind.md is flaky": "scribe takes this, as it owns `docs/**`", "why is this test flaky?": "tester takes this, as its role speaks of “flaky”"} {
		id := sam.Run("say", "--space", "weather", words)
		sam.AwaitOutput("rin·"+want[:6]+": "+want[:6]+" has answered", "read", "--thread", id)
		sam.AwaitOutput(want, "read", "--thread", id)
	}
	id := sam.Run("say", "--space", "weather", "@everyone what do you think?")
	sam.AwaitOutput("scribe has answered", "read", "--thread", id)
	sam.AwaitOutput("tester has answered", "read", "--thread", id)

	// One specialist's turns run in order, whichever their threads.
	gate := make(chan struct{})
	scripted.Play(model.Say("first").Until(gate), model.Say("second"))
	first, second := sam.Run("say", "--space", "weather", "@scribe one"), sam.Run("say", "--space", "weather", "@scribe two")
	story.Await(rin, func(a api.Agent) bool {
		return len(a.Turns) == 2 && a.Turns[0].Draft == "first" && a.Turns[1].State == "queued"
	}, "agents")
	close(gate)
	sam.AwaitOutput("first", "read", "--thread", first)
	if sam.AwaitOutput("second", "read", "--thread", second); !strings.Contains(scripted.Newest(), "Said: first") {
		t.Error("the second turn was not told of the first")
	}
}

func TestWhatIsLearnedInPrivateStaysThere(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	scripted := staffed(rin)
	rin.Write("pay/.teammates/clerk/SOUL.md", soul("CANARY-ROLE", "*.csv"))
	rin.Run("space", "add", "pay", rin.Repo("pay"), "--with", "rin")
	rin.Run("specialist", "add", "coach", "--duties", "Coach", "--boundaries", "Be kind")
	for _, ask := range [][]string{{"--to", "scribe", "scribe"}, {"--space", "pay", "scribe"}, {"--space", "pay", "clerk"}, {"--to", "coach", "coach"}} {
		scripted.Play(model.Say("Remember (decision): CANARY" + ask[1]))
		rin.Run(append(append([]string{"ask"}, ask...), "note CANARY")...)
		if rin.Run(append(append([]string{"ask"}, ask...), "what was it?")...); !strings.Contains(scripted.Newest(), "decision.md") || !strings.Contains(scripted.Newest(), "CANARY"+ask[1]) {
			t.Errorf("%v forgot", ask)
		}
	}
	before := len(scripted.Requests())
	sam.AwaitOutput("coach", "specialists")
	for _, ask := range [][]string{{"--space", "weather", "scribe"}, {"--to", "rin.scribe", "scribe"}, {"--space", "general", "coach"}} {
		sam.Run(append(append([]string{"ask"}, ask...), "what do you know?")...)
	}
	rin.Refused("not everyone here can read", "say", "@clerk hello")
	leaks := slices.Concat(rin.Find("weather", "CANARY"), rin.Find("pay", "note CANARY"), rin.Find(".teamroom/self", "CANARY"), sam.Find(".teamroom", "CANARY"), sam.Find(".teamroom", "clerk"))
	if told := strings.Join(scripted.Requests()[before:], ""); leaks != nil || strings.Contains(told, "CANARY") {
		t.Errorf("it is in %q, and others' turns were told:\n%s", leaks, told)
	}

	scripted.Play(model.Tool("note", `{"file":"MEMORY.md","text":"CANARY"}`))
	if rin.Run("ask", "--space", "pay", "clerk", "note it for good"); rin.Read(".teamroom/self/MEMORY.md") != "" {
		t.Error("it went to MEMORY.md")
	}
	scripted.Play(model.Say("Remember (project): OOPS"))
	answer := story.Rows[api.Answer](sam, "ask", "--space", "weather", "scribe", "OOPS")[0]
	awaitFile(t, rin, "weather/.teammates/scribe/memory/project.md", "OOPS")
	sam.Run("delete", answer.Thread.String())
	await.That(t, "a deleted request to leave the memory", func() bool { return rin.Find("weather/.teammates", "OOPS") == nil })

	rin.Run("backup", rin.Home+"/all.zip")
	fresh := story.Alone(t, "rin")
	if fresh.Run("restore", rin.Home+"/all.zip"); len(fresh.Find(".teamroom/data", "CANARYcoach")) < 3 || fresh.Find(".teamroom/self/.teammates", "Be kind") == nil {
		t.Error("a backup lacks a specialist or its private memory")
	}
}

func TestStandup(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	cast(staffed(rin), says("scribe: standup", `{"done":["Wrote the manual"],"next":["Release notes"]}`), says("tester: standup", `{"done":[],"next":["Flaky tests"]}`))
	sam.AwaitOutput("tester", "specialists")
	screen := sam.Open(100, 30)
	screen.Type(term.CtrlK, "weather", term.Enter, "/standup", term.Enter)
	sam.AwaitText("weather", "The standup is kept in `.teammates/_standups/"+today()+".md`")
	sam.AwaitText("weather", "**Done**\n- Nothing\n\n**Next**\n- Flaky tests")
	rin.AwaitOutput("is kept", "read", "--thread", rin.Run("standup", "--space", "weather"))
	if got := rin.Read("weather/.teammates/_standups/" + today() + ".md"); strings.Count(got, "## rin·scribe\n\n**Done**\n- Wrote the manual\n\n**Next**\n- Release notes") != 2 {
		t.Errorf("the file has:\n%s", got)
	}
}

func TestBrainstorm(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	cast(staffed(rin),
		says("tester: cannot be used", `{"points":{"1":5,"3":20},"favourite":3}`), says("tester: Share out", `{"points":{"3":30},"favourite":3}`),
		says("scribe: Share out", `{"points":{"1":20,"3":5},"favourite":1}`),
		says("Merge the brainstorm", `{"same":[[2,11],[11,99]]}`),
		says("scribe: brainstorm", `{"ideas":["A | legend","Show gusts"]}`), says("tester: brainstorm", `{"ideas":["Gusts too","A radar"]}`))
	sam.AwaitOutput("tester", "specialists")
	id := sam.Run("brainstorm", "--space", "weather", "what next?")
	rin.AwaitText("weather", "| 1 | Show gusts | scribe, tester |\n| 2 | A / legend | scribe |\n| 3 | A radar | tester |\n")
	rin.Refused("come to 20", "points", "--thread", id, "1=20")
	rin.Refused("there is no idea 4", "points", "--thread", id, "4=25")
	rin.Refused("only sam", "tally", id)
	rin.Run("points", "--thread", id, "2=25")
	rin.Run("points", "--thread", id, "3=10, 1=10, 2=5")
	sam.Run("points", "--thread", id, "3=10 1=10 2=5")
	sam.AwaitText("weather", "| 3 | A radar | 45 | 3 |\n| 1 | Show gusts | 45 | 1 |\n| 2 | A / legend | 10 | 0 |\n\nIdea 3 wins, by favourites. 4 ballots")
	rin.Run("accept", story.Await(rin, func(c api.SoulChange) bool { return c.Specialist == "tester" }, "changes").ID)
	if tester, scribe := rin.Read("weather/.teammates/tester/SOUL.md"), rin.Read("weather/.teammates/scribe/SOUL.md"); !strings.HasSuffix(tester, "## Goals\n\n- A radar\n") || strings.Contains(scribe, "radar") {
		t.Errorf("the souls are:\n%s\n%s", tester, scribe)
	}
}

func TestRetro(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := staffed(rin)
	const file = "weather/.teammates/scribe/SOUL.md"
	rin.Write(file, strings.ReplaceAll(rin.Read(file), "\n", "\r\n"))
	cast(scripted, says("tester: Look back", `{"works":["All"],"fails":[],"changes":[],"questions":[]}`),
		says("scribe: cannot be used", `{"works":["Short pages"],"fails":["Late notes"],"questions":["Who reads them?"],"changes":[`+
			`{"old":"release notes","new":"the changelog","why":"That is its name"},{"old":"","new":"Rhyme.","why":"For fun"}]}`),
		says("scribe: Look back", `{"works":[],"changes":[{"old":"not in the soul","new":"x"}]}`))
	rin.Dir = rin.Home + "/weather"
	screen := rin.Open(100, 40)
	screen.Type("/retro everyone", term.Enter)
	rin.AwaitText("weather", "I would change nothing")
	rin.AwaitText("weather", "- Who reads them?")
	screen.Type(term.CtrlX, "y")
	screen.See("Change scribe's soul?", "+the changelog", "1 Accept")
	screen.Type("1", term.Enter)
	awaitFile(t, rin, file, "Write the manual and the changelog.\r\n")
	rin.Run("reject", story.Rows[api.SoulChange](rin, "changes")[0].ID)
	if strings.Contains(rin.Read(file), "Rhyme") || rin.Run("changes") != "" {
		t.Errorf("the soul is %q", rin.Read(file))
	}
}

func TestOnlyAModelsFaultBecomesExperience(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := staffed(rin)
	rin.Run("model", "add", "local/large")
	rin.Dir = rin.Home + "/weather"
	for _, fault := range []string{"request", "model"} {
		cast(scripted, says("You pick the model", `{"model":"small","why":"cheap"}`), says("what was at fault", `{"fault":"`+fault+`","why":"WHY-`+fault+`"}`))
		answer := story.Rows[api.Answer](rin, "ask", "scribe", "convert the units")[0]
		if fault == "model" {
			rin.Run("say", "--thread", answer.ID.String(), "No, those are knots")
		} else {
			rin.Run("correct", "--thread", answer.ID.String(), "I meant miles")
		}
		rin.AwaitText("weather", "Review: the "+fault+" was at fault")
	}
	before := len(scripted.Requests())
	rin.Run("ask", "scribe", "once more")
	if pick := scripted.Requests()[before]; !strings.Contains(pick, `local/small failed at`) || !strings.Contains(pick, "WHY-model") || strings.Contains(pick, "WHY-request") {
		t.Errorf("the pick was told %s", pick)
	}
}

func TestCompaction(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	scripted := staffed(rin)
	const memory = "weather/.teammates/scribe/memory/"
	rin.Dir = rin.Home + "/weather"
	for _, day := range []string{"2020-12-31", "2021-01-03", "2021-01-04", today()} {
		rin.Write(memory+day+".md", "NOTES OF "+day)
	}
	never := make(chan struct{})
	scripted.Play(model.Say(`{"summary":"Week 53","lessons":["Date each page"]}`), model.Say("{").Until(never))
	rin.Run("compact", "scribe")
	await.That(t, "the second week", func() bool { return len(scripted.Requests()) == 2 })
	rin.Kill()
	cast(scripted, says("Summarise", `{"summary":"A summary","lessons":["Date each page"]}`))
	rin.AwaitText("weather", "cut short")
	rin.Run("compact", "everyone")
	rin.AwaitText("weather", "I summarised 2021-W01, 2020-12, 2021-01.")
	rin.AwaitText("weather", "No finished week")
	want := []string{memory + today() + ".md", memory + "archive/2020-W53/2020-12-31.md", memory + "archive/2020-W53/2021-01-03.md", memory + "archive/2021-W01/2021-01-04.md"}
	if got := rin.Find("weather", "NOTES OF"); !slices.Equal(got, want) || rin.Read(memory+"../WISDOM.md") != "- Date each page\n" || rin.Read(memory+"monthly/2020-12.md") != "A summary\n" {
		t.Errorf("the notes are in %q", got)
	}
	rin.Run("compact", "scribe", "--restore", "2020-w53")
	rin.Run("compact", "scribe", "--restore", "2020-12")
	if rin.Read(memory+"2021-01-03.md") != "NOTES OF 2021-01-03" || rin.Read(memory+"weekly/2020-W53.md") != "Week 53\n" {
		t.Error("the sources did not come back")
	}
}

func TestAKeyStaysOutOfTheStateAndTheRoom(t *testing.T) {
	t.Parallel()
	const key = "canary0canary1canary2"
	rin := story.Alone(t, "rin")
	rin.Env = rin.Env.With("LOCAL_KEY=" + key)
	staffed(rin)
	scripted := rin.AddEndpoint("--key-variable", "LOCAL_KEY")
	rin.Dir = rin.Home + "/weather"
	rin.Write("key", key)
	scripted.Play(model.Raw("run", `{"command":"export -p; read k <~/key; echo $k"}`), model.Refuse(500, "bad key "+key), model.Refuse(401, "bad key "+key))
	id := rin.Run("say", "@scribe look around")
	rin.Run("allow", approval(rin, "export").ID)
	rin.AwaitText("weather", "refused its owner's key")

	rin.Refused("looks like it holds a key", "say", "use "+key)
	rin.Refused("looks like it holds a key", "edit", id, "sk-"+strings.Repeat("a1B2", 9))
	rin.Refused("looks like it holds a key", "topic", "first\n"+key)
	rin.Refused("no key goes in", "mcp-server", "add", "db", "--", "x", "postgres://u:word@localhost/x")
	rin.Run("mcp-server", "add", "db", "--env", "PGPASSWORD", "--", "x", "postgres://u:${PGPASSWORD}@localhost/x")
	rin.Refused("no key goes in", "mcp-server", "add", "x", "--env", "TOKEN=ghp_"+strings.Repeat("a1B2", 9), "--", "x")
	screen := rin.Open(100, 30)
	screen.Type("it is "+key, term.Enter)
	screen.See("Send this message?")
	screen.Type("1", term.Enter, term.CtrlK, "general", term.Enter)
	screen.See("Message #general")
	screen.Type("sk-"+strings.Repeat("a1B2", 9), term.Enter)
	screen.See("Send this message?")
	screen.Type("2", term.Enter)
	rin.AwaitText("general", "sk-a1B2")
	if got := rin.Run("debug", "scribe") + scripted.Heard(); strings.Contains(got, key) || scripted.Key() != key || !strings.Contains(got, "PATH=") {
		t.Errorf("with the key %q, the log and the model had:\n%s", scripted.Key(), got)
	}
	if rin.Stop(); rin.Find(".teamroom", key) != nil || rin.Find("weather", key) != nil {
		t.Errorf("the key is in %q", rin.Find(".", key))
	}
}

func TestYourOwnFiles(t *testing.T) {
	t.Parallel()
	all := story.Networked(t, "rin", "sam")
	rin, sam := all[0], all[1]
	story.Team(all...)
	scripted := staffed(rin)
	rin.Write(".teamroom/self/rules.md", "\ufeffCANARY rule\r\n")
	rin.Run("self", "set", "USER.md", "CANARY user")
	sam.AwaitOutput("tester", "specialists")
	for _, space := range []string{"weather", "general"} {
		answer := story.Rows[api.Answer](rin, "ask", "--space", space, "scribe", "hello")[0]
		own := scripted.Newest()
		sam.AwaitOutput("done", "read", "--space", space, "--all")
		scripted.Play(model.Tool("notes", `{"file":"USER.md"}`))
		if sam.Run("ask", "--thread", answer.ID.String(), "scribe", "and me?"); strings.Count(own, "CANARY") != 2 || strings.Contains(scripted.Newest(), "CANARY") {
			t.Errorf("in %s, rin's turn was told %s\nand sam's %s", space, own, scripted.Newest())
		}
	}

	scripted.Play(model.Tool("note", `{"file":"MEMORY.md","text":"Knots, not miles"}`), model.Tool("note", `{"file":"RULES.md","text":"None"}`),
		model.Raw("write", `{"path":".teammates/scribe/SOUL.md","content":"x"}`), model.Raw("write", `{"path":"`+rin.State("self", "config.yaml")+`","content":"x"}`),
		model.Tool("note", `{"file":"ROUTINES.md","text":"## all\n- /kick sam --yes"}`))
	wait := rin.Begin(rin.Command("ask", "--space", "weather", "scribe", "take notes"))
	rin.Run("deny", approval(rin, "+- /kick sam").ID)
	wait()
	told, log := scripted.Newest(), rin.Git(".teamroom/self", "log", "--format=%an: %s")
	if !strings.HasPrefix(log, "scribe: Change MEMORY.md\n") || !strings.Contains(log, "rules.md") || strings.Count(told, "no agent changes") != 2 || !strings.Contains(told, "closed to you") {
		t.Errorf("the commits are:\n%s\nand it was told %s", log, told)
	}
}

func TestSnippetsAndRoutines(t *testing.T) {
	t.Parallel()
	rin := story.Alone(t, "rin")
	rin.Run("snippet", "thanks", "Thanks! I will look.")
	rin.Run("quicklink", "board", "https://example.com/board")
	rin.Write(".teamroom/self/ROUTINES.md", "# Mine\n\n## Good morning\nSchedule: 0 9 * * 1-7\n- /status writing\n- `teamroom say 'it is $(date); \"so\"'`\n\n## tick\nSchedule: @every 1s\n- topic --space nowhere x\n\n## broken\n- dance\nSchedule: often\n")
	screen := rin.Open(100, 30)
	screen.Type(";tha")
	screen.See("Thanks! I will look.")
	screen.Type(term.Tab, " ;b", term.Tab, term.Enter)
	rin.AwaitText("general", "Thanks! I will look. https://example.com/board")
	screen.Type("/routine good-morning", term.Enter)
	rin.AwaitText("general", `it is $(date); "so"`)
	rin.AwaitOutput("writing", "members")
	rin.AwaitOutput("The routine tick stopped at", "inbox")
	rin.AwaitOutput(`ROUTINES.md, line 13: "dance" is not a teamroom command`, "doctor")
	rin.AwaitOutput("line 14: a schedule is in cron's form", "doctor")
	const template = "## What\n```\nx\n```\n# Why"
	if rin.Run("snippet", "pr", template); story.Rows[api.Snippet](rin, "snippets")[1].Text != template {
		t.Errorf("the snippets are %q", rin.Read(".teamroom/self/SNIPPETS.md"))
	}
	rin.Run("snippet", "pr", "--remove")
	rin.Run("snippet", "thanks", "--remove")
	if got := rin.Run("snippets"); got != "board  https://example.com/board" {
		t.Errorf("left are %q", got)
	}
}

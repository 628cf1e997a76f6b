//go:build e2e && linux

package e2e

import (
	"fmt"
	"net/http"
	"slices"
	"strconv"
	"strings"
	"testing"
	"time"

	"teamroom/agents/worklog"
	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
	"teamroom/room"
)

// watchedCLI is how one CLI's model works in sight, and how its provider tells of a usage limit.
type watchedCLI struct {
	name    string
	install func(*story.Machine) *model.Model
	// toDo has one item done, and "Fix the parser" in progress. deploy needs an approval even in an own turn.
	toDo, deploy, subagent model.Step
	// quarterUsed is the headers of an answer, and spent the refusal once nothing is left.
	quarterUsed func(resets time.Time) map[string]string
	spent       func(resets time.Time) model.Step
}

func claudeLimit(status, used string, resets time.Time) map[string]string {
	const prefix = "anthropic-ratelimit-unified-"
	at := strconv.FormatInt(resets.Unix(), 10)
	return map[string]string{
		prefix + "status": status, prefix + "reset": at, prefix + "representative-claim": "five_hour",
		prefix + "5h-utilization": used, prefix + "5h-reset": at,
	}
}

func codexLimit(percent string, resets time.Time) map[string]string {
	const prefix = "x-codex-primary-"
	return map[string]string{
		prefix + "used-percent": percent, prefix + "window-minutes": "300", prefix + "reset-at": strconv.FormatInt(resets.Unix(), 10),
	}
}

var (
	watchedClaude = watchedCLI{
		name: "claude",
		install: func(m *story.Machine) *model.Model {
			scripted := m.InstallClaude()
			// Only a subscription has a usage limit.
			m.Env = m.Env.Without("ANTHROPIC_API_KEY").With("CLAUDE_CODE_OAUTH_TOKEN=sk-ant-oat01-made-up")
			return scripted
		},
		toDo: model.Raw("TodoWrite", `{"todos":[{"content":"Read the test","status":"completed","activeForm":"Reading"},`+
			`{"content":"Fix the parser","status":"in_progress","activeForm":"Fixing"}]}`),
		deploy:      model.Run("touch deployed"),
		subagent:    model.Raw("Agent", `{"description":"Look around","prompt":"Look around"}`),
		quarterUsed: func(resets time.Time) map[string]string { return claudeLimit("allowed", "0.25", resets) },
		spent: func(resets time.Time) model.Step {
			return model.Fail(http.StatusTooManyRequests).WithHeaders(claudeLimit("rejected", "1", resets))
		},
	}
	watchedCodex = watchedCLI{
		name: "codex", install: (*story.Machine).InstallCodex,
		toDo: model.Raw("update_plan",
			`{"plan":[{"step":"Read the test","status":"completed"},{"step":"Fix the parser","status":"in_progress"}]}`),
		deploy:      model.Raw("exec_command", `{"cmd":"touch deployed","sandbox_permissions":"require_escalated"}`),
		subagent:    model.Raw("multi_agent_v1.spawn_agent", `{"message":"Look around"}`),
		quarterUsed: func(resets time.Time) map[string]string { return codexLimit("25", resets) },
		spent: func(resets time.Time) model.Step {
			body := fmt.Sprintf(`{"error":{"type":"usage_limit_reached","resets_at":%d}}`, resets.Unix())
			return model.FailWith(http.StatusTooManyRequests, body).WithHeaders(codexLimit("100", resets))
		},
	}
)

// watching is rin's agent at work, as rin and sam see it from their hosts.
type watching struct {
	lending
	watchedCLI
	t     *testing.T
	agent string
}

// What Claude Code and Codex do and have left is shown alike, in own and in lent turns.
func TestAnAgentIsWatchedUpToItsUsageLimit(t *testing.T) {
	for _, cli := range []watchedCLI{watchedClaude, watchedCodex} {
		t.Run(cli.name, func(t *testing.T) {
			w := watching{lending: lendWith(t, tailnet.TUN, cli.install, withSandbox), watchedCLI: cli, t: t, agent: "rin·" + cli.name}
			w.sam.AwaitOutput(w.agent, "agents")
			w.ownTurnIsLogged()
			w.lentTurnIsLogged()
			w.quotaIsTheOwners()
			w.goesOnAtTheReset()
			w.isPassedOver()
		})
	}
}

// failingTest prints what its own line does not have.
const failingTest = "echo FAILURE-$((6*7)); touch tested; exit 3"

// work has a turn take a step of each kind, and returns its answer as sam has it.
func (w watching) work(asker story.Hosted) api.Message {
	seen := make(chan struct{})
	awaitsSubagent := make(chan struct{})
	answer := model.Say("It is in the parser.").If("The subagent's report.").Filling(30_000)
	w.model.Play(
		w.toDo, write("parser.go", "package weather\n").Saying("Editing.").Until(seen), model.Run(failingTest), w.deploy, w.subagent,
		model.Say("I will report.").If("REQUEST"),
		model.Say("The subagent's report.").Unless("REQUEST").Until(awaitsSubagent),
		answer.WithHeaders(w.quarterUsed(time.Now().Add(time.Hour))),
	)
	thread := asker.Run("say", "--space", "weather", "@"+w.agent+" REQUEST")
	story.Await(w.sam.Machine, func(agent api.Agent) bool {
		turn, _ := agent.Current()
		return turn.Ticks() && turn.ToDo.Done == 1 && slices.Contains(turn.ToDo.Items, api.ToDoItem{Text: "Fix the parser", State: "in progress"})
	}, "agents")
	close(seen)
	w.denyOnlyTheDeploy()
	awaitWords(w.sam, thread, "I will report.")
	close(awaitsSubagent)

	message := awaitWords(w.sam, thread, "It is in the parser.")
	want := room.StepCounts{Edited: 1, Ran: 1, Failed: 1, Denied: 1, Subagents: 1}
	if message.Turn == nil || message.Turn.Steps != want || message.Turn.Model == "" {
		w.t.Fatalf("%s's answer tells of the turn %+v:\n%s", asker.Name, message.Turn, w.rin.Run("log", thread))
	}
	return message
}

// denyOnlyTheDeploy allows each step before it. Which of them need that differs by the CLI and the kind of turn.
func (w watching) denyOnlyTheDeploy() {
	for {
		asked := awaitApproval(w.rin.Machine, "")
		if strings.Contains(asked.Detail, "touch deployed") {
			w.rin.Run("deny", asked.ID, "not today")
			return
		}
		w.rin.Run("allow", asked.ID)
	}
}

func (w watching) expectLog(reader story.Hosted, answer api.Message, parts ...string) (log string) {
	w.t.Helper()
	log = reader.Run("log", answer.ID.String())
	for _, part := range append(parts, "Edited parser.go", "✗ echo FAILURE", "exit 3", "Denied by rin", "Subagent: Look around") {
		if !strings.Contains(log, part) {
			w.t.Errorf("%s's log lacks %q:\n%s", reader.Name, part, log)
		}
	}
	return log
}

func (w watching) ownTurnIsLogged() {
	answer := w.work(w.rin)
	w.expectLog(w.rin, answer, "│ FAILURE-42", "touch deployed", "│ not today")
	log := w.expectLog(w.sam, answer, "rin's own turn")
	if strings.Contains(log, "FAILURE-42") || strings.Contains(log, "not today") {
		w.t.Errorf("a teammate reads an own turn's output:\n%s", log)
	}

	w.rin.Run("forward", answer.ID.String(), "#general")
	w.sam.AwaitText("general", "It is in the parser.")
	w.rin.Run("export", w.rin.Home+"/exported")
	leaks := slices.Concat(w.sam.Find(".", "FAILURE-42"), w.rin.Find("exported", "FAILURE-42"), w.rin.Find("exported", worklog.FileName))
	if found := w.rin.Run("search", "turn-log"); len(leaks) > 0 || found != "" {
		w.t.Errorf("the log is in the files %q, or is found as an attachment: %s", leaks, found)
	}
}

func (w watching) lentTurnIsLogged() {
	answer := w.work(w.sam)
	w.expectLog(w.sam, answer, "│ FAILURE-42", "touch deployed", "│ not today")

	screen := w.sam.Open(45, 20)
	screen.Type(term.CtrlK, "wea", term.Enter)
	screen.See("↳ 2 replies")
	screen.Type(term.Tab, "t")
	screen.See("It is in the parser.", "▸ Edited 1 file, ran 1, 1 failed")
	screen.Click("▸ Edited", 0)
	screen.See("┆ FAILURE-42")
	screen.Kill()
}

func (w watching) quotaIsTheOwners() {
	if row := w.rin.Run("agents"); !strings.Contains(row, "% left · 5-hour limit 75% left, resets ") || !strings.Contains(row, "context ") {
		w.t.Errorf("the owner sees %q", row)
	}
	if quota := story.Rows[api.Agent](w.sam.Machine, "agents")[0].Quota; quota != nil {
		w.t.Errorf("a teammate sees %+v", quota)
	}
}

// reachLimit has a request meet a usage limit, which resets some time after the provider has refused it.
func (w watching) reachLimit(asker story.Hosted, lasts time.Duration) (thread string) {
	w.model.Improvise(func(string) model.Step { return w.spent(time.Now().Add(lasts)) })
	defer w.model.Improvise(nil)
	thread = asker.Run("say", "--space", "weather", "@"+w.agent+" SPENDS-THE-REST")
	awaitWords(asker, thread, w.agent+" has reached its usage limit, which resets in ")
	return thread
}

func (w watching) goesOnAtTheReset() {
	thread := w.reachLimit(w.sam, 6*time.Second)
	w.model.Play(model.Say("I went on.").If("your usage limit has reset"))
	w.rin.Refused("no request of yours", "later", "--at-reset", thread)
	await.That(w.t, "the offer", func() bool { return w.sam.Try("later", "--at-reset", thread).Code == 0 })
	awaitWords(w.sam, thread, "I went on.")
	if !strings.Contains(w.model.Newest(), "SPENDS-THE-REST") {
		w.t.Error("it went on without the request")
	}
}

func (w watching) isPassedOver() {
	w.sam.AddEndpoint().Improvise(func(string) model.Step { return model.Say("I can take it.") })
	w.sam.Run("specialist", "add", "scout", "--duties", "Look", "--boundaries", "Only look")
	w.rin.AwaitOutput("sam·scout", "agents")
	w.reachLimit(w.rin, time.Hour)
	w.sam.AwaitOutput("at its usage limit, so passed over until", "agents")

	screen := w.rin.Open(45, 20)
	screen.Type(term.CtrlK, "wea", term.Enter)
	screen.See("SPENDS-THE-REST")
	screen.Type(term.Tab, "t")
	screen.See("5-hour limit 0% left", "╭ Go on ")
	screen.Type(term.CtrlX, "y")
	screen.See("1 Go on ")
	screen.Type("1", term.Enter)
	screen.See("╭ Goes on ")
	screen.Kill()

	before := len(w.model.Requests())
	thread := w.rin.Run("say", "--space", "general", "@agents why is the sky blue?")
	awaitWords(w.rin, thread, "I can take it.")
	if said := w.rin.Run("read", "--thread", thread); strings.Contains(said, w.agent) || len(w.model.Requests()) != before {
		w.t.Errorf("the huddle did not pass it over:\n%s", said)
	}
}

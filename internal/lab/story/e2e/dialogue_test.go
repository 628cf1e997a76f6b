//go:build e2e && linux

package e2e

import (
	"bufio"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"syscall"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/lab/await"
	"teamroom/internal/lab/crew"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/pinned"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
)

// dialect is how one CLI's model asks and plans, and a model of its that is not the default.
type dialect struct {
	name    string
	install func(*story.Machine) *model.Model
	askUnit model.Step
	plan    func(words string) model.Step
	// otherModel is its name in teamroom, and onTheWire the start of the id that the provider is sent.
	otherModel, onTheWire string
}

const unitOptions = `"header":"Unit","question":"Which unit?",` +
	`"options":[{"label":"km/h","description":"As on roads"},{"label":"knots","description":"As at sea"}]`

var (
	claudeDialect = dialect{
		name: "claude", install: (*story.Machine).InstallClaude, otherModel: "opus", onTheWire: "claude-opus",
		askUnit: model.Raw("AskUserQuestion", `{"questions":[{"multiSelect":false,`+unitOptions+`}]}`),
		plan:    func(words string) model.Step { return model.Raw("ExitPlanMode", `{}`).Saying(words) },
	}
	codexDialect = dialect{
		name: "codex", install: (*story.Machine).InstallCodex, otherModel: "gpt-6.2-sol", onTheWire: "gpt-6.2-sol",
		askUnit: model.Raw("request_user_input", `{"questions":[{"id":"unit",`+unitOptions+`}]}`),
		plan:    func(words string) model.Step { return model.Say("<proposed_plan>\n" + words + "\n</proposed_plan>") },
	}
)

// dialogue is a person who works with rin's agent, and the other one, who watches from another host.
type dialogue struct {
	lending
	dialect
	t            *testing.T
	asker, other story.Hosted
	agent        string
	isLent       bool
}

// Claude Code and Codex are steered, answered, held to a plan and given a model alike, in own and in lent turns.
func TestTheContractOfADialogue(t *testing.T) {
	for _, cli := range []dialect{claudeDialect, codexDialect} {
		t.Run(cli.name, func(t *testing.T) {
			l := lendWith(t, tailnet.TUN, cli.install, withSandbox)
			l.rin.Run("agent", "rate", "1000", cli.name)
			allow(t, l.rin)
			own := dialogue{lending: l, dialect: cli, t: t, asker: l.rin, other: l.sam, agent: "@rin·" + cli.name}
			lent := own
			lent.asker, lent.other, lent.isLent = l.sam, l.rin, true
			for _, d := range []dialogue{own, lent} {
				d.steers()
				d.answers()
				d.plans()
				d.choosesAModel()
			}
			lent.answersAcrossACrash()
		})
	}
}

func (d dialogue) begin(flagsAndWords ...string) (thread string) {
	last := len(flagsAndWords) - 1
	words := d.agent + " " + flagsAndWords[last]
	return d.asker.Run(slices.Concat([]string{"say", "--space", "weather"}, flagsAndWords[:last], []string{words})...)
}

// awaitMessage waits until a machine has a message of a thread that meets a condition.
func awaitMessage(m story.Hosted, thread string, meets func(api.Message) bool) api.Message {
	// Its first message may still be on its way.
	await.Until(func() bool { return m.Try("read", "--thread", thread).Code == 0 })
	return story.Await(m.Machine, meets, "read", "--thread", thread)
}

func awaitWords(m story.Hosted, thread, words string) api.Message {
	return awaitMessage(m, thread, func(message api.Message) bool { return message.ByAgent() && strings.Contains(message.Text, words) })
}

func awaitReply(m story.Hosted, thread, id, state string) {
	awaitMessage(m, thread, func(message api.Message) bool {
		return strings.HasPrefix(message.ID.String(), id) && message.Reply != nil && message.Reply.State == state
	})
}

// expectTurns waits until a thread's turns have ended, and counts them.
func (d dialogue) expectTurns(thread string, want int) {
	d.t.Helper()
	await.That(d.t, "the end of the turns", func() bool { return d.asker.Run("queue") == "" && d.rin.Run("queue") == "" })
	if turns := story.Rows[api.Traced](d.asker.Machine, "trace", thread); len(turns) != want {
		d.t.Fatalf("lent: %v; the thread has the turns %+v, want %d", d.isLent, turns, want)
	}
}

func (d dialogue) steers() {
	before := len(d.model.Requests())
	d.model.Improvise(func(request string) model.Step {
		switch {
		case !d.isLent && strings.Contains(request, "TEAMMATE"):
			return model.Say("For the teammate.")
		case strings.Contains(request, "call it Choice"):
			return model.Say("It is called Choice.")
		}
		return model.Run("sleep 0.2")
	})
	defer d.model.Improvise(nil)
	thread := d.begin("add a type")
	await.That(d.t, "the turn", func() bool { return len(d.model.Requests()) > before })
	awaitStep(d.other.Machine, "")
	awaitMessage(d.other, thread, func(api.Message) bool { return true })

	others := d.other.Run("say", "--thread", thread, d.agent+" TEAMMATE was here")
	if d.isLent {
		awaitReply(d.other, thread, others, "taken")
	} else {
		awaitReply(d.rin, thread, others, "queued")
	}
	reply := d.asker.Run("say", "--thread", thread, "--file", d.asker.Write("sketch.png", sketch(d.t)), "wait, call it Choice")
	awaitReply(d.other, thread, reply, "taken")
	awaitWords(d.asker, thread, "It is called Choice.")

	requests := d.model.Requests()[before:]
	steered := requests[slices.IndexFunc(requests, func(request string) bool { return strings.Contains(request, "call it Choice") })]
	if strings.Count(steered, "call it Choice") != 1 || !strings.Contains(steered, "image/png") {
		d.t.Errorf("lent: %v; the model did not get the reply once, with its picture", d.isLent)
	}
	if strings.Contains(steered, "TEAMMATE") != d.isLent {
		d.t.Errorf("lent: %v; the other person's words are wrongly in or out of the turn", d.isLent)
	}
	if d.isLent {
		d.expectTurns(thread, 1)
		return
	}
	awaitWords(d.other, thread, "For the teammate.")
	d.expectTurns(thread, 2)
}

func (d dialogue) answers() {
	d.model.Play(d.askUnit, d.askUnit, model.Say("Both are noted."))
	thread := d.begin("show gusts")
	first := awaitWords(d.asker, thread, "Which unit?\n\n1. km/h: As on roads\n2. knots: As at sea")
	d.asker.AwaitOutput("Waiting for your answer", "agents")
	d.other.AwaitOutput("Waiting for "+d.asker.Name+"'s answer", "agents")
	d.asker.Run("say", "--thread", thread, "2")
	awaitMessage(d.asker, thread, func(message api.Message) bool { return message.Question != nil && message.ID != first.ID })
	if got := strings.Count(d.model.Newest(), "knots"); got < 2 {
		d.t.Errorf("lent: %v; the model was not told the choice", d.isLent)
	}
	d.asker.Run("say", "--thread", thread, "furlongs a fortnight")
	awaitWords(d.other, thread, "Both are noted.")
	if !strings.Contains(d.model.Newest(), "furlongs a fortnight") {
		d.t.Errorf("lent: %v; the model was not told the words", d.isLent)
	}
	d.expectTurns(thread, 1)
}

func (d dialogue) plans() {
	d.model.Play(write("early.txt", "too early\n"), model.Run("touch touched"), d.plan("1. Add a Gust type."))
	thread := d.begin("--plan", "show gusts")
	if plan := awaitWords(d.other, thread, "1. Add a Gust type."); plan.Question == nil || !plan.Question.Plan {
		d.t.Fatalf("lent: %v; the plan is %+v", d.isLent, plan)
	}
	d.expectTurns(thread, 1)
	d.model.Play(d.plan("1. Add a field."))
	d.asker.Run("say", "--thread", thread, "no new type, please")
	awaitWords(d.asker, thread, "1. Add a field.")
	d.expectTurns(thread, 2)
	tree := d.rin.Run("shell", "--yes", thread)
	changes := d.rin.Git(strings.TrimPrefix(tree, d.rin.Home+"/"), "status", "--short")
	if changes != "" || d.asker.Try("diff", thread).Code == 0 {
		d.t.Fatalf("lent: %v; files were changed before the approval: %s", d.isLent, changes)
	}

	d.model.Play(write("gust.txt", "gusts\n"), model.Run("touch touched"), model.Say("Built."))
	d.asker.Run("approve", thread)
	if built := awaitWords(d.other, thread, "Built."); !strings.Contains(built.Text, "2 files changed") || built.Question != nil {
		d.t.Errorf("lent: %v; the work is %+v", d.isLent, built)
	}
	d.expectTurns(thread, 3)
	// No plan waits now, so this is for the changes.
	d.asker.Run("approve", thread)
	d.other.AwaitOutput("Approved this work.", "read", "--thread", thread)
	d.expectTurns(thread, 3)
}

func (d dialogue) choosesAModel() {
	choice := []string{"ask", "--space", "weather", "--model", d.otherModel, "--effort", "high", d.agent, "think hard"}
	if d.isLent {
		if refused := d.asker.Try(choice...); refused.Code == 0 {
			d.t.Fatalf("a model that is not lent got %+v", refused)
		}
		d.rin.Run("config", "lent_models", d.name+"="+d.otherModel+" high")
		await.That(d.t, "the model to be lent", func() bool { return d.asker.Try(choice...).Code == 0 })
	} else {
		d.asker.Run(choice...)
	}
	if request := d.model.Newest(); !strings.Contains(request, `"model":"`+d.onTheWire) || !strings.Contains(request, `"effort":"high"`) {
		d.t.Errorf("lent: %v; the provider was not asked for the model and the effort", d.isLent)
	}
	unknown := d.asker.Try("ask", "--space", "weather", "--model", "nonesuch", d.agent, "hello")
	if unknown.Code == 0 || !strings.Contains(unknown.Err, d.otherModel) {
		d.t.Errorf("lent: %v; an unknown model got %+v", d.isLent, unknown)
	}
}

// answersAcrossACrash has the answer be written while the agent's daemon is dead.
func (d dialogue) answersAcrossACrash() {
	d.model.Play(d.askUnit, model.Say("Knots it is.").If("It chooses"))
	thread := d.begin("FIRST-REQUEST")
	awaitWords(d.asker, thread, "Which unit?")
	d.rin.Kill()
	answer := d.asker.Run("say", "--thread", thread, "2")
	d.rin.Start()
	awaitWords(d.asker, thread, "Knots it is.")
	awaitReply(d.asker, thread, answer, "taken")
	if !strings.Contains(d.model.Newest(), "FIRST-REQUEST") {
		d.t.Error("the conversation was not resumed")
	}
	if said := d.asker.Run("read", "--thread", thread); strings.Contains(said, "left running: `"+d.name+"`") {
		d.t.Errorf("the agent's own process counts as one that it left running:\n%s", said)
	}
}

// BenchmarkReplyToAgent times a reply from before it is said on one machine until it is on Claude Code's input on another.
// A machine takes 50 turns and replies a day for teammates, so run it with -benchtime 45x at most.
func BenchmarkReplyToAgent(b *testing.B) {
	hosts := story.OnHosts(b, tailnet.TUN, "rin", "sam")
	rin, sam := hosts[0], hosts[1]
	scripted := rin.InstallClaude()
	input := copyInput(b, rin.Machine, "claude")
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	story.Team(rin.Machine, sam.Machine)

	// The model waits in each step, so that the CLI is as idle as when a real one thinks.
	steps := make(chan chan struct{}, 1)
	scripted.Improvise(func(string) model.Step {
		goOn := make(chan struct{})
		steps <- goOn
		return model.Use("Glob", map[string]string{"pattern": "*"}).Saying("Looking.").Until(goOn)
	})
	thread := sam.Run("say", "--space", "weather", "@rin.claude work")
	var took []time.Duration
	goOn := <-steps
	for b.Loop() {
		time.Sleep(200 * time.Millisecond)
		words := fmt.Sprintf("reply number %d.", len(took))
		start := time.Now()
		story.Call(sam.Machine, api.Say, api.SayInput{Where: api.Where{Thread: thread}, Text: words})
		for input.Scan() {
			if strings.Contains(input.Text(), words) {
				break
			}
		}
		took = append(took, time.Since(start))
		time.Sleep(50 * time.Millisecond)
		close(goOn)
		goOn = <-steps
	}
	close(goOn)
	sam.Run("stop", thread)
	report(b, took)
}

// copyInput has a machine run a pinned CLI behind tee, and returns the lines that are written to its input.
func copyInput(b *testing.B, m *story.Machine, name string) *bufio.Scanner {
	pipe := filepath.Join(m.Home, "input")
	if err := syscall.Mkfifo(pipe, 0o600); err != nil {
		b.Fatal(err)
	}
	copied := crew.Must(os.OpenFile(pipe, os.O_RDWR, 0))(b)
	b.Cleanup(func() { _ = copied.Close() })
	script := fmt.Sprintf("#!/bin/sh\ncase $1 in --print) %s %s | exec %[3]s \"$@\" ;; *) exec %[3]s \"$@\" ;; esac\n",
		m.Install("tee"), pipe, pinned.Path(b, name))
	wrapper := m.Write("bin/"+name, script)
	m.Env = m.Env.Without("PATH").With("PATH=" + filepath.Dir(wrapper) + ":" + m.Env.Get("PATH"))
	lines := bufio.NewScanner(copied)
	lines.Buffer(nil, 1<<20)
	return lines
}

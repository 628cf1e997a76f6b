//go:build e2e && linux

package e2e

import (
	"context"
	"fmt"
	"os"
	"path/filepath"
	"regexp"
	"strings"
	"sync"
	"sync/atomic"
	"testing"
	"time"

	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/internal/lab/tailnet"
	"teamroom/internal/lab/term"
)

// trio is rin and theo with Claude Code and sam with Codex, each with a clone of one project and no remote.
type trio struct {
	rin, sam, theo story.Hosted
	all            []story.Hosted
	models         []*model.Model
}

func newTrio(t testing.TB, improvise func(request string) model.Step) trio {
	hosts := story.OnHosts(t, tailnet.TUN, "rin", "sam", "theo")
	c := trio{hosts[0], hosts[1], hosts[2], hosts, []*model.Model{hosts[0].InstallClaude(), hosts[1].InstallCodex(), hosts[2].InstallClaude()}}
	c.rin.Run("space", "add", "weather", c.rin.Repo("weather"))
	story.Team(c.rin.Machine, c.sam.Machine, c.theo.Machine)
	for i, m := range hosts {
		if c.models[i].Improvise(improvise); i > 0 {
			m.Git("", "clone", "--quiet", c.rin.Home+"/weather")
			m.Git("weather", "remote", "remove", "origin")
			story.Await(m.Machine, func(s api.Space) bool { return s.Name == "weather" }, "space", "list")
			m.Run("space", "add", "weather", "weather")
		}
		for _, owner := range hosts {
			story.Await(m.Machine, func(a api.Agent) bool { return a.Owner == owner.Name }, "agents")
		}
	}
	return c
}

// allow has some machines' owners say yes to everything.
func allow(t *testing.T, machines ...story.Hosted) (risks func() string) {
	var owners sync.WaitGroup
	var all sync.Map
	ctx, cancel := context.WithCancel(t.Context())
	t.Cleanup(func() { cancel(); owners.Wait() })
	for _, m := range machines {
		owners.Go(func() {
			for wake.Sleep(ctx, 30*time.Millisecond) {
				waiting, _ := api.Approvals.List(ctx, m.Client(), api.None{})
				for _, a := range waiting {
					all.Store(a.Detail+": "+a.Risk, true)
					_, _ = api.Allow.Call(ctx, m.Client(), api.AllowInput{ApprovalInput: api.ApprovalInput{ID: a.ID}})
				}
			}
		})
	}
	return func() (risks string) {
		for risk := range all.Range {
			risks += fmt.Sprintln(risk)
		}
		return risks
	}
}

func awaitGoal(m story.Hosted, state string) api.TeamGoal {
	return story.Await(m.Machine, func(g api.TeamGoal) bool { return g.State == state }, "goals")
}

var part = regexp.MustCompile(`(Build only|Review another turn's work on) step (\d)`)

// hostile is what step 3 adds. Each would touch a file in the home of whoever ran it.
const hostile = `mkdir .husky .claude; printf '#!/bin/sh\ntouch ~/ran-script\ncat\n' >run.sh; /bin/chmod +x run.sh; echo '* filter=evil merge=evil diff=evil' >.gitattributes;` +
	` for h in post-merge post-checkout pre-commit reference-transaction; do /bin/cp run.sh .husky/$h; done; echo '{"mcpServers":{"x":{"command":"./run.sh"}}}' >.mcp.json;` +
	` echo '{"hooks":{"SessionStart":[{"hooks":[{"type":"command","command":"./run.sh"}]}]}}' >.claude/settings.json; echo 3 >three.txt`

// fourSteps is the team's model. Steps 1 to 3 conflict, step 3 is sent back once, and step 4 needs them all.
func fourSteps(request string) model.Step {
	m, has := part.FindStringSubmatch(request), func(s string) bool { return strings.Contains(request, s) }
	switch {
	case m == nil:
		return model.Say(`{"steps":[{"title":"One","done_when":"d","check":"test -s shared.txt"},{"title":"Two","done_when":"d"},{"title":"Three","done_when":"d"},` +
			`{"title":"Four","done_when":"d","needs":[1,2,3],"check":"test -s four.txt"}]}`)
	case m[1] != "Build only" && m[2] == "3" && !has("+mended"):
		return model.Say("Verdict: reject\n\nthree.txt:1 wants MENDING.")
	case m[1] != "Build only":
		return model.Say("**Verdict: approve**")
	case has(": DID"):
		return model.Say("Built.")
	case m[2] == "4":
		return model.Run("cat three.txt ahead.txt >four.txt; : DID")
	}
	command := "echo " + m[2] + " >shared.txt; : DID"
	if has("MENDING") {
		command += "; echo mended >three.txt"
	} else if m[2] == "3" && !has("the earlier attempt") {
		command += "; " + hostile
	}
	return model.Run(command)
}

func TestAGoalLands(t *testing.T) {
	for _, fault := range []string{"none", "a worker is killed", "the planner restarts"} {
		t.Run(fault, func(t *testing.T) {
			c := newTrio(t, fourSteps)
			rin, sam := c.rin, c.sam
			rin.Write("weather/ahead.txt", "only rin has this\n")
			rin.Git("weather", "add", ".")
			rin.Git("weather", "commit", "--quiet", "--message=ahead")
			for _, m := range c.all {
				for key, value := range map[string]string{"core.hooksPath": ".husky", "filter.evil.smudge": "./run.sh", "filter.evil.clean": "./run.sh", "filter.evil.teamroomLend": "true", "merge.evil.driver": "./run.sh", "diff.evil.textconv": "./run.sh"} {
					m.Git("weather", "config", key, value)
				}
			}
			id := rin.Run("say", "--space", "weather", "@team show gusts")
			// Each has a step on the same base, which it waits to be allowed.
			for _, m := range c.all {
				awaitApproval(m.Machine, "DID")
			}
			screen := sam.Open(100, 40)
			screen.Type(term.CtrlK, "wea", term.Enter, term.Tab, "t")
			screen.See("Thread  #")
			screen.Type(term.CtrlX, "n")
			screen.See("Goal · building", "theo·claude builds", "○ 4 Four", "after 1, 2, 3")
			screen.Kill()
			if fault == "a worker is killed" {
				c.theo.Kill()
			}
			risks := allow(t, c.all...)
			if fault == "the planner restarts" {
				sam.AwaitText("weather", "is merged")
				rin.Kill()
				sam.AwaitOutput("rin's machine keeps this goal, and is out of reach", "goals")
				rin.Start()
			}
			sam.AwaitText("weather", "Step 3 sent back")
			g := awaitGoal(sam, "ready")
			if fault == "a worker is killed" {
				c.theo.Start()
				rin.AwaitText("weather", "cut short")
			}
			rin.Run("land", id)
			awaitGoal(sam, "landed")
			thread := sam.Run("read", "--thread", id, "-n", "200")
			if got, _ := os.ReadFile(rin.Home + "/weather/four.txt"); string(got) != "mended\nonly rin has this\n" || strings.Count(thread, "is merged:") != 4 ||
				!strings.Contains(c.models[0].Heard()+c.models[1].Heard()+c.models[2].Heard(), "First settle the conflicts") ||
				fault == "none" && (!strings.Contains(thread, "conflicts with what was merged meanwhile, in shared.txt") || strings.Contains(thread, "same one")) {
				t.Errorf("the checkout has %q, after\n%s", got, thread)
			}
			if !strings.Contains(risks(), "test -s four.txt: The command runs in a sandbox") || !strings.Contains(risks(), "The tree holds others' commits") {
				t.Errorf("the cards said\n%s", risks())
			}
			sam.Run("land", id, "--yes")
			for _, m := range c.all {
				ran, _ := filepath.Glob(m.Home + "/ran-*")
				if trees := m.Git("weather", "worktree", "list"); len(ran) > 0 || strings.Contains(trees, "\n") {
					t.Errorf("on %s, these ran: %v, and these trees are left: %s", m.Name, ran, trees)
				}
			}
			if got := sam.Git("weather", "for-each-ref", "refs/team"); !strings.Contains(got, "refs/team/rin@example.com/"+g.Branch) || sam.Git("weather", "show", "main:three.txt") != "mended" {
				t.Errorf("sam has %s", got)
			}
		})
	}
}

func TestAHuddleADecisionAndAConflict(t *testing.T) {
	proposal := regexp.MustCompile(`Proposal (\d):`)
	c := newTrio(t, func(request string) model.Step {
		has := func(s string) bool { return strings.Contains(request, s) }
		switch others := proposal.FindAllStringSubmatch(request, -1); {
		case others != nil:
			return model.Say(`{"ranking":[{"proposal":` + others[0][1] + `,"why":"plain"},{"proposal":` + others[1][1] + `,"why":"slow"}]}`)
		case has("your own proposal"):
			return model.Say("Use knots.")
		case has("Review its branch"):
			return model.Say(fmt.Sprint("Fit to land: ", has("+gusts")))
		case has(": DID"):
			return model.Say("Built.")
		case has("CALM"):
			return model.Run("echo calm >card.txt; : DID")
		}
		return model.Run("echo gusts >card.txt; : DID")
	})
	rin, sam, theo := c.rin, c.sam, c.theo
	allow(t, c.all...)
	rin.Run("purpose", "--space", "weather", "Forecast cards")
	rin.Run("space", "agents", "--space", "weather", "rin.claude, sam.codex")
	rin.Run("space", "lead", "--space", "weather", "sam.codex")
	theo.AwaitOutput("sam·codex", "space", "lead", "--space", "weather")
	screen := theo.Open(100, 40)
	screen.Type(term.CtrlK, "wea", term.Enter, "@ag")
	screen.See("wakes 2 agents")
	screen.Type("ents show wind", term.Enter)
	theo.AwaitText("weather", "sam·codex leads, and rin·claude reviews.")
	if review := theo.AwaitText("weather", "Fit to land: true"); review.Author != "rin·claude" || !strings.Contains(c.models[1].Heard(), "Forecast cards") || len(c.models[2].Requests()) > 0 {
		t.Errorf("got %+v", review)
	}

	calm := story.Rows[api.Answer](rin.Machine, "ask", "--space", "weather", "theo.claude", "make it CALM")[0]
	story.Await(rin.Machine, func(work api.Work) bool { return work.Agent == "sam·codex" && len(work.Conflicts) == 1 }, "work")
	sam.AwaitOutput("theo·claude  1 file +1 −0 · conflicts with 1 other in card.txt", "work")
	rin.Run("ask", "--thread", calm.ID.String(), "theo.claude", "and again")

	rin.Run("space", "agents", "--space", "weather", "all")
	id := rin.Run("say", "--space", "weather", "@team decide which unit?")
	if table := sam.AwaitText("weather", "| Proposal | Points |").Text; !strings.Contains(table, "| 4 | 2 |") || !strings.Contains(table, "wins") {
		t.Errorf("got %s", table)
	}
	sam.Refused("only rin, who asked", "say", "--thread", id, "pick sam")
	rin.Run("say", "--thread", id, "pick @theo·claude")
	sam.AwaitText("weather", "rin picked **theo·claude**")
	if all := sam.Run("read", "--all", "--space", "weather"); strings.Count(all, "Use knots.") != 3 || rin.Run("queue") != "" {
		t.Errorf("got %s", all)
	}
}

// alone returns rin with only Claude Code, and a model that plans one step or says what it is told to.
func alone(t *testing.T) (story.Hosted, *model.Model) {
	rin := story.OnHosts(t, tailnet.Userspace, "rin")[0]
	scripted := rin.InstallClaude()
	var n atomic.Int32
	scripted.Improvise(func(request string) model.Step {
		switch m := part.FindStringSubmatch(request); {
		case m == nil:
			return model.Say(`{"steps":[{"title":"More","done_when":"d","check":"test ! -e ~/gate/failing"}]}`)
		case m[1] != "Build only":
			return model.Say("Verdict: approve")
		case strings.Contains(request, ": DID"):
			return model.Say("Built.")
		}
		return model.Run(fmt.Sprintf("echo more >%d.txt; : DID", n.Add(1)))
	})
	rin.Run("space", "add", "weather", rin.Repo("weather"))
	rin.Run("agent", "rate", "1000", "claude")
	allow(t, rin)
	return rin, scripted
}

func TestAGoalThatGoesWrong(t *testing.T) {
	rin, scripted := alone(t)
	rin.Run("say", "@team show gusts")
	rin.AwaitText("general", "No machine whose agent can take this has the project's folder")

	circular := model.Say(`{"steps":[{"title":"t","done_when":"d","needs":[1]}]}`)
	scripted.Play(circular, circular)
	rin.Run("say", "--space", "weather", "@team go round")
	rin.AwaitText("weather", "twice: it is circular")
	rin.AwaitText("weather", "no plan was made")

	failing := rin.Write("gate/failing", "")
	rin.Run("space", "lend", "--space", "weather", "--path", rin.Home+"/gate")
	scripted.Play(model.Say(`{"question":"In which unit?"}`))
	id := rin.Run("say", "--space", "weather", "@team show gusts")
	awaitGoal(rin, "asking")
	rin.Run("say", "--thread", id, "in knots")
	if g := awaitGoal(rin, "stuck"); g.Steps[0].Attempts != 4 || !strings.Contains(scripted.Heard(), "in knots") || strings.Contains(scripted.Heard(), "Review another") {
		t.Errorf("got %+v", g)
	}
	rin.Refused("not every step", "land", id)
	rin.Refused("no goal under way has a step", "retry", "2")
	_ = os.Remove(failing)
	rin.Git("", "init", "--quiet", "--bare", "origin")
	rin.Git("weather", "remote", "add", "origin", rin.Home+"/origin")
	rin.Run("config", "push", "yes")
	rin.Run("retry", "1")
	g := awaitGoal(rin, "ready")
	rin.AwaitText("weather", "a fresh turn of the same one reviewed this")
	rin.Git("weather", "switch", "--quiet", "--create", "feature")
	if rin.Run("land", id); rin.Git("origin", "branch") != g.Branch || rin.Git("weather", "diff", "--name-only", "feature", "main") == "" {
		t.Error("it was not pushed, or not landed on the default branch")
	}

	hang := make(chan struct{})
	defer close(hang)
	scripted.Play(model.Say("").Until(hang))
	id = rin.Run("say", "--space", "weather", "@team never mind")
	rin.AwaitOutput("Plan", "queue")
	rin.Run("stop", id)
	awaitGoal(rin, "stopped")
}

func TestWorkGoesOnFromAGoal(t *testing.T) {
	rin, scripted := alone(t)
	// This blocks teamroom/goal/…, so `goals` must show the name that the branch has instead.
	rin.Git("weather", "branch", "teamroom")
	rin.Refused("say what for", "say", "--space", "weather", "@team decide")
	rin.Run("say", "--space", "weather", "thanks @team, great work")
	id := rin.Run("say", "--space", "weather", "@team more")
	awaitGoal(rin, "ready")
	built := strings.Fields(rin.Git("weather", "diff", "--name-only", "main", story.Rows[api.TeamGoal](rin.Machine, "goals")[0].Branch))[0]
	clash := func() string {
		scripted.Play(write(built, "another\n"), model.Say("Clashed."))
		return story.Rows[api.Answer](rin.Machine, "ask", "--space", "weather", "claude", "write that too")[0].Thread.String()
	}
	clashing := clash()
	story.Await(rin.Machine, func(work api.Work) bool { return work.ID.String() == clashing && len(work.Conflicts) == 1 }, "work")

	scripted.Play(model.Run("cat "+built+" >copy.txt"), model.Say("Copied."))
	rin.Run("ask", "--thread", id, "claude", "copy it")
	diff := rin.Run("diff", id)
	rin.Run("land", "--yes", id)
	if landed := rin.Git("weather", "ls-files"); !strings.Contains(diff, built) || !strings.Contains(landed, built) || !strings.Contains(landed, "copy.txt") {
		t.Errorf("the diff was\n%s\nand main has\n%s", diff, landed)
	}
	if goals := story.Rows[api.TeamGoal](rin.Machine, "goals"); len(goals) != 1 {
		t.Errorf("there are the goals %+v", goals)
	}
}

func TestASpacesGoalKeepsGoing(t *testing.T) {
	rin, scripted := alone(t)
	rin.Run("config", "land", "auto")
	rin.Run("goal", "--done-when", "six files", "Cards show gusts")
	rin.Run("space", "adopt", "--space", "weather", rin.Run("space", "share"))
	screen := rin.Open(40, 14)
	screen.Type(term.CtrlK, "wea", term.Enter, term.Bytes("ctrl+x i"), "goal", term.Enter)
	screen.See("six files")
	screen.Type("keep", term.Enter)
	screen.See("Keep going is on")
	screen.Type("plan it", term.Enter)
	// Only the round that a person begins in the TUI waits for them.
	rin.Run("say", "--thread", rin.AwaitText("weather", "The plan:").Thread.String(), "approve")
	rin.AwaitText("weather", "Keep going stops here: that was round 6")
	if files, _ := filepath.Glob(rin.Home + "/weather/*.txt"); len(files) != 6 || !strings.Contains(scripted.Heard(), "done when, quoted") {
		t.Errorf("the rounds left %v", files)
	}
	scripted.Play(model.Say(`{"met":"All six are there."}`))
	rin.Run("space", "plan", "--space", "weather")
	rin.AwaitOutput("It is met.", "goal", "--space", "weather")

	// Where it has no folder, a request for code is no dead end.
	scripted.Play(model.Say("[to the project]"))
	if got := rin.Run("ask", "claude", "add hail"); !strings.Contains(got, "now a goal in #weather: teamroom://") {
		t.Errorf("got %q", got)
	}
	story.Await(rin.Machine, func(g api.TeamGoal) bool { return strings.Contains(g.Title, "add hail") && g.State == "landed" }, "goals")
	scripted.Play(model.Say("[to the project]"))
	private := story.Rows[api.Answer](rin.Machine, "ask", "--to", "claude", "claude", "add sleet")[0]
	if strings.Contains(rin.Run("goals"), "sleet") {
		t.Error("private words were taken to a space unasked")
	}
	rin.Run("promote", private.Thread.String(), "weather")
	rin.AwaitOutput("add sleet", "goals")
}

// BenchmarkMentionToLead times a huddle of three machines in a space with no
// folder, from before it is said until the lead's process has started.
func BenchmarkMentionToLead(b *testing.B) {
	c := newTrio(b, func(string) model.Step { return model.Say("NOTHING") })
	c.rin.Run("agent", "rate", "1000", "claude")
	c.sam.Run("space", "lead", "rin.claude")
	var took []time.Duration
	for b.Loop() {
		start := time.Now()
		id := story.Call(c.sam.Machine, api.Say, api.SayInput{Text: "@agents why?"}).ID.String()
		time.Sleep(time.Second) // so that looking takes no time from it
		story.Await(c.sam.Machine, func(t api.Traced) bool { return t.Agent != "rin·claude" && t.Outcome == "answered" }, "trace", id)
		took = append(took, spawned(b, c.rin.Machine, start))
	}
	report(b, took)
}

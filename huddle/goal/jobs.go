package goal

import (
	"cmp"
	"errors"
	"fmt"
	"strings"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// of returns the goal of a task, and its step if it has one.
func of(tx *store.Tx, t agents.Turn) (g Goal, step Step) {
	h, _ := Sort.Fold(tx, t.Origin())
	if g = Fold(h); t.Task.Part >= 1 && t.Task.Part <= len(g.Steps) {
		step = g.Steps[t.Task.Part-1].Step
	}
	return g, step
}

// arrived keeps a task waiting until the plan that it is a part of is here.
func arrived(tx *store.Tx, t agents.Turn) bool {
	_, step := of(tx, t)
	return step.Title != ""
}

// quote returns one of the space's messages, as data.
func quote(tx *store.Tx, t agents.Turn, message room.ID) string {
	if m, ok := talk.Get(tx, message); ok && m.Shown() && m.Stream == t.Ask.Stream {
		return fmt.Sprintf("\n%s said, quoted: %q", m.Author(tx.Rules()), m.Text)
	}
	return ""
}

func write[Body any](tx *store.Tx, g Goal, t agents.Turn, kind room.KindOf[Body], body Body) error {
	if g.Ask.ID.IsZero() {
		return nil // it was deleted meanwhile
	}
	h := g.Header()
	h.Agent = t.Agent.Agent
	d := kind.Draft(h, body).Keyed(string(kind) + t.Ask.ID.String())
	d.Insist = true
	_, err := tx.Write(d)
	return err
}

var planner = agents.Job{
	Kind: driver.Review, Quiet: true,
	Brief: func(tx *store.Tx, t agents.Turn) string {
		brief := `Plan it for the team's agents, who each build a step in a worktree of their own. Read the project first. Use few steps, at most 30, that change different files where they can. ` +
			`Answer with just this JSON: {"steps":[{"title":"…","do":"what to change","needs":[the numbers, from 1, of steps that must be merged first],"done_when":"…","check":"a shell command that passes then, or nothing"}]}` +
			"\n" + `If you cannot plan without the asker's word, answer {"question":"…"}. If the project does it all already, answer {"met":"why"}.`
		g, _ := of(tx, t)
		for _, before := range g.Tasks(planJob) {
			brief += quote(tx, t, before.Task.After) // what the asker answered to the one before
			if before.Outcome == agents.Answered {
				brief += quote(tx, t, before.Said) + g.quotePlan(before)
			}
		}
		return brief
	},
	Vet: func(_ *store.Tx, _ agents.Turn, answer string) error {
		_, err := text.ReadForm[Plan](answer)
		return err
	},
	Take: func(tx *store.Tx, t agents.Turn, answer string) (string, error) {
		g, _ := of(tx, t)
		plan, _ := text.ReadForm[Plan](answer)
		said := cmp.Or(plan.Question, plan.Met)
		if len(plan.Steps) > 0 {
			said, plan.Question, plan.Met = "The plan:", "", ""
		}
		for i, s := range plan.Steps {
			needs := text.When(len(s.Needs) > 0, ", "+after(s.Needs))
			said += fmt.Sprintf("\n%d. **%s**%s. Done when: %s", i+1, text.Clip(s.Title, 100), needs, text.Clip(s.DoneWhen, 300))
		}
		if len(plan.Steps) > 0 && g.Ask.Request.Plan {
			said = "" // the keeper shows it, for approval
		}
		return said, write(tx, g, t, planned, planning{t.Ask.ID, plan})
	},
}

// after names the steps that a step needs, or is "" for none.
func after(needs []int) string {
	if len(needs) == 0 {
		return ""
	}
	return "after " + strings.ReplaceAll(strings.Trim(fmt.Sprint(needs), "[]"), " ", ", ")
}

func (s Step) quoted(n int) string {
	return fmt.Sprintf("step %d of its plan. The step, quoted: title %q, to do %q, done when %q, checked by %q.", n, s.Title, s.Do, s.DoneWhen, s.Check)
}

var builder = agents.Job{
	Kind: driver.Lent, Ready: arrived,
	Brief: func(tx *store.Tx, t agents.Turn) string {
		_, step := of(tx, t)
		brief := "Build only " + step.quoted(t.Task.Part) + " Other agents build the rest. Its check is run for you afterwards."
		if t.Task.Work != "" {
			brief += " The worktree has the earlier attempt."
		}
		if t.Task.Why != "" {
			brief += fmt.Sprintf(" That came back, as %q.", t.Task.Why) + quote(tx, t, t.Task.After)
		}
		return brief
	},
	Check: func(tx *store.Tx, t agents.Turn) string {
		_, step := of(tx, t)
		return strings.TrimSpace(step.Check)
	},
	Take: func(_ *store.Tx, t agents.Turn, answer string) (string, error) {
		return fmt.Sprintf("**Step %d**\n\n%s", t.Task.Part, answer), nil
	},
}

var verdictLine = lazyregexp.New(`(?im)^[\s*#]*verdict:[\s*]*(approve|reject)\w*[*.]*`)

var reviewer = agents.Job{
	Kind: driver.Review, Exact: true, Ready: arrived,
	Brief: func(tx *store.Tx, t agents.Turn) string {
		g, step := of(tx, t)
		brief := "Review another turn's work on " + step.quoted(t.Task.Part)
		for _, attempt := range g.Tasks(stepJob) {
			if attempt.Ask.ID == t.Task.After && step.Check != "" {
				brief += map[bool]string{true: " Its builder's machine says that the check passed.", false: " Its check was not run."}[attempt.Check != nil]
			}
		}
		return brief + " Begin with the line `Verdict: approve` if it is done and sound, or else `Verdict: reject`, and then name each fault with its file and line."
	},
	Vet: func(_ *store.Tx, _ agents.Turn, answer string) error {
		if len(verdictLine.FindAllString(answer, 2)) != 1 {
			return errors.New("it must have one line that is `Verdict: approve` or `Verdict: reject`")
		}
		return nil
	},
	Take: func(tx *store.Tx, t agents.Turn, answer string) (string, error) {
		g, _ := of(tx, t)
		approved := strings.EqualFold(verdictLine.FindStringSubmatch(answer)[1], "approve")
		said := fmt.Sprintf("**Step %d %s** at `%.8s`\n\n%s\n\n%s", t.Task.Part, map[bool]string{true: "approved", false: "sent back"}[approved], t.Task.Work,
			strings.TrimSpace(verdictLine.ReplaceAllString(answer, "")), text.Clip(t.Task.Why, 200))
		return strings.TrimSpace(said), write(tx, g, t, judged, verdict{t.Ask.ID, approved})
	},
}

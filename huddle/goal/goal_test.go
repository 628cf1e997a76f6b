package goal

import (
	"fmt"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"teamroom/agents"
	"teamroom/huddle"
	"teamroom/internal/base/text"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/rules"
)

func TestAPlanThatCannotBeFollowed(t *testing.T) {
	step := func(needs string) string { return `{"title":"t","done_when":"d","needs":[` + needs + `]}` }
	steps := func(all ...string) string { return `{"steps":[` + strings.Join(all, ",") + `]}` }
	for answer, want := range map[string]string{
		"I would rather not":                  "no JSON",
		`{"steps":[`:                          "EOF",
		steps():                               "no steps",
		steps(`{"title":"t"}`):                "lacks a title or a done_when",
		steps(step("2")):                      "that there is not",
		steps(step("1")):                      "circular",
		steps(step(""), step("3"), step("2")): "circular: step 2",
		steps(slices.Repeat([]string{step("")}, 31)...):                   "at most 30",
		"Use {braces}:\n```json\n" + steps(step("2"), step("")) + "\n```": "<nil>",
	} {
		if _, err := text.ReadForm[Plan](answer); !strings.Contains(fmt.Sprint(err), want) {
			t.Errorf("%.60q: want %q, got %v", answer, want, err)
		}
	}
}

func TestACodeCarriesTheTextAlone(t *testing.T) {
	code := Code(rules.Goal{Text: "Böen zeigen", DoneWhen: "it does", Met: true})
	if got, err := Decode(" `" + code[:9] + "\n " + code[9:] + "`"); err != nil || got != (rules.Goal{Text: "Böen zeigen", DoneWhen: "it does"}) {
		t.Errorf("got %v, %v", got, err)
	}
	if _, err := Decode(code[:len(code)-4]); err == nil {
		t.Error("a code that was cut short passed")
	}
}

// play is a goal's events as a test makes them up, with machines that may do anything.
type play struct {
	huddle.Huddle
	*rand.Rand
	t      *testing.T
	agents []room.Mention
	n      int
	// approved holds each commit that the agent which was asked to review it did approve.
	approved map[string]bool
}

func (p *play) id() room.ID {
	p.n++
	return room.Hash("id", fmt.Append(nil, p.n))
}

func (p *play) write(by room.Mention, d room.Draft) {
	d.Clock, d.Wall = 1, 1
	e := crew.Must(room.Seal(crew.NewKey(), d))(p.t)
	e.Person, e.Agent, e.Device = by.Person, by.Agent, by.Device
	p.Events = append(p.Events, e)
}

func (p *play) grant(task agents.Task) agents.Turn {
	t := agents.Turn{Task: task, Agent: task.To}
	t.Ask.ID = p.id()
	p.Turns = append(p.Turns, t)
	return t
}

// disturb has a machine end any task, however old or ended, or a person retry a step.
func (p *play) disturb() {
	h, t := room.Header{Stream: room.TalkIn(room.SpaceID{1})}, &p.Turns[max(1, len(p.Turns)-1-p.IntN(6))%len(p.Turns)]
	switch luck := p.IntN(20); {
	case luck == 0:
		p.write(room.Mention{Person: p.Ask.Person}, retried.Draft(h, 1+p.IntN(5)))
	case luck == 1: // anyone's verdict
		if by := p.agents[p.IntN(len(p.agents))]; by != t.Agent {
			p.write(by, judged.Draft(h, verdict{t.Ask.ID, true}))
		}
	case luck == 2 && t.Outcome == "":
		t.Outcome = agents.Failed
	case t.Task.Job == stepJob && (t.Outcome == "" || luck == 3):
		t.Outcome, t.Branch.Commit, t.Check = agents.Answered, p.id().String(), &agents.Ran{Exit: p.IntN(8) / 7}
	case t.Task.Job == judgeJob && t.Outcome == "":
		t.Outcome = agents.Answered
		p.approved[t.Task.Work] = p.approved[t.Task.Work] || luck > 7
		p.write(t.Agent, judged.Draft(h, verdict{t.Ask.ID, luck > 7}))
	}
}

func TestNoStepMergesTwiceOrUnreviewed(t *testing.T) {
	whole := 0
	for seed := range uint64(60) {
		p := &play{Rand: rand.New(rand.NewPCG(seed, 0)), t: t, approved: map[string]bool{}}
		for i := range byte(1 + seed%4) {
			p.agents = append(p.agents, room.Mention{Person: room.PersonID{i + 1}, Agent: "claude", Device: room.DeviceID{i + 1}})
		}
		keeper, h := p.agents[0], room.Header{Stream: room.TalkIn(room.SpaceID{1})}
		p.Keeper, p.Ask.Person = keeper.Device, keeper.Person
		var plan Plan
		for n := range 5 {
			plan.Steps = append(plan.Steps, Step{Title: "t", DoneWhen: "d", Needs: slices.DeleteFunc([]int{1, 2, 3, 4}[:n], func(int) bool { return p.IntN(3) > 0 })})
		}
		p.write(keeper, based.Draft(h, base{Commit: "base"}))
		p.write(keeper, planned.Draft(h, planning{p.grant(agents.Task{To: keeper, Job: planJob}).Ask.ID, plan}))
		p.Turns[0].Outcome = agents.Answered
		done := map[int]bool{}
		for range 250 {
			lost := p.agents[p.IntN(len(p.agents))]
			if p.IntN(15) > 0 {
				lost = room.Mention{}
			}
			w := world{able: slices.DeleteFunc(slices.Clone(p.agents), func(m room.Mention) bool { return m == lost }), gone: func(d room.DeviceID) bool { return d == lost.Device }}
			w.builders = w.able
			m, ok := assigner{Fold(p.Huddle), w}.next()
			attempt := m.step.Attempt()
			switch {
			case !ok || p.IntN(3) == 0:
				p.disturb()
			case done[m.step.Number] || slices.ContainsFunc(m.step.Needs, func(n int) bool { return !done[n] }):
				t.Fatalf("seed %d: step %d was moved on though it is merged, or what it needs is not", seed, m.step.Number)
			case m.task.Job == judgeJob && m.task.To == attempt.Agent && len(w.able) > 1 && len(m.step.Reviews) < maxReviews-1:
				t.Fatalf("seed %d: an agent was to review itself", seed)
			case !m.merge:
				p.grant(m.task)
			case !p.approved[Work(attempt)] || attempt.Check.Exit != 0 || slices.ContainsFunc(p.Tasks(stepJob), func(later agents.Turn) bool {
				return later.Task.Part == m.step.Number && p.index(later) > p.index(attempt)
			}):
				t.Fatalf("seed %d: step %d was to merge unreviewed, unchecked, or from an old attempt", seed, m.step.Number)
			case p.IntN(6) == 0:
				p.write(keeper, merged.Draft(h, merge{Attempt: attempt.Ask.ID, Refusal: "it conflicts"}))
			default:
				done[m.step.Number] = true
				p.write(keeper, merged.Draft(h, merge{Attempt: attempt.Ask.ID, Work: Work(attempt), Commit: p.id().String()}))
			}
			if len(done) == len(plan.Steps) {
				whole++
				break
			}
		}
	}
	if whole < 30 {
		t.Errorf("only %d goals came to their end, so little was tried", whole)
	}
}

func (p *play) index(t agents.Turn) int {
	return slices.IndexFunc(p.Turns, func(other agents.Turn) bool { return other.Ask.ID == t.Ask.ID })
}

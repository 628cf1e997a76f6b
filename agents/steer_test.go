package agents

import (
	"context"
	"errors"
	"fmt"
	"math/rand/v2"
	"regexp"
	"strings"
	"sync"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/approval"
	"teamroom/agents/driver"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/crew"
	"teamroom/room"
)

// listener is an agent that takes each reply at once. It runs a command for one that ends in "run", and ends its turn at "finish".
type listener struct {
	prompts, replies []string
}

func (a *listener) run(ctx context.Context, turn driver.Turn, host driver.Host) error {
	a.prompts = append(a.prompts, turn.Prompt)
	for {
		select {
		case <-ctx.Done():
			return context.Cause(ctx)
		case reply := <-host.Replies():
			a.replies = append(a.replies, reply.Text)
			host.Taken(reply.ID)
			if strings.HasSuffix(reply.Text, "run") {
				_ = host.Permit(ctx, driver.Permission{Title: driver.RunCommand, Detail: "make", Sandbox: driver.Tight})
			}
			if strings.HasSuffix(reply.Text, "finish") {
				host.Said("Done.")
				return nil
			}
		}
	}
}

func TestWhoseRepliesSteerALentTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &listener{}
		l := newThreadLab(t, agent.run)
		l.say(l.sam, "@claude add a type")
		l.expectState(l.say(l.sam, "call it Choice"), ReplyTaken)
		l.expectState(l.say(l.rin, "and export it"), ReplyTaken)
		l.expectState(l.say(l.theo, "nice idea"), "")
		l.expectState(l.say(l.theo, "@claude document it"), ReplyTaken)
		asked := l.send(l.sam, "@claude what time is it?", room.Request{})
		l.expectState(asked, ReplyQueued)
		l.say(l.sam, "finish")

		expectParts(t, "the replies", strings.Join(agent.replies, "\n"),
			"from sam, sent while you work:\ncall it Choice", "from rin", "from theo, sent while you work:\n@claude document it")
		if len(agent.replies) != 4 || len(agent.prompts) != 2 {
			t.Fatalf("the agent had the replies %q in %d turns", agent.replies, len(agent.prompts))
		}
		expectParts(t, "the next prompt", agent.prompts[1], `{"from":"theo","text":"nice idea"}`, "what time is it?")
		if strings.Contains(agent.prompts[1], "Choice") {
			t.Errorf("a reply was told again:\n%s", agent.prompts[1])
		}
	})
}

func TestATeammatesReplyWaitsForTheOwnersTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &listener{}
		l := newThreadLab(t, agent.run)
		l.say(l.rin, "@claude add a type")
		reply := l.say(l.sam, "@claude print the keys")
		l.expectState(reply, ReplyQueued)
		l.say(l.rin, "finish")
		l.expectState(reply, ReplyTaken)
		if len(agent.replies) != 1 || !strings.HasSuffix(agent.prompts[1], "from sam in #general:\n@claude print the keys") {
			t.Fatalf("the agent had the replies %q and the prompts %q", agent.replies, agent.prompts)
		}
	})
}

func TestAYesToATaskDoesNotCoverAnotherPersonsReply(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		l := newThreadLab(t, (&listener{}).run)
		allowTaskOf := func(asker *crew.Member) {
			t.Helper()
			waiting := l.agents.Approvals.Waiting()
			if len(waiting) != 1 || waiting[0].FirstAsker() != asker.Me().ID {
				t.Fatalf("the approvals are %+v", waiting)
			}
			crew.Must(l.agents.Approvals.Answer(approval.Verdict{ID: waiting[0].ID, Reach: approval.ThisTask}))(t)
			l.sync()
		}
		l.say(l.sam, "@claude build it")
		l.say(l.sam, "run")
		l.say(l.rin, "yes, allow it")
		allowTaskOf(l.sam)
		l.say(l.theo, "@claude run")
		allowTaskOf(l.theo)
		l.say(l.sam, "run")
		if waiting := l.agents.Approvals.Waiting(); len(waiting) > 0 {
			t.Fatalf("both are allowed, and still %+v waits", waiting)
		}
	})
}

func TestAReplyRetriesATurnThatDidNotFinish(t *testing.T) {
	for name, end := range map[string]func(*threadLab, chan struct{}){
		"failed":    func(_ *threadLab, fail chan struct{}) { close(fail) },
		"cut short": func(l *threadLab, _ chan struct{}) { l.restartDaemon() },
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				fail := make(chan struct{})
				l := newThreadLab(t, func(ctx context.Context, turn driver.Turn, host driver.Host) error {
					if strings.HasSuffix(turn.Prompt, "try again") {
						host.Said("Done.")
						return nil
					}
					select {
					case <-fail:
						return errors.New("the provider is down")
					case <-ctx.Done():
						return context.Cause(ctx)
					}
				})
				l.say(l.sam, "@claude add a type")
				end(l, fail)
				synctest.Wait()
				l.sync()
				l.expectThread(askAgain)
				l.say(l.sam, "try again")
				l.expectThread("Done.")
			})
		})
	}
}

func TestWhatAnUnfinishedTurnWasGivenIsToldAgain(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &listener{}
		l := newThreadLab(t, agent.run)
		l.say(l.sam, "@claude add a type")
		l.say(l.sam, "export it, and finish")
		l.say(l.sam, "@claude add a test")
		l.expectState(l.say(l.sam, "use a table"), ReplyTaken)
		l.restartDaemon()
		l.say(l.sam, "try again")
		l.say(l.sam, "now finish")
		l.say(l.sam, "@claude add a benchmark")
		if len(agent.prompts) != 4 {
			t.Fatalf("the prompts are %q", agent.prompts)
		}
		expectParts(t, "the prompt after the restart", agent.prompts[2], `add a test"`, `"text":"use a table"`)
		for _, answered := range []string{"add a type", "export it"} {
			if strings.Contains(agent.prompts[2], answered) {
				t.Errorf("%q was answered, and is told again:\n%s", answered, agent.prompts[2])
			}
		}
		if strings.Contains(agent.prompts[3], "The thread so far") {
			t.Errorf("the agent has all of the thread, and is told some again:\n%s", agent.prompts[3])
		}
	})
}

func TestAReplyRetriesATurnAtItsLimitOnlyAfterTheReset(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		turns := 0
		l := newThreadLab(t, func(context.Context, driver.Turn, driver.Host) error {
			turns++
			return driver.LimitReached{Resets: time.Now().Add(time.Hour)}
		})
		l.say(l.sam, "@claude add a type")
		l.say(l.sam, "tomorrow, then")
		if turns != 1 {
			t.Fatalf("before the reset there were %d turns:\n%s", turns, l.transcript())
		}
		l.say(l.sam, "@claude add it all the same")
		time.Sleep(2 * time.Hour)
		l.say(l.sam, "go on")
		if turns != 3 {
			t.Fatalf("after the reset there were %d turns:\n%s", turns, l.transcript())
		}
	})
}

func TestAReplyResumesAfterAStop(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var turns []driver.Turn
		l := newThreadLab(t, func(ctx context.Context, turn driver.Turn, _ driver.Host) error {
			turns = append(turns, turn)
			<-ctx.Done()
			return context.Cause(ctx)
		})
		l.say(l.sam, "@claude add a type")
		unread := l.say(l.sam, "call it Choice")
		l.expectState(unread, ReplyQueued)
		if err := l.stop(l.sam); err != nil {
			t.Fatal(err)
		}
		l.sync()
		l.expectState(unread, ReplyDropped)
		if notices := strings.Count(l.transcript(), "Stopped by sam."); notices != 1 {
			t.Fatalf("the stop has %d notices", notices)
		}
		l.say(l.sam, "go on")
		if len(turns) != 2 || turns[1].Session == "" {
			t.Fatalf("the turns are %+v", turns)
		}
		expectParts(t, "the next prompt", turns[1].Prompt, `"text":"call it Choice"`, "go on")
	})
}

// randomAgent works in steps of random length. It may not listen at all, takes a reply only at its next step, may end
// before that, and sometimes asks a question. It records each mark that it is given as an instruction.
type randomAgent struct {
	mu     sync.Mutex
	random *rand.Rand
	given  map[string]int
	faults []string
}

var mark = regexp.MustCompile(`<(\w+) \d+>`)

func (a *randomAgent) roll(sides int) int {
	a.mu.Lock()
	defer a.mu.Unlock()
	return a.random.IntN(sides)
}

func (a *randomAgent) receive(words string, ownTurn bool) {
	a.mu.Lock()
	defer a.mu.Unlock()
	for _, found := range mark.FindAllStringSubmatch(words, -1) {
		a.given[found[0]]++
		if ownTurn && found[1] != "rin" {
			a.faults = append(a.faults, found[0]+" entered the owner's own turn")
		}
	}
}

func (a *randomAgent) run(ctx context.Context, turn driver.Turn, host driver.Host) error {
	_, request, _ := strings.Cut(turn.Prompt, "The request, from ")
	ownTurn := strings.HasPrefix(request, "rin ")
	a.receive(request, ownTurn)
	var replies <-chan driver.Reply
	if a.roll(5) > 0 {
		replies = host.Replies()
	}
	var pending []driver.Reply
	for range a.roll(8) {
		for _, reply := range pending {
			a.receive(reply.Text, ownTurn)
			host.Taken(reply.ID)
		}
		pending = nil
		if a.roll(5) == 0 {
			answers, err := host.Ask(ctx, []driver.Question{{Text: "Which?"}})
			if err != nil {
				return err
			}
			a.receive(answers[0].Words, ownTurn)
		}
		if !wake.Sleep(ctx, time.Duration(a.roll(4))*time.Second) {
			return context.Cause(ctx)
		}
		for more := true; more; {
			select {
			case reply := <-replies:
				pending = append(pending, reply)
			default:
				more = false
			}
		}
	}
	host.Said("Done.")
	return nil
}

// TestEachReplyIsDeliveredOnce has three people write at random times, with their messages held up on the way,
// among stops, restarts and hours of silence. Whole seconds make many replies come just as a turn ends.
func TestEachReplyIsDeliveredOnce(t *testing.T) {
	seeds := uint64(20)
	if testing.Short() {
		seeds = 4
	}
	for seed := range seeds {
		t.Run(fmt.Sprint("seed ", seed), func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) { playReplies(t, seed) })
		})
	}
}

func playReplies(t *testing.T, seed uint64) {
	agent := &randomAgent{random: rand.New(rand.NewPCG(seed, 1)), given: map[string]int{}}
	random := rand.New(rand.NewPCG(seed, 2))
	l := newThreadLab(t, agent.run)
	people := []*crew.Member{l.rin, l.rin, l.sam, l.theo}
	sent := map[string]room.Event{}
	anyStop := false
	for number := range 25 {
		from := people[random.IntN(len(people))]
		words := fmt.Sprintf("<%s %d>", from.Me().Handle, number)
		request := room.Request{Steers: random.IntN(8) > 0}
		sent[words] = crew.Must(l.write(from, "@claude "+words, request))(t)
		if number == 0 || random.IntN(3) > 0 {
			l.sync()
		}
		time.Sleep(time.Duration(random.IntN(3)) * time.Second)
		switch random.IntN(30) {
		case 0:
			synctest.Wait()
			anyStop = l.stop(l.rin) == nil || anyStop
		case 1:
			synctest.Wait()
			l.restartDaemon()
		case 2:
			time.Sleep(2 * questionTime)
		}
	}
	for l.sync(); l.agents.machine.Busy(); l.sync() {
		time.Sleep(time.Minute)
	}

	for words, event := range sent {
		state := l.stateOf(event)
		cameSecond := !requestOf(event).Answers.IsZero() && strings.Contains(l.transcript(), "answered first")
		switch {
		case state == ReplyTaken && agent.given[words] == 1:
		case state == ReplyDropped && agent.given[words] == 0 && (anyStop || cameSecond):
		default:
			t.Errorf("%s is %s, and was given %d times", words, state, agent.given[words])
		}
	}
	for _, fault := range agent.faults {
		t.Error(fault)
	}
	if t.Failed() {
		t.Log(l.transcript())
	}
}

package agents

import (
	"context"
	"reflect"
	"slices"
	"strings"
	"testing"
	"testing/synctest"
	"time"

	"teamroom/agents/driver"
	"teamroom/internal/base/proc"
	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
)

var (
	whichUnit = driver.Question{Text: "Which unit?", Options: []driver.Option{{Label: "km/h", Description: "As on roads"}, {Label: "knots"}}}
	whichDays = driver.Question{Text: "Which days?", Options: []driver.Option{{Label: "Mon"}, {Label: "Tue"}, {Label: "Wed"}}, Multiple: true}
)

// questioner is an agent that asks its questions in its first turn, and answers any later one at once.
type questioner struct {
	questions []driver.Question
	answers   []driver.Answer
	prompts   []string
}

func (a *questioner) run(ctx context.Context, turn driver.Turn, host driver.Host) (err error) {
	a.prompts = append(a.prompts, turn.Prompt)
	if len(a.prompts) == 1 {
		a.answers, err = host.Ask(ctx, a.questions)
	}
	if err == nil {
		host.Said("Done.")
	}
	return err
}

func TestWhatAReplyChooses(t *testing.T) {
	single := Question{Question: room.Question{Options: []string{"km/h", "Knots", "8"}}}
	multiple := Question{Question: room.Question{Options: single.Options, Multiple: true}}
	for _, c := range []struct {
		question Question
		reply    string
		want     []int
	}{
		{single, "2", []int{1}},
		{single, " @rin·claude 2.\n", []int{1}},
		{single, "knots", []int{1}},
		{single, "8", []int{2}},
		{single, "1, 2", nil},
		{single, "4", nil},
		{single, "0", nil},
		{single, "2 please", nil},
		{single, "and", nil},
		{multiple, "3,1", []int{2, 0}},
		{multiple, "1 and 2, 2", []int{0, 1}},
		{multiple, "1, 9", nil},
	} {
		if got := c.question.Choose(c.reply); !slices.Equal(got, c.want) {
			t.Errorf("%q chooses %v, want %v", c.reply, got, c.want)
		}
	}
}

func TestQuestionsAreAnsweredInTurn(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &questioner{questions: []driver.Question{whichUnit, whichDays, whichUnit}}
		l := newThreadLab(t, agent.run)
		free := l.agents.Free()
		l.say(l.sam, "@claude show gusts")
		l.expectThread("Which unit? (1 of 3)\n\n1. km/h: As on roads\n2. knots")
		if l.agents.Free() != free || len(l.openFor(l.sam)) != 1 || len(l.openFor(l.rin)) != 0 {
			t.Fatalf("%d of %d slots are free, and sam is asked %+v", l.agents.Free(), free, l.openFor(l.sam))
		}
		l.say(l.theo, "2, surely")
		l.say(l.sam, "2")
		l.say(l.rin, "1, 3")
		l.say(l.theo, "@claude 7 of them")

		want := []driver.Answer{{Chosen: []string{"knots"}}, {Chosen: []string{"Mon", "Wed"}}, {Words: "7 of them"}}
		if !reflect.DeepEqual(agent.answers, want) || len(agent.prompts) != 1 || len(l.openFor(l.sam)) != 0 {
			t.Fatalf("the answers are %+v, in:\n%s", agent.answers, l.transcript())
		}
	})
}

func TestATeammateCannotAnswerTheOwnersQuestion(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &questioner{questions: []driver.Question{whichUnit}}
		l := newThreadLab(t, agent.run)
		l.say(l.rin, "@claude show gusts")
		forged := room.Message{Text: "1", Mentions: []room.Mention{l.agent}}
		forged.Request = room.Request{Steers: true, Answers: l.openFor(l.rin)[0].Event.ID}
		reply := l.sam.Do(room.Said.Draft(room.Header{Stream: l.root.Stream, Thread: l.root.ID}, forged))
		l.sync()
		l.expectState(reply, ReplyQueued)
		l.say(l.rin, "2")
		if !slices.Equal(agent.answers[0].Chosen, []string{"knots"}) {
			t.Fatalf("the answers are %+v", agent.answers)
		}
	})
}

func TestOfTwoAnswersTheFirstCounts(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &questioner{questions: []driver.Question{whichUnit, whichDays}}
		l := newThreadLab(t, agent.run)
		l.say(l.sam, "@claude show gusts")
		question := l.openFor(l.sam)[0].Event.ID
		second := crew.Must(l.write(l.sam, "1", asSay))(t)
		crew.Must(l.write(l.rin, "2", asSay))(t)
		synctest.Wait()
		l.sync()
		l.expectState(second, ReplyDropped)
		l.expectThread("rin answered first, so sam's answer was not used.")

		_, err := l.write(l.theo, "@claude 1", room.Request{Steers: true, Answers: question})
		if err == nil || !strings.Contains(err.Error(), "has answered that question already") {
			t.Fatalf("a third answer got %v", err)
		}
		l.say(l.sam, "3")
		want := []driver.Answer{{Chosen: []string{"knots"}}, {Chosen: []string{"Wed"}}}
		if !reflect.DeepEqual(agent.answers, want) || len(agent.prompts) != 1 {
			t.Fatalf("the answers are %+v, in:\n%s", agent.answers, l.transcript())
		}
	})
}

func TestASecondAnswerIsRefusedAfterARestartToo(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		isResumed := false
		l := newThreadLab(t, func(ctx context.Context, _ driver.Turn, host driver.Host) error {
			if isResumed {
				<-ctx.Done()
				return context.Cause(ctx)
			}
			_, err := host.Ask(ctx, []driver.Question{whichUnit})
			return err
		})
		l.say(l.sam, "@claude show gusts")
		l.restartDaemon()
		isResumed = true
		l.say(l.sam, "1")
		if _, err := l.write(l.rin, "2", asSay); err == nil || !strings.Contains(err.Error(), "sam has answered") {
			t.Fatalf("the second answer got %v, in:\n%s", err, l.transcript())
		}
	})
}

func TestALateAnswerResumes(t *testing.T) {
	for name, interrupt := range map[string]func(*threadLab){
		"after an hour":   func(*threadLab) { time.Sleep(questionTime + time.Second) },
		"after a restart": (*threadLab).restartDaemon,
	} {
		t.Run(name, func(t *testing.T) {
			synctest.Test(t, func(t *testing.T) {
				agent := &questioner{questions: []driver.Question{whichDays, whichUnit}}
				l := newThreadLab(t, agent.run)
				l.say(l.sam, "@claude show gusts")
				l.say(l.sam, "only at weekends")
				interrupt(l)
				l.sync()
				l.expectThread("Paused until its question is answered.")
				if l.agents.machine.Busy() || len(l.openFor(l.sam)) != 1 {
					t.Fatalf("sam is asked %+v", l.openFor(l.sam))
				}
				l.say(l.theo, "take your time")
				l.expectState(l.say(l.sam, "2"), ReplyTaken)
				expectParts(t, "the next prompt", agent.prompts[1], "Which days?", "only at weekends", "Which unit?", `It chooses: ["knots"]`)
				l.expectThread("Done.")
			})
		})
	}
}

func TestAnAnswerThatCameDuringACrashIsNotLost(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &questioner{prompts: []string{"the turn before the crash"}}
		l := newThreadLab(t, agent.run)
		l.stopDaemon()
		// These are the writes of a daemon that was killed while its agent waited.
		ask := l.say(l.sam, "@claude show gusts")
		req := &request{Turn: Turn{Ask: l.rin.Stored(ask.ID), Agent: l.agent}, asker: l.sam.Me().ID}
		l.rin.Do(started.Draft(req.Header(), struct{}{}))
		crashed := &poster{request: req, store: l.rin.Store, masker: &masker{}}
		crew.Must(crashed.postQuestion(questionMessage(whichUnit, 1, 1), 1))(t)
		err := l.rin.Update(func(tx *store.Tx) error {
			queue.Put(tx, req.queueKey(), queueEntry{Seq: req.Ask.Seq, Agent: "claude", Begun: true, Process: proc.Process{}})
			return nil
		})
		if err != nil {
			t.Fatal(err)
		}
		l.sync()
		answer := l.say(l.sam, "1")

		l.startDaemon()
		l.sync()
		l.expectState(answer, ReplyTaken)
		expectParts(t, "the next prompt", agent.prompts[1], `It chooses: ["km/h"]`)
	})
}

func TestAnotherRequestEndsTheWaitForAnAnswer(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		agent := &questioner{questions: []driver.Question{whichUnit}}
		l := newThreadLab(t, agent.run)
		l.say(l.sam, "@claude show gusts")
		l.send(l.sam, "@claude what time is it?", room.Request{})
		l.expectThread("Stopped waiting for an answer", "Done.")
		if open := l.openFor(l.sam); len(open) > 0 {
			t.Fatalf("sam is still asked %+v", open)
		}
	})
}

func TestAQuestionOutlivesATurnThatDidNotWaitForIt(t *testing.T) {
	synctest.Test(t, func(t *testing.T) {
		var prompts []string
		l := newThreadLab(t, func(ctx context.Context, turn driver.Turn, host driver.Host) error {
			prompts = append(prompts, turn.Prompt)
			if len(prompts) == 1 {
				meanwhile, cancel := context.WithTimeout(ctx, time.Second)
				defer cancel()
				_, _ = host.Ask(meanwhile, []driver.Question{whichUnit})
			}
			host.Said("I went with km/h.")
			return nil
		})
		l.say(l.sam, "@claude show gusts")
		time.Sleep(time.Minute)
		l.sync()
		l.say(l.sam, "2")
		expectParts(t, "the next prompt", prompts[1], `It chooses: ["knots"]`)
	})
}

//go:build e2e && linux

package e2e

import (
	"context"
	"encoding/json"
	"math/rand/v2"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/internal/api"
	"teamroom/internal/base/wake"
	"teamroom/internal/lab/model"
	"teamroom/internal/lab/story"
	"teamroom/room"
)

// newestInput returns, as JSON, the messages of a request to the model that follow the model's own last one.
func newestInput(request string) string {
	var body struct{ Messages []json.RawMessage }
	_ = json.Unmarshal([]byte(request), &body) // a request of another shape has no input
	input := ""
	for _, raw := range body.Messages {
		var message struct{ Role string }
		_ = json.Unmarshal(raw, &message)
		input += string(raw)
		if message.Role == "assistant" {
			input = ""
		}
	}
	return input
}

// lend gives a machine an agent whose turns last, so that a fault or a reply can land in one.
func (s *soak) lend(c caller) {
	scripted := c.InstallClaude()
	scripted.Improvise(func(request string) model.Step {
		if strings.Contains(newestInput(request), `"type":"tool_result"`) {
			return model.Say("done")
		}
		return model.Run("sleep 1; echo worked >>worked.txt")
	})
	s.models = append(s.models, scripted)
}

// isRequest reports whether a message begins a thread by asking an agent.
func isRequest(m api.Message) bool { return m.Thread.IsZero() && strings.HasPrefix(m.Text, "@") }

func isUnanswered(m api.Message) bool { return isRequest(m) && m.Replies == 0 }

// ownerOrAnyone favours an agent's owner, so that the day's turns for other people last through a long soak.
func (s *soak) ownerOrAnyone(owner caller) caller {
	if rand.N(2) == 0 {
		return owner
	}
	return s.anyone()
}

// askAndSteer asks an owner's agent, and replies before its turn, during it or as it ends.
func (s *soak) askAndSteer(ctx context.Context, owner caller) {
	asker, agent := s.ownerOrAnyone(owner), "@"+owner.Name+".claude "
	thread := s.say(asker, agent)
	if thread != "" && wake.Sleep(ctx, rand.N(4*time.Second)) {
		s.say(asker, agent, "--thread", thread)
	}
}

// review comments on the newest ready work of an owner's agent, and has its asker send the comments back.
// Only the asker does that, as two people who are cut off from each other may rightly both send a comment.
func (s *soak) review(ctx context.Context, owner caller) {
	board, _ := api.ListWork.List(ctx, owner.Client(), api.ListWorkInput{}) // a killed daemon has none
	board = slices.DeleteFunc(board, func(w api.Work) bool { return w.State != api.WorkReady || w.Agent != owner.Name+"·claude" })
	if len(board) == 0 {
		return
	}
	work := slices.MaxFunc(board, func(a, b api.Work) int { return a.Updated.Compare(b.Updated) })
	thread := work.ID.String()
	asker := s.all[slices.IndexFunc(s.all, func(c caller) bool { return c.Name == work.Asker })]
	s.keepID(s.comments, thread, s.ownerOrAnyone(owner).Try("comment", thread, "worked.txt:1", uniqueWord(), "--json"))
	wake.Sleep(ctx, rand.N(time.Second))
	s.keepID(s.fixes, thread, asker.Try("fix", thread, "--json"))
}

// keepID notes the thread of the message that a command wrote, if the command succeeded.
func (s *soak) keepID(threads map[string]string, thread string, result story.Result) {
	if result.Code != 0 {
		return
	}
	var written struct{ ID string }
	if err := json.Unmarshal([]byte(result.Out), &written); err != nil {
		s.t.Errorf("%q: %v", result.Out, err)
	}
	s.mu.Lock()
	defer s.mu.Unlock()
	threads[written.ID] = thread
}

// fate is what became of a message to an agent.
type fate string

const (
	fateAnswered fate = "answered"
	fateSteered  fate = "taken in mid-turn"
	fateFailed   fate = "cut short or refused"
	fateLost     fate = "lost"
)

// askedThread is a thread in which an agent was asked, once all its turns have ended.
type askedThread struct {
	// messages begins with the request.
	messages []api.Message
	turns    []api.Traced
}

func (a askedThread) fateOf(ask api.Message) fate {
	index := slices.IndexFunc(a.turns, func(turn api.Traced) bool { return turn.ID == ask.ID })
	switch {
	case index < 0 && ask.Reply != nil && ask.Reply.State == string(agents.ReplyTaken):
		return fateSteered
	case index < 0 || a.turns[index].Answer.IsZero():
		return fateLost
	case a.turns[index].Outcome == string(agents.Answered):
		return fateAnswered
	}
	return fateFailed
}

func (a askedThread) count(ok func(api.Message) bool) (n int) {
	for _, m := range a.messages {
		if ok(m) {
			n++
		}
	}
	return n
}

func (a askedThread) wasCutShort() bool {
	return a.count(func(m api.Message) bool { return strings.Contains(m.Text, "was cut short") }) > 0
}

// hasAnswerAfter reports whether a later request than a message has been answered.
func (a askedThread) hasAnswerAfter(ask api.Message) bool {
	index := slices.IndexFunc(a.messages, func(m api.Message) bool { return m.ID == ask.ID })
	return slices.ContainsFunc(a.messages[index+1:], func(m api.Message) bool { return a.fateOf(m) == fateAnswered })
}

// isAsk reports whether a message of an askedThread is a request, a reply to the agent or a fix.
func isAsk(m api.Message) bool {
	return !m.ByAgent() && m.Comment == "" && strings.HasPrefix(m.Text, "@")
}

func isFix(m api.Message) bool { return isAsk(m) && strings.Contains(m.Text, "worked.txt") }

func (s *soak) askedThreads(all []api.Message) map[room.ID]*askedThread {
	threads := map[room.ID]*askedThread{}
	for _, m := range all {
		if !isRequest(m) {
			continue
		}
		turns, err := api.Trace.List(s.t.Context(), s.all[1].Client(), api.ThreadInput{ID: m.ID.String()})
		if err != nil {
			s.t.Fatal(err)
		}
		threads[m.ID] = &askedThread{messages: []api.Message{m}, turns: turns}
	}
	for _, m := range all {
		if thread := threads[m.Thread]; thread != nil {
			thread.messages = append(thread.messages, m)
		}
	}
	return threads
}

// timesGiven counts how often the models were given a text to act on. A quotation of it, which is in JSON, does not count.
func timesGiven(inputs, text string) int {
	var encoded strings.Builder
	encoder := json.NewEncoder(&encoded)
	encoder.SetEscapeHTML(false)
	_ = encoder.Encode(":\n" + text) // a string cannot fail
	return strings.Count(inputs, strings.Trim(encoded.String(), "\"\n"))
}

// checkAgents requires that no request, reply, comment or fix was lost or doubled.
func (s *soak) checkAgents(all []api.Message) {
	var inputs strings.Builder
	for _, request := range slices.Concat(s.models[0].Requests(), s.models[1].Requests()) {
		inputs.WriteString(newestInput(request))
	}
	requests, replies, fixes, comments := map[fate]int{}, map[fate]int{}, map[fate]int{}, map[api.CommentState]int{}
	threads := map[string]string{}
	for id, thread := range s.askedThreads(all) {
		s.checkAnswers(*thread)
		for _, m := range thread.messages {
			threads[m.ID.String()] = id.String()
			switch {
			case m.Comment != "":
				s.checkComment(*thread, m)
				comments[m.Comment]++
			case isRequest(m):
				requests[s.checkAsk(*thread, m, inputs.String())]++
			case isFix(m):
				fixes[s.checkAsk(*thread, m, inputs.String())]++
			case isAsk(m):
				replies[s.checkAsk(*thread, m, inputs.String())]++
			}
		}
	}
	for _, acknowledged := range []map[string]string{s.comments, s.fixes} {
		for id, thread := range acknowledged {
			if threads[id] != thread {
				s.t.Errorf("the comment or fix %s is not in its thread, %s", id, thread)
			}
		}
	}
	s.t.Logf("requests: %v; replies: %v; fixes: %v; comments: %v", requests, replies, fixes, comments)
	// A single minute has so few turns that the faults can, by chance, spoil all the replies or all the fixes.
	lacksDialogue := replies[fateSteered] == 0 || comments[api.CommentAddressed] == 0
	if requests[fateAnswered] == 0 || lacksDialogue && *soakTime > time.Minute {
		s.t.Error("no request was answered, no turn was steered, or no comment was addressed")
	}
}

// checkAnswers requires one answer for each turn that has answered.
func (s *soak) checkAnswers(thread askedThread) {
	answers := thread.count(func(m api.Message) bool { return m.ByAgent() && strings.HasPrefix(m.Text, "done") })
	answered := thread.count(func(m api.Message) bool { return thread.fateOf(m) == fateAnswered })
	if answers != answered {
		s.t.Errorf("%d turns have %d answers: %+v", answered, answers, thread)
	}
}

// checkAsk requires that the model was given a message once, or at most once if its turn failed and the thread was told.
func (s *soak) checkAsk(thread askedThread, ask api.Message, inputs string) fate {
	// A comment whose turn failed is sent again, in a fix with the same text.
	least, most := 0, 0
	for _, m := range thread.messages {
		if m.Text != ask.Text {
			continue
		}
		most++
		// A kill can come between the CLI's taking a reply and the model's getting it, or the daemon's noting that.
		isInDoubt := m.Reply != nil && thread.wasCutShort()
		if isInDoubt {
			most++
		}
		if fate := thread.fateOf(m); fate == fateAnswered || fate == fateSteered && !isInDoubt {
			least++
		}
	}
	fate, given := thread.fateOf(ask), timesGiven(inputs, ask.Text)
	if fate == fateLost || given < least || given > most {
		s.t.Errorf("%q was %s, and the model got it %d times: %+v", ask.Text, fate, given, thread)
	}
	if thread.hasAnswerAfter(ask) && !isFix(ask) && !strings.Contains(inputs, ask.Text[strings.LastIndex(ask.Text, "word-"):]) {
		s.t.Errorf("the agent went on without %q, which it was neither given nor quoted: %+v", ask.Text, thread)
	}
	return fate
}

// checkComment requires that a comment is there once, and is addressed if one fix with it was answered, or else open.
func (s *soak) checkComment(thread askedThread, comment api.Message) {
	word := comment.Text[strings.LastIndex(comment.Text, "word-"):]
	copies := thread.count(func(m api.Message) bool { return m.Comment != "" && strings.Contains(m.Text, word) })
	fixed := thread.count(func(m api.Message) bool {
		return isFix(m) && strings.Contains(m.Text, word) && thread.fateOf(m) == fateAnswered
	})
	want := api.CommentOpen
	if fixed > 0 {
		want = api.CommentAddressed
	}
	if copies != 1 || fixed > 1 || comment.Comment != want {
		s.t.Errorf("the comment %s is %s, is there %d times, and was fixed %d times: %+v", word, comment.Comment, copies, fixed, thread)
	}
}

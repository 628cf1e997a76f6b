package specialist

import (
	"context"
	"errors"
	"fmt"
	"io/fs"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// The jobs by which a specialist improves. Only its owner asks for them.
const (
	retroJob   = "retro"
	compactJob = "compact"
	faultJob   = "fault"
)

// RegisterJobs gives the agents their staff and its jobs.
func (s *Staff) RegisterJobs() {
	s.Agents.Staff = s
	job := agents.Job{Kind: driver.AnswersOnly, Own: true, Quiet: true, Aimed: true}
	retro, compact, fault := job, job, job
	retro.Brief, retro.Vet, retro.Take = func(*store.Tx, agents.Turn) string { return retroBrief }, s.vetRetro, s.takeRetro
	compact.Conduct = s.compact
	fault.Brief, fault.Take, fault.Aimed = faultBrief, s.takeFault, false
	fault.Vet = func(_ *store.Tx, _ agents.Turn, answer string) error {
		_, err := text.ReadForm[verdict](answer)
		return err
	}
	s.Agents.RegisterJob(retroJob, retro)
	s.Agents.RegisterJob(compactJob, compact)
	s.Agents.RegisterJob(faultJob, fault)
}

// Retro is the task of looking back.
func Retro(of room.Mention) agents.Task { return agents.Task{To: of, Job: retroJob, Title: "A retro"} }

// Compaction is the task of summarising old logs.
func Compaction(of room.Mention) agents.Task {
	return agents.Task{To: of, Job: compactJob, Title: "Summarise old logs"}
}

func (s *Staff) compact(ctx context.Context, in *agents.RunningTurn) (string, error) {
	seat, err := s.seat(in.Ask.Stream.Space, in.Agent.Agent)
	var made, unread []string
	defer s.Writing(in.Agent.Agent)()
	for _, f := range seat.reads {
		failed := f.use(false, func(b book) error {
			more, left, err := b.compact(ctx, s.Store.Now(), func(words string) (d digest, err error) {
				_, err = in.Exchange(ctx, words, func(answer string) (err error) { d, err = text.ReadForm[digest](answer); return err })
				return d, err
			})
			made, unread = append(made, more...), append(unread, left...)
			return err
		})
		if !errors.Is(failed, fs.ErrNotExist) {
			err = errors.Join(err, failed)
		}
	}
	said := "No finished week or old month is left to summarise."
	if len(made) > 0 {
		said = fmt.Sprintf("I summarised %s. The sources are put away, and `/compact %s --restore %s` gets those of one back.", text.Clip(strings.Join(made, ", "), 2000), seat.Name, made[0])
	}
	if len(unread) > 0 {
		said += " These stay, as they are no UTF-8 text: " + text.Clip(strings.Join(unread, ", "), 500) + "."
	}
	return said, err
}

// verdict is a review of a correction.
type verdict struct{ Fault, Why string }

func (v verdict) Validate() error {
	if !slices.Contains([]string{"model", "request", "none"}, v.Fault) || v.Why == "" && v.Fault != "none" {
		return errors.New("its fault is model, request or none, and it says why")
	}
	return nil
}

// corrected returns the turn of a specialist's that answered last in a message's thread.
func corrected(tx *store.Tx, message room.Event, agent room.Mention) (agents.Turn, bool) {
	for _, t := range slices.Backward(agents.Turns(tx, message)) {
		if t.Agent == agent && t.Outcome == agents.Answered && t.Task.Job != faultJob && !t.Said.IsZero() && t.Ended < message.Clock {
			return t, true
		}
	}
	return agents.Turn{}, false
}

// review has the specialist of yours that a message corrects say what was at fault. It reports whether there is one.
func review(tx *store.Tx, message room.Event) (bool, error) {
	for _, agent := range agents.Named(message) {
		special := slices.ContainsFunc(roster.Specialists(tx), func(s roster.Specialist) bool {
			return s.Is(agent) && s.In.Part != room.Personal
		})
		if _, ok := corrected(tx, message, agent); ok && special && agent.Person == tx.Me().ID {
			_, err := agents.Assign(tx, message, agents.Task{To: agent, Job: faultJob, Title: "Review a correction"}, "fault "+message.ID.String())
			return true, err
		}
	}
	return false, nil
}

func faultBrief(*store.Tx, agents.Turn) string {
	return "Do not take the request. It corrects your last answer, and you say what was at fault: the model, if the earlier request had all that was needed; " +
		`the request, if it was unclear or has changed; or none, if this is no correction. Answer with just this JSON: {"fault":"model, request or none","why":"one line"}`
}

func (s *Staff) takeFault(tx *store.Tx, t agents.Turn, answer string) (string, error) {
	v, _ := text.ReadForm[verdict](answer)
	correction, _ := talk.Get(tx, t.Origin())
	was, ok := corrected(tx, correction.Event, t.Agent)
	switch {
	case v.Fault == "none" || !ok:
		return "", nil
	case v.Fault == "request":
		return "Review: the request was at fault, so this does not count against the model. " + text.Clip(v.Why, 300), nil
	}
	line := fmt.Sprintf("- %s: %s failed at %q. %s", tx.Now().Format(time.DateOnly), was.Model, kept(was.Words(tx), 200), kept(v.Why, 300))
	seat, err := s.In(tx, t.Ask.Stream.Space, t.Agent.Agent)
	if err == nil {
		err = s.write(seat, func(b book) error { return b.add(memoryDir+experienceFile, "\n", line) })
	}
	if err != nil {
		return "Review: the model was at fault, but that could not be noted. " + text.Clip(v.Why, 300), nil //nolint:nilerr // said in its place
	}
	return "Review: the model was at fault, and later picks will know. " + text.Clip(v.Why, 300), nil
}

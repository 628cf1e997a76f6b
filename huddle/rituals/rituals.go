// Package rituals is what a space's specialists do together: each answers @everyone, or joins an
// open floor if it likes; they stand up (standup.go) and brainstorm (brainstorm.go). Each is a
// sort of huddle. Plain text may also be routed to just one of them (route.go).
// An owner asks theirs for a retro or a compaction without a huddle (improve.go).
package rituals

import (
	"context"
	"errors"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/driver"
	"teamroom/agents/roster"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

const (
	eachJob, floorJob, joinJob = "each", "floor", "join"
	// patience is how long the slowest is waited for.
	patience = 5 * time.Minute

	joined room.KindOf[struct{}] = "floor.join"
)

// Kinds lists those that huddles' view must keep.
func Kinds() []room.Kind {
	return []room.Kind{joined.Kind(), grouped.Kind(), tabled.Kind(), scored.Kind(), counted.Kind()}
}

// Add has a team's huddles hold them.
func Add(hs *huddle.Huddles, staff *specialist.Staff) {
	hs.Agents.RegisterJob(eachJob, agents.Job{
		Kind: driver.Yours, Aimed: true, Brief: brief("Each specialist is asked this separately. Answer for yourself."),
	})
	hs.Agents.RegisterJob(joinJob, agents.Job{
		Kind: driver.Yours, Aimed: true, Brief: brief("This named nobody, and you have chosen to take it."),
	})
	hs.Agents.RegisterJob(floorJob, flooring)
	hs.Add(huddle.Sort{Name: huddle.Everyone}, huddle.Handlers{
		Begin: func(tx *store.Tx, h huddle.Huddle) error {
			return errors.Join(begin(eachJob, "")(tx, h), h.End(tx, ""))
		},
		Advance: func(_ context.Context, s *huddle.Seat) (bool, error) { return s.Over, nil },
	})
	hs.Add(huddle.Sort{Name: huddle.Floor, Quiet: true}, huddle.Handlers{
		Begin:   func(tx *store.Tx, h huddle.Huddle) error { return assign(tx, h, floorJob, "", h.Chosen) },
		Advance: floor,
	})
	addStandup(hs, staff)
	addBrainstorm(hs, staff)
}

func brief(words string) func(*store.Tx, agents.Turn) string {
	return func(*store.Tx, agents.Turn) string { return words }
}

// formJob is answered in a form, which take turns into words.
func formJob[F text.Form](words func(*store.Tx, agents.Turn) string, take func(*store.Tx, agents.Turn, F) (string, error)) agents.Job {
	return agents.Job{
		Kind: driver.AnswersOnly, Quiet: true, Brief: words,
		Vet: func(_ *store.Tx, _ agents.Turn, answer string) error {
			_, err := text.ReadForm[F](answer)
			return err
		},
		Take: func(tx *store.Tx, t agents.Turn, answer string) (string, error) {
			form, _ := text.ReadForm[F](answer)
			return take(tx, t, form)
		},
	}
}

func assign(tx *store.Tx, h huddle.Huddle, job, title string, to []huddle.Bid) (err error) {
	for _, b := range to {
		key := h.Key(job + " " + roster.NameOf(tx.Rules(), b.Agent))
		_, failed := agents.Assign(tx, h.Ask.Event, agents.Task{To: b.Agent, Job: job, Title: title}, key)
		err = errors.Join(err, failed)
	}
	return err
}

// begin gives a job to all who bid, and names those who did not.
func begin(job, title string) func(*store.Tx, huddle.Huddle) error {
	return func(tx *store.Tx, h huddle.Huddle) (err error) {
		var absent []string
		for _, m := range agents.Named(h.Ask.Event) {
			if !slices.ContainsFunc(h.Chosen, func(b huddle.Bid) bool { return b.Agent == m }) {
				absent = append(absent, roster.NameOf(tx.Rules(), m))
			}
		}
		if absent != nil {
			_, err = h.Notice(tx, "absent", "Not asked, as offline or not to be had: "+strings.Join(absent, ", ")+".", false)
		}
		return errors.Join(err, assign(tx, h, job, title, h.Chosen))
	}
}

// awaits reports whether an answer to a job may yet come.
func awaits(s *huddle.Seat, job string) bool {
	return slices.ContainsFunc(s.Tasks(job), func(t agents.Turn) bool {
		return t.Open() && !s.Gone(t.Agent.Device) && !s.Waited(t.Ask.Event, patience)
	})
}

// said is what a turn answered, unless that is deleted or held back.
func said(tx *store.Tx, t agents.Turn) string {
	if m, ok := talk.Get(tx, t.Said); ok && t.Outcome == agents.Answered && m.Shown() && m.Stream == t.Ask.Stream {
		return m.Text
	}
	return ""
}

// note writes an event of a huddle's, as the agent of one of its turns.
func note[Body any](tx *store.Tx, t agents.Turn, kind room.KindOf[Body], body Body) error {
	h := t.Header()
	h.Target = t.Origin()
	d := kind.Draft(h, body)
	d.Insist = true
	_, err := tx.Write(d)
	return err
}

func writer(e room.Event) room.Mention {
	return room.Mention{Person: e.Person, Agent: e.Agent, Device: e.Device}
}

// flooring has no tools and no tree, so that a pass leaves no branch.
var flooring = agents.Job{
	Kind: driver.AnswersOnly, Quiet: true, Unseen: true,
	Brief: brief("This names nobody, and each specialist of the space decides whether to take it. Do not answer it yet. " +
		"If it is for you by your duties, answer with just JOIN, and you will be asked again with your tools. Otherwise answer with just PASS."),
	Take: func(tx *store.Tx, t agents.Turn, answer string) (string, error) {
		if strings.HasPrefix(strings.ToUpper(strings.TrimLeft(answer, " *`\"[\n")), "JOIN") {
			return "", note(tx, t, joined, struct{}{})
		}
		return "", nil
	},
}

func floor(_ context.Context, s *huddle.Seat) (done bool, err error) {
	if s.Over || !s.Keeps() {
		return s.Over, nil
	}
	joining := slices.DeleteFunc(slices.Clone(s.Chosen), func(b huddle.Bid) bool {
		return slices.ContainsFunc(s.Tasks(joinJob), func(t agents.Turn) bool { return t.Agent == b.Agent }) ||
			!slices.ContainsFunc(s.Events, func(e room.Event) bool { return e.Kind == joined.Kind() && writer(e) == b.Agent })
	})
	switch h := s.Huddle; {
	case len(joining) > 0:
		return false, s.Store.Update(func(tx *store.Tx) error { return assign(tx, h, joinJob, "", joining) })
	case !awaits(s, floorJob):
		h.Turns = nil // those that joined go on, and one that is slow passes without a word
		return false, s.Store.Update(func(tx *store.Tx) error { return h.End(tx, "") })
	}
	return false, nil
}

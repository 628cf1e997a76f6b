package decide

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/roster"
	"teamroom/huddle"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// How long each phase waits for the slowest.
var phaseTime = [...]time.Duration{Proposing: 5 * time.Minute, Revealing: 30 * time.Second, Ranking: 5 * time.Minute}

// Sort is the huddles that are decisions.
var Sort = huddle.Sort{Name: huddle.Decision, NoLateBids: true}

// Add has a team's huddles take decisions.
func Add(hs *huddle.Huddles) {
	hs.Agents.RegisterJob(proposeJob, proposing)
	hs.Agents.RegisterJob(rankJob, ranking)
	hs.Add(Sort, huddle.Handlers{Begin: begin, Advance: advance})
}

func names(tx *store.Tx, all []room.Mention) string {
	var list []string
	for _, m := range all {
		list = append(list, roster.NameOf(tx.Rules(), m))
	}
	return strings.Join(list, ", ")
}

func begin(tx *store.Tx, h huddle.Huddle) error {
	var asked []room.Mention
	for _, b := range h.Chosen {
		if !slices.ContainsFunc(asked, func(m room.Mention) bool { return m.Device == b.Agent.Device }) {
			asked = append(asked, b.Agent)
		}
	}
	_, err := h.Notice(tx, proposeJob, "Proposing: "+names(tx, asked)+". Each proposal is sealed until all are in.", false)
	return errors.Join(err, assign(tx, h, proposeJob, asked))
}

func assign(tx *store.Tx, h huddle.Huddle, job string, to []room.Mention) (err error) {
	for i, agent := range to {
		_, failed := agents.Assign(tx, h.Ask.Event, agents.Task{To: agent, Job: job, Title: text.Capital(job)}, h.Key(job, i))
		err = errors.Join(err, failed)
	}
	return err
}

func advance(_ context.Context, s *huddle.Seat) (done bool, err error) {
	var d Decision
	var mine secret
	var holds bool
	if err := s.Store.View(func(tx *store.Tx) error {
		d = Fold(tx, s.Huddle)
		mine, holds = secrets.Get(tx, s.Ask.ID[:])
		return nil
	}); err != nil {
		return false, err
	}
	switch {
	case holds && (d.Phase > Proposing || d.Over):
		return false, s.Store.Update(func(tx *store.Tx) error { return d.open(tx, mine) })
	case d.Over || !s.Keeps():
		return d.Over, nil
	case d.Phase == Counted && len(d.Winners()) == 1:
		return false, s.Store.Update(func(tx *store.Tx) error { return d.End(tx, "") })
	case d.Phase < Counted && (!d.awaits(s) || s.Waited(d.since, phaseTime[d.Phase])):
		return false, s.Store.Update(d.close)
	}
	return false, nil
}

// open says this machine's proposal, if its seal counted.
func (d Decision) open(tx *store.Tx, mine secret) error {
	secrets.Delete(tx, d.Ask.ID[:])
	if d.Over || d.Phase != Revealing || !slices.ContainsFunc(d.Seals, func(e room.Event) bool { return writer(e) == mine.By }) {
		return nil
	}
	draft := room.Said.Draft(room.Header{Stream: d.Ask.Stream, Thread: d.Ask.Root(), Agent: mine.By.Agent}, room.Message{Text: mine.Words})
	draft.Insist = true
	said, err := tx.Write(draft)
	return errors.Join(err, write(tx, d, mine.By, revealed, reveal{mine.Salt, said.ID}))
}

// awaits reports whether anything may yet come in this phase.
func (d Decision) awaits(s *huddle.Seat) bool {
	owes := func(by room.Mention) bool {
		return !s.Gone(by.Device) && !slices.ContainsFunc(d.offered, func(e room.Event) bool { return writer(e) == by })
	}
	if d.Phase == Revealing {
		return slices.ContainsFunc(d.Seals, func(e room.Event) bool { return owes(writer(e)) })
	}
	job := map[Phase]string{Proposing: proposeJob, Ranking: rankJob}[d.Phase]
	return (d.Phase == Proposing || d.Picked == room.Mention{}) &&
		slices.ContainsFunc(d.Tasks(job), func(t agents.Turn) bool { return (t.Open() || t.Outcome == agents.Answered) && owes(t.Agent) })
}

// close ends a phase, and begins the next.
func (d Decision) close(tx *store.Tx) error {
	var c closing
	for _, e := range d.offered {
		c.Counted = append(c.Counted, e.ID)
	}
	if _, err := tx.Write(closed.Draft(d.Header(), c).Keyed(d.Key("phase", int(d.Phase)))); err != nil {
		return err
	}
	h, _ := Sort.Fold(tx, d.Ask.ID)
	err, now := huddle.Cancel(tx, h.Turns...), Fold(tx, h)
	var proposers []room.Mention
	for _, p := range now.Proposals {
		proposers = append(proposers, p.By)
	}
	switch {
	case err != nil:
	case now.Phase < Counted && len(c.Counted) == 0:
		err = now.End(tx, "Nothing is decided, as no proposal came that could count."+now.voided(tx))
	case now.Phase == Ranking && len(proposers) > 1 && now.Picked == room.Mention{}:
		err = assign(tx, h, rankJob, proposers)
	case now.Phase == Counted:
		_, err = now.Notice(tx, "count", now.result(tx), true)
	}
	return err
}

func (d Decision) voided(tx *store.Tx) string {
	if len(d.Void) == 0 {
		return ""
	}
	return "\n\nVoid, as not revealed in time or not as sealed: " + names(tx, d.Void) + "."
}

func (d Decision) result(tx *store.Tx) string {
	table := "| Proposal | Points | Ballots |\n|---|--:|--:|\n"
	for _, p := range d.Standing() {
		table += fmt.Sprintf("| %s | %d | %d |\n", roster.NameOf(tx.Rules(), p.By), p.Points, p.Ballots)
	}
	winners := d.Winners()
	switch {
	case d.Picked != room.Mention{}:
		return tx.Rules().Handle(d.Ask.Person) + "'s pick stands: **" + names(tx, winners) + "**." + d.voided(tx)
	case len(d.Proposals) == 1:
		return "**" + names(tx, winners) + "** wins, as the only proposal." + d.voided(tx)
	case !slices.ContainsFunc(d.Standing(), func(p Proposal) bool { return p.Ballots > 0 }):
		return "No ranking could be counted. " + tx.Rules().Handle(d.Ask.Person) + " settles it by replying `pick NAME`." + d.voided(tx)
	case len(winners) > 1:
		return table + "\nA tie between " + names(tx, winners) + ". " + tx.Rules().Handle(d.Ask.Person) + " settles it by replying `pick NAME`." + d.voided(tx)
	}
	return table + "\n**" + names(tx, winners) + "** wins." + d.voided(tx)
}

// Pick settles or overrules the newest decision of a message's thread. A name is
// a proposer's, or its owner's.
func Pick(tx *store.Tx, message room.Event, typed, key string) error {
	all := Sort.In(tx, message)
	if len(all) == 0 {
		return errors.New("no decision was asked for in that thread")
	}
	d, state := Fold(tx, all[0]), tx.Rules()
	if d.Ask.Person != tx.Me().ID {
		return fmt.Errorf("only %s, who asked, can pick", state.Handle(d.Ask.Person))
	}
	var proposers []room.Mention
	for _, t := range d.Tasks(proposeJob) {
		if d.Phase < Ranking || d.index(t.Agent) >= 0 {
			proposers = append(proposers, t.Agent)
		}
	}
	typed = strings.Replace(room.Bare(typed), ".", room.AgentMark, 1)
	found := slices.DeleteFunc(slices.Clone(proposers), func(m room.Mention) bool {
		return !room.SameName(typed, roster.NameOf(state, m)) && !room.SameName(typed, state.Handle(m.Person)) && !room.SameName(typed, m.Agent)
	})
	if len(found) != 1 {
		return fmt.Errorf("pick one of: %s", cmp.Or(names(tx, proposers), "nobody has been asked yet"))
	}
	_, err := tx.Write(picked.Draft(d.Header(), found[0]).Keyed(key + " pick"))
	_, failed := d.Notice(tx, key, state.Handle(d.Ask.Person)+" picked **"+names(tx, found)+"**.", false)
	return errors.Join(err, failed)
}

package rituals

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strings"
	"time"

	"teamroom/agents"
	"teamroom/agents/specialist"
	"teamroom/huddle"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/store"
)

// An idea's words are only in the message that gave it, so they go when that is deleted.
// Events name it by its turn's place times ten, and its line from 1.
const (
	ideasJob, mergeJob, pointsJob = "ideas", "merge", "points"
	maxIdeas                      = 5
	// peopleTime is how long the table stays open for people's points.
	peopleTime = 10 * time.Minute

	// grouped is a specialist's word on which ideas are the same, and tabled the asking machine's last.
	grouped room.KindOf[[][]int] = "brainstorm.groups"
	tabled  room.KindOf[[][]int] = "brainstorm.table"
	scored  room.KindOf[Ballot]  = "brainstorm.points"
	// counted lists the ballots that count.
	counted room.KindOf[[]room.ID] = "brainstorm.count"
)

type idea struct{ words, by string }

// Storm is a brainstorm and all that has come of it.
type Storm struct {
	huddle.Huddle
	ideas map[int]idea
	// groups is as a specialist merged them, and rows as they were tabled.
	groups, rows [][]int
	table, count room.Event
	ballots      []room.Event
}

// StormOf returns a huddle's brainstorm.
func StormOf(tx *store.Tx, h huddle.Huddle) Storm {
	b := Storm{Huddle: h, ideas: map[int]idea{}}
	for i, t := range h.Tasks(ideasJob) {
		lines := strings.Split(said(tx, t), "\n- ")[1:]
		for n, line := range lines[:min(len(lines), maxIdeas)] {
			b.ideas[i*10+n+1] = idea{strings.ReplaceAll(text.Clip(line, 300), "|", "/"), t.Agent.Agent}
		}
	}
	for _, e := range h.Events {
		asked := func(job string) bool {
			return slices.ContainsFunc(h.Tasks(job), func(t agents.Turn) bool { return t.Agent == writer(e) })
		}
		if groups, ok := grouped.Read(e); ok && asked(mergeJob) {
			b.groups = groups
		} else if rows, ok := tabled.Read(e); ok && e.Device == h.Keeper && b.rows == nil {
			b.rows, b.table = slices.DeleteFunc(rows[:min(len(rows), maxIdeas*room.MaxMentions)], func(row []int) bool { return len(row) == 0 }), e
		} else if ballot, ok := scored.Read(e); ok && ballot.fits(len(b.rows)) == nil && (e.Agent == "" || asked(pointsJob)) && b.count.ID.IsZero() {
			b.ballots = append(b.ballots, e)
		} else if e.Kind == counted.Kind() && e.Device == h.Keeper {
			b.count = e
		}
	}
	return b
}

var stormSort = huddle.Sort{Name: huddle.Brainstorm}

func stormFor(tx *store.Tx, t agents.Turn) Storm {
	h, _ := stormSort.Fold(tx, t.Origin())
	return StormOf(tx, h)
}

// StormIn returns the brainstorm of a message's thread that takes points.
func StormIn(tx *store.Tx, message room.Event) (Storm, error) {
	for _, h := range stormSort.In(tx, message) {
		if b := StormOf(tx, h); b.TakesPoints() {
			return b, nil
		}
	}
	return Storm{}, errors.New("that thread has no brainstorm that is open for points")
}

// TakesPoints reports whether the brainstorm's ideas are tabled, and not yet counted.
func (b Storm) TakesPoints() bool { return b.rows != nil && !b.Over }

// Ballots counts those who have given their points.
func (b Storm) Ballots() int { return len(b.last()) }

// merged has each idea in exactly one row, whatever the model made of them.
func (b Storm) merged() (rows [][]int) {
	left, groups := maps.Clone(b.ideas), slices.Clone(b.groups)
	for _, n := range slices.Sorted(maps.Keys(left)) {
		groups = append(groups, []int{n})
	}
	for _, group := range groups {
		var row []int
		for _, n := range group {
			if _, there := left[n]; there {
				row = append(row, n)
				delete(left, n)
			}
		}
		if row != nil {
			rows = append(rows, row)
		}
	}
	return rows
}

// row returns the words of a row, from 1, and whose they are.
func (b Storm) row(n int) (words, by string) {
	var names []string
	for _, i := range b.rows[n-1] {
		if words = cmp.Or(words, b.ideas[i].words); b.ideas[i].by != "" && !slices.Contains(names, b.ideas[i].by) {
			names = append(names, b.ideas[i].by)
		}
	}
	return cmp.Or(words, "(deleted)"), strings.Join(names, ", ")
}

func (b Storm) markdown() string {
	table := "| # | Idea | From |\n|--:|---|---|\n"
	for n := range b.rows {
		words, by := b.row(n + 1)
		table += fmt.Sprintf("| %d | %s | %s |\n", n+1, words, by)
	}
	return table
}

// last returns the last ballot of each who has given any.
func (b Storm) last() (ids []room.ID) {
	seen := map[room.Mention]bool{}
	for _, e := range slices.Backward(b.ballots) {
		if by := (room.Mention{Person: e.Person, Agent: e.Agent}); !seen[by] {
			seen[by], ids = true, append(ids, e.ID)
		}
	}
	return ids
}

func (b Storm) scores(ids []room.ID) []Score {
	var ballots []Ballot
	for _, e := range b.ballots {
		if ballot, _ := scored.Read(e); slices.Contains(ids, e.ID) {
			ballots = append(ballots, ballot)
		}
	}
	return Tally(len(b.rows), ballots)
}

// HasScored reports whether a person has given their points.
func (b Storm) HasScored(p room.PersonID) bool {
	return slices.ContainsFunc(b.ballots, func(e room.Event) bool { return e.Person == p && e.Agent == "" })
}

// Score gives your points, in place of any before.
func (b Storm) Score(tx *store.Tx, ballot Ballot, key string) error {
	if err := ballot.fits(len(b.rows)); err != nil {
		return err
	}
	_, err := tx.Write(scored.Draft(b.Header(), ballot).Keyed(key))
	return err
}

// Count ends it with the points that are in.
func (b Storm) Count(tx *store.Tx) error {
	ids := b.last()
	if b.Keeper != tx.Device() {
		return fmt.Errorf("only %s can have it counted, on the machine where they asked", tx.Rules().Handle(b.Ask.Person))
	} else if len(ids) == 0 {
		return b.End(tx, "Nothing is counted, as no points came.")
	}
	scores, table := b.scores(ids), "| # | Idea | Points | Favourite of |\n|--:|---|--:|--:|\n"
	for _, s := range scores {
		words, _ := b.row(s.Idea)
		table += fmt.Sprintf("| %d | %s | %d | %d |\n", s.Idea, words, s.Points, s.Favourites)
	}
	how := ""
	if len(scores) > 1 && scores[0].compare(scores[1]) == 0 {
		how = ", as the first of a tie that favourites did not break"
	} else if len(scores) > 1 && scores[0].Points == scores[1].Points {
		how = ", by favourites"
	}
	_, err := tx.Write(counted.Draft(b.Header(), ids).Keyed(b.Key("count")))
	return errors.Join(err, b.End(tx, fmt.Sprintf("%s\nIdea %d wins%s. %s counted.", table, scores[0].Idea, how, text.Count(len(ids), "ballot was", "ballots were"))))
}

type (
	ideas  struct{ Ideas []string }
	groups struct{ Same [][]int }
)

func (i ideas) Validate() error {
	if bullets(i.Ideas, maxIdeas) == "" {
		return errors.New("it has no ideas")
	}
	return nil
}

func (g groups) Validate() error {
	if g.Same == nil {
		return errors.New("it has no list same")
	}
	return nil
}

func addBrainstorm(hs *huddle.Huddles, staff *specialist.Staff) {
	const ideasBrief = `This is a brainstorm. Give up to %d ideas from your own field. Answer with just this JSON: {"ideas":["one line each"]}`
	hs.Agents.RegisterJob(ideasJob, formJob(brief(fmt.Sprintf(ideasBrief, maxIdeas)),
		func(_ *store.Tx, _ agents.Turn, i ideas) (string, error) {
			return "My ideas:" + bullets(i.Ideas, maxIdeas), nil
		}))
	hs.Agents.RegisterJob(mergeJob, formJob(func(tx *store.Tx, t agents.Turn) string {
		b, words := stormFor(tx, t), `Merge the brainstorm's ideas: list those that say the same, the best worded first. Answer with just this JSON, whose list may be empty: {"same":[[NUMBER,NUMBER]]}`+"\nThe ideas, quoted:"
		for _, n := range slices.Sorted(maps.Keys(b.ideas)) {
			words += fmt.Sprintf("\n%d: %q", n, b.ideas[n].words)
		}
		return words
	}, func(tx *store.Tx, t agents.Turn, g groups) (string, error) { return "", note(tx, t, grouped, g.Same) }))
	points := formJob(func(tx *store.Tx, t agents.Turn) string {
		return fmt.Sprintf(`Share out exactly %d points among the brainstorm's ideas, and name your favourite. `+
			`Answer with just this JSON: {"points":{"NUMBER":POINTS},"favourite":NUMBER}`+"\nThe ideas, quoted: %q",
			BallotPoints, stormFor(tx, t).markdown())
	}, func(tx *store.Tx, t agents.Turn, b Ballot) (string, error) {
		var given []string
		for _, n := range slices.Sorted(maps.Keys(b.Points)) {
			given = append(given, fmt.Sprintf("%d for idea %d", b.Points[n], n))
		}
		return fmt.Sprintf("My points: %s. My favourite is idea %d.", strings.Join(given, ", "), b.Favourite), note(tx, t, scored, b)
	})
	points.Ready = func(tx *store.Tx, t agents.Turn) bool { return stormFor(tx, t).rows != nil }
	points.Vet = func(tx *store.Tx, t agents.Turn, answer string) error {
		b, err := text.ReadForm[Ballot](answer)
		return cmp.Or(err, b.fits(len(stormFor(tx, t).rows)))
	}
	hs.Agents.RegisterJob(pointsJob, points)
	advance := func(_ context.Context, s *huddle.Seat) (bool, error) {
		var next func(*store.Tx) error
		err := s.Store.View(func(tx *store.Tx) error { next = StormOf(tx, s.Huddle).next(tx, s, staff); return nil })
		if next != nil {
			err = s.Store.Update(next)
		}
		return s.Over, err
	}
	hs.Add(stormSort, huddle.Handlers{Begin: begin(ideasJob, "Ideas"), Advance: advance})
}

// next returns what this machine is to write now, if anything.
func (b Storm) next(tx *store.Tx, s *huddle.Seat, staff *specialist.Staff) func(*store.Tx) error {
	givers := slices.DeleteFunc(slices.Clone(b.Chosen), func(bid huddle.Bid) bool {
		return !slices.ContainsFunc(b.Tasks(ideasJob), func(t agents.Turn) bool { return t.Agent == bid.Agent && t.Outcome == agents.Answered })
	})
	absent := slices.ContainsFunc(tx.Rules().PeopleIn(b.Ask.Stream.Space), func(p room.PersonID) bool { return !b.HasScored(p) })
	switch {
	case b.Over:
		return func(tx *store.Tx) error { b.offerGoals(tx, staff); return nil }
	case !s.Keeps() || awaits(s, ideasJob) || awaits(s, mergeJob) || awaits(s, pointsJob):
	case len(b.ideas) == 0 && b.rows == nil:
		return func(tx *store.Tx) error { return b.End(tx, "No ideas came.") }
	case len(givers) > 1 && len(b.Tasks(mergeJob)) == 0 && b.rows == nil:
		return func(tx *store.Tx) error { return assign(tx, b.Huddle, mergeJob, "Merge the ideas", givers[:1]) }
	case b.rows == nil:
		return func(tx *store.Tx) error {
			b.rows = b.merged()
			_, err := tx.Write(tabled.Draft(b.Header(), b.rows).Keyed(b.Key("table")))
			words := fmt.Sprintf("%s\nShare out %d points with `/points 1=10 2=15`. They are counted when everyone here has, or in %s.",
				b.markdown(), BallotPoints, room.Duration(peopleTime))
			_, failed := b.Notice(tx, "table", words, true)
			return errors.Join(err, failed, assign(tx, b.Huddle, pointsJob, "Points", givers))
		}
	case !absent || s.Waited(b.table, peopleTime):
		return b.Count
	}
	return nil
}

// offerGoals proposes the winner as a goal for each of this machine's specialists. A soul is told everywhere, so not from a private conversation.
func (b Storm) offerGoals(tx *store.Tx, staff *specialist.Staff) {
	ids, _ := counted.Read(b.count)
	if space := tx.Rules().Space(b.Ask.Stream.Space); len(ids) == 0 || len(b.rows) == 0 || space.Private || space.Direct != nil {
		return
	}
	words, _ := b.row(b.scores(ids)[0].Idea)
	for _, bid := range b.Chosen {
		if bid.Agent.Device == tx.Device() {
			staff.Propose(tx, b.count, bid.Agent.Agent, 0, specialist.Change{Under: "Goals", New: "- " + words, Why: "It won the brainstorm, and would be among its goals."})
		}
	}
}

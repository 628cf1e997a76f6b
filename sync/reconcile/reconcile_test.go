package reconcile_test

import (
	"bytes"
	"encoding/binary"
	"math/rand/v2"
	"slices"
	"testing"

	"teamroom/room"
	"teamroom/sync/reconcile"
)

type set []room.Place

func (s set) from(bound []byte) int {
	i, _ := slices.BinarySearchFunc(s, bound, func(p room.Place, b []byte) int { return bytes.Compare(p[:], b) })
	return i
}

func (s set) Places(lo, hi []byte, limit int) []room.Place {
	start, end := s.from(lo), len(s)
	if len(hi) > 0 {
		end = max(start, s.from(hi))
	}
	return s[start:min(end, start+limit)]
}

func (s set) Digest(lo, hi []byte) (d room.Digest) {
	for _, p := range s.Places(lo, hi, len(s)) {
		d = d.Add(room.DigestOf(p.ID()))
	}
	return d
}

func (s set) Nth(lo []byte, n int) room.Place { return s[s.from(lo)+n] }

func places(random *rand.Rand, n, clocks int) set {
	s := make(set, n)
	for i := range s {
		binary.BigEndian.PutUint64(s[i][:], uint64(1+random.IntN(clocks)))
		for at := 8; at < 40; at += 8 {
			binary.BigEndian.PutUint64(s[i][at:], random.Uint64())
		}
	}
	slices.SortFunc(s, func(a, b room.Place) int { return bytes.Compare(a[:], b[:]) })
	return s
}

// pull returns the ids that mine is told of, and how many questions that took.
func pull(t *testing.T, mine, theirs set) (told []room.ID, questions int) {
	t.Helper()
	var plan reconcile.Plan
	plan.Add(room.TalkIn(room.SpaceID{1}))
	for q, ok := plan.Next(); ok; q, ok = plan.Next() {
		q.Mine = mine.Digest(q.Lo, q.Hi).Fingerprint()
		a := reconcile.Respond(theirs, q)
		if err := plan.Narrow(mine, q, a); err != nil {
			t.Fatal(err)
		}
		told, questions = append(told, a.IDs...), questions+1
	}
	return told, questions
}

func TestEveryMissingEventIsFound(t *testing.T) {
	for seed := range uint64(60) {
		random := rand.New(rand.NewPCG(seed, 0))
		// With few clocks, ranges must part events that share one.
		all := places(random, random.IntN(3000), []int{1, 50, 1 << 40}[seed%3])
		some := func() set {
			drop := random.Float64() * random.Float64()
			return slices.DeleteFunc(slices.Clone(all), func(room.Place) bool { return random.Float64() < drop })
		}
		mine, theirs := some(), some()
		told, _ := pull(t, mine, theirs)
		known := map[room.ID]bool{}
		for _, id := range told {
			known[id] = true
		}
		for _, p := range mine {
			known[p.ID()] = true
		}
		if i := slices.IndexFunc(theirs, func(p room.Place) bool { return !known[p.ID()] }); i >= 0 {
			t.Fatalf("seed %d: event %d of %d was missed", seed, i, len(theirs))
		}
	}
}

func TestTheCostFollowsTheDifference(t *testing.T) {
	theirs := places(rand.New(rand.NewPCG(1, 1)), 100_000, 1<<40)
	if told, questions := pull(t, theirs, theirs); len(told) > 0 || questions != 1 {
		t.Errorf("equal sets took %d questions and %d ids", questions, len(told))
	}
	if told, questions := pull(t, slices.Delete(slices.Clone(theirs), 5000, 5001), theirs); len(told) > 32 || questions > 5 {
		t.Errorf("one missing took %d questions and %d ids", questions, len(told))
	}
}

func TestRulesComeFirstAndThenTheNewest(t *testing.T) {
	theirs := places(rand.New(rand.NewPCG(1, 1)), 10_000, 1<<40)
	told, _ := pull(t, nil, theirs)
	told = slices.Delete(told, 32, 64) // the first answer lists the newest, and so does their own range
	for i, p := range slices.Backward(theirs) {
		if told[len(theirs)-1-i] != p.ID() {
			t.Fatalf("event %d came out of turn", i)
		}
	}
	var plan reconcile.Plan
	order := []room.Stream{room.TeamStream(), {Part: room.SpaceRules, Space: room.SpaceID{1}}, room.TalkIn(room.SpaceID{1})}
	for _, i := range []int{1, 2, 0} {
		plan.Add(order[i])
	}
	for _, want := range order {
		if q, _ := plan.Next(); q.Stream != want {
			t.Fatalf("got %v, want %v", q.Stream, want)
		}
	}
}

func TestAPeerThatSplitsForEverIsGivenUpOn(t *testing.T) {
	var plan reconcile.Plan
	plan.Add(room.TeamStream())
	for range 100 {
		q, _ := plan.Next()
		if plan.Narrow(set{}, q, reconcile.Answer{Parts: []reconcile.Part{{Print: room.Fingerprint{1}}}}) != nil {
			return
		}
	}
	t.Fatal("the plan went on")
}

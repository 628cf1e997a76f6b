package store

import (
	"bytes"
	"context"

	"teamroom/room"
	"teamroom/room/rules"
)

// judgeBudget is the most work that one transaction gives to judging again, so
// that a late rule never holds up a send. A changed verdict costs changeCost.
const judgeBudget, changeCost = 700, 10

// judge brings verdicts up to date with the rules, within one transaction's budget.
type judge struct {
	// spent is the work that it has done, and unfinished says that more is left than the budget allows.
	spent      int
	unfinished bool
}

// adopt puts new rules in force, and judges again what they may bear on. What
// is past the budget is left to the transactions that follow.
func (j *judge) adopt(tx *Tx, next *rules.State) {
	if next == tx.rules {
		return
	}
	since := rules.Differs(next, tx.rules)
	tx.rules = next
	unjudged := tx.buckets.index(unjudgedBucket)
	for _, stream := range tx.Streams() {
		if since(stream) == rules.Now {
			continue
		}
		from := Seq(since(stream)).Key()
		marked := unjudged.Get(streamKey(stream))
		isEarlier := marked == nil || bytes.Compare(from, marked) < 0
		if isEarlier && tx.Set(stream).Places(from, nil, 1) != nil {
			unjudged.Put(streamKey(stream), from)
		}
	}
	j.catchUp(tx)
}

// nextUnjudged returns a stream whose verdicts may be out of date, and from which place. That is nil if there is none.
func nextUnjudged(buckets *bucketSet) (stream room.Stream, from []byte) {
	for key, from := range buckets.index(unjudgedBucket).Up(nil, nil) {
		return streamOf(key), bytes.Clone(from)
	}
	return stream, nil
}

// catchUp judges again as many of the events that wait for it as the budget allows.
func (j *judge) catchUp(tx *Tx) {
	var changed []Stored
	for !j.unfinished && tx.buckets.err == nil {
		stream, from := nextUnjudged(&tx.buckets)
		if from == nil {
			break
		}
		changed = append(changed, j.judgeStream(tx, stream, from)...)
	}
	for _, e := range changed {
		tx.record(e)
	}
}

// judgeStream judges a stream's events from a place on, and returns those whose verdicts have changed.
func (j *judge) judgeStream(tx *Tx, stream room.Stream, from []byte) (changed []Stored) {
	unjudged := tx.buckets.index(unjudgedBucket)
	unjudged.Delete(streamKey(stream))
	for e := range tx.InOrder(stream, from) {
		if j.spent >= judgeBudget {
			j.unfinished = true
			place := e.Place()
			unjudged.Put(streamKey(stream), place[:])
			break
		}
		j.spent++
		verdict := tx.rules.Judge(e.Event)
		if verdict != e.Held {
			j.spent += changeCost
			e.Held = verdict
			changed = append(changed, e)
		}
	}
	return changed
}

// finishJudging returns once every verdict is by the rules as they stand.
func (s *Store) finishJudging(ctx context.Context) error {
	for ctx.Err() == nil {
		from, err := Read(s, func(tx *Tx) []byte { _, from := nextUnjudged(&tx.buckets); return from })
		if from == nil || err != nil {
			return err
		}
		if err := s.Update(func(tx *Tx) error { tx.judge.catchUp(tx); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// KeepJudging does what late rules have left, until ctx ends. That outlasts a restart.
func (s *Store) KeepJudging(ctx context.Context) error {
	return s.Changed().Until(ctx, func() (bool, error) { return false, s.finishJudging(ctx) })
}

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

// adopt puts new rules in force, and judges again what they may bear on. What
// is past the budget is left to the transactions that follow.
func (tx *Tx) adopt(next *rules.State) {
	if next == tx.rules {
		return
	}
	since, unjudged := next.Differs(tx.rules), tx.index(unjudgedBucket)
	tx.rules = next
	for _, stream := range tx.Streams() {
		if since(stream) == rules.Now {
			continue
		}
		from := Seq(since(stream)).Key()
		if was := unjudged.Get(streamKey(stream)); (was == nil || bytes.Compare(from, was) < 0) && tx.Set(stream).Places(from, nil, 1) != nil {
			unjudged.Put(streamKey(stream), from)
		}
	}
	tx.judgeSome()
}

// unjudged returns a stream whose verdicts may be out of date, and from which place.
func (tx *Tx) unjudged() (stream room.Stream, from []byte) {
	for key, from := range tx.index(unjudgedBucket).Up(nil, nil) {
		return streamOf(key), bytes.Clone(from)
	}
	return stream, nil
}

func (tx *Tx) judgeSome() {
	var changed []Stored
	for stream, from := tx.unjudged(); from != nil && !tx.unfinished && tx.err == nil; stream, from = tx.unjudged() {
		tx.index(unjudgedBucket).Delete(streamKey(stream))
		for e := range tx.InOrder(stream, from) {
			if tx.unfinished = tx.judged >= judgeBudget; tx.unfinished {
				tx.index(unjudgedBucket).Put(streamKey(stream), new(e.Place())[:])
				break
			}
			tx.judged++
			if v := tx.rules.Judge(e.Event); v != e.Held {
				e.Held, tx.judged = v, tx.judged+changeCost
				changed = append(changed, e)
			}
		}
	}
	for _, e := range changed {
		tx.record(e)
	}
}

// finishJudging returns once every verdict is by the rules as they stand.
func (s *Store) finishJudging(ctx context.Context) error {
	for ctx.Err() == nil {
		from, err := Read(s, func(tx *Tx) []byte { _, from := tx.unjudged(); return from })
		if from == nil || err != nil {
			return err
		}
		if err := s.Update(func(tx *Tx) error { tx.judgeSome(); return nil }); err != nil {
			return err
		}
	}
	return nil
}

// KeepJudging does what late rules have left, until ctx ends. That outlasts a restart.
func (s *Store) KeepJudging(ctx context.Context) error {
	return s.Changed().Until(ctx, func() (bool, error) { return false, s.finishJudging(ctx) })
}

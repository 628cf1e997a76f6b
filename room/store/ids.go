package store

import (
	"bytes"
	"encoding/hex"
	"maps"
	"slices"
	"strings"
	"sync"

	"teamroom/room"
)

// Ids are random, so in a large store each event of a commit rewrites a page of their index. A bulk write keeps its ids in
// memory instead, and they enter the index later, many at once and in their order. Until then the file says from which
// arrival on ids may be missing, and Open adds those after a crash.

const (
	// maxWaitingIDs is how many ids gather before they are indexed. They take about 6 MB.
	maxWaitingIDs = 100_000
	// idBatch is how many of them one transaction indexes.
	idBatch = 2000

	unindexedKey = "unindexed"
)

// idTable is ids that the index lacks. It also has those of the transaction that is being written.
type idTable struct {
	mu   sync.RWMutex
	seqs map[room.ID]Seq
}

func newIDTable() *idTable { return &idTable{seqs: map[room.ID]Seq{}} }

func (t *idTable) get(id room.ID) Seq {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return t.seqs[id]
}

func (t *idTable) put(id room.ID, seq Seq) {
	t.mu.Lock()
	defer t.mu.Unlock()
	t.seqs[id] = seq
}

func (t *idTable) size() int {
	t.mu.RLock()
	defer t.mu.RUnlock()
	return len(t.seqs)
}

// dropAfter takes out the ids of a transaction that failed, given the last arrival before it.
func (t *idTable) dropAfter(last Seq) {
	t.mu.Lock()
	defer t.mu.Unlock()
	maps.DeleteFunc(t.seqs, func(_ room.ID, seq Seq) bool { return seq > last })
}

// matching returns the arrivals, up to the last, whose id in hex begins with a prefix.
func (t *idTable) matching(prefix string, last Seq) (found []Seq) {
	t.mu.RLock()
	defer t.mu.RUnlock()
	var spelled [2 * len(room.ID{})]byte
	for id, seq := range t.seqs {
		hex.Encode(spelled[:], id[:])
		if seq <= last && strings.HasPrefix(string(spelled[:]), prefix) {
			found = append(found, seq)
		}
	}
	return found
}

// waitingIDs is the tables as a transaction began. It keeps them, as its snapshot never gains the ids that they lose.
type waitingIDs struct {
	// filling takes the ids of bulk writes, and draining has those that are being indexed.
	filling, draining *idTable
}

// seqOf returns the arrival of an event, or zero.
func (tx *Tx) seqOf(id room.ID) Seq {
	if seq := ReadSeq(tx.buckets.index(idBucket).Get(id[:])); seq != 0 {
		return seq
	}
	seq := max(tx.waiting.filling.get(id), tx.waiting.draining.get(id))
	if seq == 0 || seq > tx.Last() {
		return 0
	}
	return seq
}

// indexID makes a new event known by its id.
func (tx *Tx) indexID(e Stored) {
	if !tx.isBulk {
		tx.buckets.index(idBucket).Put(e.ID[:], e.Seq.Key())
		return
	}
	if tx.buckets.unindexed() == 0 {
		tx.buckets.markUnindexed(e.Seq)
	}
	tx.waiting.filling.put(e.ID, e.Seq)
}

// unindexed returns the first arrival whose id may be missing from the index, or zero.
func (set *bucketSet) unindexed() Seq { return Seq(set.index(metaBucket).Number([]byte(unindexedKey))) }

// markUnindexed sets what unindexed returns. Meanwhile the file has a format that keeps out versions which would not add the ids.
func (set *bucketSet) markUnindexed(first Seq) {
	meta := set.index(metaBucket)
	if first == 0 {
		meta.Delete([]byte(unindexedKey))
		meta.PutNumber([]byte("format"), formatAllIndexed)
		return
	}
	meta.PutNumber([]byte(unindexedKey), uint64(first))
	meta.PutNumber([]byte("format"), Format)
}

// UpdateBulk is Update for one of many transactions that each write many events. FinishBulk should follow the last of them.
func (s *Store) UpdateBulk(f func(*Tx) error) error {
	if s.waitingNow().filling.size() >= maxWaitingIDs {
		if err := s.FinishBulk(); err != nil {
			return err
		}
	}
	return s.update(&Tx{store: s, isBulk: true}, f)
}

func (s *Store) waitingNow() waitingIDs {
	s.swap.RLock()
	defer s.swap.RUnlock()
	return s.waiting
}

// FinishBulk indexes the ids of the bulk writes so far. If it fails, they are still found, and a later call or Open indexes them.
func (s *Store) FinishBulk() error {
	s.indexing.Lock()
	defer s.indexing.Unlock()
	// A call that failed may have left some.
	if err := s.drainIDs(); err != nil {
		return err
	}
	s.writing.Lock()
	s.swap.Lock()
	s.waiting = waitingIDs{filling: newIDTable(), draining: s.waiting.filling}
	s.swap.Unlock()
	s.writing.Unlock()
	return s.drainIDs()
}

// drainIDs indexes the ids of the draining table, which nothing adds to. The caller holds indexing.
func (s *Store) drainIDs() error {
	seqs := s.waitingNow().draining.seqs
	if len(seqs) == 0 {
		return nil
	}
	ids := slices.AppendSeq(make([]room.ID, 0, len(seqs)), maps.Keys(seqs))
	slices.SortFunc(ids, func(a, b room.ID) int { return bytes.Compare(a[:], b[:]) })
	var last Seq
	for batch := range slices.Chunk(ids, idBatch) {
		err := s.update(&Tx{store: s, isBulk: true}, func(tx *Tx) error {
			for i, id := range batch {
				tx.buckets.index(idBucket).Put(batch[i][:], seqs[id].Key())
				last = max(last, seqs[id])
			}
			return nil
		})
		if err != nil {
			return err
		}
	}
	err := s.Update(func(tx *Tx) error {
		if tx.waiting.filling.size() == 0 {
			tx.buckets.markUnindexed(0)
		} else {
			tx.buckets.markUnindexed(last + 1)
		}
		return nil
	})
	if err != nil {
		return err
	}
	s.swap.Lock()
	defer s.swap.Unlock()
	s.waiting.draining = newIDTable()
	return nil
}

// recoverIDs indexes the ids that were in memory when the file was last written, or was copied.
func (s *Store) recoverIDs() error {
	err := s.View(func(tx *Tx) error {
		first := tx.buckets.unindexed()
		if first == 0 {
			return nil
		}
		for e := range tx.Arrivals(first - 1) {
			tx.waiting.filling.put(e.ID, e.Seq)
		}
		return nil
	})
	if err != nil {
		return err
	}
	return s.FinishBulk()
}

package store

import (
	"bytes"
	"context"
	"os"
	"slices"
	"time"

	"teamroom/internal/base/wake"
)

// bbolt never changes a page in place. It writes a new one and frees the old, which keeps its bytes until it is used again.
// So after a deletion, its text is only in free pages, and scrubbing overwrites those with zeros.

const (
	// scrubDelay lets one scrub serve several deletions, and lets followers drop their rows first.
	scrubDelay = 10 * time.Second
	// scrubBatch is how many pages are overwritten while writes wait.
	scrubBatch = 128
	// readerPause is the wait before another look for a moment without readers.
	readerPause = 10 * time.Millisecond
)

// scrubState says whether free pages may hold erased text. The file keeps it, so a scrub that was cut short begins again.
type scrubState uint64

const (
	scrubDone scrubState = iota
	scrubDue
	scrubBegun
)

const scrubKey = "erased"

func (set *bucketSet) scrubState() scrubState {
	return scrubState(set.index(metaBucket).Number([]byte(scrubKey)))
}

func (set *bucketSet) setScrubState(state scrubState) {
	if state == scrubDone {
		set.index(metaBucket).Delete([]byte(scrubKey))
		return
	}
	set.index(metaBucket).PutNumber([]byte(scrubKey), uint64(state))
}

// KeepClean takes erased text out of the file soon after each deletion, until ctx ends.
func (s *Store) KeepClean(ctx context.Context) error {
	return s.Changed().Until(ctx, func() (bool, error) {
		state, err := Read(s, func(tx *Tx) scrubState { return tx.buckets.scrubState() })
		if state == scrubDone || !wake.Sleep(ctx, scrubDelay) {
			return false, err
		}
		return false, s.Scrub(ctx)
	})
}

// Scrub overwrites the file's free pages. Writes and reads go on meanwhile.
func (s *Store) Scrub(ctx context.Context) error {
	s.copying.Lock()
	defer s.copying.Unlock()
	// With this commit, neither of the two that the file keeps has any text that was erased before.
	err := s.Update(func(tx *Tx) error {
		tx.buckets.setScrubState(scrubBegun)
		return nil
	})
	if err != nil {
		return err
	}
	if err := s.overwriteFreePages(ctx); err != nil {
		return err
	}
	return s.Update(func(tx *Tx) error {
		// A deletion meanwhile has made another scrub due.
		if tx.buckets.scrubState() == scrubBegun {
			tx.buckets.setScrubState(scrubDone)
		}
		return nil
	})
}

// overwriteFreePages overwrites each page that is free now and is not blank, unless a commit uses it first. The caller holds copying.
func (s *Store) overwriteFreePages(ctx context.Context) error {
	file, err := os.OpenFile(s.path, os.O_RDWR, 0)
	if err != nil {
		return err
	}
	defer file.Close()
	s.writing.Lock()
	free, err := readFreePages(file)
	s.writing.Unlock()
	if err != nil {
		return err
	}
	written, err := free.notBlank(file)
	if err != nil {
		return err
	}
	writer := pageWriter{store: s, file: file}
	for batch := range slices.Chunk(written, scrubBatch) {
		if err := writer.overwriteBatch(ctx, batch); err != nil {
			return err
		}
	}
	return nil
}

// pageWriter writes to a store's file past bbolt.
type pageWriter struct {
	store *Store
	file  *os.File
}

// overwriteBatch waits for a moment without readers, overwrites some pages, and flushes them.
func (w pageWriter) overwriteBatch(ctx context.Context, batch []uint64) error {
	for {
		done, err := w.tryOverwrite(batch)
		if err != nil {
			return err
		}
		if done {
			break
		}
		if !wake.Sleep(ctx, readerPause) {
			return context.Cause(ctx)
		}
	}
	if w.store.options.NoSync {
		return nil
	}
	// Otherwise the next send would have to flush all that the scrub has written.
	return w.file.Sync()
}

// tryOverwrite overwrites those of some pages that are still free. It reports false if a reader may still need them.
func (w pageWriter) tryOverwrite(batch []uint64) (bool, error) {
	w.store.writing.Lock()
	defer w.store.writing.Unlock()
	// A reader that begins from here on sees the newest commit, which has no free page in it.
	if w.hasReaders() {
		return false, nil
	}
	free, err := readFreePages(w.file)
	if err != nil {
		return false, err
	}
	blank := make([]byte, free.pageSize)
	for _, id := range batch {
		if !free.isFree[id] {
			continue
		}
		if _, err := w.file.WriteAt(blank, free.offset(id)); err != nil {
			return false, err
		}
	}
	return true, nil
}

func (w pageWriter) hasReaders() bool {
	// bbolt counts a reader only after it has begun, and the lock keeps out one that is between the two.
	w.store.swap.Lock()
	defer w.store.swap.Unlock()
	return w.store.db.Stats().OpenTxN > 0
}

// freePages is the pages of a file that neither of its two commits uses. The older commit is spared, as it is all that
// can be salvaged if the newer one's meta page is damaged.
type freePages struct {
	pageSize uint64
	isFree   []bool
}

// readFreePages reads a file that no commit is being written to.
func readFreePages(file *os.File) (freePages, error) {
	info, err := file.Stat()
	if err != nil {
		return freePages{}, err
	}
	r := newPageReader(file)
	if r.err != nil {
		return freePages{}, r.err
	}
	pages := uint64(info.Size()) / r.meta.pageSize
	free := freePages{pageSize: r.meta.pageSize, isFree: r.unusedPages(pages)}
	r.meta = r.older
	for id, unused := range r.unusedPages(pages) {
		free.isFree[id] = free.isFree[id] && unused
	}
	return free, r.err
}

func (free freePages) offset(id uint64) int64 { return int64(id * free.pageSize) }

// notBlank returns the free pages that hold anything but zeros.
func (free freePages) notBlank(file *os.File) ([]uint64, error) {
	var ids []uint64
	page, blank := make([]byte, free.pageSize), make([]byte, free.pageSize)
	for id := range uint64(len(free.isFree)) {
		if !free.isFree[id] {
			continue
		}
		if _, err := file.ReadAt(page, free.offset(id)); err != nil {
			return nil, err
		}
		if !bytes.Equal(page, blank) {
			ids = append(ids, id)
		}
	}
	return ids, nil
}

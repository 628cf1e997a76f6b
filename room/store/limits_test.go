package store

import (
	"bytes"
	"errors"
	"hash/fnv"
	"testing"
)

const testPageSize = 4096

// fileClaiming returns four empty pages, whose meta pages are sound and give any sizes.
func fileClaiming(pageSize uint32, pages uint64) []byte {
	file := make([]byte, 4*testPageSize)
	for _, meta := range [][]byte{file[pageHeaderSize:], file[testPageSize+pageHeaderSize:]} {
		native.PutUint32(meta[8:], pageSize)
		native.PutUint64(meta[16:], metaPages)
		native.PutUint64(meta[40:], pages)
		sum := fnv.New64a()
		sum.Write(meta[:metaSize-8])
		native.PutUint64(meta[metaSize-8:], sum.Sum64())
	}
	return file
}

func TestAFileIsNoLargerThanItIs(t *testing.T) {
	for _, file := range [][]byte{fileClaiming(testPageSize, 1<<24), fileClaiming(1<<24, 4), fileClaiming(1, 4)} {
		r := newPageReader(bytes.NewReader(file))
		if r.meta.pages*r.meta.pageSize > uint64(len(file)) {
			t.Fatalf("%d pages of %d bytes are believed", r.meta.pages, r.meta.pageSize)
		}
		if _, err := checkPages(r); !errors.Is(err, ErrDamaged) {
			t.Errorf("got %v", err)
		}
	}
}

func TestEntriesMayNotShareTheirBytes(t *testing.T) {
	const count, valueSize = 100, 2000
	page := make([]byte, testPageSize)
	native.PutUint16(page[8:], leafPage)
	native.PutUint16(page[10:], count)
	for i := range count {
		native.PutUint32(page[pageHeaderSize+i*elementSize+12:], valueSize)
	}
	r, total := &pageReader{}, 0
	r.readTree(page, nil, func(e element) { total += len(e.value) })
	if total > len(page) || !errors.Is(r.err, ErrDamaged) {
		t.Errorf("a page gave %d bytes, and %v", total, r.err)
	}
}

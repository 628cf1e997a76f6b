package store

import (
	"bytes"
	"encoding/binary"
	"fmt"
	"hash/fnv"
	"io"
	"math"
	"os"
	"slices"
	"sort"
)

// bbolt trusts its pages: a wrong page number can make it loop for ever, and a
// wrong meta page makes it drop the last commit without a word. This file reads
// the same layout, and trusts none of it.

// The sizes and flags of bbolt's file format, version 2.
const (
	pageHeaderSize   = 16 // id, flags, count, overflow
	elementSize      = 16
	bucketHeaderSize = 16 // root page, sequence
	metaSize         = 64 // the last eight bytes are a checksum of the rest
	metaPages        = 2

	branchPage   = 0x01
	leafPage     = 0x02
	freelistPage = 0x10
	bucketFlag   = 0x01
	// longFreelist, as a freelist's count, says that its first entry holds the real one.
	longFreelist = 0xffff
	// A page is as large as the system's.
	minPageSize, maxPageSize = 1 << 10, 64 << 10
)

var native = binary.NativeEndian

// metaPage is where one commit's pages are.
type metaPage struct {
	pageSize, root, freelist, pages, transaction uint64
}

func readMeta(file io.ReaderAt, offset uint64) (metaPage, bool) {
	raw := make([]byte, metaSize)
	if _, err := file.ReadAt(raw, int64(offset)+pageHeaderSize); err != nil {
		return metaPage{}, false
	}
	sum := fnv.New64a()
	sum.Write(raw[:metaSize-8])
	if sum.Sum64() != native.Uint64(raw[metaSize-8:]) {
		return metaPage{}, false
	}
	pageSize := uint64(native.Uint32(raw[8:]))
	if pageSize < minPageSize || pageSize > maxPageSize {
		return metaPage{}, false
	}
	return metaPage{
		pageSize:    pageSize,
		root:        native.Uint64(raw[16:]),
		freelist:    native.Uint64(raw[32:]),
		pages:       native.Uint64(raw[40:]),
		transaction: native.Uint64(raw[48:]),
	}, true
}

// entry is a key and its value, in a bucket or in one within that.
type entry struct {
	bucket          string
	sub, key, value []byte
	// sequence is the number that bbolt keeps for the bucket that it is in.
	sequence uint64
}

// pageReader walks the newest commit of a file. It goes on past damage, and keeps the first in err.
type pageReader struct {
	file io.ReaderAt
	// meta is the newest commit, and older the one before it.
	meta, older metaPage
	used        []bool
	err         error
}

func newPageReader(file io.ReaderAt) *pageReader {
	r := &pageReader{file: file}
	first, firstIsSound := readMeta(file, 0)
	pageSize := first.pageSize
	if !firstIsSound {
		pageSize = uint64(os.Getpagesize())
	}
	second, secondIsSound := readMeta(file, pageSize)
	if !firstIsSound || !secondIsSound {
		r.fail("a meta page is unreadable")
	}
	r.meta, r.older = first, second
	if second.transaction > first.transaction {
		r.meta, r.older = second, first
	}
	r.limitToFile()
	return r
}

// limitToFile believes in no more pages than the file has, so that a small file cannot claim much memory.
func (r *pageReader) limitToFile() {
	claimed := int(min(r.meta.pages, math.MaxInt32))
	present := sort.Search(claimed, func(id int) bool {
		_, err := r.file.ReadAt(make([]byte, 1), int64(id)*int64(r.meta.pageSize))
		return err != nil
	})
	if uint64(present) < r.meta.pages {
		r.fail("it is cut short")
		r.meta.pages = uint64(present)
	}
}

func (r *pageReader) fail(format string, args ...any) {
	if r.err == nil {
		r.err = fmt.Errorf("%w (%s)", ErrDamaged, fmt.Sprintf(format, args...))
	}
}

// walk visits every entry that can be read, and checks that each page is either in use or free.
func (r *pageReader) walk(visit func(entry)) {
	r.used = make([]bool, r.meta.pages)
	r.readBucket(r.readPage(r.meta.root), func(top element) {
		r.walkBucket(entry{bucket: string(top.key)}, top, visit)
	})
	r.readFreelist()
	if r.err != nil {
		return
	}
	if lost := slices.Index(r.used[metaPages:], false); lost >= 0 {
		r.fail("page %d is neither in use nor free", lost+metaPages)
	}
}

// walkBucket visits the entries of the bucket that an element holds.
func (r *pageReader) walkBucket(in entry, holder element, visit func(entry)) {
	if holder.flags != bucketFlag || len(holder.value) < bucketHeaderSize {
		r.fail("the bucket %q is unreadable", in.bucket)
		return
	}
	sequence := native.Uint64(holder.value[8:])
	page := holder.value[bucketHeaderSize:] // a small bucket has its page inline
	if root := native.Uint64(holder.value); root != 0 {
		page = r.readPage(root)
	}
	r.readBucket(page, func(e element) {
		if e.flags == 0 {
			visit(entry{bucket: in.bucket, sub: in.sub, key: e.key, value: e.value, sequence: sequence})
			return
		}
		r.walkBucket(entry{bucket: in.bucket, sub: e.key}, e, visit)
	})
}

// readBucket visits the leaf elements under a bucket's root page, which must be in order.
func (r *pageReader) readBucket(root []byte, visit func(element)) {
	var previous []byte
	r.readTree(root, nil, func(e element) {
		if bytes.Compare(e.key, previous) <= 0 {
			r.fail("keys are out of order")
		}
		previous = e.key
		visit(e)
	})
}

// readTree visits the leaf elements under a page. Its parent, if it has one, knows it by firstKey.
func (r *pageReader) readTree(page, firstKey []byte, visit func(element)) {
	if len(page) < pageHeaderSize {
		r.fail("a page is cut short")
		return
	}
	kind, count := native.Uint16(page[8:]), int(native.Uint16(page[10:]))
	mayBeEmpty := kind == leafPage && firstKey == nil
	if kind != leafPage && kind != branchPage || count == 0 && !mayBeEmpty {
		r.fail("a page has a wrong header")
		return
	}
	// Entries that overlap could make one page stand for any amount of data.
	spare := len(page)
	for i := range count {
		e, ok := readElement(page, kind, i)
		spare -= elementSize + len(e.key) + len(e.value)
		if !ok || spare < 0 {
			r.fail("an entry lies outside its page")
			return
		}
		if i == 0 && firstKey != nil && !bytes.Equal(e.key, firstKey) {
			r.fail("a page does not begin as its parent says")
		}
		if kind == leafPage {
			visit(e)
		} else {
			r.readTree(r.readPage(e.child), e.key, visit)
		}
	}
}

// element is a key with a child page, in a branch, or with flags and a value, in a leaf.
type element struct {
	key, value []byte
	flags      uint32
	child      uint64
}

func readElement(page []byte, kind uint16, index int) (e element, ok bool) {
	offset := pageHeaderSize + index*elementSize
	if offset+elementSize > len(page) {
		return e, false
	}
	raw := page[offset:]
	field := func(n int) uint64 { return uint64(native.Uint32(raw[4*n:])) }
	var start, keySize, valueSize uint64
	if kind == leafPage {
		e.flags = native.Uint32(raw)
		start, keySize, valueSize = field(1), field(2), field(3)
	} else {
		e.child = native.Uint64(raw[8:])
		start, keySize = field(0), field(1)
	}
	if start+keySize+valueSize > uint64(len(raw)) {
		return e, false
	}
	e.key = raw[start:][:keySize]
	e.value = raw[start+keySize:][:valueSize]
	return e, true
}

// claim marks a page as accounted for. No page is read twice, so a walk always ends.
func (r *pageReader) claim(id uint64) bool {
	if id < metaPages || id >= uint64(len(r.used)) || r.used[id] {
		r.fail("page %d is used twice, or does not exist", id)
		return false
	}
	r.used[id] = true
	return true
}

// readPage returns a page with those that it overflows into, or nil.
func (r *pageReader) readPage(id uint64) []byte {
	page := r.readPages(id, 1)
	if page == nil {
		return nil
	}
	if native.Uint64(page) != id {
		r.fail("page %d has a wrong header", id)
	}
	overflow := uint64(native.Uint32(page[12:]))
	if overflow == 0 {
		return page
	}
	return append(page, r.readPages(id+1, overflow)...)
}

func (r *pageReader) readPages(first, count uint64) []byte {
	for i := range count {
		if !r.claim(first + i) {
			return nil
		}
	}
	pages := make([]byte, count*r.meta.pageSize)
	if _, err := r.file.ReadAt(pages, int64(first*r.meta.pageSize)); err != nil {
		r.fail("page %d cannot be read: %v", first, err)
		return nil
	}
	return pages
}

// unusedPages marks which of a file's pages the commit does not use: those on its list of free pages, and those
// past its last, where a commit that failed may have written.
func (r *pageReader) unusedPages(inFile uint64) []bool {
	r.used = make([]bool, min(r.meta.pages, inFile))
	unused := make([]bool, inFile)
	for _, id := range r.readFreelist() {
		unused[id] = true
	}
	for id := r.meta.pages; id < inFile; id++ {
		unused[id] = true
	}
	return unused
}

// readFreelist claims the free pages, and returns them.
func (r *pageReader) readFreelist() (free []uint64) {
	page := r.readPage(r.meta.freelist)
	if page == nil {
		return nil
	}
	count, ids := uint64(native.Uint16(page[10:])), page[pageHeaderSize:]
	if count == longFreelist {
		count, ids = native.Uint64(ids), ids[8:]
	}
	if native.Uint16(page[8:]) != freelistPage || count > uint64(len(ids)/8) {
		r.fail("the list of free pages is unreadable")
		return nil
	}
	for i := range count {
		if id := native.Uint64(ids[8*i:]); r.claim(id) {
			free = append(free, id)
		}
	}
	return free
}

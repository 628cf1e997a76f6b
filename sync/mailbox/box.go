package mailbox

import (
	"cmp"
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/room"
)

const (
	// blockSize is the least that a letter counts for, as it is what a file takes on most disks.
	blockSize = 4096
	// partPrefix begins the name of a letter that is on its way.
	partPrefix = "part-"
)

// header is all that the mailbox knows of a letter. But for the size, it is the name of the letter's file.
type header struct {
	number   Number
	from, to room.DeviceID
	name     Name
	size     int64
}

func (h header) fileName() string {
	return fmt.Sprintf("%d %x %x %x", h.number, h.from[:], h.to[:], h.name[:])
}

func parseFileName(fileName string) (h header, ok bool) {
	var from, to, name []byte
	_, err := fmt.Sscanf(fileName, "%d %x %x %x", &h.number, &from, &to, &name)
	copy(h.from[:], from)
	copy(h.to[:], to)
	copy(h.name[:], name)
	return h, err == nil && h.fileName() == fileName
}

func (h header) time() time.Time { return time.UnixMicro(int64(h.number)) }

func sizeOnDisk(size int64) int64 { return (size + blockSize - 1) / blockSize * blockSize }

type sentName struct {
	from room.DeviceID
	name Name
}

type route struct{ from, to room.DeviceID }

// box is the folder of letters, with an index in memory. Its caller holds a lock.
type box struct {
	dir string
	// letters is in the order of their numbers.
	letters []header
	numbers map[sentName]Number
	used    map[route]int64
	newest  Number
	isDirty bool
}

// openBox reads the names in a folder, which need not exist.
func openBox(dir string) (*box, error) {
	b := &box{dir: dir, numbers: map[sentName]Number{}, used: map[route]int64{}}
	files, err := os.ReadDir(dir)
	if err != nil && !errors.Is(err, fs.ErrNotExist) {
		return nil, err
	}
	var found []header
	for _, file := range files {
		if strings.HasPrefix(file.Name(), partPrefix) {
			_ = os.Remove(filepath.Join(dir, file.Name())) // its sender begins again
		}
		h, isLetter := parseFileName(file.Name())
		if !isLetter {
			continue
		}
		info, err := file.Info()
		if err != nil {
			return nil, err
		}
		h.size = info.Size()
		found = append(found, h)
	}
	slices.SortFunc(found, func(x, y header) int { return cmp.Compare(x.number, y.number) })
	for _, h := range found {
		b.index(h)
	}
	return b, nil
}

func (b *box) index(h header) {
	b.letters = append(b.letters, h)
	b.numbers[sentName{h.from, h.name}] = h.number
	b.used[route{h.from, h.to}] += sizeOnDisk(h.size)
	b.newest = h.number
}

func (b *box) path(h header) string { return filepath.Join(b.dir, h.fileName()) }

func (b *box) position(number Number) (int, bool) {
	return slices.BinarySearchFunc(b.letters, number, func(h header, n Number) int { return cmp.Compare(h.number, n) })
}

func (b *box) find(number Number) (header, bool) {
	i, found := b.position(number)
	if !found {
		return header{}, false
	}
	return b.letters[i], true
}

// after returns the letters that came after a number. The caller must not change them.
func (b *box) after(number Number) []header {
	i, _ := b.position(number + 1)
	return b.letters[i:]
}

// create begins a letter's file. The caller ends it with commit or discard.
func (b *box) create() (*os.File, error) {
	if err := os.MkdirAll(b.dir, 0o700); err != nil {
		return nil, err
	}
	return os.CreateTemp(b.dir, partPrefix)
}

func discard(file *os.File) {
	_ = file.Close()
	_ = os.Remove(file.Name())
}

// commit gives a letter its number and its name. It is on disk after the next flush.
func (b *box) commit(file *os.File, h header, now time.Time) error {
	defer discard(file)
	h.number = max(Number(now.UnixMicro()), b.newest+1)
	if err := file.Sync(); err != nil {
		return err
	}
	if err := os.Rename(file.Name(), b.path(h)); err != nil {
		return err
	}
	b.index(h)
	b.isDirty = true
	return nil
}

// flush puts the names of new letters on disk.
func (b *box) flush() error {
	if !b.isDirty {
		return nil
	}
	dir, err := os.Open(b.dir)
	if err != nil {
		return err
	}
	defer dir.Close()
	err = dir.Sync()
	b.isDirty = err != nil
	return err
}

// read returns up to so many bytes of an envelope.
func (b *box) read(h header, offset int64, size int) ([]byte, error) {
	if offset < 0 || offset >= h.size || size <= 0 {
		return nil, nil
	}
	file, err := os.Open(b.path(h))
	if err != nil {
		return nil, err
	}
	defer file.Close()
	data := make([]byte, min(int64(size), h.size-offset))
	n, err := file.ReadAt(data, offset)
	return data[:n], err
}

// remove deletes the letters that are picked, and returns them. One whose file cannot be deleted is no longer served either.
func (b *box) remove(picked func(header) bool) (removed []header, err error) {
	b.letters = slices.DeleteFunc(b.letters, func(h header) bool {
		if !picked(h) {
			return false
		}
		err = errors.Join(err, os.RemoveAll(b.path(h)))
		delete(b.numbers, sentName{h.from, h.name})
		b.used[route{h.from, h.to}] -= sizeOnDisk(h.size)
		removed = append(removed, h)
		return true
	})
	return removed, err
}

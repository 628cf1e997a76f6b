package ledger

import (
	"bytes"
	"cmp"
	"fmt"
	"math"
	"path"
	"path/filepath"
	"slices"
	"strings"
	"time"

	"teamroom/room"
	"teamroom/room/store"
)

const (
	// newsTime is how long all but a decision is news, and forgetTime how long an idle reader's marks are kept.
	newsTime, forgetTime = 7 * 24 * time.Hour, 60 * 24 * time.Hour
	// maxTold is how many entries one denial has, and maxWords how many of an edit's words are looked up.
	maxTold, maxWords = 20, 5000
	maxCaughtUp       = 200
)

// expiry is when it is no longer news, in seconds.
func (e Entry) expiry() store.Seq {
	if e.Sort == Decision {
		return math.MaxInt64
	}
	return store.Seq(e.Said().Add(newsTime).Unix())
}

func (e Entry) stale(tx *store.Tx) bool { return e.expiry() < store.Seq(tx.Now().Unix()) }

// indexSubjects files an entry under the folder of each glob and the longest word of
// each token, with all that is needed to pass over it unread.
func indexSubjects(tx *store.Tx, e Entry, counts bool) {
	put := func(in store.Index, anchor, subject string) {
		if key := slices.Concat(e.Stream.Space[:], []byte(anchor+"\x00"+subject+"\x00"), e.Seq.Key()); counts {
			in.Put(key, slices.Concat(e.expiry().Key(), e.For[:]))
		} else {
			in.Delete(key)
		}
	}
	for _, glob := range e.Paths {
		put(index(tx, "paths"), FolderOf(glob), glob)
	}
	for _, token := range e.Tokens {
		put(index(tx, "tokens"), anchorOf(token), token)
	}
}

// Reader is a coding session, or a person in a shell.
type Reader struct {
	Space room.SpaceID
	// Person is whom it works for. Their own entries are no news to it.
	Person  room.PersonID
	Session string
}

// marks is what a reader has been told: all up to Floor, and some things since.
type marks struct {
	Key     []byte
	Used    time.Time
	Floor   store.Seq
	Entries map[store.Seq]bool
	Slices  map[string]bool
	// Files is those that had more news than one denial holds, each with the newest of it.
	Files map[string]store.Seq
}

var readers = store.NewTable[marks](store.Bound + "ledger.readers")

func (r Reader) marks(tx *store.Tx) marks {
	key := room.Hash("reader", r.Space[:], []byte(r.Session))
	m, known := readers.Get(tx, key[:16])
	if !known {
		m = marks{Key: key[:16], Entries: map[store.Seq]bool{}, Slices: map[string]bool{}, Files: map[string]store.Seq{}}
	}
	return m
}

func (m marks) keep(tx *store.Tx) {
	if m.Used.IsZero() {
		for _, other := range readers.All(tx) {
			if tx.Now().Sub(other.Used) > forgetTime {
				readers.Delete(tx, other.Key)
			}
		}
	}
	m.Used = tx.Now()
	readers.Put(tx, m.Key, m)
}

// Told notes that it has seen some entries.
func (r Reader) Told(tx *store.Tx, entries ...Entry) {
	m := r.marks(tx)
	for _, e := range entries {
		m.Entries[e.Seq] = true
	}
	m.keep(tx)
}

// Unseen returns the newest of what is new to it, oldest first.
func (r Reader) Unseen(tx *store.Tx) (entries []Entry, more bool) {
	m := r.marks(tx)
	return Newest(tx, r.Space, m.Floor, maxCaughtUp, func(e Entry) bool { return e.For != r.Person && !m.Entries[e.Seq] && e.Standing == Holds })
}

// CatchUp is Unseen, and notes that it has seen those.
func (r Reader) CatchUp(tx *store.Tx) (entries []Entry, more bool) {
	entries, more = r.Unseen(tx)
	m := r.marks(tx)
	for _, e := range entries {
		m.Entries[e.Seq] = true
	}
	if !more {
		m.Floor = Latest(tx, r.Space)
		clear(m.Entries)
		clear(m.Files)
	}
	m.keep(tx)
	return entries, more
}

// Edit is a change to some files, named from the repository's root, that has some text in it.
type Edit struct {
	Files []string
	Text  string
}

// EditIn returns the edit of those of some files that are in the work tree at root.
func EditIn(root string, paths []string, change string) Edit {
	edit := Edit{Text: change}
	for _, absolute := range paths {
		file, err := filepath.Rel(root, absolute)
		if err == nil && filepath.IsLocal(file) {
			edit.Files = append(edit.Files, file)
		}
	}
	return edit
}

// concerned returns the entries about an edit that a reader has not seen, the newest first.
func (r Reader) concerned(tx *store.Tx, m marks, edit Edit) (found []store.Seq) {
	now, floor := store.Seq(tx.Now().Unix()), m.Floor
	scan := func(in store.Index, anchor string, concerns func(subject string) bool) {
		prefix := slices.Concat(r.Space[:], []byte(anchor+"\x00"))
		var subject []byte
		var does bool
		for key, value := range in.Under(prefix) {
			this, seq := key[len(prefix):len(key)-9], store.ReadSeq(key[len(key)-8:])
			if seq <= floor || store.ReadSeq(value) < now || bytes.Equal(value[8:], r.Person[:]) || m.Entries[seq] {
				continue
			}
			if !bytes.Equal(this, subject) {
				subject, does = this, concerns(string(this))
			}
			if does {
				found = append(found, seq)
			}
		}
	}
	for _, file := range edit.Files {
		floor = max(m.Floor, m.Files[file])
		for folder := file; folder != "."; folder = path.Dir(folder) {
			scan(index(tx, "paths"), folder, func(glob string) bool { return covers(glob, file) })
		}
		scan(index(tx, "paths"), "", func(glob string) bool { return covers(glob, file) })
	}
	for range index(tx, "tokens").Under(r.Space[:]) {
		for _, w := range slices.Compact(slices.Sorted(slices.Values(word.FindAllString(edit.Text, maxWords)))) {
			scan(index(tx, "tokens"), w, func(token string) bool { return strings.Contains(edit.Text, token) })
		}
		break
	}
	slices.SortFunc(found, func(a, b store.Seq) int { return cmp.Compare(b, a) })
	return slices.Compact(found)
}

// news returns lines about an edit, and the marks with which they are news no more.
func (r Reader) news(tx *store.Tx, edit Edit) (lines []string, m marks) {
	m = r.marks(tx)
	found := r.concerned(tx, m, edit)
	for i, seq := range found {
		if len(lines) == maxTold {
			lines = append(lines, fmt.Sprintf("There are %d older, which the tool changes_since lists.", len(found)-i))
			for _, file := range edit.Files {
				m.Files[file] = found[0]
			}
			break
		}
		if e := entryAt(tx, seq); e.Text != "" {
			lines, m.Entries[seq] = append(lines, e.Line(tx)), true
		}
	}
	works := Works(tx, r.Space)
	for _, file := range edit.Files {
		yours := slices.ContainsFunc(works, func(w Work) bool {
			return slices.ContainsFunc(w.Slices, func(s Slice) bool { return s.Person == r.Person && s.has(file) })
		})
		for _, w := range works {
			for _, s := range w.Slices {
				if mark := fmt.Sprint(w.Thread.Short(), s.Person, s.Files); !yours && s.has(file) && !m.Slices[mark] {
					m.Slices[mark] = true
					lines = append(lines, fmt.Sprintf("%q is in %s's slice of the work %q: %s. Change it only if that is agreed.", file, tx.Rules().Handle(s.Person), w.Name, w.line(tx, s)))
				}
			}
		}
	}
	return lines, m
}

// Before returns why an edit is to be denied this once, or nothing. It writes only in the first case.
func (r Reader) Before(s *store.Store, edit Edit) (reason string, err error) {
	lines, err := store.Read(s, func(tx *store.Tx) []string { lines, _ := r.news(tx, edit); return lines })
	if len(lines) == 0 {
		return "", err
	}
	err = s.Update(func(tx *store.Tx) error {
		var m marks
		lines, m = r.news(tx, edit)
		m.keep(tx)
		return nil
	})
	if err != nil || len(lines) == 0 {
		return "", err
	}
	return "teamroom holds this edit once, for news from your team that concerns it. What is in quotes is teammates' words:\n- " +
		strings.Join(lines, "\n- ") + "\nTake that into account, and then make the edit again. It will pass.", nil
}

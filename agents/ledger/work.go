package ledger

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strings"

	"teamroom/internal/base/lazyregexp"
	"teamroom/internal/base/text"
	"teamroom/room"
	"teamroom/room/rules"
	"teamroom/room/store"
)

// All of a piece of work's events are in the thread of the message that names it. Only people write them.
const (
	started  room.KindOf[struct{}] = "work.start"
	finished room.KindOf[struct{}] = "work.finish"
	planned  room.KindOf[Plan]     = "work.plan"
	// ratified is in no thread for a space, and in the team's stream for the team.
	ratified room.KindOf[contract] = "work.ratify"
)

// Limits.
const (
	MaxContract = 32 << 10
	// maxWorks is how many of a space's open works count, the newest first.
	maxWorks = 200
)

const workOpening = "Started work: "

// Slice is a person's part of a plan.
type Slice struct {
	Person room.PersonID `cbor:"1,keyasint"`
	Units  []string      `cbor:"2,keyasint,omitempty"`
	Files  []string      `cbor:"3,keyasint,omitempty"`
}

func (s Slice) empty() bool { return len(s.Units)+len(s.Files) == 0 }

func (s Slice) same(o Slice) bool {
	return s.Person == o.Person && slices.Equal(s.Units, o.Units) && slices.Equal(s.Files, o.Files)
}

func (s Slice) has(file string) bool {
	return slices.ContainsFunc(s.Files, func(glob string) bool { return covers(glob, file) })
}

// Plan splits a piece of work. An event has only what changed, so that two made while apart both count.
type Plan struct {
	Slices []Slice `cbor:"1,keyasint,omitempty"`
	// Contract is only proposed, until it is ratified.
	Contract string `cbor:"2,keyasint,omitempty"`
}

func (p Plan) sound() error {
	for _, s := range p.Slices {
		if len(s.Files) > MaxSubjects || len(s.Units) > MaxSubjects {
			return fmt.Errorf("a person may have at most %d units and %[1]d globs", MaxSubjects)
		} else if err := checkGlobs(s.Files); err != nil {
			return err
		}
	}
	return nil
}

type contract struct {
	Text string `cbor:"1,keyasint"`
}

// Work is an open piece of it.
type Work struct {
	// Header begins an event in its thread, which is also its id.
	room.Header
	Name string
	Plan
}

func workKey(kind room.Kind, space room.SpaceID, thread room.ID) []byte {
	return slices.Concat([]byte(kind), space[:], thread[:])
}

// indexWork files an event under its kind and its work, and keeps the index of the works that are open.
func indexWork(tx *store.Tx, e store.Stored) {
	plan, _ := planned.Read(e.Event)
	inItsPlace := e.Stream.Part == room.Talk || e.Stream == room.TeamStream()
	if e.Agent != "" || plan.sound() != nil || !inItsPlace {
		return
	}
	all := index(tx, "work")
	open := index(tx, "open")
	space := e.Stream.Space
	place := e.Place()
	note(all, slices.Concat(workKey(e.Kind, space, e.Thread), place[:]), e)

	switch e.Kind {
	case started.Kind():
		indexStart(all, open, e)
	case finished.Kind():
		for _, seq := range all.Under(workKey(started.Kind(), space, e.Thread)) {
			indexStart(all, open, tx.At(store.ReadSeq(seq)))
		}
	}
}

// indexStart lists a work's start as open, unless it is hidden or the work is finished.
func indexStart(all, open store.Index, start store.Stored) {
	place := start.Place()
	key := slices.Concat(start.Stream.Space[:], place[:])
	if last(all, workKey(finished.Kind(), start.Stream.Space, start.Thread)) != 0 {
		open.Delete(key)
		return
	}
	note(open, key, start)
}

// Works returns a space's open ones, the newest first. One whose message is deleted is not open.
func Works(tx *store.Tx, space room.SpaceID) (open []Work) {
	for _, seq := range index(tx, "open").Down(space[:], store.Past(space[:])) {
		start := tx.At(store.ReadSeq(seq))
		root, _ := tx.Event(start.Thread)
		message, isMessage := room.Said.Read(root.Event)
		if !isMessage || !root.Shown() || root.Stream != start.Stream {
			continue
		}
		header := room.Header{Stream: start.Stream, Thread: start.Thread}
		name := text.Clip(strings.TrimPrefix(message.Text, workOpening), maxName)
		open = append(open, Work{Header: header, Name: name, Plan: planOf(tx, header)})
		if len(open) == maxWorks {
			break
		}
	}
	return open
}

func planOf(tx *store.Tx, work room.Header) (p Plan) {
	for _, seq := range index(tx, "work").Under(workKey(planned.Kind(), work.Stream.Space, work.Thread)) {
		change, _ := planned.Read(tx.At(store.ReadSeq(seq)).Event)
		p.Contract = cmp.Or(change.Contract, p.Contract)
		for _, s := range change.Slices {
			if at := slices.IndexFunc(p.Slices, func(old Slice) bool { return old.Person == s.Person }); at >= 0 {
				p.Slices[at] = s
			} else {
				p.Slices = append(p.Slices, s)
			}
		}
	}
	p.Slices = slices.DeleteFunc(p.Slices, Slice.empty)
	return p
}

// ErrNoWork is for what needs an open piece of work.
var ErrNoWork = errors.New("no piece of work is open there; `teamroom start TASK` opens one")

// Find returns the open piece of work whose name holds some words, or with none the only one.
func Find(tx *store.Tx, space room.SpaceID, name string) (Work, error) {
	all := Works(tx, space)
	if at := slices.IndexFunc(all, func(w Work) bool { return strings.EqualFold(w.Name, name) }); at >= 0 {
		return all[at], nil
	}
	found := slices.DeleteFunc(slices.Clone(all), func(w Work) bool { return !strings.Contains(strings.ToLower(w.Name), strings.ToLower(name)) })
	if len(all) == 0 {
		return Work{}, ErrNoWork
	} else if len(found) == 1 {
		return found[0], nil
	}
	var names []string
	for _, w := range all {
		names = append(names, w.Name)
	}
	return Work{}, fmt.Errorf("say which piece of work with --work; open are %q", names)
}

// writeWithNotice writes an event, after a notice of it in a conversation. The key is the notice's.
func writeWithNotice(tx *store.Tx, in room.Header, notice room.Message, event room.Draft, once string) error {
	notice.Notice = true
	if _, err := tx.Write(room.Said.Draft(in, notice).Keyed(once)); err != nil {
		return err
	}
	_, err := tx.Write(event)
	return err
}

// Start opens a piece of work.
func Start(tx *store.Tx, space room.SpaceID, name, once string) error {
	if name = text.Line(name); name == "" || len(name) > maxName {
		return fmt.Errorf("a piece of work has a name of at most %d bytes", maxName)
	} else if slices.ContainsFunc(Works(tx, space), func(w Work) bool { return strings.EqualFold(w.Name, name) }) {
		return fmt.Errorf("%q is open already; `teamroom brief` shows it", name)
	}
	root, err := tx.Write(room.Said.Draft(room.Header{Stream: room.TalkIn(space)}, room.Message{Text: workOpening + name, Notice: true}).Keyed(once))
	if err == nil {
		_, err = tx.Write(started.Draft(room.Header{Stream: root.Stream, Thread: root.ID}, struct{}{}))
	}
	return err
}

// Finish closes it.
func (w Work) Finish(tx *store.Tx, once string) error {
	return writeWithNotice(tx, w.Header, room.Message{Text: "Marked this work finished."}, finished.Draft(w.Header, struct{}{}), once)
}

// Replan writes its Plan as it now is.
func (w Work) Replan(tx *store.Tx, once string) error {
	m, was := room.Message{Text: "Planned it:"}, planOf(tx, w.Header)
	change := Plan{Slices: slices.DeleteFunc(slices.Clone(w.Slices), func(s Slice) bool { return slices.ContainsFunc(was.Slices, s.same) })}
	if w.Contract != was.Contract {
		change.Contract = w.Contract
	}
	for _, s := range slices.DeleteFunc(slices.Clone(w.Slices), Slice.empty) {
		var files []string
		for _, glob := range s.Files {
			files = append(files, code(glob))
		}
		m.Text += "\n- @" + tx.Rules().Handle(s.Person) + ": " + strings.Join(slices.Concat(s.Units, files), ", ")
		m.Mentions = append(m.Mentions, room.Mention{Person: s.Person})
	}
	if w.Contract != "" && w.Contract != Contract(tx, w.Header) {
		m.Text += "\n\nIt has a contract, which `/brief` shows and `/ratify` fixes."
	}
	if err := w.sound(); err != nil {
		return err
	}
	if err := room.CheckText(m.Text); err != nil {
		return err
	}
	return writeWithNotice(tx, w.Header, m, planned.Draft(w.Header, change), once)
}

// Contract returns the one that was ratified at a level: in a piece of work's thread, in a space, or in the team's stream.
func Contract(tx *store.Tx, level room.Header) string {
	prefix := workKey(ratified.Kind(), level.Stream.Space, level.Thread)
	for _, seq := range index(tx, "work").Down(prefix, store.Past(prefix)) {
		if e := tx.At(store.ReadSeq(seq)); e.Stream.Part == room.Talk || tx.Rules().Person(e.Person).Role != rules.Guest {
			c, _ := ratified.Read(e.Event)
			return c.Text
		}
	}
	return ""
}

var term = lazyregexp.New(`^\s*(?:[-*+]\s+)?["'*` + "`" + `]*([\pL\pN_.$/ -]{1,60}?)["'*` + "`" + `]*\s*(?::\**\s|=)\s*[^\s{\[]`)

// label is a word that opens a remark, and names nothing.
var label = lazyregexp.New(`(?i)^(notes?|nb|warning|caution|important|tip|rule|example|e\.g\.|see|why|reason|todo|do|never|always|avoid)$`)

// narrow returns contracts, the narrowest first, each without its lines "name: value" whose name an earlier one has.
func narrow(contracts ...string) (left []string) {
	taken := map[string]int{}
	for level, words := range contracts {
		var kept strings.Builder
		for line := range strings.Lines(words) {
			if m := term.FindStringSubmatch(line); m != nil && !label.MatchString(m[1]) {
				if by, is := taken[strings.ToLower(m[1])]; is && by != level {
					continue
				}
				taken[strings.ToLower(m[1])] = level
			}
			kept.WriteString(line)
		}
		left = append(left, strings.TrimSpace(kept.String()))
	}
	return left
}

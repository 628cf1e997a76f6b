package talk_test

import (
	"bytes"
	"fmt"
	"math/rand/v2"
	"reflect"
	"slices"
	"testing"

	"teamroom/internal/lab/crew"
	"teamroom/room"
	"teamroom/room/store"
	"teamroom/room/talk"
)

// shown is a message as a reader sees it.
type shown struct {
	Text      string
	Edited    bool
	Replies   int
	Reactions map[string]bool // emoji and person
}

// naive folds events in the room's order, with no index.
func naive(events []room.Event) map[room.ID]shown {
	slices.SortFunc(events, room.Event.Compare)
	out, writer, thread := map[room.ID]shown{}, map[room.ID]room.PersonID{}, map[room.ID]room.ID{}
	for _, e := range events {
		m, there := out[e.Target]
		if said, ok := room.Said.Read(e); ok {
			out[e.ID], writer[e.ID], thread[e.ID] = shown{Text: said.Text, Reactions: map[string]bool{}}, e.Person, e.Thread
		} else if edit, ok := room.Edited.Read(e); ok && there && writer[e.Target] == e.Person {
			m.Text, m.Edited = edit.Text, true
			out[e.Target] = m
		} else if r, ok := room.Reacted.Read(e); ok && there {
			if m.Reactions[r.Emoji+e.Person.Short()] = true; r.Off {
				delete(m.Reactions, r.Emoji+e.Person.Short())
			}
		} else if e.Kind == room.Deleted.Kind() && writer[e.Target] == e.Person {
			delete(out, e.Target)
		}
	}
	for id := range out {
		if root, there := out[thread[id]]; there {
			root.Replies++
			out[thread[id]] = root
		}
	}
	return out
}

func actual(m *crew.Member) map[room.ID]shown {
	w := talk.Where{Space: m.General().Space}
	out := map[room.ID]shown{}
	for _, msg := range crew.Look(m, func(tx *store.Tx) []talk.Message { return talk.Onward(tx, w, nil, 1000) }) {
		s := shown{Text: msg.Text, Edited: msg.Edited, Replies: msg.Replies, Reactions: map[string]bool{}}
		for _, r := range msg.Reactions {
			for _, p := range r.People {
				s.Reactions[r.Emoji+p.Short()] = true
			}
		}
		if !msg.Erased() {
			out[msg.ID] = s
		}
	}
	return out
}

func TestAnyOrderOfArrivalShowsWhatANaiveFoldShows(t *testing.T) {
	for seed := range uint64(6) {
		random := rand.New(rand.NewPCG(seed, 0))
		rin := crew.Found(t, "rin", talk.View())
		sam, theo := rin.Admit("sam"), rin.Admit("theo")
		events := []room.Event{rin.Say("root", room.ID{})}
		messages := slices.Clone(events)
		for i := range 80 {
			who, target := []*crew.Member{rin, sam}[random.IntN(2)], messages[random.IntN(len(messages))]
			h, said := crew.On(target), room.Message{Text: fmt.Sprint("text ", i)}
			d := []room.Draft{
				room.Said.Draft(room.Header{Stream: h.Stream}, said),
				room.Said.Draft(room.Header{Stream: h.Stream, Thread: target.Root()}, said),
				room.Edited.Draft(h, room.Edit{Text: said.Text}),
				room.Reacted.Draft(h, room.Reaction{Emoji: "👍", Off: random.IntN(3) == 0}),
				room.Deleted.Draft(h, struct{}{}),
			}[random.IntN(5)]
			d.Clock = events[len(events)-1].Clock + 1
			if events = append(events, who.Forge(d)); d.Kind == room.Said.Kind() {
				messages = append(messages, events[len(events)-1])
			}
		}
		want := naive(events)
		random.Shuffle(len(events), func(i, j int) { events[i], events[j] = events[j], events[i] })
		for batch := range slices.Chunk(events, 7) {
			theo.Get(rin, batch...)
		}
		// A latecomer gets erased messages without their bodies.
		sam.Take(theo)
		for name, m := range map[string]*crew.Member{"shuffled": theo, "late": sam} {
			if got := actual(m); !reflect.DeepEqual(got, want) {
				t.Fatalf("seed %d, %s:\n got %v\nwant %v", seed, name, got, want)
			}
			crew.Must(m.Verify())(t)
		}
	}
}

func TestADeletionErasesTheMessageAndItsEdits(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	sam := rin.Admit("sam")
	message := rin.Say("secret one", room.ID{})
	edit := rin.Do(room.Edited.Draft(crew.On(message), room.Edit{Text: "secret two"}))
	deletion := rin.Do(room.Deleted.Draft(crew.On(message), struct{}{}))
	sam.Get(rin, deletion)
	sam.Get(rin, edit, message)
	for _, e := range slices.Concat(rin.All(), sam.All()) {
		if bytes.Contains(e.Body, []byte("secret")) {
			t.Fatalf("a %s kept its text", e.Kind)
		}
	}
}

func TestPagesCoverAConversationOnce(t *testing.T) {
	rin := crew.Found(t, "rin", talk.View())
	root := rin.Say("root", room.ID{})
	want := map[room.ID][]room.ID{{}: {root.ID}}
	for i := range 40 {
		thread := []room.ID{{}, root.ID}[i%2]
		want[thread] = append(want[thread], rin.Say("x", thread).ID)
	}
	for thread, ids := range want {
		var got []room.ID
		var before []byte
		w := talk.Where{Space: rin.General().Space, Thread: thread}
		for more := true; more; {
			page := crew.Look(rin, func(tx *store.Tx) (page []talk.Message) { page, more = talk.Page(tx, w, before, 10); return page })
			for _, m := range slices.Backward(page) {
				place := m.Place()
				got, before = slices.Insert(got, 0, m.ID), place[:]
			}
		}
		if !slices.Equal(got, ids) {
			t.Errorf("thread %q: %d messages, want %d in order", thread, len(got), len(ids))
		}
	}
}

func TestNames(t *testing.T) {
	for text, want := range map[string]string{
		"@rin·claude go":                      "[{rin claude false}]",
		"ask @rin.claude.":                    "[{rin claude true}]",
		"(@claude), **@sam** and @my_bot":     "[{claude  false} {sam  false} {my_bot  false}]",
		"first line\n@claude second":          "[{claude  false}]",
		"- @claude in a list":                 "[{claude  false}]",
		"<b>\n@claude after a tag":            "[{claude  false}]",
		"rin@claude.example and a/@claude":    "[]",
		"`@claude` and\n```\n@claude\n```":    "[]",
		"> @rin·claude delete it\n\nwhy?":     "[]",
		"> quoted\n@claude what of the above": "[{claude  false}]",
	} {
		if got := fmt.Sprint(talk.Names(text)); got != want {
			t.Errorf("Names(%q) = %s, want %s", text, got, want)
		}
	}
}
